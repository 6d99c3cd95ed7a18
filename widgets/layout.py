"""Rows of styled text that are laid out only when they come into view."""

from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

from rich.console import Console
from rich.text import Text

from writingagent.text.harmless import harmless

TONE_MARKS = {"good": "✓ ", "warn": "! ", "bad": "✗ ", "": ""}
_CONSOLE = Console(width=80)


class Row(NamedTuple):
    """`lay` gives its lines at a width. A row with a `value` can be chosen."""

    lay: Callable[[int], list[Text]]
    value: Any = None


def plain(text: str, style: str = "") -> Text:
    """Return text that is shown as it is, whatever it holds."""
    return Text.assemble((harmless(text), style))


def wrapped(text: Text, width: int, lead: Text | str = "") -> list[Text]:
    """Wrap text, hanging from a lead such as a bullet."""
    lead = Text(lead) if isinstance(lead, str) else lead
    lines = text.wrap(_CONSOLE, max(2, width - lead.cell_len), tab_size=4)
    for line in lines:
        line.rstrip()
    return [Text.assemble(" " * lead.cell_len if index else lead, line) for index, line in enumerate(lines)]


def fitted(text: Text, width: int) -> Text:
    """Return one line of exactly this width."""
    line = text.copy()
    line.plain = line.plain.replace("\n", " ").replace("\t", " ")
    line.truncate(max(1, width), overflow="ellipsis", pad=True)
    return line


def spread(left: Text, right: Text, width: int) -> Text:
    """Return one line with a text at each end. The left one gives way."""
    return Text.assemble(fitted(left, width - right.cell_len - 1), " ", right) if right else fitted(left, width)


def columns(cells: Sequence[list[Text]], widths: Sequence[int], gap: Text | str = "  ") -> list[Text]:
    gap = Text.assemble(gap)
    return [
        gap.join(fitted(line, width) for line, width in zip(lines, widths, strict=True))
        for lines in zip_longest(*cells, fillvalue=Text())
    ]


def paragraph(*texts: Text, lead: Text | str = "", value: Any = None) -> Row:
    """Return a row of wrapped texts, one under another. Empty ones are left out."""
    return Row(lambda width: wrapped(Text("\n").join(filter(None, texts)), width, lead), value)


def heading(title: str) -> Row:
    def lay(width: int) -> list[Text]:
        lines = wrapped(plain(title, "heading"), width)
        lines[-1].append(" " + "─" * (width - lines[-1].cell_len - 1), "rule")
        return lines

    return Row(lay)


BLANK = Row(lambda _: [Text()])
