"""A cover made of type alone, for a book that has no picture yet."""

import re
from itertools import chain
from zlib import crc32

from PIL import Image, ImageDraw, ImageFont

from ..text.counting import UNSPACED
from . import fonts
from .book import Book
from .pictures import Picture, encoded

_WIDTH, _HEIGHT, _MEASURE = 1600, 2560, 1180
_GROUNDS = ("#17303f", "#4a1c24", "#1f3a2e", "#2b2545", "#26282b", "#53301a")
_INK, _ACCENT = "#f6f0e1", "#d2ae6d"


def typographic_cover(book: Book, font: str = "") -> Picture | None:
    """Return the cover, or None if no font here has the title's letters."""
    subtitle = "Scripted demo" if book.demo else book.facts.get("subtitle", "")
    letters = set(book.title + subtitle + book.author) - set(" \xa0\n")
    paths = chain([fonts.serif()], fonts.fallbacks(book.language, font))
    path = next((str(path) for path in paths if _has(str(path), letters)), None)
    if path is None:
        return None
    image = Image.new("RGB", (_WIDTH, _HEIGHT), _GROUNDS[crc32(book.title.encode()) % len(_GROUNDS)])
    pen = ImageDraw.Draw(image)
    pen.rectangle((80, 80, _WIDTH - 80, _HEIGHT - 80), outline=_ACCENT, width=6)
    pen.rectangle((104, 104, _WIDTH - 104, _HEIGHT - 104), outline=_ACCENT, width=2)
    bottom = _letter(pen, book.title, path, 200, 900, 960, _INK)
    pen.line((_WIDTH / 2 - 110, bottom + 70, _WIDTH / 2 + 110, bottom + 70), _ACCENT, 5)
    _letter(pen, subtitle, path, 76, bottom + 260, 280, _ACCENT)
    _letter(pen, book.author.upper(), path, 92, 2130, 260, _INK)
    return encoded(image, "jpg")


def _has(path: str, letters: set[str]) -> bool:
    """A font draws a letter that it lacks exactly as it draws one that no font has."""
    font = ImageFont.truetype(path, 16, layout_engine=ImageFont.Layout.BASIC)

    def drawn(letter: str) -> bytes:
        ImageDraw.Draw(image := Image.new("L", (24, 24))).text((0, 0), letter, 255, font)
        return image.tobytes()

    return drawn("\U0010fffe") not in map(drawn, letters)


def _letter(pen: ImageDraw.ImageDraw, text: str, path: str, size: int, middle: float, room: int, ink: str) -> float:
    """Centre the text, as large as fits, and return where it ends."""
    while True:
        font, lines = ImageFont.truetype(path, size), [""]
        for word in re.findall(f"[{UNSPACED}] *|[^ {UNSPACED}]+ *", text[:300]):
            if lines[-1] and font.getlength((lines[-1] + word).strip()) > _MEASURE:
                lines.append("")
            lines[-1] += word
        height = len(lines) * size * 1.25
        if size < 24 or (height <= room and max(font.getlength(line.strip()) for line in lines) <= _MEASURE):
            break
        size = int(size * 0.88)
    for number, line in enumerate(lines):
        pen.text((_WIDTH / 2, middle - height / 2 + (number + 0.5) * size * 1.25), line.strip(), ink, font, "mm")
    return middle + height / 2
