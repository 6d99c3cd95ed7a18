"""Headings that the file marks as such: which level of them is the chapters."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from ..document import NEW_PAGE
from .labels import ends_sentence
from .lines import UNITS, Line, Lines, with_previous

# Subsections of about this many characters are chapters in their own right.
_CHAPTER_SIZED = 6000


def title_heading(lines: Lines, heads: Sequence[Line]) -> Line | None:
    """Return the first heading, if it names the whole book."""
    if (
        not heads
        or (first := heads[0]).name
        or first.block.role
        or first.rank in ("chapter", "part")
        or first.number == 1
    ):
        return None
    if (
        any(line.block.role == "title-page" for line in lines.all[: first.at])
        and first.at + 1 < lines.end
        and not lines[first.at + 1].block.level
    ):
        return None
    if len(heads) == 1:
        return None if any(line.is_prose for line in lines.all[: first.at]) else first
    alone = all(head.block.level > first.block.level for head in heads[1:])
    empty = (
        not any(line.is_prose or ends_sentence(line.text) for line in lines.all[first.at + 1 : heads[1].at])
        and heads[1].block.level <= first.block.level
    )
    return first if alone or empty else None


def chapter_headings(lines: Lines, heads: Sequence[Line], level: int = 0) -> list[Line]:
    """Return the headings at the chapters' level and above it."""
    if not level and any(head.block.role == "chapter" for head in heads):
        return _declared(lines, heads)
    level = level or _chapter_level(lines, [head for head in heads if head.name in ("", "unnumbered")])
    return [head for head in heads if head.block.level <= level]


def _declared(lines: Lines, heads: Sequence[Line]) -> list[Line]:
    """The first heading of each section, and any other at its level."""
    found, level = [], 0
    for earlier, head in with_previous(heads):
        opens = earlier is None or any(line.block.gap >= NEW_PAGE for line in lines.all[earlier.at + 1 : head.at + 1])
        if opens or head.block.level <= level or (head.block.role in UNITS and found[-1].block.role == "part"):
            found.append(head)
            level = head.block.level
    return found


def _chapter_level(lines: Lines, heads: Sequence[Line]) -> int:
    levels = sorted({head.block.level for head in heads})
    for level, deeper in pairwise(levels):
        here = [head for head in heads if head.block.level == level and not head.name and head.block.role != "part"]
        below = [head for head in heads if head.block.level == deeper]
        if any(head.block.role == "part" for head in heads if head.block.level == level) and here:
            return level
        if any(head.rank == "chapter" for head in here):
            return level
        named = [head for head in heads if head.block.level > level and head.rank == "chapter"]
        if len(named) > 1 and lines.size(0, named[0].at) < lines.size(named[0].at, lines.end):
            continue
        if len(below) > 1 and sum(head.rank == "part" for head in here) * 2 >= len(here):
            continue
        only_group = all(lines[head.at + 1].block.level == deeper and not head.label for head in here)
        if not (only_group and len(below) >= 2 * len(here) and median(lines.bodies(below)) > _CHAPTER_SIZED):
            return level
    return levels[-1] if levels else 6
