"""The prose chain: units are written in order, and each starts as soon as the one before has a draft that stands."""

import asyncio

from ..domain.book import Unit
from .episode import Episode
from .studio import Studio

_FORESIGHT = 3


class Chain:
    def __init__(self, studio: Studio) -> None:
        self.studio, self.project = studio, studio.project
        self._drafting: dict[str, tuple[Episode, asyncio.Task[None]]] = {}

    def unwritten(self) -> list[Unit]:
        written = self.project.manuscript.paths()
        return [unit for unit in self.project.units if unit.id not in written]

    async def write(self, unit: Unit) -> None:
        """Run the unit's episode to its commit, unless the outline changes under it first."""
        for upcoming in self.unwritten()[:_FORESIGHT]:
            for specialist in self.studio.specialists:
                specialist.foresee(upcoming)
        episode, drafting = self._started(unit)
        await drafting
        if episode.stale or unit.id not in [u.id for u in self.unwritten()[:1]]:
            return
        await episode.settle(lambda stands: self._look_ahead(unit, stands))
        self._drafting.pop(unit.id, None)

    async def wind_down(self) -> None:
        """Let the drafts under way finish, so that they are not paid for again."""
        await asyncio.gather(*(task for _, task in self._drafting.values()), return_exceptions=True)

    def _started(self, unit: Unit) -> tuple[Episode, asyncio.Task[None]]:
        known = self._drafting.get(unit.id)
        if known and (known[0].stale or self.project.progress(unit) is None):
            self._drop(unit)
        if unit.id not in self._drafting:
            episode = Episode(self.studio, unit)
            self._drafting[unit.id] = episode, self.studio.beside(episode.draft())
        return self._drafting[unit.id]

    def _look_ahead(self, unit: Unit, stands: bool) -> None:
        following = [u for u in self.unwritten() if u.id != unit.id][:1]
        for upcoming in following:
            if stands and not self.project.recall("pause"):
                self._started(upcoming)
            elif not self.studio.settings.autonomous:
                self._drop(upcoming)

    def _drop(self, unit: Unit) -> None:
        if known := self._drafting.pop(unit.id, None):
            known[1].cancel()
