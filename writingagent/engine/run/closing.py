"""The close of a story: a cold read beside a check of the whole text, then patches for what they found."""

import asyncio

from msgspec import Struct
from msgspec.structs import replace

from ...brain import files
from ...brain.project import Project
from ...domain.anchors import Remark
from ...domain.errors import Overflow, Unreadable
from ...domain.views import counted
from ...publish.reports import Report, saved
from ..assess.continuity import findings
from ..assess.contradictions import Pair, check_book
from ..assess.table_read import PRAISE, table_read
from ..context import Context
from ..revise.chapter import improve
from ..revise.mends import Fault, Mend, Outcome, in_engines_words, land, prepare
from ..sync import read_unread

# A reader's passing irritation is not worth the risk of a change.
_LEAST_HARM = 2
_HEADINGS: dict[Outcome, str] = {
    "left": "Left for you",
    "waiting": "A patch is waiting in review",
    "nearby": "Patched, but not at these words: read it again",
    "mended": "Mended",
}


class _Closing(Struct):
    """What has been found and made so far. It is saved, since the questions change once a patch is in the book."""

    faults: list[Fault]
    notes: list[str]
    top: Remark | None = None
    mends: list[Mend] | None = None


async def close_story(context: Context) -> None:
    """Read, check and mend as `table_read` says, and save `reports/closing.md`. A stopped run carries on from here."""
    project, wanted = context.project, context.settings.table_read
    path = project.run_folder / "closing.json"
    if not (closing := files.load(path, _Closing)):
        files.save(path, closing := await _read(context))
    if closing.mends is None:
        chosen = [f for f in closing.faults if wanted != "report" and _worth_a_patch(project, f, closing.top)]
        closing.mends = await prepare(context, chosen)
        files.save(path, closing)
    outcomes: dict[Fault, Outcome] = dict.fromkeys(closing.faults, "left")
    for mend in closing.mends:
        outcomes |= land(context, mend)
    if top := closing.top:
        outcomes[Fault(top)] = await _revised_for(context, top)
    if await read_unread(context):
        await asyncio.to_thread(findings, project)
    report = saved(project, "closing", _report(project, outcomes, closing.notes))
    unmended = any(outcome != "mended" for outcome in outcomes.values())
    context.notice(f"{report.summary} See {report.path}", "warn" if unmended else "")
    with project.changing_state() as state:
        state.table_read = True
    path.unlink(missing_ok=True)


async def _read(context: Context) -> _Closing:
    context.notice("The finished story is being read through.")
    reading = context.beside(_cold_read(context))
    checking = context.beside(check_book(context))
    await asyncio.wait([reading, checking])
    (report, note), checked = reading.result(), checking.result()
    faults = [_fault(context.project, pair) for pair in checked.pairs]
    faults += [Fault(point) for point in report.points if point.kind != PRAISE and point.verified]
    notes = [note, *checked.coverage]
    if unplaced := sum(not point.verified for point in report.points):
        notes.append(f"Of the reader's remarks, {unplaced} could not be located and will be found only there.")
    top = report.top if context.settings.table_read == "revise" and report.top and report.top.verified else None
    return _Closing(faults, notes, top)


async def _cold_read(context: Context) -> tuple[Report, str]:
    """Return the reader's report, and a sentence on whether there is one."""
    settings = context.settings
    if settings.cost_mode == "budget" and settings.table_read == "auto":
        return Report(""), "There was no cold read, since cost_mode is budget. `tableread` makes one."
    try:
        report = await table_read(context)
    except (Unreadable, Overflow) as error:
        return Report(""), f"The cold read was not finished; `tableread` tries again. {error}"
    return report, "The cold read, made before any patch, is in reports/tableread.md."


def _fault(project: Project, pair: Pair) -> Fault:
    """The engine's words give way to the author's, whichever side the check thought wrong."""
    wrong, right = pair.wrong, pair.right
    if in_engines_words(project, right) and not in_engines_words(project, wrong):
        return Fault(replace(right, text=wrong.text, fix="Make it agree, changing as little as you can."), wrong)
    return Fault(wrong, right)


def _worth_a_patch(project: Project, fault: Fault, top: Remark | None) -> bool:
    """A reader's taste is no reason to propose changes to the author's words. A contradiction is."""
    remark = fault.remark
    harmful = bool(remark.fix) and remark.weight >= _LEAST_HARM and remark != top
    return bool(fault.against) or (harmful and in_engines_words(project, remark))


async def _revised_for(context: Context, top: Remark) -> Outcome:
    project = context.project
    unit = next((unit for unit in project.units if unit.id == top.anchor.page), None)
    if not unit:
        return "left"
    if top.quote in project.manuscript.text(unit):
        try:
            await improve(context, unit, top.instruction, "This is the table read's top fix.")
        except (Unreadable, Overflow) as error:
            context.notice(f"The top fix was not made; `tableread --apply` tries again. {error}", "warn")
    if top.quote not in project.manuscript.text(unit):
        return "mended"
    if any(review.kind == "diff" for review in project.reviews.waiting(unit.id)):
        return "waiting"
    head = project.manuscript.current(unit)
    return "nearby" if head and head.instruction == top.instruction else "left"


def _report(project: Project, outcomes: dict[Fault, Outcome], notes: list[str]) -> Report:
    points = []
    for wanted, heading in _HEADINGS.items():
        for fault in (fault for fault, outcome in outcomes.items() if outcome == wanted):
            remark, other = fault.remark, fault.against
            against = f" Against {project.plan.noun} {other.unit}, “{other.quote}”, it has:" if other else ""
            fix = "" if wanted == "mended" else remark.fix
            points.append(replace(remark, kind=heading, text=remark.text + against, fix=fix))
    mended = sum(outcome == "mended" for outcome in outcomes.values())
    if not outcomes:
        summary = "The closing read has nothing to list from what it covered."
    else:
        summary = f"The closing read found {counted(len(outcomes), 'fault')}, and mended {mended}."
    return Report("Closing read", summary, tuple(points), notes=tuple(notes))
