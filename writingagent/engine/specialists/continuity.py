"""Continuity: code's checks of a draft against canon, and consolidation beside the drafting."""

import asyncio
import re

from ...canon.clashes import cast_of, in_draft, name_slips
from ...canon.coverage import coverage
from ...domain.book import Unit
from ...domain.critique import Check, Finding
from ...domain.errors import Conflict, Paused
from ...domain.views import counted
from ...text.anchors import anchor_at
from ..assess.continuity import consolidate, findings
from ..context import Context
from ..draft.desk import Desk
from ..revise.contradictions import repair
from ..sync import read_units
from .base import Specialist


class Continuity(Specialist):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._working: asyncio.Task[None] | None = None
        self._due = False
        self._told: set[str] = set()
        self._reread: set[str] = set()

    async def begin(self) -> None:
        settings = self.context.settings
        self._tell_problems()
        if settings.semantic and not await asyncio.to_thread(lambda: self.context.embedder):
            self.context.notice("Facts are recalled by their words only: semantic needs its extra installed.", "warn")

    def check(self, desk: Desk, text: str) -> list[Check]:
        canon, unit, faults = self.context.canon, desk.unit, []
        cast = cast_of(unit, canon.names())
        for problem, span, fact, is_dead in in_draft(canon, unit.number - 1, text):
            # Whether one of the cast is seen in a flashback is for the critic to say.
            planned = is_dead and fact.entity in cast
            fix = "Make it agree with what is established."
            faults.append(
                Finding(
                    "continuity",
                    problem,
                    anchor_at(text, span),
                    fix,
                    contradicts=fact.statement,
                    blocking=not planned,
                    rule="canon",
                )
            )
        for word, name in name_slips(canon.entities(), text):
            problem = f"{word} may be a slip for {name}."
            faults += [
                Finding("continuity", problem, anchor_at(text, slip.span()), blocking=False, rule="name")
                for slip in re.finditer(rf"\b{word}\b", text)
            ]
        doubts = " ".join(dict.fromkeys(finding.problem for finding in faults if not finding.blocking))
        return [Check("continuity", tuple(faults), evidence=doubts, merit=-sum(f.blocking for f in faults))]

    async def committed(self, unit: Unit) -> None:
        self._tell_problems()
        every = self.context.settings.consolidate_every
        written = len(self.context.canon.numbers())
        last = written >= self.project.planned_units
        self._due |= bool(every) and written % every == 0 and not last
        if self._working and self._working.done():
            self._working, ended = None, self._working
            ended.result()
        if self._working is None:
            self._working = self.context.beside(self._keep_up())
        if self.context.asks:
            await self._working

    async def finish(self) -> None:
        if self._working:
            await self._working
        await self._read_edits()
        await self._consolidate()
        self.context.notice(str(await asyncio.to_thread(coverage, self.context.canon)))

    async def _keep_up(self) -> None:
        """The writing goes on whatever happens here: what is left undone is done before the end."""
        try:
            await self._read_edits()
            if self._due:
                self._due = False
                await self._consolidate()
        except (Paused, Conflict) as error:
            if self.context.asks:
                raise
            self.context.notice(f"The continuity check is put off. {error}", "warn")

    async def _read_edits(self) -> None:
        edited = [
            (unit, chapter) for unit, chapter in self.context.canon.edited() if chapter.digest not in self._reread
        ]
        self._reread |= {chapter.digest for _, chapter in edited}
        await read_units(self.context, [unit for unit, _ in edited])

    async def _consolidate(self) -> None:
        context = self.context
        found = await consolidate(context)
        if found.contradictions and (context.asks or context.settings.autonomous):
            if await repair(context, found.contradictions):
                await self._read_edits()
            found = await asyncio.to_thread(findings, self.project)
        if found.contradictions:
            context.notice(f"{counted(len(found.contradictions), 'contradiction')} left. See `contradictions`.", "warn")
        if found.loose_threads:
            context.notice(
                f"{counted(len(found.loose_threads), 'thread')} with no payoff, or not as planned. See `threads`."
            )

    def _tell_problems(self) -> None:
        for problem in self.context.canon.problems():
            if problem not in self._told:
                self._told.add(problem)
                self.context.notice(problem, "warn")
