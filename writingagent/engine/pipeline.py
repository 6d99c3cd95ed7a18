"""A run: plan, outline, write each unit, finish."""

import asyncio
from functools import partial

from ..brain import repository
from ..domain.errors import Paused
from .arcs import LONGEST_ARC
from .cards.following import follow_up, grown
from .chain import AT_ONCE_WHEN_FAST, Chain
from .closing import closing_read, write_free_reports
from .control.controller import Controller
from .divergence import ask_which_wins, divergences, let_win
from .interviewing import finish_interview
from .outlining import extend_outline, missing, outline_gate
from .planning import is_planned, make_plan, name_language
from .reading import read_unread
from .specialists.forecast import Forecaster
from .status import book_fingerprint
from .studio import Studio

_OUTLINE_AHEAD = 3


class Run:
    def __init__(self, studio: Studio) -> None:
        self.studio = studio
        self.project = studio.project
        self.controller = Controller(studio)
        self.chain = Chain(studio, self.controller.gather)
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
        await studio.specialist(Forecaster).forecast()
        await read_unread(studio)
        await self._plan()
        if studio.asks and not project.recall("outline_accepted") and not project.manuscript.paths():
            await outline_gate(studio)
        project.remember("outline_accepted", True)
        for specialist in studio.specialists:
            await specialist.begin()
        for unit in grown(project):
            await follow_up(studio, unit)
        try:
            while await self._step():
                if project.recall("pause"):
                    raise Paused("Paused, as you asked. Everything is saved, and `run` carries on.")
        except Paused:
            await self.chain.wind_down()
            raise
        await self._record("Finish")

    async def _plan(self) -> None:
        if not is_planned(self.project.plan) and not self.project.units:
            await finish_interview(self.studio)
            await make_plan(self.studio)
        await name_language(self.studio)

    async def _step(self) -> bool:
        """Take the next action, outlining beside it. Return whether there is more to do."""
        await self._keep_outline_ahead()
        if unwritten := self.chain.unwritten():
            unit = unwritten[0]
            action = await self.controller.step("draft", unit.number, partial(self.chain.write, unit))
            if action == "reoutline":
                self.chain.drop_all()
            self.studio.beside(self._record(f"Write {unit.title}"))
        elif self._outlining:
            self._blueprint_came.clear()
            await self._blueprint_came.wait()
        elif changed := grown(self.project):
            await follow_up(self.studio, changed[0])
        elif self.project.recall("finished") != book_fingerprint(self.project):
            return await self.controller.step("finish", 0, self._finish) != "finish"
        else:
            return False
        return True

    async def _keep_outline_ahead(self) -> None:
        studio, project = self.studio, self.project
        if self._outlining and self._outlining.done():
            outlining, self._outlining = self._outlining, None
            outlining.result()
        ahead = 2 * AT_ONCE_WHEN_FAST if self.chain.fast else _OUTLINE_AHEAD
        if self._outlining or not missing(project) or len(self.chain.unwritten()) > ahead:
            return
        if studio.asks:
            recent = [unit for unit, _ in project.manuscript.chapters()][-LONGEST_ARC:]
            for unit, comparison in await divergences(studio, recent):
                await let_win(studio, unit, comparison, await ask_which_wins(studio, unit, comparison))
        self._outlining = studio.beside(extend_outline(studio, self._blueprint_arrived))
        self._outlining.add_done_callback(lambda _: self._blueprint_came.set())

    def _blueprint_arrived(self) -> None:
        self._blueprint_came.set()
        self.chain.foresee()
        self.chain.fill_slots()

    async def _finish(self) -> None:
        studio = self.studio
        studio.began("finishing")
        await studio.together(*(specialist.finish() for specialist in studio.specialists))
        await closing_read(studio)
        await read_unread(studio)
        await asyncio.to_thread(write_free_reports, self.project)
        self.project.remember("finished", book_fingerprint(self.project))

    async def _record(self, message: str) -> None:
        try:
            await asyncio.to_thread(repository.commit, self.studio.home.user_folder, f"{self.project.id}: {message}")
        except OSError as error:
            self.studio.notice(f"Your text is saved, but the git history was not updated: {error}", "warn")
