"""The gates: code's checks, then one critic's call that also ranks competing drafts."""

import random
from typing import Annotated, Any, Literal

from msgspec.structs import replace
from pydantic import BaseModel, BeforeValidator, Field

from ...craft.prose import Prose
from ...domain.anchors import Anchor
from ...domain.assets import prompt
from ...domain.critique import Check, Critique, Finding, Gate
from ...domain.errors import Overflow, Unreadable
from ...domain.events import DraftScored
from ...domain.fingerprints import digest
from ...hosts.calls import Call
from ...hosts.quoting import located
from ...hosts.replies import upto
from ...text.anchors import anchor_at, anchor_of
from ...text.paragraphs import joined
from ...text.tags import tagged
from .desk import Desk

SCORES = ("insight", "clarity", "structure", "evidence")
_CRITERIA = {
    "hook": "Open on the most particular or surprising thing that the piece has.",
    "non_obvious": "Find the claim that an informed reader would not have made already, and build on that.",
    "structure": "Order the paragraphs so that each needs the one before, and cut any that only restates.",
    "ending": "Cut the summary or moral, and stop on a consequence or a particular.",
}
Score = Annotated[int, Field(ge=1, le=5)]
_GATE_OF: dict[str, Gate] = {"continuity": "continuity", "voice": "voice", "grounding": "grounding"}


def _as_share(value: Any) -> Any:
    """Some servers do not bound numbers. A percentage is read as one, and nonsense as no confidence."""
    if not isinstance(value, int | float):
        return value
    return min(1.0, value / 100) if value > 1 else max(0.0, value)


class _Blocking(BaseModel):
    gate: Annotated[
        Literal["substance", "continuity", "voice", "grounding"],
        BeforeValidator(lambda v: _GATE_OF.get(str(v).lower(), "substance")),
    ] = "substance"
    quote: str = upto(300, default="")
    problem: str = upto(300)
    contradicts: str = upto(300, default="")
    fix: str = upto(300, default="")
    structural: bool = False


class _Nit(BaseModel):
    quote: str = upto(200, default="")
    note: str = upto(200)


class _Reading(BaseModel):
    winner: int = 1
    blocking: list[_Blocking] = upto(5)
    nits: list[_Nit] = upto(3, default=[])
    advances_purpose: bool = True
    engages_counterargument: bool = True
    insight: Score
    clarity: Score
    structure: Score
    evidence: Score


class _Rubric(BaseModel):
    hook: Score
    non_obvious: Score
    ending: Score


class _Verdict(BaseModel):
    decision: str | None = upto(300, default=None)
    verdict: Annotated[Literal["approve", "revise", "escalate"], BeforeValidator(lambda v: str(v).lower())]
    confidence: Annotated[float, BeforeValidator(_as_share), Field(ge=0, le=1)]


# Fields are laid out from the last base to the first, so the verdict is given after the reasons for it.
class Judgement(_Verdict, _Reading):
    pass


class RubricJudgement(_Verdict, _Rubric, _Reading):
    pass


async def review(desk: Desk, versions: list[int]) -> int:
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
        return await review(desk, [by_merit])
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
    plan = desk.project.plan
    models = desk.context.models
    rubric = desk.context.settings.rubric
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
    task = prompt(
        "review",
        noun=plan.noun,
        winner=prompt("review_several") if several else "1.",
        purpose=prompt("review_story" if plan.fiction else "review_thesis", noun=plan.noun),
        rubric=f"\n{prompt('review_rubric')}" if rubric else "",
    )
    evidence = joined(["Measured by code, as evidence for your judgement:", "\n".join(measured)]) if measured else ""

    asked = _request(desk)

    async def send(call: Call) -> tuple[Call, Judgement | RubricJudgement]:
        return call, await models.structured(call, RubricJudgement if rubric else Judgement)

    call, judgement = await desk.ask(
        send, "critic", "review", joined(shown), evidence, *asked, task, limit=4000, temperature=0.2
    )
    best = order[judgement.winner - 1 if 1 <= judgement.winner <= len(order) else 0]
    findings = [
        Finding(
            item.gate,
            item.problem,
            Anchor(item.quote.strip()),
            item.fix,
            contradicts=item.contradicts,
            structural=item.structural,
        )
        for item in judgement.blocking
    ]
    findings += [Finding("substance", nit.note, Anchor(nit.quote.strip()), blocking=False) for nit in judgement.nits]
    quoted = [finding for finding in findings if finding.quote]
    places = await located(models, texts[best], [(finding.problem, finding.quote) for finding in quoted], call)
    exact = {
        f: replace(f, anchor=Anchor(quote), verified=found) for f, (quote, found) in zip(quoted, places, strict=True)
    }
    findings = [exact.get(finding, finding) for finding in findings] + _shortfalls(desk, judgement)
    decision = (judgement.decision or "The critic asks for your judgement.") if judgement.verdict == "escalate" else ""
    notes: dict[Gate, str] = {"continuity": "", "substance": f"insight {judgement.insight}/5"}
    scores = {name: getattr(judgement, name) for name in (*SCORES, *(_CRITERIA if rubric else ()))}
    findings += _below_the_rubric(texts[best], scores, desk.context.settings.min_insight) if rubric else []
    return best, Critique(tuple(findings), judgement.confidence, scores, notes, decision)


def _request(desk: Desk) -> list[str]:
    if not desk.request:
        return []
    scope = "It applies only to what was this passage:\n" + tagged("passage", desk.passage) if desk.passage else ""
    return [joined([f"This revision was asked for, and the request outranks the blueprint: {desk.request}", scope])]


def _below_the_rubric(text: str, scores: dict[str, int], least: int) -> list[Finding]:
    """Each criterion must clear the mark alone. A weak hook or ending is local, so it can be patched."""
    sentences = Prose(text).sentences or [(0, 0)]
    places = {"hook": sentences[0], "ending": sentences[-1]}
    return [
        Finding(
            "substance",
            f"{name.replace('_', '-').capitalize()} is {scores[name]} of 5, and {least} is needed.",
            anchor_at(text, places[name]) if name in places else Anchor(),
            fix,
            structural=name not in places,
            rule=name,
        )
        for name, fix in _CRITERIA.items()
        if scores[name] < least
    ]


def _shortfalls(desk: Desk, judgement: _Reading) -> list[Finding]:
    """Faults of the whole draft. They wait until the findings are mended, since those may be their cause."""
    if judgement.blocking:
        return []
    plan, least = desk.project.plan, desk.context.settings.min_insight
    aim = "its purpose in the blueprint" if plan.fiction else "the thesis"
    faults = {
        "thesis": (
            not judgement.advances_purpose,
            f"It covers its subject without advancing {aim}.",
            f"Make each part move {aim} forward.",
        ),
        "counterargument": (
            desk.unit.counterargument and not judgement.engages_counterargument,
            "It does not answer the counterargument.",
            "State the objection at full strength, then answer it.",
        ),
        "insight": (
            judgement.insight < least,
            f"Insight is {judgement.insight} of 5, and {least} is needed.",
            "Replace what any writer might say with what only this piece can: the exact detail, the unforeseen turn.",
        ),
    }
    return [
        Finding("substance", problem, fix=fix, structural=True, rule=rule)
        for rule, (at_fault, problem, fix) in faults.items()
        if at_fault
    ]
