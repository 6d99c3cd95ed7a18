"""The gates: code's checks, then one critic's call that also ranks competing drafts."""

import random

from msgspec.structs import replace

from ...domain.assets import prompt
from ...domain.critique import Check, Critique, Finding, Gate
from ...domain.errors import Overflow, Unreadable
from ...domain.events import DraftScored
from ...domain.fingerprints import digest
from ...hosts.calls import Call
from ...text.anchors import anchor_of
from ...text.diff import Pair, hunks
from ...text.fitting import shortened
from ...text.paragraphs import joined
from ...text.tags import tagged
from .desk import Desk, LookUp
from .judgement import Judgement, RubricJudgement, critique_of, task_for

# A patch that leaves all but this share of a text alone is judged on what it changed.
_SMALL_PATCH = 0.3
_LEAST_LOOKED_UP = 0.2


async def judge(desk: Desk, versions: list[int]) -> int:
    """Put one or several drafts through the gates. The best gets its critique, and its version is returned."""
    context, unit = desk.context, desk.unit
    context.began("reviewing", unit.number)
    texts = {number: desk.history.text(number) for number in versions}
    checks = {n: [check for s in context.specialists for check in s.check(desk, text)] for n, text in texts.items()}

    by_merit = max(versions, key=lambda number: sum(check.merit for check in checks[number]))
    if len(versions) > 1 and context.settings.ranking == "scorer":
        versions, texts = [by_merit], {by_merit: texts[by_merit]}

    async def verify(number: int) -> list[Check]:
        return [
            c
            for found in await context.together(*(s.verify(desk, texts[number]) for s in context.specialists))
            for c in found
        ]

    verifying = context.beside(verify(versions[0])) if len(versions) == 1 else None
    try:
        best, critique = await _judged(desk, texts, checks)
    except Overflow:
        if verifying:
            raise
        return await judge(desk, [by_merit])
    except Unreadable as error:
        unchecked = Finding(
            "substance", f"The critic could not check this draft. {error}", structural=True, rule="unchecked"
        )
        best, critique = versions[0], Critique((unchecked,))
    found = checks[best] + await (verifying or verify(best))
    findings = (*desk.history[best].caveats, *critique.findings, *(f for check in found for f in check.findings))
    critique = replace(
        critique,
        findings=tuple(
            _anchored(f, texts[best], unit.id)
            for f in dict.fromkeys(findings)
            if f.identity not in desk.progress.dismissed
        ),
        notes=_notes(critique, found),
    )
    desk.history.judge(best, critique)
    context.emit(DraftScored(unit.number, best, critique, desk.project.plan.noun))
    return best


def _anchored(finding: Finding, text: str, unit: str) -> Finding:
    """Code has placed its findings in the text already. A model's are placed by their quotes."""
    if not finding.quote:
        return finding
    if finding.anchor.basis:
        return replace(finding, anchor=replace(finding.anchor, page=unit))
    return replace(finding, anchor=anchor_of(text, finding.quote, unit))


def _notes(critique: Critique, checks: list[Check]) -> dict[Gate, str]:
    notes = dict(critique.notes)
    for check in checks:
        notes[check.gate] = ", ".join(filter(None, (notes.get(check.gate), check.note)))
    return notes


async def _judged(desk: Desk, texts: dict[int, str], checks: dict[int, list[Check]]) -> tuple[int, Critique]:
    models = desk.context.models
    # Shuffled against a judge's liking for the first place, and seeded so that a resumed run shuffles alike.
    order = sorted(texts, key=texts.__getitem__)
    random.Random(digest(*sorted(texts.values()))).shuffle(order)
    several = len(order) > 1
    # A number comes after its draft, so that a patch of the first finds that draft already in the host's cache.
    shown = [
        tagged("draft", texts[n]) + (f"\nThat was draft {place}." if several else "")
        for place, n in enumerate(order, 1)
    ]
    measured = [
        f"- {f'Draft {place}: ' if several else ''}{check.evidence}"
        for place, n in enumerate(order, 1)
        for check in checks[n]
        if check.evidence
    ]
    task, shape = task_for(desk, several=several)
    evidence = joined(["Measured by code, as evidence for your judgement:", "\n".join(measured)]) if measured else ""

    changes = [] if several else _small_changes(desk, order[0])
    asked = [*_request(desk), *_scope(desk, order[0], changes)]
    looked_up = LookUp(joined([texts[n] for n in order]))
    if changes:
        touched = joined([text for change in changes for text in (change.before, change.after)])
        looked_up = LookUp(touched, min(1.0, _LEAST_LOOKED_UP + len(touched) / len(looked_up.text)))

    async def send(call: Call) -> tuple[Call, Judgement | RubricJudgement]:
        return call, await models.structured(call, shape)

    call, judgement = await desk.ask(
        send, "critic", "review", joined(shown), looked_up, evidence, *asked, task, limit=4000, temperature=0.2
    )
    best = order[judgement.winner - 1 if 1 <= judgement.winner <= len(order) else 0]
    return best, await critique_of(desk, judgement, texts[best], call)


def _small_changes(desk: Desk, number: int) -> list[Pair]:
    """Return what a small patch changed in a text that has been judged, or that stands in the book."""
    version = desk.history[number]
    if not version.parent or version.origin not in ("patch", "revision") or not desk.history.intact(version.parent):
        return []
    critique = desk.history[version.parent].critique
    judged = critique and all(finding.rule != "unchecked" for finding in critique.findings)
    if not (judged or desk.revising):
        return []
    text = desk.history.text(number)
    changes = hunks(desk.history.text(version.parent), text)
    changed = sum(max(len(change.before), len(change.after)) for change in changes)
    return changes if changed <= _SMALL_PATCH * len(text) else []


def _scope(desk: Desk, number: int, changes: list[Pair]) -> list[str]:
    if not changes:
        return []
    # A changed paragraph is named by its opening. Its old words are not shown, lest they be judged again.
    places = [
        f"- The paragraph that begins: {shortened(change.after, 80)}"
        if change.after
        else f"- The place where paragraph {change.number} was cut."
        for change in changes
    ]
    critique = desk.history[desk.history[number].parent].critique or Critique()
    faults = [f"- {finding.problem}" for finding in critique.blocking]
    earlier = "\n".join(["These faults were found before. Raise again any that still stands:", *faults])
    return [prompt("patch_review", places="\n".join(places), faults=earlier if faults else "")]


def _request(desk: Desk) -> list[str]:
    if not desk.request:
        return []
    scope = "It applies only to what was this passage:\n" + tagged("passage", desk.passage) if desk.passage else ""
    return [joined([f"This revision was asked for, and the request outranks the blueprint: {desk.request}", scope])]
