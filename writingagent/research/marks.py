"""Citation marks as they stand in a unit's text: `[@id]`, `[@a; @b]` or `[@id, p. 12]`."""

import re

from msgspec import Struct

from ..text.code import without_code

_MARK = re.compile(r"(?<!\\)\[(@\w[^\[\]\n]{0,300})\](?!\()")
_CITE = re.compile(r"@([\w-]+)([^@]*)")
_BARE_NUMBER = re.compile(r"(?<![\w\]\\])\[[1-9]\d?(?:[,–-] ?\d\d?)*\](?![(\[:])(?<!\n\[\d\])")


class Mark(Struct, frozen=True):
    """`cites` pairs each source's id with its locator, such as a page, which is usually empty."""

    start: int
    end: int
    cites: tuple[tuple[str, str], ...]

    @property
    def ids(self) -> tuple[str, ...]:
        return tuple(name for name, _ in self.cites)


def marks_in(text: str) -> list[Mark]:
    if "[@" not in text:
        return []
    return [
        Mark(*found.span(), tuple({name.lower(): rest.strip(" ,;") for name, rest in _CITE.findall(found[1])}.items()))
        for found in _MARK.finditer(without_code(text))
    ]


def without_marks(text: str) -> str:
    """Return the text as it reads with no citations."""
    return replaced(text, [(mark, "") for mark in marks_in(text)])


def replaced(text: str, changes: list[tuple[Mark, str]]) -> str:
    """Put new text in place of marks, given in order. A mark replaced by nothing takes the space before it along."""
    pieces, position = [], 0
    for mark, new in changes:
        before = text[position : mark.start]
        pieces += [before if new else before.rstrip(" "), new]
        position = mark.end
    return "".join([*pieces, text[position:]])


def bare_numbers(text: str) -> list[tuple[int, int]]:
    """Return where a number such as [3] poses as a citation. A list of values in mid-sentence does not."""
    prose = without_code(text) if "[" in text else ""
    links = set(re.findall(r"^(\[\d+\]):", prose, re.M))
    return [
        found.span()
        for found in _BARE_NUMBER.finditer(prose)
        if found[0] not in links and (found[0][1:-1].isdecimal() or prose[found.end() : found.end() + 1] in (".", ""))
    ]
