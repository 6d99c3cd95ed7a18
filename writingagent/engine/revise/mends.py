"""Patching a finished book for faults that were found in it, one change to a chapter."""

import asyncio
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from ...brain.authorship import is_authors
from ...brain.changes import proposal, submit
from ...brain.project import Project
from ...domain.anchors import Anchor, Remark
from ...domain.book import Unit
from ...domain.critique import Finding
from ...domain.errors import Overflow, Unreadable
from ...domain.events import FilesChanged
from ...text.anchors import find
from ...text.paragraphs import paragraph_spans, paragraphs
from ...text.quotes import locate
from ..context import Context
from ..draft.critic import judge
from ..draft.desk import Desk
from ..draft.patches import revise

_AT_ONCE = 6
Outcome = Literal["mended", "waiting", "nearby", "left"]


class Fault(Struct, frozen=True):
    """A located remark. `against` is the passage that it contradicts, if it is a contradiction."""

    remark: Remark
    against: Remark | None = None


class Mend(Struct, frozen=True):
    """A version of a unit that is patched for the faults, and is not in the book yet. With a `doubt`, it waits."""

    unit: str
    base: int
    version: int
    faults: tuple[Fault, ...]
    doubt: str = ""


def in_engines_words(project: Project, remark: Remark) -> bool:
    """Whether the paragraphs that the remark quotes are the engine's to change."""
    unit = _unit(project, remark.anchor.page)
    version = project.manuscript.current(unit) if unit else None
    if not unit or not version:
        return False
    spans = _paragraphs_at(project.history(unit).text(version.number), remark.anchor)
    return bool(spans) and not any(is_authors(version, span, locked=unit.locked) for span in spans)


async def prepare(context: Context, faults: Sequence[Fault]) -> list[Mend]:
    """Patch and review the chapters side by side. The book stays as it is, so a resumed run asks the same."""
    project, turns = context.project, asyncio.Semaphore(_AT_ONCE)
    relied_on = [fault.against for fault in faults if fault.against]

    async def chapter(unit: Unit) -> list[Mend]:
        here = [fault for fault in faults if fault.remark.anchor.page == unit.id]
        own = [fault for fault in here if in_engines_words(project, fault.remark)]
        # A change waits whole if it touches the author's words, so those get one to themselves.
        groups = [group for group in (own, [fault for fault in here if fault not in own]) if group]
        async with turns:
            return [mend for group in groups if (mend := await _patched(context, unit, group, relied_on))]

    faulty = {fault.remark.anchor.page for fault in faults}
    found = await context.together(*(chapter(unit) for unit in project.units if unit.id in faulty))
    return [mend for mends in found for mend in mends]


def land(context: Context, mend: Mend) -> dict[Fault, Outcome]:
    """Submit the patch, unless that has been done, and return what became of each of its faults."""
    project = context.project
    if not (unit := _unit(project, mend.unit)) or not (head := project.manuscript.current(unit)):
        return {}
    history = project.history(unit)
    if mend.version not in (version.number for version in history.lineage(head.number)):
        reason = " ".join(
            ["This mends what the closing read found.", *(f.remark.text for f in mend.faults), mend.doubt]
        )
        change = proposal(project, unit.id, mend.base, mend.version, reason.strip())
        asking = bool(mend.doubt) or (context.asks and context.settings.approve_each)
        if submit(project, change, "ask" if asking else "").waiting:
            return dict.fromkeys(mend.faults, "waiting")
        context.emit(FilesChanged((unit.number,)))
    before, after = history.text(mend.base), set(paragraphs(project.manuscript.text(unit)))

    def changed(fault: Fault) -> bool:
        return any(before[start:end] not in after for start, end in _paragraphs_at(before, fault.remark.anchor))

    return {fault: "mended" if changed(fault) else "nearby" for fault in mend.faults}


async def _patched(context: Context, unit: Unit, faults: Sequence[Fault], relied_on: Sequence[Remark]) -> Mend | None:
    project = context.project
    if not (base := project.manuscript.current(unit)):
        return None
    desk = Desk.for_revising(context, unit, base.number)
    text = desk.text
    if not (faults := [fault for fault in faults if locate(text, fault.remark.quote)]):
        return None
    try:
        version = await revise(desk, [_finding(project, fault) for fault in faults])
        if version == base.number:
            return None
        desk.progress.current = version
        critique = desk.history[await judge(desk, [version])].critique
    except (Unreadable, Overflow) as error:
        context.notice(f"No patch was made for {project.name_of(unit)}. {error}", "warn")
        return None
    blocking = critique.blocking if critique else ()
    doubts = [f.problem for f in blocking if f.rule == "unchecked" or (f.quote and not locate(text, f.quote))]
    kept = (other.quote for other in relied_on if other.anchor.page == unit.id)
    if any(locate(text, quote) and not locate(desk.text, quote) for quote in kept):
        doubts.append("It changes a passage that another is being made to agree with.")
    doubt = f"It waits because of this: {' '.join(doubts)}" if doubts else ""
    return Mend(unit.id, base.number, version, tuple(faults), doubt)


def _finding(project: Project, fault: Fault) -> Finding:
    """A finding with a rule is only ever patched, so a finished chapter is not written again for it."""
    remark, against = fault.remark, fault.against
    finding = Finding("substance", remark.text, remark.anchor, remark.fix, rule="closing")
    if not against:
        return finding
    return replace(finding, kind="continuity", contradicts=f"{against.quote} ({project.plan.noun} {against.unit})")


def _unit(project: Project, page: str) -> Unit | None:
    return next((unit for unit in project.units if unit.id == page), None)


def _paragraphs_at(text: str, anchor: Anchor) -> list[tuple[int, int]]:
    if not (place := find(anchor, text) or locate(text, anchor.quote)):
        return []
    return [(start, end) for start, end in paragraph_spans(text) if start < place[1] and place[0] < end]
