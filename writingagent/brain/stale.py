"""Telling that a file was saved by an editor that had not seen the latest changes to it."""

from itertools import islice, pairwise
from typing import Literal

from ..domain.critique import Version
from ..text.trace import traced
from .history import History

_MOST_VERSIONS = 40


def base_of(history: History, head: Version, text: str) -> Version:
    """Return the version that a saved text was made from: the head, unless it lacks all of the head's last changes.

    An editor has seen whatever was saved outside the app, so the search goes no further back than that.
    """
    base = head
    for later, earlier in pairwise(islice(history.lineage(head.number), _MOST_VERSIONS)):
        if later.origin == "outside" or not (history.intact(later.number) and history.intact(earlier.number)):
            break
        signs = set(_signs(history.text(earlier.number), history.text(later.number), text))
        if "has" in signs:
            break
        if "lacks" in signs or (signs and later.origin == "structure"):
            base = earlier
    return base


def _signs(earlier: str, later: str, text: str) -> list[Literal["has", "lacks", "unclear"]]:
    """For each change from one version to the next, say whether the text has it."""
    from_earlier, from_later = traced(earlier, text), traced(later, text)
    signs: list[Literal["has", "lacks", "unclear"]] = []
    shift = 0
    for start, end, new in traced(earlier, later).splices:
        old = earlier[start:end]
        has_old = from_earlier.share_kept(start, end) if old.strip() else 0
        has_new = from_later.share_kept(start + shift, start + shift + len(new)) if new.strip() else 0
        shift += len(new) - len(old)
        if has_old > max(0.5, has_new):
            signs.append("lacks")
        elif has_new > 0.5 or (old.strip() and not new.strip()):
            signs.append("has")
        elif new.strip():
            left, right = len(earlier[:start].rstrip()), len(earlier) - len(earlier[end:].lstrip())
            sides = [(a, b) for a, b in ((left - 1, left), (right, right + 1)) if a >= 0 and b <= len(earlier)]
            undisturbed = not old.strip() and not has_new and sides and all(from_earlier.carry(*s) for s in sides)
            signs.append("lacks" if undisturbed else "unclear")
    return signs
