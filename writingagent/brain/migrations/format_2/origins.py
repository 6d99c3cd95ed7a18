"""What format 1 said of a version only in the words of its `why`."""

import re

from ....domain.changes import Origin
from .records import OldVersion

_INSTRUCTED = re.compile(r"(?:patched|rewritten) on your instruction: (.*)", re.S)
_TAKEN = re.compile(r"(?:accepted|restored|restored in part) from version (\d+)")
_BEGINNINGS: dict[str, Origin] = {
    "recovered": "unknown",
    "restored ": "restore",
    "the other side of a merge": "merge",
    "split before ": "structure",
    "split from ": "structure",
    "merged with ": "structure",
    "You renamed ": "rename",
    "edited outside the app": "outside",
    "edited": "typing",
    "restyled": "restyle",
    "composed from its cards": "cards",
    "its cards changed": "cards",
}


def origin_of(version: OldVersion) -> Origin:
    """A version that was accepted from another has that one's origin, which the caller knows."""
    if instruction_of(version):
        return "revision"
    for beginning, origin in _BEGINNINGS.items():
        if version.why.startswith(beginning):
            return origin
    if version.by == "engine":
        return "patch" if version.parent else "draft"
    return "import" if version.by == "imported" else "edit"


def instruction_of(version: OldVersion) -> str:
    found = _INSTRUCTED.fullmatch(version.why)
    return found[1] if found else ""


def taken_from(version: OldVersion) -> int:
    """Return the version that this one was accepted or restored from, or 0."""
    found = _TAKEN.fullmatch(version.why)
    return int(found[1]) if found else 0
