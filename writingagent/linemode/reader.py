"""Reading the piece a paragraph at a time. The place is kept with the project."""

from ..brain.destinations import destination, span_in
from ..brain.project import Project
from ..domain.anchors import Anchor, Span
from ..domain.book import Unit, named
from ..domain.errors import BadInput
from ..domain.views import Action, Item, counted
from ..text.anchors import selection
from ..text.paragraphs import paragraph_spans, paragraphs
from ..text.quotes import places
from .speech import closed, sentence, spoken_paragraph


class Reader:
    """Each move returns the lines to say. The text is read afresh, so it may change between two moves."""

    def __init__(self, project: Project) -> None:
        self.project = project

    @property
    def place(self) -> tuple[Unit, int] | None:
        unit_id, number = self.project.state.line_place
        return next(((unit, number) for unit in self.project.units if unit.id == unit_id), None)

    def open(self, chapter: int) -> list[str]:
        unit = self.project.unit(chapter)
        return [self._heading(unit), *self._at(unit, 1)]

    def follow(self, item: Item) -> list[str]:
        """Go to the paragraph that an item links to, or say why not and open its unit at the start."""
        unit, text, span, problem = destination(self.project, item.unit, item.target)
        if not span:
            return [*filter(None, [problem]), *self.open(unit.number)]
        number = next((n for n, (_, end) in enumerate(paragraph_spans(text), 1) if span[0] < end), 1)
        return [self._heading(unit), *self._at(unit, number)]

    def go_to(self, number: int) -> list[str]:
        return self._at(self._here()[0], number)

    def step(self, by: int) -> list[str]:
        if not self.place:
            return self.open(1)
        unit, number = self._here()
        if 1 <= number + by <= len(self._paragraphs(unit)):
            return self._at(unit, number + by)
        others = self.project.units[unit.number :] if by > 0 else self.project.units[: unit.number - 1][::-1]
        for other in others:
            if blocks := paragraphs(self.project.manuscript.text(other)):
                return [self._heading(other), *self._at(other, 1 if by > 0 else len(blocks))]
        return ["That is the end of what is written." if by > 0 else "That is the start of the piece."]

    def rest(self) -> list[str]:
        unit, number = self._here()
        blocks = self._paragraphs(unit)
        with self.project.changing_state() as state:
            state.line_place = (unit.id, len(blocks))
        return [*map(spoken_paragraph, blocks[number:]), f"End of {self.project.name_of(unit)}."]

    def where(self) -> list[str]:
        unit, number = self._here()
        return [self._heading(unit), *self._at(unit, number)]

    def item(self) -> Item:
        """Return the paragraph in hand, with what can be done to it."""
        unit, number = self._here()
        chapter, text = {"chapter": unit.number}, self.project.manuscript.text(unit)
        passage = selection(text, paragraph_spans(text)[number - 1])
        actions = (
            Action("Edit it", "edit", chapter | {"paragraph": number}),
            Action("Have it revised", "revise", {**chapter, **passage, "instruction": "TEXT"}),
            Action("Hear the scorecard", "scorecard", chapter),
            Action("List the versions", "versions", chapter),
        )
        return Item(f"Paragraph {number} of {self.project.name_of(unit)}", actions=actions)

    def _places(self, unit: Unit, anchor: Anchor, text: str) -> list[Span]:
        """A quote that names no one copy is told of at each."""
        if not anchor.basis:
            return places(text, anchor.quote)
        span = span_in(self.project, unit, anchor, text)
        return [span] if span else []

    def _here(self) -> tuple[Unit, int]:
        if not (place := self.place):
            raise BadInput("No chapter is open. Type chapter and its number.")
        return place[0], min(place[1], len(self._paragraphs(place[0])))

    def _paragraphs(self, unit: Unit) -> list[str]:
        if blocks := paragraphs(self.project.manuscript.text(unit)):
            return blocks
        raise self.project.no_text(unit)

    def _heading(self, unit: Unit) -> str:
        notes = ([] if self.project.manuscript.chapter(unit) else ["a draft"]) + (
            ["scripted demo"] if self.project.demo else []
        )
        size = counted(len(self._paragraphs(unit)), "paragraph")
        return sentence(", ".join([named(self.project.plan.noun, unit.number, unit.title), *notes, size]))

    def _at(self, unit: Unit, number: int) -> list[str]:
        blocks, version = self._paragraphs(unit), self.project.manuscript.current(unit)
        if not 1 <= number <= len(blocks):
            raise BadInput(f"There is no paragraph {number}. This {self.project.plan.noun} has {len(blocks)}.")
        with self.project.changing_state() as state:
            state.line_place = (unit.id, number)
        findings = version.critique.findings if version and version.critique else ()
        text = self.project.manuscript.text(unit)
        start, end = paragraph_spans(text)[number - 1]
        here = [
            closed(f"{'Blocking finding' if finding.blocking else 'Nit'} here: {finding}")
            for finding in findings
            if any(a < end and start < b for a, b in self._places(unit, finding.anchor, text))
        ]
        return [f"Paragraph {number}. {spoken_paragraph(blocks[number - 1])}", *here]
