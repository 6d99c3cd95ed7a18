"""Colour and line width, where the reader is a terminal."""

import os
import textwrap
from collections.abc import Mapping
from typing import TextIO

from ..text.harmless import harmless

_CODES = {"bold": "1", "dim": "2", "good": "32", "warn": "33", "bad": "31", "accent": "36"}
_MEASURE = 100


class Ink:
    """A pipe gets no colour and no line breaks that the text did not have."""

    def __init__(self, stream: TextIO, environment: Mapping[str, str]) -> None:
        live = stream.isatty()
        # The old Windows console prints escape codes as they are; Windows Terminal and the Unix-like shells say so.
        understood = os.name != "nt" or "WT_SESSION" in environment or "TERM" in environment
        self.moves = live and understood and environment.get("TERM") != "dumb"
        self.colours = self.moves and not environment.get("NO_COLOR")
        self.width = max(30, min(_MEASURE, (os.get_terminal_size(stream.fileno()).columns or 80) - 1)) if live else 0

    def __call__(self, text: str, style: str = "") -> str:
        """Return text that is safe to print. Everything shown passes through here."""
        text = harmless(text)
        return f"\x1b[{_CODES[style]}m{text}\x1b[0m" if self.colours and style and text else text

    def wrapped(self, text: str, style: str = "", first: str = "", indent: int = 0) -> list[str]:
        """Return lines that hang at `indent`. `first` is already inked, and takes up that much of the first line."""
        lines = [line for given in harmless(text).split("\n") for line in self.folded(given, self.width - indent)]
        return [(first if first and not n else " " * indent) + self(line, style) for n, line in enumerate(lines)]

    def folded(self, line: str, room: int) -> list[str]:
        if not self.width or cells(line) <= room:
            return [line]
        # A path stays in one piece, to be copied; text in wide characters has no spaces to break at.
        wide = cells(line) > len(line)
        room = max(10, room * len(line) // cells(line))
        return textwrap.wrap(line, room, break_long_words=wide, break_on_hyphens=False) or [""]


def cells(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def padded(text: str, width: int, *, right: bool = False) -> str:
    gap = " " * (width - cells(text))
    return gap + text if right else text + gap
