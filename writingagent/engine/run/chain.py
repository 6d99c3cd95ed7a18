"""The prose chain: units are settled in order, and each is drafted as early as the pace allows."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from ...brain.authorship import is_authors
from ...domain.book import Unit
from ...domain.errors import BadInput, Damaged, Paused, WritingAgentError
from ..context import Context
from ..draft.desk import Desk
from .episode import Episode

_FORESIGHT = 3
AT_ONCE_WHEN_FAST = 3


class Chain:
    """`gather` is awaited before each unit's first draft."""

    def __init__(self, context: Context, gather: Callable[[Desk], Awaitable[None]]) -> None:
        self.context = context
        self.project = context.project
        self._gather = gather
        self._drafting: dict[str, tuple[Episode, asyncio.Task[None]]] = {}
        self._stopping = False
        self._order: list[str] = []
        self._written_anew: set[str] = set()

    @property
    def fast(self) -> bool:
        return self.context.settings.pace == "fast"

    def unwritten(self) -> list[Unit]:
        written, units = self.project.manuscript.paths(), self.project.units
        if written and not units:
            raise Damaged(f"The outline is empty, so nothing more is written. {self.project.manuscript.strays()}")
        return [unit for unit in units if unit.id not in written]

    async def write(self, unit: Unit) -> None:
        """Run the unit's episode to its commit, unless the outline changes under it first."""
        if not self._rearranged():
            self._order = [u.id for u in self.project.units]
        try:
            await self._write(unit)
        except (BadInput, IndexError):
            # Work in hand finds units by their id and their place, so it cannot outlive either.
            if not self._rearranged():
                raise
            self._order = []
            self.drop_all()
            self.context.notice("The outline was changed meanwhile. The run goes on from what it says now.", "warn")

    def _rearranged(self) -> bool:
        return [unit.id for unit in self.project.units[: len(self._order)]] != self._order

    async def _write(self, unit: Unit) -> None:
        if self.project.history(unit).head:
            return await self._vanished(unit)
        self._pause_in_doubt(unit)
        self.foresee()
        episode, drafting = self._started(unit)
        self.fill_slots()
        await drafting
        if episode.stale or unit.id not in [u.id for u in self.unwritten()[:1]]:
            return
        await episode.settle(lambda stands: self._look_ahead(unit, stands))
        self._drafting.pop(unit.id, None)

    def foresee(self) -> None:
        """Have research and figures fetched for the units that come next."""
        for upcoming in self.unwritten()[:_FORESIGHT]:
            for specialist in self.context.specialists:
                specialist.foresee(upcoming)

    def fill_slots(self) -> None:
        """At the fast pace, keep several units drafting, though never far ahead of their reviews."""
        if not self.fast or self._stopping or self.project.state.pause or self._question_open():
            return
        for unit in self.unwritten()[: 2 * AT_ONCE_WHEN_FAST]:
            if (
                unit.id not in self._drafting
                and self._may_start(unit)
                and self._has_its_past(unit)
                and sum(not task.done() for _, task in self._drafting.values()) < AT_ONCE_WHEN_FAST
            ):
                self._started(unit)

    async def wind_down(self) -> None:
        """Let the drafts under way finish, so that they are not paid for again."""
        self._stopping = True
        await asyncio.gather(*(task for _, task in self._drafting.values()), return_exceptions=True)

    def drop_all(self) -> None:
        for unit_id in list(self._drafting):
            self._drafting.pop(unit_id)[1].cancel()

    async def _vanished(self, unit: Unit) -> None:
        """A committed unit's file is gone. Some editors remove a file for a moment as they save it."""
        await asyncio.sleep(0.5)
        history, name = self.project.history(unit), self.project.name_of(unit)
        if unit.id in self.project.manuscript.paths() or not (head := history.head):
            return
        self._pause_in_doubt(unit)
        undo = f"`restore --chapter {unit.number} --v {head.number}` brings it back"
        if is_authors(head, locked=unit.locked):
            raise Paused(f"The file of {name} is gone, and it held words of yours. {undo}; `chapter delete` drops it.")
        if unit.id in self._written_anew or self.project.manuscript.chapter(unit):
            raise Paused(
                f"{self.project.manuscript.path(unit)} does not stay in the book as {name}. Find out what moves or "
                f"removes it, such as a sync tool. Then {undo}."
            )
        self._written_anew.add(unit.id)
        self.project.save_progress(unit, None)
        self.project.manuscript.set_head(unit, 0)
        self.context.notice(f"The file of {name} is gone, so it is written anew. {undo}.", "warn")

    def _pause_in_doubt(self, unit: Unit) -> None:
        if doubt := self.project.manuscript.doubt(unit):
            raise Paused(doubt)

    def _may_start(self, unit: Unit) -> bool:
        """Whether the unit can be drafted ahead of its turn: it never had a text, and no file may be one."""
        return not self.project.history(unit).head and not self.project.manuscript.doubt(unit)

    def _has_its_past(self, unit: Unit) -> bool:
        """Whether every unit has a text but the few just before this one, which it knows by their blueprints."""
        far = [u for u in self.unwritten() if u.number <= unit.number - AT_ONCE_WHEN_FAST]
        return all(self.project.manuscript.current(u) for u in far)

    def _started(self, unit: Unit) -> tuple[Episode, asyncio.Task[None]]:
        known = self._drafting.get(unit.id)
        if known and (known[0].stale or self.project.progress(unit) is None):
            self._drafting.pop(unit.id)[1].cancel()
        if unit.id not in self._drafting:
            episode = Episode(self.context, unit)
            task = self.context.beside(episode.draft(self._gather))
            task.add_done_callback(self._drafted)
            self._drafting[unit.id] = episode, task
        return self._drafting[unit.id]

    def _drafted(self, task: asyncio.Task[None]) -> None:
        if not task.cancelled() and not task.exception():
            # An error here comes up again, where it can be reported, when the next unit is written.
            with suppress(WritingAgentError, OSError):
                self.fill_slots()

    async def _look_ahead(self, unit: Unit, stands: bool) -> None:
        if self.fast:
            return self.fill_slots()
        for upcoming in [u for u in self.unwritten() if u.id != unit.id][:1]:
            if stands and not self.project.state.pause and self._may_start(upcoming):
                self._started(upcoming)
            elif not self.context.settings.autonomous and upcoming.id in self._drafting:
                self._drafting.pop(upcoming.id)[1].cancel()

    def _question_open(self) -> bool:
        return not self.context.settings.autonomous and any(r.kind != "diff" for r in self.project.reviews.waiting())
