"""Figures: made ahead of drafting, put into the draft by code, and shown only once."""

import asyncio

from ...domain.book import Section, Unit
from ...domain.critique import Check, Finding
from ...domain.errors import Overflow, Unreadable
from ...research import consent
from ...research.figures import Figure, Figures, image_spans, images_in, with_figure
from ...research.specifics import numbers_missing
from ...text.anchors import anchor_at
from ...text.paragraphs import joined, paragraphs
from ..context import Context
from ..draft.desk import Desk
from .base import Specialist
from .research import Researcher

_NO_DRAWING = "Figures are added for you. Write no image, chart or diagram, and do not refer to one."


class Illustration(Specialist):
    def __init__(self, context: Context, researcher: Researcher) -> None:
        super().__init__(context)
        self._researcher = researcher
        self._figures = Figures(self.project)
        self._work: dict[str, asyncio.Task[Figure | None]] = {}

    @property
    def _wanted(self) -> bool:
        return consent.illustrates(self.project, self.context.settings)

    def standing(self) -> list[Section]:
        return [Section("Figures", _NO_DRAWING, "images is on")] if self._wanted else []

    def foresee(self, unit: Unit) -> None:
        if self._wanted and unit.id not in self._work:
            self._work[unit.id] = self.context.beside(self._make(unit))

    async def dress(self, desk: Desk, text: str) -> str:
        if not self._wanted:
            return text
        self.foresee(desk.unit)
        figure = await asyncio.shield(self._work[desk.unit.id])
        taken = {path for path, units in self._figures.places().items() if set(units) - {desk.unit.number}}
        free = {known.path for known in self._figures.all()} - taken
        # A writer can make an image up, or copy one from the unit before.
        stray = {shown for shown, path in images_in(text) if path not in free}
        text = joined([block for block in paragraphs(text) if block not in stray])
        if not figure or figure.path not in free or any(path == figure.path for _, path in images_in(text)):
            return text
        if figure.labels and (numbers := self._unbacked(figure, text)):
            self.context.research.warn(
                f"The diagram for {self.project.name_of(desk.unit)} gives {numbers[0]}, and the draft does "
                "not, so it is left out. `figures` shows it."
            )
            return text
        return with_figure(text, figure)

    def check(self, desk: Desk, text: str) -> list[Check]:
        if not (images := image_spans(text)):
            return []
        seen = {path for path, units in self._figures.places().items() if min(units) < desk.unit.number}
        findings = []
        for span, path in images:
            shown = anchor_at(text, span)
            if path in seen:
                findings.append(Finding("grounding", "This figure is shown twice.", shown, "Delete it here."))
            elif not (self.project.folder / path[:200]).is_file():
                findings.append(Finding("grounding", "This image is not in the project.", shown, "Delete it."))
            seen.add(path)
        return [Check("grounding", tuple(findings))] if findings else []

    async def _make(self, unit: Unit) -> Figure | None:
        if made := next((f for f in self._figures.all() if f.unit == unit.id and not f.spare), None):
            return made
        from ...research.illustrating import Illustrator

        research = self.context.research
        illustrator = Illustrator(self.context.models, research.services, self._figures, research.warn)
        try:
            return await illustrator.picture(unit) or await illustrator.diagram(
                unit, await self._researcher.material(unit, 1500)
            )
        except (Unreadable, Overflow) as error:
            return research.warn(f"{self.project.name_of(unit).capitalize()} has no figure. {error}")

    def _unbacked(self, figure: Figure, text: str) -> list[str]:
        """A diagram's numbers cannot be patched, so each must be one that the gate checks in the text."""
        missing = numbers_missing(f"{figure.labels} {figure.caption}", text)
        return [number for number in missing if len(number) > 1 and not number.isalpha()]
