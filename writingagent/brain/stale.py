"""Telling that a file was saved by an editor that had not seen the latest changes to it."""

from collections.abc import Iterator
from itertools import islice, pairwise
from typing import Literal

from ..domain.critique import Version
from ..text.trace import Trace, traced
from .history import History

_MOST_VERSIONS = 40
# A change and its undoing can lie between a text and its base, so the search outlasts a few versions that do not fit.
_PATIENCE = 8
# To take words that were pasted back for ones that were never cut would lose text, so most of them must be there.
_MOSTLY, _PARTLY = 0.75, 0.4


def base_of(history: History, head: Version, text: str) -> Version:
    """Return the version that a saved text was made from: the head, unless it has no change made since another."""
    now = history.recalled(head.number)
    fitting, reshaped, misses = [(_distance(traced(now, text)), head)], False, 0
    for later, earlier in _steps_back(history, head):
        if misses == _PATIENCE or not now:
            break
        reshaped = reshaped or later.origin in ("structure", "rebase")
        if before := history.recalled(earlier.number):
            signs = set(_signs(before, now, text))
            misses = misses + 1 if "has" in signs else 0
            if "has" not in signs and ("lacks" in signs or ("lacks paragraphs" in signs and reshaped)):
                fitting.append((_distance(traced(before, text)), earlier))
    return min(fitting, key=lambda pair: pair[0])[1]


def _steps_back(history: History, head: Version) -> Iterator[tuple[Version, Version]]:
    """An editor has seen whatever was saved outside the app, so the search ends at the last such save."""
    saved = next((v for v in reversed(history.versions) if v.origin == "outside"), None)
    if saved and saved.number > head.number:
        # That save was stale, and had nothing to add.
        yield head, saved
    for later, earlier in pairwise(islice(history.lineage(head.number), _MOST_VERSIONS)):
        if later.origin == "outside":
            return
        if saved and earlier.number < saved.number < later.number:
            # That save was itself stale, and was merged. Its editor may still not have caught up.
            yield later, saved
            return
        yield later, earlier


def _distance(trace: Trace) -> int:
    return sum(end - start + len(new) for start, end, new in trace.splices)


def _signs(earlier: str, later: str, text: str) -> Iterator[Literal["has", "lacks", "lacks paragraphs", "unclear"]]:
    """For each change from one version to a later one, say whether the text has it."""
    from_earlier, from_later = traced(earlier, text), traced(later, text)
    shift = 0
    for start, end, new in traced(earlier, later).splices:
        old, made = earlier[start:end], (start + shift, start + shift + len(new))
        shift += len(new) - len(old)
        has_old = from_earlier.share_kept(start, end) if old.strip() else 0
        has_new = from_later.share_kept(*made) + from_later.share_moved(*made) if new.strip() else 0
        if has_old > max(_PARTLY if new.strip() else _MOSTLY, has_new):
            yield "lacks"
        elif has_new > 0.5 or (old.strip() and not new.strip()) or from_later.keeps_a_phrase(*made):
            yield "has"
        elif new.strip():
            left, right = len(earlier[:start].rstrip()), len(earlier) - len(earlier[end:].lstrip())
            sides = [(a, b) for a, b in ((left - 1, left), (right, right + 1)) if a >= 0 and b <= len(earlier)]
            undisturbed = not old.strip() and sides and all(from_earlier.carry(*side) for side in sides)
            yield "lacks" if undisturbed else "lacks paragraphs" if "\n\n" in new else "unclear"
