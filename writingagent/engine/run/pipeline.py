"""A run: plan, outline, write each unit, finish."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from ...brain.requests import drop_spent_redos
from ...domain.errors import Paused, WritingAgentError
from ..context import Context
from ..plan.arcs import LONGEST_ARC, spans
from ..plan.directions import is_planned, make_plan, name_language
from ..plan.divergence import ask_which_wins, divergences, let_win
from ..plan.interview import finish_interview
from ..plan.outline import drop_spent_guidance, extend_outline, missing, outline_gate
from ..revise.cards import follow_up, grown
from ..status import book_fingerprint
from ..sync import read_unread
from .chain import AT_ONCE_WHEN_FAST, Chain
from .commits import commit_brain
from .conclusion import closing_read, write_free_reports
from .control.controller import Controller

_OUTLINE_AHEAD = 3


class Run:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.project = context.project
        self.controller = Controller(context)
        self.chain = Chain(context, self.controller.gather)
        self._outlining: asyncio.Task[None] | None = None
        self._blueprint_came = asyncio.Event()
        self._told: set[str] = set()

    async def prepare(self) -> None:
        """Make the plan and the outline, as far as they are missing."""
        async with self._recorded("Plan"):
            await self._plan()
            if not self.project.state.outline_accepted:
                await outline_gate(self.context)

    async def to_the_end(self) -> None:
        """Write until the piece is finished. Raises `Paused` where it must stop."""
        async with self._recorded("Finish"):
            await self._write()

    async def _write(self) -> None:
        context, project = self.context, self.project
        with project.changing_state() as state:
            state.pause = False
        for specialist in context.specialists:
            await specialist.start()
        await read_unread(context)
        await self._plan()
        if context.asks and not project.state.outline_accepted and not project.manuscript.paths():
            await outline_gate(context)
        elif (
            missing(project)
            and not project.manuscript.paths()
            and len(project.units) < spans(project.plan.units)[0][-1]
        ):
            # The writer of the first unit is to see where the others go.
            await extend_outline(context)
        with project.changing_state() as state:
            state.outline_accepted = True
        drop_spent_guidance(project)
        drop_spent_redos(project)
        for specialist in context.specialists:
            await specialist.begin()
        for unit in grown(project):
            await follow_up(context, unit)
        try:
            while await self._step():
                if project.state.pause:
                    raise Paused("Paused, as you asked. Everything is saved, and `run` carries on.")
        except Paused:
            await self.chain.wind_down()
            raise

    async def _plan(self) -> None:
        if not is_planned(self.project.plan) and not self.project.units:
            await finish_interview(self.context)
            await make_plan(self.context)
        await name_language(self.context)

    async def _step(self) -> bool:
        """Take the next action, outlining beside it. Return whether there is more to do."""
        await self._keep_outline_ahead()
        if unwritten := self.chain.unwritten():
            unit = unwritten[0]
            action = await self.controller.step("draft", unit.number, partial(self.chain.write, unit))
            drop_spent_redos(self.project)
            if action == "reoutline":
                self.chain.drop_all()
            self.context.beside(self._record(f"Write {unit.title}"))
        elif self._outlining:
            self._blueprint_came.clear()
            await self._blueprint_came.wait()
        elif changed := grown(self.project):
            await follow_up(self.context, changed[0])
        elif self.project.state.finished != book_fingerprint(self.project):
            return await self.controller.step("finish", 0, self._finish) != "finish"
        else:
            return False
        return True

    async def _keep_outline_ahead(self) -> None:
        context, project = self.context, self.project
        if self._outlining and self._outlining.done():
            outlining, self._outlining = self._outlining, None
            outlining.result()
        ahead = 2 * AT_ONCE_WHEN_FAST if self.chain.fast else _OUTLINE_AHEAD
        if self._outlining or not missing(project) or len(self.chain.unwritten()) > ahead:
            return
        if context.asks:
            recent = [unit for unit, _ in project.manuscript.chapters()][-LONGEST_ARC:]
            for unit, comparison in await divergences(context, recent):
                await let_win(context, unit, comparison, await ask_which_wins(context, unit, comparison))
        self._outlining = context.beside(self._outline())
        self._outlining.add_done_callback(lambda _: self._blueprint_came.set())

    async def _outline(self) -> None:
        await extend_outline(self.context, self._blueprint_arrived)
        drop_spent_guidance(self.project)

    def _blueprint_arrived(self) -> None:
        self._blueprint_came.set()
        self.chain.foresee()
        self.chain.fill_slots()

    async def _finish(self) -> None:
        context = self.context
        context.began("finishing")
        await context.together(*(specialist.finish() for specialist in context.specialists))
        await closing_read(context)
        await read_unread(context)
        await asyncio.to_thread(write_free_reports, self.project)
        with self.project.changing_state() as state:
            state.finished = book_fingerprint(self.project)

    @asynccontextmanager
    async def _recorded(self, message: str) -> AsyncIterator[None]:
        """Commit when the work ends, or when it stops short."""
        try:
            yield
        except WritingAgentError:
            # Calls still in flight are ended first, so that the commit has what they cost.
            await self.context.close()
            await self._record("Pause")
            raise
        await self._record(message)

    async def _record(self, message: str) -> None:
        for warning in await asyncio.to_thread(commit_brain, self.context.home, self.project, message):
            if warning not in self._told:
                self._told.add(warning)
                self.context.notice(warning, "warn")
