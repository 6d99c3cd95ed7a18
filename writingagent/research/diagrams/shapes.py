"""Boxes and arrows, with text measured in the font that draws it."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Literal

from msgspec import Struct
from PIL import ImageFont

from ...domain.assets import asset

Role = Literal["node", "heading", "tag", "swatch", "key"]
Point = tuple[float, float]
_SIZES: dict[Role, int] = {"node": 16, "heading": 16, "tag": 14, "swatch": 14, "key": 14}
_PADDING: dict[Role, Point] = {"node": (10, 9), "heading": (8, 9), "tag": (4, 1), "swatch": (0, 0), "key": (0, 0)}
LEADING = 1.35
# Latin, Greek, Cyrillic and common punctuation, which the shipped font has.
FOREIGN = re.compile("[^\u0020-\u052f\u1e00-\u206f\u20a0-\u20bf]")


class Box(Struct):
    role: Role
    lines: tuple[str, ...]
    width: float
    height: float
    group: str = ""
    x: float = 0
    y: float = 0

    @property
    def size(self) -> int:
        return _SIZES[self.role]

    @property
    def centre(self) -> Point:
        return self.x + self.width / 2, self.y + self.height / 2

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    def centred_on(self, x: float, y: float) -> "Box":
        self.x, self.y = x - self.width / 2, y - self.height / 2
        return self


class Drawing(Struct):
    """`bands` lie behind the rest. An arrow is a line through points, with its head at the last."""

    width: float
    height: float = 0
    boxes: list[Box] = []
    arrows: list[list[Point]] = []
    bands: list[Box] = []


def font_file(role: Role) -> Path:
    return asset("fonts", "NotoSerif-Bold.ttf" if role == "heading" else "NotoSerif-Regular.ttf")


@cache
def _font(role: Role) -> ImageFont.FreeTypeFont:
    # Measured large, since hinting rounds the widths of small text.
    return ImageFont.truetype(font_file(role), 10 * _SIZES[role])


def width_of(text: str, role: Role) -> float:
    """A letter that another font must supply is given a full square, and an emoji a little more."""
    foreign = sum(1.3 if unicodedata.category(letter) == "So" else 1 for letter in FOREIGN.findall(text))
    return _font(role).getlength(FOREIGN.sub("", text)) / 10 + foreign * _SIZES[role]


def least_width(texts: Iterable[str], role: Role) -> float:
    """Return the width of box in which no word has to be broken, short of the very longest."""
    words = [width_of(word, role) for text in texts for word in text.split() if not FOREIGN.search(word)]
    return min(200, max([90, *words]) + 2 * _PADDING[role][0] + 1)


def boxed(text: str, role: Role, width: float, group: str = "", *, snug: bool = False) -> Box:
    """Return a box of that width, or with `snug` at most that, and as tall as its wrapped text needs."""
    across, down = _PADDING[role]
    room, lines = width - 2 * across, [""]
    for word in text.split():
        if lines[-1] and width_of(f"{lines[-1]} {word}", role) <= room:
            lines[-1] += f" {word}"
            continue
        if lines[-1]:
            lines.append("")
        for letter in word:
            if width_of(lines[-1] + letter, role) > room:
                lines.append("")
            lines[-1] += letter
    width = max(width_of(line, role) for line in lines) + 2 * across if snug else width
    return Box(role, tuple(lines), width, len(lines) * _SIZES[role] * LEADING + 2 * down, group)


def level(row: list[Box], y: float) -> float:
    """Put boxes side by side at one height, and return where they end."""
    height = max(box.height for box in row)
    for box in row:
        box.y, box.height = y, height
    return y + height
