"""Reviews: a diff between two versions becomes a change, and an answer is parted from its words."""

import re
from collections.abc import Iterator
from pathlib import Path

import msgspec
from msgspec import Struct

from ....domain.anchors import Anchor
from ....domain.changes import Change, Edit, Source
from ....domain.errors import Damaged
from ....domain.fingerprints import digest
from ....text.anchors import edits_between
from ....text.diff import hunks
from ....text.excerpts import excerpts
from ....text.trace import Splice
from ... import files
from ...pages import amend_page, read_fields, split_page
from .histories import Histories

_WITH_WORDS = re.compile(r"(\w+): (.*)", re.S)
_IN_PART = re.compile(r"accepted (\d+(?:, \d+)*)")


class _OldReview(Struct, frozen=True):
    """A diff proposes `version` in place of `base`. No review of format 2 has a base."""

    unit: str
    kind: str
    reason: str
    version: int
    base: int
    answer: str = ""


def converted_reviews(folder: Path, histories: Histories) -> Iterator[tuple[Path, bytes]]:
    """Yield the new files of the waiting reviews, the answered ones, and those that a step has shelved."""
    shelves = sorted((folder / "versions" / "steps").glob("*/reviews"))
    for home in (folder / "reviews", folder / "reviews" / "answered", *shelves):
        for path in files.pages_in(home):
            yield from _converted(path, histories)


def _converted(path: Path, histories: Histories) -> Iterator[tuple[Path, bytes]]:
    """A broken page is left for the author to mend, and a diff whose texts are lost for them to read."""
    try:
        page = files.read(path)
        front, body = split_page(page, path)
        old = read_fields(front, _OldReview, path)
    except Damaged:
        return
    before, after = histories.text(old.unit, old.base), histories.text(old.unit, old.version)
    made = histories.version(old.unit, old.version)
    if made and before is not None and after is not None:
        edits = _refused(old, before, after) if old.answer else edits_between(before, after, old.unit)
        if edits:
            change = Change(
                made.origin,
                old.reason,
                edits,
                sources=(Source(old.unit, old.version),),
                instruction=made.instruction,
                id=digest(path.stem, made.digest),
            )
            yield path.with_suffix(".json"), msgspec.json.encode(change)
        if not old.answer:
            body = _listing(body, old.reason, before, edits)
            yield path, amend_page(page, path, {"base": None, "answer": None}, body).encode()
    if old.answer:
        answer, words = _parted(old.answer)
        yield path, amend_page(page, path, {"base": None, "answer": answer, "words": words or None}).encode()


def _parted(answer: str) -> tuple[str, str]:
    if found := _WITH_WORDS.fullmatch(answer):
        return found[1], found[2]
    return "accepted in part" if _IN_PART.fullmatch(answer) else answer, ""


def _refused(old: _OldReview, before: str, after: str) -> tuple[Edit, ...]:
    """Whole paragraphs, as the log of corrections has them from format 1, so that none is learned from twice."""
    in_part = _IN_PART.fullmatch(old.answer)
    if not in_part and old.answer != "rejected":
        return ()
    taken = in_part[1].split(", ") if in_part else []
    left = [hunk for number, hunk in enumerate(hunks(before, after), 1) if str(number) not in taken]
    return tuple(Edit(Anchor(hunk.before, old.unit), hunk.after) for hunk in left if hunk.before and hunk.after)


def _listing(body: str, reason: str, text: str, edits: tuple[Edit, ...]) -> str:
    """The page numbered paragraphs, and `review --hunks` now takes the numbers of edits."""
    heading = body.strip().partition("\n")[0]
    lines = [heading if heading.startswith("# ") else "# A change", reason]
    shown = excerpts(text, (Splice(*edit.anchor.span, edit.text) for edit in edits))
    for number, pair in enumerate(shown, 1):
        lines.append(f"## Change {number}")
        for label, passage in (("Before", pair.before), ("After", pair.after)):
            lines += [f"{label}:", "> " + (passage or "(nothing)").replace("\n", "\n> ")]
    return "\n\n".join(lines)
