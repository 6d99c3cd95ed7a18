"""The last step before the terminal, which every drawn line passes."""

import unicodedata
from functools import cache

from rich.cells import cell_len
from rich.segment import Segment
from textual.color import Color
from textual.filter import LineFilter

_CONTROLS = dict.fromkeys([*range(10), *range(11, 32), *range(0x7F, 0xA0)])
_LIKENESSES = {
    "-": "─━═–—╌▔▁▀▄", "|": "│┃║▌▐▎▊▏", "#": "█▉▇▆▅▃▂■", "*": "●•✎", "o": "○◇", ".": "·…░", ">": "▶▸›→↵", "<": "‹←",
    "v": "▼▾↓", "^": "↑", "+": "✓", "x": "✗", "'": "‘’‚", '"': "“”„«»", "=": "◆",
}  # fmt: skip
_ASCII = {glyph: plain for plain, glyphs in _LIKENESSES.items() for glyph in glyphs}


class Harmless(LineFilter):
    """Drops control characters, so that no text from a model or a file can command the terminal."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [s if s.text.isprintable() else Segment(s.text.translate(_CONTROLS), s.style) for s in segments]


class AsciiOnly(LineFilter):
    """Draws every character as ASCII of the same width."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [s if s.text.isascii() else Segment("".join(map(_plain, s.text)), s.style) for s in segments]


@cache
def _plain(character: str) -> str:
    if character in _ASCII:
        return _ASCII[character]
    if "\u2500" <= character <= "\u259f":
        return "+"
    letter = unicodedata.normalize("NFKD", character)[0]
    return (letter if letter.isascii() else "?") * cell_len(character)
