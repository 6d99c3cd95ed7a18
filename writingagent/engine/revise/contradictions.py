"""Mending the text where canon disagrees with itself."""

from collections.abc import Sequence

from ...brain.authorship import is_authors
from ...brain.changes import proposal, submit
from ...brain.project import Project
from ...canon import audit
from ...domain.anchors import Span
from ...domain.canon import Contradiction, Fact
from ...domain.critique import Finding
from ...domain.events import FilesChanged
from ...domain.questions import Choice, Question
from ...domain.views import Item, Items, View, counted
from ...text.anchors import anchor_at, find
from ...text.paragraphs import paragraph_spans
from ...text.quotes import locate, places
from .. import proposals
from ..context import Context
from ..draft.critic import judge
from ..draft.desk import Desk
from ..draft.patches import revise
from ..intake import take_in_edits


async def repair(context: Context, clashes: Sequence[Contradiction]) -> int:
    """Settle contradictions, by asking in manual mode, and return how many were mended.

    With nobody to ask, the engine's own text gives way: to the author's, else to what came first.
    """
    mended = 0
    for clash in clashes:
        if not all(audit.stands(context.canon, side) for side in (clash.first, clash.second)):
            continue
        if context.asks:
            mended += await ask_about(context, clash)
        elif wrong := [s for s in (clash.second, clash.first) if _is_engines(context.project, s)]:
            mended += await _mend(context, clash, wrong[0])
    return mended


async def ask_about(context: Context, clash: Contradiction) -> bool:
    choices = (
        Choice("first", "The first is right", "1", "The second is patched to agree."),
        Choice("second", "The second is right", "2", "The first is patched to agree."),
        Choice("both", "Both stand", "b", "It is meant, and is not raised again."),
        Choice("later", "Decide later", "l"),
    )
    view = View("A contradiction", (Items(sides(context.project, clash), clash.reason),))
    answer = await context.author.ask(Question("Which is right?", choices, "later", view=view))
    if answer.choice == "both":
        audit.Comparisons(context.project).dismiss(clash)
    return answer.choice in ("first", "second") and await decide(context, clash, answer.choice)


async def decide(context: Context, clash: Contradiction, right: str) -> bool:
    """Take one side as true. The other is patched, or struck out if it is only a line on a page."""
    wrong = clash.second if right == "first" else clash.first
    if wrong.quote and wrong.verified:
        return await _mend(context, clash, wrong)
    audit.strike(context.canon, wrong)
    context.emit(FilesChanged())
    return True


def sides(project: Project, clash: Contradiction) -> tuple[Item, ...]:
    numbers = {unit.id: unit.number for unit in project.units}
    return tuple(
        Item(
            f"{place}: {side.statement}",
            audit.provenance(project, side),
            numbers.get(side.unit, 0),
            side.quote,
            anchor=side.anchor,
        )
        for place, side in (("First", clash.first), ("Second", clash.second))
    )


def _is_engines(project: Project, side: Fact) -> bool:
    if side.by_author or not side.verified or not side.unit:
        return False
    unit = project.unit(side.unit)
    version = project.manuscript.current(unit)
    text = project.history(unit).text(version.number) if version else ""
    spans = _holding(text, side)
    return bool(version and spans and not any(is_authors(version, span, locked=unit.locked) for span in spans))


def _holding(text: str, side: Fact) -> list[Span]:
    """Return the paragraphs that hold a side's quote: those of its own copy, if it is known which that is."""
    own = find(side.anchor, text)
    copies = [own] if own else places(text, side.quote)
    return [(start, end) for start, end in paragraph_spans(text) if any(a < end and start < b for a, b in copies)]


async def _mend(context: Context, clash: Contradiction, wrong: Fact) -> bool:
    """Patch the one paragraph, and put the result through the gates before it is offered."""

    project = context.project
    right = clash.first if wrong is clash.second else clash.second
    unit = project.unit(wrong.unit)
    history, base = project.history(unit), project.manuscript.current(unit)
    name = project.name_of(unit)
    text = history.text(base.number) if base else ""
    if not base or not locate(text, wrong.quote):
        return False
    holding = _holding(text, wrong)
    passage = anchor_at(text, (holding[0][0], holding[-1][1]) if holding else (0, len(text)), unit.id)
    truth = f"{right.statement} ({audit.provenance(project, right)})"
    fault = Finding(
        "continuity",
        clash.reason,
        wrong.anchor,
        "Make it agree, changing as little as you can.",
        contradicts=truth,
    )
    desk = Desk.for_revising(context, unit, base.number)
    revised = await revise(desk, [fault], passage=passage)
    if revised == base.number:
        context.notice(f"No patch was found for the contradiction in {name}. It stays in `contradictions`.", "warn")
        return False
    desk.progress.current = revised
    critique = history[await judge(desk, [revised])].critique
    new = [f for f in (critique.blocking if critique else ()) if f.rule == "unchecked" or not locate(text, f.quote)]
    reason = f"This mends a contradiction: {clash.reason}"
    if faults := [finding for finding in new if finding.quote or finding.rule == "unchecked"]:
        reason += f" It has {counted(len(faults), 'blocking finding')} of its own."
    waiting = submit(project, proposal(project, unit.id, base.number, revised, reason), "ask" if faults else "").waiting
    if waiting and context.asks:
        await proposals.put_to_author(project, waiting, context.author)
    take_in_edits(project, context.emit)
    if project.manuscript.current(unit) == base:
        if waiting in project.reviews.waiting():
            context.notice(f"A patch for the contradiction in {name} is waiting in `review`.")
        return False
    context.notice(f"Mended a contradiction in {name}: {clash.reason}", "good")
    context.emit(FilesChanged((unit.number,)))
    return True
