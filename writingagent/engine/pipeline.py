"""A run: plan, outline, write each unit, finish."""

import asyncio

from ..brain import repository
from ..domain.errors import Paused
from .chain import Chain
from .outlining import extend_outline, missing, outline_gate
from .planning import is_planned, make_plan
from .reading import read_unread
from .status import book_fingerprint
from .studio import Studio

_OUTLINE_AHEAD = 3


class Run:
    def __init__(self, studio: Studio) -> None:
        self.studio, self.project, self.chain = studio, studio.project, Chain(studio)
        self._outlining: asyncio.Task[None] | None = None
        self._blueprint_came = asyncio.Event()

    async def prepare(self) -> None:
        """Make the plan and the outline, as far as they are missing."""
        await self._plan()
        if not self.project.recall("outline_accepted"):
            await outline_gate(self.studio)

    async def to_the_end(self) -> None:
        """Write until the piece is finished. Raises `Paused` where it must stop."""
        studio, project = self.studio, self.project
        project.remember("pause", None)
        await read_unread(studio)
        await self._plan()
        if studio.asks and not project.recall("outline_accepted"):
            await outline_gate(studio)
        project.remember("outline_accepted", True)
        for specialist in studio.specialists:
            await specialist.begin()
        try:
            while await self._step():
                if project.recall("pause"):
                    raise Paused("Paused, as you asked. Everything is saved, and `run` carries on.")
        except Paused:
            await self.chain.wind_down()
            raise
        if project.recall("finished") != book_fingerprint(project):
            studio.began("finishing")
            await studio.together(*(specialist.finish() for specialist in studio.specialists))
            await read_unread(studio)
            project.remember("finished", book_fingerprint(project))
        await self._record("Finish")

    async def _plan(self) -> None:
        if not is_planned(self.project.plan) and not self.project.units:
            await make_plan(self.studio)

    async def _step(self) -> bool:
        """Write the next unit, outlining beside it. Return whether there may be more to do."""
        if self._outlining and self._outlining.done():
            outlining, self._outlining = self._outlining, None
            outlining.result()
        unwritten = self.chain.unwritten()
        if len(unwritten) <= _OUTLINE_AHEAD and missing(self.project) and not self._outlining:
            self._outlining = self.studio.beside(extend_outline(self.studio, self._blueprint_came.set))
            self._outlining.add_done_callback(lambda _: self._blueprint_came.set())
        if unwritten:
            await self.chain.write(unwritten[0])
            self.studio.beside(self._record(f"Write {unwritten[0].title}"))
        elif self._outlining:
            self._blueprint_came.clear()
            await self._blueprint_came.wait()
        return bool(unwritten or self._outlining)

    async def _record(self, message: str) -> None:
        try:
            await asyncio.to_thread(repository.commit, self.studio.home.user_folder, f"{self.project.id}: {message}")
        except OSError as error:
            self.studio.notice(f"Your text is saved, but the git history was not updated: {error}", "warn")
