"""Edits as they are shown: each alone, in its sentence."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from functools import lru_cache

from ..domain.views import Changes, Hunk, counted
from .diff import Pair, hunks
from .paragraphs import paragraph_spans, sentence_spans
from .trace import Splice, traced


def excerpts(text: str, splices: Iterable[Splice]) -> list[Pair]:
    """Return, for each splice, the sentences that it touches, as they are and as it alone would leave them."""
    paragraph_ends, starts, ends = _bounds(text)
    found = []
    for start, end, new in splices:
        old = text[start:end]
        low, high = start + len(old) - len(old.lstrip()), max(start, end - len(old) + len(old.rstrip()))
        low, high = (low, high) if old.strip() else (start, end)
        first, last = bisect_right(starts, low) - 1, bisect_left(ends, high)
        apart = "\n" in (new[:1] + new[-1:]) and not old.strip()
        left = starts[first] if first >= 0 and ends[first] >= low and not apart else low
        right = ends[last] if last < len(ends) and starts[last] <= high and not apart else high
        before, after = text[min(left, start) : max(right, end)], text[left:start] + new + text[end:right]
        if not (old + new).strip():
            # A change of spacing alone would otherwise show as nothing.
            before, after = (
                f"{text[left:start]}{gap.replace(chr(10), '¶').replace(' ', '·')}{text[end:right]}"
                for gap in (old, new)
            )
        found.append(Pair(bisect_left(paragraph_ends, low + apart) + 1, before.strip(), after.strip()))
    return found


def numbered(changes: Changes) -> list[tuple[Hunk, Pair]]:
    """Return the edits that a block shows, each with its excerpt."""
    hunks = changes.edits or [Hunk(n, *s) for n, s in enumerate(traced(changes.before, changes.after).edits, 1)]
    return list(zip(hunks, excerpts(changes.before, (Splice(h.start, h.end, h.text) for h in hunks)), strict=True))


def summary(before: str, after: str) -> str:
    found = hunks(before, after)
    added = sum(not h.before for h in found)
    removed = sum(not h.after for h in found)
    return f"{counted(len(found) - added - removed, 'paragraph')} changed, {added} added, {removed} removed."


@lru_cache(maxsize=8)
def _bounds(text: str) -> tuple[list[int], list[int], list[int]]:
    """Return where each paragraph ends, and where each sentence starts and ends. A line's end is also a sentence's."""
    sentences, at = [], 0
    for line in text.split("\n"):
        sentences += [(at + start, at + end) for start, end in sentence_spans(line)]
        at += len(line) + 1
    return [end for _, end in paragraph_spans(text)], [s for s, _ in sentences], [e for _, e in sentences]
