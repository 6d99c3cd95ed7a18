"""The search phrase while a piece is written, and its seams and matter once it is."""

import asyncio
from itertools import pairwise

from ...brain.authorship import is_authors
from ...domain.book import Section, Unit
from ...publish.exporting import check_writable, export_folder
from ..context import Context
from ..finish.matter import drafts_of, produce, to_draft
from ..finish.seams import Stitch, sew, stitch
from .base import Specialist


class Publication(Specialist):
    """Calls are started as soon as their inputs exist, so that the end of a run does not wait for them."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._stitches: dict[str, asyncio.Task[Stitch]] = {}
        self._drafts: asyncio.Task[dict[str, str]] | None = None

    async def begin(self) -> None:
        if self.project.state.deliver == "":
            check_writable(
                export_folder(self.project, self.context.settings) / f"{self.project.id}.md", self.context.home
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
            self._drafts = self.context.beside(drafts_of(self.context, to_draft(self.project)))

    async def finish(self) -> None:
        self._start_seams()
        for name, task in self._stitches.items():
            sew(self.context, await task)
            with self.project.changing_state() as state:
                state.seams.append(name)
        if self._drafts:
            await self._drafts
        await produce(self.context)

    def _phrase(self, advice: str) -> list[Section]:
        keyword = self.context.settings.keyword
        text = f"Readers will search for “{keyword}”. {advice}"
        return [Section("Search phrase", text, "the keyword setting")] if keyword else []

    def _start_seams(self) -> None:
        if self.project.plan.mode != "article" or not self.context.settings.smooth_seams:
            return
        manuscript = self.project.manuscript
        done = {*self._stitches, *self.project.state.seams}
        for (before, _), (unit, _) in pairwise(manuscript.chapters()):
            if unit.id not in done and (now := manuscript.current(unit)) and not is_authors(now, locked=unit.locked):
                self._stitches[unit.id] = self.context.beside(stitch(self.context, before, unit))
