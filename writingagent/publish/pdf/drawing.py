"""Pages onto the canvas, with their links and bookmarks."""

from collections.abc import Sequence
from functools import cache
from io import BytesIO
from typing import Any

from reportlab import rl_config
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from ...text.blocks import BOLD, ITALIC
from ..book import Book
from .boxes import Box, Line, Patch, Piece, Plate, Reference
from .design import Design
from .faces import Typecase
from .sheets import Sheet

# Streams stay binary: encoding them as text makes the file larger and the export much slower.
rl_config.useA85 = 0
_SLANT, _OUTLINED = 0.2, 2


def draw(book: Book, design: Design, typecase: Typecase, sheets: Sequence[Sheet]) -> bytes:
    # With no font of ours to start in, the file would name Helvetica without embedding it.
    font: Any = typecase.regular.name
    canvas = Canvas(data := BytesIO(), (design.width, design.height), initialFontName=font, lang=book.language)
    canvas.setTitle(book.title)
    canvas.setAuthor(book.author)
    canvas.setSubject(book.description)
    canvas.setKeywords(", ".join(book.keywords))
    canvas.setCreator("Writing Agent")
    canvas.setViewerPreference("DisplayDocTitle", "true")
    if front := sum(sheet.front for sheet in sheets):
        canvas.addPageLabel(0, "ROMAN_LOWER")
        canvas.addPageLabel(front, "ARABIC")
    press = _Press(canvas, book, design, typecase, sheets)
    for number, sheet in enumerate(sheets):
        press.page(sheet, number)
    canvas.save()
    return data.getvalue()


class _Press:
    def __init__(self, canvas: Canvas, book: Book, design: Design, typecase: Typecase, sheets: Sequence[Sheet]) -> None:
        self.canvas = canvas
        self.design = design
        self._regular = typecase.regular
        self._folios = {box.anchor: sheet.folio for sheet in sheets for _, box in sheet.boxes if box.anchor}
        self._sections = {section.anchor: section for section in book.sections}
        self._indexed = any(section.kind == "index" for section in book.sections)
        self._image = cache(lambda data: ImageReader(BytesIO(data)))
        self._lines: list[tuple[Line, float]] = []
        self._left, self._in_part, self._level = 0.0, False, -1

    def page(self, sheet: Sheet, number: int) -> None:
        design = self.design
        self._left = design.outer if number % 2 else design.inner
        if self._indexed:
            self.canvas.bookmarkPage(f"page-{number}")
        for y, box in (*sheet.boxes, *sheet.furniture):
            self._box(box, design.height - design.top - y)
        self._print()
        self.canvas.showPage()

    def _box(self, box: Box, top: float) -> None:
        if box.anchor:
            self._bookmark(box, top)
        for mark in box.marks:
            match mark:
                case Line():
                    self._lines.append((mark, top - mark.baseline))
                case Patch(x, y, width, height, grey):
                    self._fill(x, top - y - height, width, height, grey)
                case Plate(picture, x, width, height):
                    self.canvas.drawImage(
                        self._image(picture.data), self._left + x, top - height, width, height, mask="auto"
                    )
                case Reference(anchor, baseline, size, dots_from):
                    self._dots(dots_from + size / 2, top - baseline + 0.5, size)
                    folio = self._folios[anchor]
                    width = sum(self._regular.widths[letter] for letter in folio) * size
                    piece = Piece(folio, self._regular, size, self.design.measure - width, width, href=f"#{anchor}")
                    self._lines.append((Line((piece,), 0), top - baseline))

    def _dots(self, start: float, y: float, size: float) -> None:
        """Lead the eye to a page number. Drawn from the right, the dots of every line stand in columns."""
        if start < (end := self.design.measure - size * 2.4):
            self.canvas.saveState()
            self.canvas.setLineCap(1)
            self.canvas.setLineWidth(0.8)
            self.canvas.setDash(0, size * 0.6)
            self.canvas.line(self._left + end, y, self._left + start, y)
            self.canvas.restoreState()

    def _bookmark(self, box: Box, top: float) -> None:
        self.canvas.bookmarkPage(box.anchor, fit="XYZ", top=top + 24)
        if (section := self._sections.get(box.anchor)) and section.title:
            self._in_part = section.kind == "part" or (self._in_part and section.kind == "chapter")
            self._level = int(self._in_part and section.kind == "chapter")
            self.canvas.addOutlineEntry(section.name, box.anchor, self._level)
        elif box.bookmark:
            self.canvas.addOutlineEntry(box.bookmark, box.anchor, self._level + 1)

    def _print(self) -> None:
        """Draw the page's text, over its patches and in reading order."""
        text = self.canvas.beginText()
        font = None
        words = 0.0
        letters = 0.0
        bold = 0
        self.canvas.setLineWidth(0.3)
        for line, y in self._lines:
            if line.word_space != words:
                text.setWordSpace(words := line.word_space)
            if line.letter_space != letters:
                text.setCharSpace(letters := line.letter_space)
            for piece in line.pieces:
                if (piece.face, piece.size) != font:
                    font = piece.face, piece.size
                    text.setFont(piece.face.name, piece.size, 0)
                text.setTextTransform(
                    1, 0, _SLANT if piece.imitated & ITALIC else 0, 1, self._left + piece.x, y + piece.rise
                )
                if (piece.imitated & BOLD) != bold:
                    text.setTextRenderMode(_OUTLINED if (bold := piece.imitated & BOLD) else 0)
                text.textLine(piece.text)
                if piece.struck:
                    self._fill(piece.x, y + piece.size * 0.28, piece.width, piece.size * 0.05, 0)
                if piece.href:
                    self._link(piece, y)
        self.canvas.drawText(text)
        self._lines.clear()

    def _link(self, piece: Piece, y: float) -> None:
        area = self._left + piece.x, y - piece.size * 0.3, self._left + piece.x + piece.width, y + piece.size
        if piece.href[0] == "#":
            self.canvas.linkRect("", piece.href[1:], area)
        else:
            self.canvas.linkURL(piece.href, area)
            self._fill(piece.x, y - piece.size * 0.18, piece.width, 0.3, 0.55)

    def _fill(self, x: float, y: float, width: float, height: float, grey: float) -> None:
        self.canvas.setFillGray(grey)
        self.canvas.rect(self._left + x, y, width, height, stroke=0, fill=1)
        self.canvas.setFillGray(0)
