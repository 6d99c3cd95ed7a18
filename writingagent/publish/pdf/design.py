"""The page and its type, in points."""

from typing import Literal

from msgspec import Struct

from ..book import Book, Layout
from ..trims import page_size

Align = Literal["justify", "left", "center", "right"]


class Style(Struct, frozen=True):
    """`indent` moves the first line, and is negative for a hanging one. `tracking` is a share of the size."""

    size: float
    leading: float
    align: Align = "left"
    flags: int = 0
    left: float = 0
    right: float = 0
    indent: float = 0
    tracking: float = 0
    capitals: bool = False


class Design(Struct, frozen=True):
    layout: Layout
    width: float
    height: float
    inner: float
    outer: float
    top: float
    lines: int
    body: Style
    indent: float

    @property
    def measure(self) -> float:
        return self.width - self.inner - self.outer

    @property
    def depth(self) -> float:
        return self.lines * self.body.leading

    def scaled(self, size: float, align: Align = "left", flags: int = 0, tracking: float = 0) -> Style:
        """Return a style at a multiple of the text's size. A tracked one is in capitals."""
        size *= self.body.size
        return Style(size, size * 1.36, align, flags, tracking=tracking, capitals=tracking > 0)


def design_for(book: Book, trim: str) -> Design:
    width, height = page_size(book, trim)
    unspaced = book.language[:2] in ("zh", "ja")
    if book.layout == "manuscript":
        return Design("manuscript", width, height, 72, 72, 72, int((height - 144) / 24), Style(11.5, 24), 36)
    if book.layout == "article" or width > 520:
        size, inner, outer = (10.6, width * 0.165, width * 0.165) if width > 520 else (10, width * 0.13, width * 0.13)
        top, bottom = height * 0.1, height * 0.105
    else:
        # Printers ask for up to 7/8 of an inch at the spine of a thick book.
        size = 7.4 + width / 165
        inner = max(54, width * 0.146)
        outer = width * 0.11
        top, bottom = height * 0.103, height * 0.088
    leading = round(size * (1.72 if unspaced else 1.52 if book.layout == "article" else 1.44), 1)
    body = Style(round(size, 1), leading, "justify")
    indent = 0 if book.layout == "article" else body.size * (2 if book.language[:2] == "zh" else 1 if unspaced else 1.4)
    return Design(book.layout, width, height, inner, outer, top, int((height - top - bottom) / leading), body, indent)
