"""Differences between two texts: paragraphs first, then the words within each pair."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Literal

from msgspec import Struct

from .counting import UNSPACED
from .paragraphs import paragraphs
from .terms import overlap

Run = tuple[Literal["same", "removed", "added"], str]

TOKEN = re.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]+(?:['’][^\W{UNSPACED}]+)*|\s+|.", re.S)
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
    for tag, a, b, c, d in opcodes(old, new):
        for left, right in (
            zip(range(a, b), range(c, d), strict=True) if tag == "equal" else paired(old, new, range(a, b), range(c, d))
        ):
            number += left is not None
            pairs.append(
                Pair(number + (left is None), "" if left is None else old[left], "" if right is None else new[right])
            )
    return pairs


def opcodes(old: Sequence[str], new: Sequence[str]) -> list[tuple[str, int, int, int, int]]:
    """Return the stretches in which two lists of passages are the same or differ, as difflib gives them."""
    head = shared_start(old, new)
    tail = shared_start(old[head:][::-1], new[head:][::-1])
    left, right = old[head : len(old) - tail], new[head : len(new) - tail]
    middle = SequenceMatcher(None, left, right, autojunk=len(right) > _MANY).get_opcodes()
    return [
        ("equal", 0, head, 0, head),
        *((tag, a + head, b + head, c + head, d + head) for tag, a, b, c, d in middle),
        ("equal", len(old) - tail, len(old), len(new) - tail, len(new)),
    ]


def shared_start(a: Sequence[str], b: Sequence[str]) -> int:
    """Return the length of the start that two texts or lists share."""
    return next((index for index, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))


def hunks(before: str, after: str) -> list[Pair]:
    """Return the changed paragraphs. Hunks are numbered from 1 in this order."""
    return [pair for pair in aligned(before, after) if pair.changed]


def word_runs(before: str, after: str) -> list[Run]:
    """Compare two passages word by word. Two that only share a word here and there are wholly different."""
    from diff_match_patch import diff_match_patch

    whole: list[Run] = [("removed", before), ("added", after)]
    mine, theirs = _words(before), _words(after)
    if len(mine & theirs) < _ALIKE * min(len(mine), len(theirs)):
        return [run for run in whole if run[1]]
    codes: dict[str, str] = {}
    old, new = ("".join(codes.setdefault(t, chr(len(codes) + 256)) for t in TOKEN.findall(s)) for s in (before, after))
    words = {code: token for token, code in codes.items()}
    differ = diff_match_patch()
    found = differ.diff_main(old, new, False)
    differ.diff_cleanupSemantic(found)
    kinds: dict[int, Literal["same", "removed", "added"]] = {0: "same", -1: "removed", 1: "added"}
    runs: list[Run] = [(kinds[op], "".join(words[code] for code in run)) for op, run in found]
    kept = sum(len(text) for kind, text in runs if kind == "same")
    return [run for run in (runs if kept >= _ALIKE * min(len(before), len(after)) else whole) if run[1]]


def paired(
    old: Sequence[str], new: Sequence[str], lefts: Sequence[int], rights: Sequence[int]
) -> Iterator[tuple[int | None, int | None]]:
    """Pair those of the passages that share their words. What lies between such pairs is paired in order."""
    new_words = [_words(new[right]) for right in rights]
    old_words = [_words(old[left]) for left in lefts]
    i = j = 0
    for index, words in enumerate(old_words):
        near = range(j, min(len(rights), j + index - i + _LOOK_AHEAD))
        tried = {*near[:_WIDEST_SEARCH], *near[-_WIDEST_SEARCH:]}
        score, best = max(((overlap(words, new_words[k]), -k) for k in tried), default=(0, 0))
        rivals = old_words[index + 1 : index + _LOOK_AHEAD]
        if score >= _ALIKE and all(overlap(rival, new_words[-best]) <= score for rival in rivals):
            yield from zip_longest(lefts[i:index], rights[j:-best])
            yield lefts[index], rights[-best]
            i, j = index + 1, 1 - best
    yield from zip_longest(lefts[i:], rights[j:])


def _words(paragraph: str) -> set[str]:
    return set(TOKEN.findall(paragraph.lower())) - {" ", ",", "."}
