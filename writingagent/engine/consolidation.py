"""Checking the whole canon against itself, and mending the text where it disagrees."""

import asyncio

from ..brain.project import Project
from ..canon import audit
from ..canon.clashes import plain_clashes
from ..canon.report import Report, report, write_report
from ..canon.store import Canon
from ..domain.canon import Contradiction, Fact
from ..domain.critique import Finding
from ..domain.errors import Overflow, Unreadable
from ..domain.events import FilesChanged
from ..domain.questions import Choice, Question
from ..domain.views import Item, Items, View, counted
from ..text.paragraphs import paragraphs
from ..text.quotes import locate
from . import changes
from .studio import Studio, take_in_edits


def open_contradictions(project: Project) -> list[Contradiction]:
    """Return the contradictions that code sees now or a model found before, as far as they still stand. It is free."""
    canon = Canon(project)
    ledger = audit.Ledger(project)
    found = {clash.id: clash for clash in (*ledger.contradictions(canon), *plain_clashes(canon))}
    return [clash for clash in found.values() if clash.id not in ledger.dismissed]


async def consolidate(studio: Studio) -> Report:
    """Compare each fact that is new with those it could clash with, and write `reports/continuity.md`."""
    from .specialists.continuity import Continuity

    async def judge(batches: list[audit.Batch]) -> None:
        while batches:
            try:
                await audit.judge(studio.models, studio.canon, batches.pop(0))
            except (Unreadable, Overflow) as error:
                studio.notice(f"Some facts were not compared; `consolidate` tries again. {error}", "warn")

    # Two checks at once would both pay for the same pairs.
    async with studio.specialist(Continuity).auditing:
        take_in_edits(studio.project, studio.emit)
        batches = await asyncio.to_thread(audit.batches, studio.canon, await studio.models.window("auditor"))
        await studio.together(*(judge(batches) for _ in range(min(audit.AT_ONCE, len(batches)))))
    return await asyncio.to_thread(findings, studio.project)


def findings(project: Project) -> Report:
    """Return what is known with no model, and bring the report on disk up to date."""
    found = report(Canon(project), open_contradictions(project))
    write_report(project, found)
    return found


async def repair(studio: Studio) -> int:
    """Settle the open contradictions, by asking in manual mode, and return how many were mended.

    With nobody to ask, the engine's own text gives way: to the author's, else to what came first.
    """
    mended = 0
    for clash in await asyncio.to_thread(open_contradictions, studio.project):
        if not all(audit.stands(studio.canon, side) for side in (clash.first, clash.second)):
            continue
        if studio.asks:
            mended += await ask_about(studio, clash)
        elif wrong := [s for s in (clash.second, clash.first) if _is_engines(studio.project, s)]:
            mended += await _mend(studio, clash, wrong[0])
    return mended


async def ask_about(studio: Studio, clash: Contradiction) -> bool:
    choices = (
        Choice("first", "The first is right", "1", "The second is patched to agree."),
        Choice("second", "The second is right", "2", "The first is patched to agree."),
        Choice("both", "Both stand", "b", "It is meant, and is not raised again."),
        Choice("later", "Decide later", "l"),
    )
    view = View("A contradiction", (Items(sides(studio.project, clash), clash.reason),))
    answer = await studio.author.ask(Question("Which is right?", choices, "later", view=view))
    if answer.choice == "both":
        audit.Ledger(studio.project).dismiss(clash)
    return answer.choice in ("first", "second") and await decide(studio, clash, answer.choice)


async def decide(studio: Studio, clash: Contradiction, right: str) -> bool:
    """Take one side as true. The other is patched, or struck out if it is only a line on a page."""
    wrong = clash.second if right == "first" else clash.first
    if wrong.quote and wrong.verified:
        return await _mend(studio, clash, wrong)
    audit.strike(studio.canon, wrong)
    studio.emit(FilesChanged())
    return True


def sides(project: Project, clash: Contradiction) -> tuple[Item, ...]:
    numbers = {unit.id: unit.number for unit in project.units}
    return tuple(
        Item(f"{place}: {side.statement}", audit.provenance(project, side), numbers.get(side.unit, 0), side.quote)
        for place, side in (("First", clash.first), ("Second", clash.second))
    )


def _is_engines(project: Project, side: Fact) -> bool:
    if side.by_author or not side.verified or not side.unit:
        return False
    unit = project.unit(side.unit)
    version = project.manuscript.current(unit)
    hands = project.history(unit).by_paragraph(version.number) if version and not unit.locked else []
    return {hand for paragraph, hand in hands if locate(paragraph, side.quote)} == {"engine"}


async def _mend(studio: Studio, clash: Contradiction, wrong: Fact) -> bool:
    """Patch the one paragraph, and put the result through the gates before it is offered."""
    from .desk import Desk
    from .reviewing import review
    from .revising import revise

    project = studio.project
    right = clash.first if wrong is clash.second else clash.second
    unit = project.unit(wrong.unit)
    history, base = project.history(unit), project.manuscript.current(unit)
    name = project.name_of(unit)
    text = history.text(base.number) if base else ""
    if not base or not locate(text, wrong.quote):
        return False
    passage = next((paragraph for paragraph in paragraphs(text) if locate(paragraph, wrong.quote)), wrong.quote)
    truth = f"{right.statement} ({audit.provenance(project, right)})"
    fault = Finding("continuity", clash.reason, wrong.quote, "Make it agree, changing as little as you can.", truth)
    desk = Desk.for_revising(studio, unit, base.number)
    revised = await revise(desk, [fault], passage=passage)
    if revised == base.number:
        studio.notice(f"No patch was found for the contradiction in {name}. It stays in `contradictions`.", "warn")
        return False
    desk.progress.current = revised
    critique = history[await review(desk, [revised])].critique
    new = [f for f in (critique.blocking if critique else ()) if f.rule == "unchecked" or not locate(text, f.quote)]
    reason = f"This mends a contradiction: {clash.reason}"
    if faults := [finding for finding in new if finding.quote or finding.rule == "unchecked"]:
        reason += f" It has {counted(len(faults), 'blocking finding')} of its own."
    waiting = (changes.propose if faults else changes.offer)(project, unit, base.number, revised, reason)
    if waiting and studio.asks:
        await changes.put_to_author(project, waiting, studio.author)
    take_in_edits(project, studio.emit)
    if project.manuscript.current(unit) == base:
        if waiting in project.reviews.waiting():
            studio.notice(f"A patch for the contradiction in {name} is waiting in `review`.")
        return False
    studio.notice(f"Mended a contradiction in {name}: {clash.reason}", "good")
    studio.emit(FilesChanged((unit.number,)))
    return True
