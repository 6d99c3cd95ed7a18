"""Smoothing the join between two sections, by patches to the opening of the later one."""

import re
from collections import Counter

from msgspec import Struct
from pydantic import BaseModel

from ...brain.changes import submit
from ...domain.assets import prompt
from ...domain.book import Unit
from ...domain.changes import Change
from ...domain.critique import Review
from ...domain.errors import Overflow, Unreadable
from ...domain.events import FilesChanged
from ...hosts.calls import Call
from ...hosts.replies import upto
from ...text.anchors import edits_between
from ...text.code import without_code
from ...text.counting import count_words
from ...text.paragraphs import ending, paragraphs
from ...text.quotes import apply_edits, locate
from ...text.tags import tagged
from ..context import Context

_SHOWN = 900
_MOST_WORDS_CHANGED = 45
# Citations, note marks, addresses, pictures and numbers.
_FIXED = re.compile(r"\[[@^][^\]]*\]|\]\([^)]*\)|\d+")


class _Edit(BaseModel):
    find: str = upto(400)
    replace: str = upto(500)


class Seam(BaseModel):
    edits: list[_Edit] = upto(2)


class Stitch(Struct, frozen=True):
    """Edits to the start of a unit, to be made only if it still opens with `opening`."""

    unit: Unit
    opening: str
    edits: tuple[tuple[str, str], ...] = ()
    model: str = ""
    usd: float | None = 0.0


async def stitch(context: Context, before: Unit, unit: Unit) -> Stitch:
    """Ask how `unit` should pick up from `before`. Nothing is changed."""
    manuscript = context.project.manuscript
    text = manuscript.text(unit)
    first = "\n\n".join(paragraphs(text)[:2])
    opening = first[: _SHOWN * 2] if text.startswith(first) else text[:_SHOWN]
    shown = (
        tagged("ending", ending(manuscript.text(before), _SHOWN)),
        f"# {unit.title}",
        tagged("opening", opening),
    )
    try:
        seam, written = await context.models.priced(
            Call("producer", "seam", prompt("seam"), shown, 600, unit.id, temperature=0.3), Seam
        )
    except (Unreadable, Overflow) as error:
        context.notice(f"The join before {unit.title} is left as it is. {error}", "warn")
        return Stitch(unit, opening)
    edits = tuple((edit.find, edit.replace) for edit in seam.edits if _is_safe(opening, edit))
    return Stitch(unit, opening, edits, written.model, written.usd)


def sew(context: Context, made: Stitch) -> Review | bool:
    """Return whether the text changed, or the review if the edits touch the author's words and must wait."""
    project, unit = context.project, made.unit
    text = project.manuscript.text(unit)
    patched, _ = apply_edits(made.opening, made.edits)
    if patched == made.opening or not text.startswith(made.opening):
        return False
    edits = edits_between(text, (patched + text[len(made.opening) :]).lstrip("\n"), unit.id)
    reason = f"Smooth the join before “{unit.title}”."
    review = submit(project, Change("patch", reason, edits, model=made.model, usd=made.usd)).waiting
    context.emit(FilesChanged((unit.number,)))
    return review or True


def _is_safe(opening: str, edit: _Edit) -> bool:
    """No gate sees these edits, so they are small, touch no code, and keep every citation and number."""
    same = Counter(_FIXED.findall(edit.find)) == Counter(_FIXED.findall(edit.replace))
    small = abs(count_words(edit.find) - count_words(edit.replace)) <= _MOST_WORDS_CHANGED
    return same and small and "`" not in edit.replace and locate(without_code(opening), edit.find) is not None
