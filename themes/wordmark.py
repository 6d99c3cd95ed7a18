"""The name, in a theme's own face and colours."""

from functools import cache

from rich.text import Text
from textual.color import Color

from .palettes import Palette

NAME = "Writing Agent"


@cache
def _drawn(font: str, words: str) -> list[str]:
    from pyfiglet import figlet_format

    return [line.rstrip() for line in figlet_format(words, font, width=400).splitlines() if line.strip()]


def wordmark(palette: Palette, width: int, height: int) -> list[Text]:
    """Return the fullest form that fits: the name, its initials, or plain letters."""
    forms = (_drawn(palette.font, words) for words in (NAME, "Writing", "W A"))
    lines = next((f for f in forms if max(map(len, f)) <= width and len(f) <= height), [" ".join(NAME.upper())])
    widest = max(map(len, lines))
    start = Color.parse(palette.primary)
    end = Color.parse(palette.accent)
    inks = [start.blend(end, x / widest).hex for x in range(widest)]
    return [Text.assemble(*zip(line.ljust(widest), inks, strict=True)) for line in lines]
