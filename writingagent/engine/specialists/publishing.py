"""The search phrase while a piece is written, and its seams and matter once it is."""

import asyncio
from itertools import pairwise

from ...domain.book import Section, Unit
from ...publish.exporting import check_writable, export_folder
from ..production import drafts_of, produce, to_draft
from ..seams import Stitch, sew, stitch
from ..studio import Studio
from . import Specialist


class Publishing(Specialist):
    """Calls are started as soon as their inputs exist, so that the end of a run does not wait for them."""

    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self._stitches: dict[str, asyncio.Task[Stitch]] = {}
        self._drafts: asyncio.Task[dict[str, str]] | None = None

    async def begin(self) -> None:
        if self.project.recall("deliver") == "":
            check_writable(
                export_folder(self.project, self.studio.settings) / f"{self.project.id}.md", self.studio.home
            )

    def planning(self) -> list[Section]:
        return self._phrase("Use it, or its main words, in the title of one unit where it reads naturally.")

    def standing(self) -> list[Section]:
        return self._phrase(
            "Use it once in the first hundred words of the piece, and later only where a writer would anyway."
        )

    async def committed(self, unit: Unit) -> None:
        self._start_seams()
        if self._drafts is None and unit.number >= self.project.planned_units - 1:
            # The journal keeps these answers for `produce`.
            self._drafts = self.studio.beside(drafts_of(self.studio, to_draft(self.project)))

    async def finish(self) -> None:
        self._start_seams()
        for name, task in self._stitches.items():
            sew(self.studio, await task)
            self.project.remember("seams", [*self.project.recall("seams", []), name])
        if self._drafts:
            await self._drafts
        await produce(self.studio)

    def _phrase(self, advice: str) -> list[Section]:
        keyword = self.studio.settings.keyword
        text = f"Readers will search for “{keyword}”. {advice}"
        return [Section("Search phrase", text, "the keyword setting")] if keyword else []

    def _start_seams(self) -> None:
        if self.project.plan.mode != "article" or not self.studio.settings.smooth_seams:
            return
        manuscript = self.project.manuscript
        done = {*self._stitches, *self.project.recall("seams", [])}
        for (before, _), (unit, _) in pairwise(manuscript.chapters()):
            if unit.id not in done and not unit.locked and (now := manuscript.current(unit)) and now.by == "engine":
                self._stitches[unit.id] = self.studio.beside(stitch(self.studio, before, unit))
