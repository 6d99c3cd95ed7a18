"""The order of the pages: where sections open, blank versos, page numbers and running heads."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace
from reportlab.lib.sequencer import Sequencer

from ...text.blocks import Block, Entry, Paragraph, Run
from ..apparatus import Finder, headword
from ..book import Book, Division
from ..submission import contact_lines, length_line, running_head
from .boxes import Box, Line, spaced
from .design import Design
from .faces import Typecase
from .paging import Placed, pages
from .setting import Setter

_SINKS = {"title": 0.2, "dedication": 0.25, "epigraph": 0.25, "part": 0.28}
_DISPLAYED = ("title", "copyright", "dedication", "epigraph", "part")


class Sheet(Struct):
    """One page. `furniture` is its running head and number. A blank one has no section."""

    boxes: Placed
    section: Division | None = None
    opens: bool = False
    front: bool = False
    folio: str = ""
    furniture: Placed = []


def lay_out(book: Book, design: Design, typecase: Typecase) -> list[Sheet]:
    return _Binder(book, design, Setter(book, design, typecase)).sheets()


class _Binder:
    def __init__(self, book: Book, design: Design, setter: Setter) -> None:
        self.book, self.design, self.setter = book, design, setter
        self._sheets: list[Sheet] = []
        self._front = 0
        self._numerals = Sequencer()
        self._numerals.setFormat("front", "i")

    def sheets(self) -> list[Sheet]:
        if self.design.layout == "article":
            boxes = [box for section in self.book.sections for box in self._boxes(section)]
            for number, placed in enumerate(pages(boxes, self.design.depth)):
                self._add(Sheet(placed, self.book.chapters[0], opens=not number))
        else:
            for last, section in zip((None, *self.book.sections), self.book.sections, strict=False):
                self._bind(section, last)
            self._even_up(False)
        for number, sheet in enumerate(self._sheets, 1):
            sheet.furniture = self._furniture(sheet, recto=number % 2 == 1)
        return self._sheets

    def _bind(self, section: Division, last: Division | None) -> None:
        design, front = self.design, section.place == "front"
        if (
            section.kind != "copyright"
            and last
            and (front or last.place != section.place or "part" in (section.kind, last.kind))
        ):
            self._even_up(last.place == "front")
        boxes = self._boxes(section)
        sink = (
            round(design.lines * _SINKS.get(section.kind, 0.14 if design.layout == "book" else 0.25))
            * design.body.leading
        )
        if section.kind == "copyright":
            sink = max(0, design.depth - sum(box.extent for box in boxes))
        elif section.kind == "title" and design.layout == "manuscript":
            single = replace(design.body, leading=14)
            contact = self.setter.text("\n".join(contact_lines(self.book)), single)
            contact[0].marks += self.setter.text(length_line(self.book), replace(single, align="right"))[0].marks
            boxes, sink = [*contact, *spaced(boxes, design.depth * 0.3)], 0
        for number, placed in enumerate(pages(boxes, design.depth, sink)):
            self._add(Sheet(placed, section, not number, front))

    def _boxes(self, section: Division) -> list[Box]:
        boxes = self.setter.section(self._with_pages(section) if section.kind == "index" else section)
        if section.kind == "title" and self.design.layout == "article":
            boxes.append(Box(self.design.body.leading / 2))
        start = Box(0, space=boxes[0].space if boxes else 0, keep=True, anchor=section.anchor)
        if boxes:
            boxes[0].space = 0
        return [start, *boxes]

    def _add(self, sheet: Sheet) -> None:
        self._sheets.append(sheet)
        self._front += sheet.front
        sheet.folio = self._numerals.nextf("front") if sheet.front else str(len(self._sheets) - self._front)

    def _even_up(self, front: bool) -> None:
        if self.design.layout == "book" and len(self._sheets) % 2:
            self._add(Sheet([], front=front))

    def _furniture(self, sheet: Sheet, recto: bool) -> Placed:
        design = self.design
        section = sheet.section
        text = self.setter.text
        if not section or section.kind in _DISPLAYED:
            return []
        above, below = -design.body.leading * 2.1, design.depth + design.body.leading * 0.9
        if design.layout == "manuscript":
            return [(-40, text(running_head(self.book) + sheet.folio, replace(design.body, align="right"))[0])]
        if sheet.opens or design.layout == "article":
            foot = [(below, text(sheet.folio, design.scaled(0.85, "center"))[0])]
            return foot if sheet.opens else [(above, self._head(self.book.title)), *foot]
        head = self._head(section.title if recto or section.place != "body" else self.book.title)
        folio = replace(design.scaled(0.85, "right" if recto else "left"), leading=head.height + 0.7)
        return [(above, head), (above - 0.8, text(sheet.folio, folio)[0])]

    def _head(self, title: str) -> Box:
        """Return a title on one line, cut short with an ellipsis if need be."""
        margin = self.design.body.size * 3
        style = replace(self.design.scaled(0.72, "center", tracking=0.14), left=margin, right=margin)
        while len(lines := self.setter.text(title, style)) > 1:
            shown = sum(len(p.text) for mark in lines[0].marks if isinstance(mark, Line) for p in mark.pieces)
            title = title[: min(shown, len(title) - 2)].rstrip(" ,;:") + "…"
        return lines[0]

    def _with_pages(self, section: Division) -> Division:
        """Point the index at pages. An article's are not made yet, so its index names sections."""
        finder = Finder(block.text for block in section.blocks if isinstance(block, Entry))
        found: dict[str, list[int]] = defaultdict(list)
        for number, sheet in enumerate(self._sheets):
            if sheet.section and sheet.section.place == "body":
                for term in finder.found_in(_text_of(box for _, box in sheet.boxes)):
                    found[term].append(number)

        def paged(block: Block) -> Block:
            if not isinstance(block, Entry):
                return block
            places = [(f"#page-{a}", self._span(a, b)) for a, b in _ranges(found[block.text])]
            places = places or [(f"#{anchor}", f"§\xa0{name}") for anchor, name in block.places]
            links = (run for href, name in places for run in (Run(", "), Run(name, href=href)))
            return Paragraph((Run(headword(block)), *links), "hanging")

        return replace(section, blocks=tuple(map(paged, section.blocks)))

    def _span(self, first: int, last: int) -> str:
        return "–".join(dict.fromkeys(self._sheets[number].folio for number in (first, last)))


def _text_of(boxes: Iterable[Box]) -> str:
    lines = (
        "".join(p.text for p in mark.pieces if not p.rise)
        for box in boxes
        for mark in box.marks
        if isinstance(mark, Line)
    )
    return "\n".join(lines).replace("-\n", "")


def _ranges(numbers: Iterable[int]) -> list[tuple[int, int]]:
    ranges: list[tuple[int, int]] = []
    for number in numbers:
        first = ranges.pop()[0] if ranges and ranges[-1][1] == number - 1 else number
        ranges.append((first, number))
    return ranges
