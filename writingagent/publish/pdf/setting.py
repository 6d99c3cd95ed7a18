"""Blocks to boxes: how each kind of block looks."""

from msgspec.structs import replace

from ...text.blocks import (
    BOLD,
    CODE,
    ITALIC,
    Block,
    Blocks,
    Code,
    Entry,
    Figure,
    Heading,
    Listing,
    Paragraph,
    Quote,
    Run,
    Runs,
    SceneBreak,
    Table,
    is_running_text,
    opening_runs,
    plain,
)
from ..book import Book, Division
from .boxes import Box, Line, Patch, Plate, Reference, kept, spaced, without_widows
from .breaking import Hyphenator
from .composing import Composer, baseline
from .design import Design, Style
from .faces import Typecase
from .tables import table_boxes

_MONO_WIDTH = 0.6 * 0.88
# Nesting stops indenting once this share of the measure is left.
_NARROWEST = 0.4


class Setter:
    def __init__(self, book: Book, design: Design, typecase: Typecase) -> None:
        self.book, self.design = book, design
        self.composer = Composer(typecase, Hyphenator(book.language), design.measure)
        self._kinds = {section.anchor: section.kind for section in book.sections}
        self._numbered = any(section.number for section in book.sections)
        self._every_first_line = design.layout == "manuscript" or book.language[:2] in ("zh", "ja", "fr", "ru", "uk")

    def section(self, section: Division) -> list[Box]:
        design, composer = self.design, self.composer
        composer.note = lambda number: self._note(section.notes[number - 1], composer.notes_before + number)
        style = design.body
        if section.kind in ("notes", "bibliography", "index", "glossary") and design.layout != "manuscript":
            style = design.scaled(0.9)
        boxes = self._opening(section)
        after = design.body.leading * (0.3 if design.layout == "article" else 0)
        boxes += spaced(self.blocks(section.blocks, style, design.indent), after)
        if design.layout == "article":
            composer.notes_before += len(section.notes)
        return boxes

    def text(self, text: str, style: Style) -> list[Box]:
        return self.composer.lines((Run(text),), style)

    def blocks(self, blocks: Blocks, style: Style, indent: float) -> list[Box]:
        """Paragraphs follow each other with an indent, or if there is none with a space."""
        boxes: list[Box] = []
        owed, follows = 0.0, False
        for block in blocks:
            running = is_running_text(block)
            if running and isinstance(block, Paragraph):
                first = indent * (follows or self._every_first_line)
                made = without_widows(self.composer.lines(block.runs, replace(style, indent=first)))
                above = below = 0 if indent else style.leading / 2
            else:
                made, above, below = self._display(block, style, indent)
            if made:
                made[0].anchor = getattr(block, "anchor", "") or made[0].anchor
                boxes += spaced(made, max(owed, above) if boxes or isinstance(block, Heading) else 0)
            owed, follows = 0 if isinstance(block, Heading) else below, running
            if isinstance(block, Heading):
                boxes.append(Box(below, keep=True))
        return boxes

    def _display(self, block: Block, style: Style, indent: float) -> tuple[list[Box], float, float]:
        """Return the block's boxes, and the space that it wants above and below."""
        half, lines = style.leading / 2, self.composer.lines
        match block:
            case Paragraph(runs, ""):
                verse = replace(self._inset(style, style.size * 3.6), align="left", indent=-style.size * 1.6)
                return without_widows(lines(runs, verse)), half, half
            case Paragraph(runs, role):
                own, above, below = self._role(role, style)
                return without_widows(lines(runs, own)), above, below
            case Heading(runs, level):
                size = style.size * (1.14 if level == 1 else 1)
                own = replace(style, size=size, align="left", flags=BOLD if level < 3 else ITALIC)
                boxes = kept(lines(runs, own))
                boxes[0].bookmark = plain(runs) if level == 1 else ""
                return boxes, style.leading * 0.8, style.leading * 0.2
            case SceneBreak():
                mark = "#" if self.design.layout == "manuscript" else "*   *   *"
                return kept(self.text(mark, replace(style, align="center"))), half * 1.2, half * 0.8
            case Quote(blocks):
                inset = self._inset(style, style.size * 1.8, style.size * 1.8)
                return (
                    self.blocks(blocks, replace(inset, size=min(style.size, self.design.body.size * 0.95)), 0),
                    half,
                    half,
                )
            case Listing():
                gap = 0 if style.left else half
                return self._list(block, style), gap, gap
            case Code(text):
                return self._code(text, style), half * 1.4, half * 1.4
            case Table():
                return table_boxes(block, self.composer, style), half * 1.4, half * 1.4
            case Figure():
                return self._figure(block, style), style.leading, style.leading
            case Entry():
                return self._entry(block, style), 0, half * 0.7

    def _role(self, role: str, style: Style) -> tuple[Style, float, float]:
        design, line = self.design, self.design.body.leading
        scaled, inset = design.scaled, design.measure * 0.14
        if role == "hanging":
            return (
                replace(style, align="left", left=style.left + style.size * 1.5, indent=-style.size * 1.5),
                0,
                line / 4,
            )
        if design.layout == "article" and role in ("title", "subtitle", "byline", "imprint"):
            styles = {"title": scaled(2.2, flags=BOLD), "subtitle": scaled(1.25, flags=ITALIC)}
            return styles.get(role, scaled(0.8, tracking=0.12 * (role == "byline"))), line / 2, 0
        return {
            "title": (scaled(2.5, "center"), 0, 0),
            "subtitle": (scaled(1.25, "center", ITALIC), line, 0),
            "byline": (scaled(1.15, "center", tracking=0.18), line * 4, 0),
            "imprint": (scaled(0.85, "center"), line * 4, 0),
            "copyright": (scaled(0.8), 0, line / 2),
            "dedication": (replace(scaled(1.05, "center", ITALIC), left=inset, right=inset), 0, line / 2),
            "epigraph": (replace(scaled(0.95), left=inset * 1.3, right=inset), 0, line / 2),
        }[role]

    def _opening(self, section: Division) -> list[Box]:
        design, line = self.design, self.design.body.leading
        if not section.title:
            return []
        if design.layout == "article":
            return spaced(kept(self.text(section.title, design.scaled(1.35, flags=BOLD))), line * 1.4)
        if design.layout == "manuscript":
            title = "\n".join(filter(None, [section.label, section.title]))
            return kept([*self.text(title, replace(design.body, align="center")), Box(line)])
        label = self.text(section.label, design.scaled(0.8, "center", tracking=0.22)) if section.label else [Box(line)]
        large = design.scaled(1.75 if len(section.title) < 60 else 1.25, "center")
        title = self.text(section.title, replace(large, left=design.measure * 0.05, right=design.measure * 0.05))
        rule = Box(line, (Patch(design.measure / 2 - 16, line / 2, 32, 0.5),))
        boxes = [*label, *spaced(title, line * 0.6), *spaced([rule], line * 0.4)]
        # The text starts on the lines of the facing page.
        return kept([*boxes, Box(line + -sum(box.extent for box in boxes) % line)])

    def _inset(self, style: Style, left: float, right: float = 0) -> Style:
        fits = self.design.measure * (1 - _NARROWEST) > style.left + style.right + left + right
        return replace(style, left=style.left + left, right=style.right + right) if fits else style

    def _list(self, listing: Listing, style: Style) -> list[Box]:
        last = "" if listing.start is None else str(listing.start + len(listing.items))
        inner = replace(self._inset(style, style.size * (1.8 + 0.55 * len(last[1:]))), align="left")
        boxes: list[Box] = []
        for number, item in enumerate(listing.items):
            mark = f"{listing.start + number}." if listing.start is not None else "–" if style.left else "•"
            boxes += self._marked(mark, item, inner)
        return boxes

    def _marked(self, mark: str, blocks: Blocks, style: Style) -> list[Box]:
        """Set blocks with a bullet or a number hanging to their left."""
        before = replace(style, align="right", left=-100, right=self.design.measure - style.left + style.size * 0.5)
        label = self.text(mark, before)[0]
        first, rest = opening_runs(blocks)
        boxes = without_widows(self.composer.lines(first, style))
        boxes[0].marks = label.marks + boxes[0].marks
        gap = 0 if not rest or isinstance(rest[0], Listing) else style.leading / 4
        return boxes + spaced(self.blocks(rest, style, 0), gap)

    def _note(self, blocks: Blocks, number: int) -> list[Box]:
        style = self.design.scaled(0.8, self.design.body.align)
        return spaced(self._marked(f"{number}.", blocks, replace(style, left=style.size * 2)), 2)

    def _code(self, text: str, style: Style) -> list[Box]:
        """Spaces are kept. A line too long for the page goes on under an indent, after the type has shrunk a little."""
        pad, room = style.size * 0.6, self.design.measure - style.left - style.right
        rows = text.expandtabs(4).split("\n")
        fitting = (room - 2 * pad - 1) / _MONO_WIDTH / max(1, *map(len, rows))
        size = max(style.size * 0.76, min(style.size * 0.92, fitting))
        boxes = [Box(pad * 0.7, keep=True)]
        for row in rows:
            hang = min((len(row) - len(row.lstrip()) + 4) * size * _MONO_WIDTH, room / 2)
            own = Style(size, size * 1.3, left=style.left + pad + hang, right=style.right + pad, indent=-hang)
            boxes += self.composer.lines((Run(row, CODE),), own)
        boxes = [*kept(boxes[:2]), *boxes[2:], Box(pad * 0.7)]
        kept(boxes[-3:-1])
        for box in boxes:
            box.marks = (Patch(style.left, 0, room, box.height + 0.3, 0.95), *box.marks)
        return boxes

    def _figure(self, figure: Figure, style: Style) -> list[Box]:
        room = self.design.measure - style.left - style.right
        picture = self.book.pictures[figure.source]
        width, height = picture.fitted(room, self.design.depth * 0.72)
        boxes = [Box(height, (Plate(picture, style.left + (room - width) / 2, width, height),))]
        if figure.caption:
            small = replace(self.design.scaled(0.85, "center"), left=style.left, right=style.right)
            boxes += spaced(
                self.composer.lines((Run(figure.label, BOLD), Run(figure.caption)), small), style.leading / 2
            )
        kept(boxes[:-1])
        boxes[0].floats = len(boxes)
        return boxes

    def _entry(self, entry: Entry, style: Style) -> list[Box]:
        anchor = entry.places[0][0]
        left = style.size * (2.2 * (self._numbered and anchor in self._kinds) + 1.2 * entry.level)
        runs: Runs = (Run(entry.text, BOLD * (self._kinds.get(anchor) == "part"), f"#{anchor}"),)
        own = replace(style, align="left", left=left, right=style.size * 3)
        boxes = self._marked(entry.number and f"{entry.number}.", (Paragraph(runs),), own)
        last = [piece for mark in boxes[-1].marks if isinstance(mark, Line) for piece in mark.pieces][-1:]
        boxes[-1].marks += (Reference(anchor, baseline(style), style.size, sum(p.x + p.width for p in last)),)
        kept(boxes[:-1])
        return boxes
