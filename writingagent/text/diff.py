"""Differences between two texts: paragraphs first, then the words within each pair."""

import re
from collections.abc import Collection, Iterator
from difflib import SequenceMatcher
from typing import Literal

from msgspec import Struct

from .counting import UNSPACED
from .paragraphs import joined, paragraphs
from .terms import overlap

Run = tuple[Literal["same", "removed", "added"], str]

_TOKEN = re.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]+(?:['’][^\W{UNSPACED}]+)*|\s+|.", re.S)
_ALIKE = 0.3
_LOOK_AHEAD, _WIDEST_SEARCH = 8, 64
# Among more paragraphs than this, one that keeps recurring is no anchor: trying each would take quadratic time.
_MANY = 500


class Pair(Struct, frozen=True):
    """A paragraph and what became of it. `number` is its place in the old text; an absent side is empty."""

    number: int
    before: str
    after: str

    @property
    def changed(self) -> bool:
        return self.before != self.after


def aligned(before: str, after: str) -> list[Pair]:
    """Pair up the paragraphs of two texts, in order, unchanged ones included."""
    old, new = paragraphs(before), paragraphs(after)
    pairs, number = [], 0
    for tag, a, b, c, d in SequenceMatcher(None, old, new, autojunk=len(new) > _MANY).get_opcodes():
        one_for_one = tag == "equal" or b - a == d - c == 1
        for left, right in zip(old[a:b], new[c:d], strict=True) if one_for_one else _matched(old[a:b], new[c:d]):
            number += bool(left)
            pairs.append(Pair(number + (not left), left, right))
    return pairs


def hunks(before: str, after: str) -> list[Pair]:
    """Return the changed paragraphs. Hunks are numbered from 1 in this order."""
    return [pair for pair in aligned(before, after) if pair.changed]


def with_hunks(before: str, after: str, accepted: Collection[int]) -> str:
    """Return the old text with only the given hunks changed."""
    kept, hunk = [], 0
    for pair in aligned(before, after):
        hunk += pair.changed
        kept.append(pair.after if hunk in accepted else pair.before)
    return joined(kept)


def word_runs(before: str, after: str) -> list[Run]:
    """Compare two paragraphs word by word."""
    from diff_match_patch import diff_match_patch

    codes: dict[str, str] = {}
    old, new = ("".join(codes.setdefault(t, chr(len(codes) + 256)) for t in _TOKEN.findall(s)) for s in (before, after))
    words = {code: token for token, code in codes.items()}
    differ = diff_match_patch()
    found = (
        differ.diff_main(old, new, False)
        if overlap(_words(before), _words(after)) >= _ALIKE or len(old) < 40
        else [(-1, old), (1, new)]
    )
    differ.diff_cleanupSemantic(found)
    kinds: dict[int, Literal["same", "removed", "added"]] = {0: "same", -1: "removed", 1: "added"}
    return [(kinds[op], "".join(words[code] for code in run)) for op, run in found if run]


def _words(paragraph: str) -> set[str]:
    return set(_TOKEN.findall(paragraph.lower())) - {" ", ",", "."}


def _matched(old: list[str], new: list[str]) -> Iterator[tuple[str, str]]:
    """Pair paragraphs that share their words. What lies between such pairs is paired in order."""
    from itertools import zip_longest

    new_words = [_words(paragraph) for paragraph in new]
    i = j = 0
    for index, paragraph in enumerate(old):
        words = _words(paragraph)
        near = range(j, min(len(new), j + index - i + _LOOK_AHEAD))
        tried = {*near[:_WIDEST_SEARCH], *near[-_WIDEST_SEARCH:]}
        score, best = max(((overlap(words, new_words[k]), -k) for k in tried), default=(0, 0))
        if score >= _ALIKE:
            yield from zip_longest(old[i:index], new[j:-best], fillvalue="")
            yield paragraph, new[-best]
            i, j = index + 1, 1 - best
    yield from zip_longest(old[i:], new[j:], fillvalue="")
