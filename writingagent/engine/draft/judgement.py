"""What the critic is asked, and what its answer comes to."""

from typing import Annotated, Any, Literal

from msgspec.structs import replace
from pydantic import BaseModel, BeforeValidator, Field

from ...craft.prose import Prose
from ...domain.anchors import Anchor
from ...domain.assets import prompt
from ...domain.critique import STORY_SCORES, Critique, Finding, Gate
from ...hosts.calls import Call
from ...hosts.quoting import located
from ...hosts.replies import upto
from ...text.anchors import anchor_at
from .desk import Desk

SCORES = ("insight", "clarity", "structure", "evidence")
_CRITERIA = {
    "hook": "Open on the most particular or surprising thing that the piece has.",
    "non_obvious": "Find the claim that an informed reader would not have made already, and build on that.",
    "structure": "Order the paragraphs so that each needs the one before, and cut any that only restates.",
    "ending": "Cut the summary or moral, and stop on a consequence or a particular.",
}
_REMEDIES = {
    "tension": "Give someone a thing to lose in each scene, and hold back the answer that the reader wants.",
    "character": "Let people choose at a cost, and give each a way of speaking that is theirs alone.",
    "pace": "Cut what the reader knows already, and play the turn out as a scene.",
    "surprise": "Replace the first thing that anyone would think of with what only these people would do.",
    "voice": "Tell it as this narrator would, in the book's own tone, and cut what could be from any book.",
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
    advice: str = upto(200, default="")


class _Reasoned(BaseModel):
    note: str = upto(200, default="")
    score: Score


# A model that gives the bare number has still answered.
_Quality = Annotated[_Reasoned, BeforeValidator(lambda v: v if isinstance(v, dict) else {"score": v})]


class _Reading(BaseModel):
    winner: int = 1
    blocking: list[_Blocking] = upto(5)
    nits: list[_Nit] = upto(3, default=[])
    advances_purpose: bool = True


class _Story(_Reading):
    tension: _Quality
    character: _Quality
    pace: _Quality
    surprise: _Quality
    voice: _Quality


class _Argument(_Reading):
    engages_counterargument: bool = True
    insight: Score
    clarity: Score
    structure: Score
    evidence: Score


class _Rubric(BaseModel):
    hook: Score
    non_obvious: Score
    structure: Score
    ending: Score


class _Verdict(BaseModel):
    decision: str | None = upto(300, default=None)
    verdict: Annotated[Literal["approve", "revise", "escalate"], BeforeValidator(lambda v: str(v).lower())]
    confidence: Annotated[float, BeforeValidator(_as_share), Field(ge=0, le=1)]


# Fields are laid out from the last base to the first, so the verdict is given after the reasons for it.
class Judgement(_Verdict, _Reading):
    pass


class RubricJudgement(Judgement, _Rubric, _Argument):
    pass


class _ArgumentJudgement(Judgement, _Argument):
    pass


class _StoryJudgement(Judgement, _Story):
    pass


class _StoryRubricJudgement(Judgement, _Rubric, _Story):
    pass


def task_for(desk: Desk, *, several: bool) -> tuple[str, type[Judgement]]:
    """Return the critic's task, and the shape of its answer."""
    plan, rubric = desk.project.plan, desk.context.settings.rubric
    task = prompt(
        "review_story" if plan.fiction else "review",
        noun=plan.noun,
        winner=prompt("review_several") if several else "1.",
        rubric=f"\n{prompt('review_rubric')}" if rubric else "",
    )
    if plan.fiction:
        return task, _StoryRubricJudgement if rubric else _StoryJudgement
    return task, RubricJudgement if rubric else _ArgumentJudgement


async def critique_of(desk: Desk, judgement: Judgement, text: str, call: Call) -> Critique:
    """Turn the answer about the winning text into a critique, with each of its quotes located."""
    models, rubric = desk.context.models, desk.context.settings.rubric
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
    findings += [
        Finding("substance", nit.note, Anchor(nit.quote.strip()), nit.advice, blocking=False) for nit in judgement.nits
    ]
    quoted = [finding for finding in findings if finding.quote]
    places = await located(models, text, [(finding.problem, finding.quote) for finding in quoted], call)
    exact = {
        f: replace(f, anchor=Anchor(quote), verified=found) for f, (quote, found) in zip(quoted, places, strict=True)
    }
    findings = [exact.get(finding, finding) for finding in findings] + _shortfalls(desk, judgement)
    decision = (judgement.decision or "The critic asks for your judgement.") if judgement.verdict == "escalate" else ""
    scores = _scores(judgement)
    name, score = Critique(scores=scores).deciding
    notes: dict[Gate, str] = {"continuity": "", "substance": f"{name} {score}/5"}
    findings += _below_the_rubric(text, scores, desk.context.settings.min_insight) if rubric else []
    return Critique(tuple(findings), judgement.confidence, scores, notes, decision)


def _scores(judgement: Judgement) -> dict[str, int]:
    if isinstance(judgement, _Story):
        scores = {name: getattr(judgement, name).score for name in STORY_SCORES}
    else:
        scores = {name: getattr(judgement, name) for name in SCORES}
    criteria = _CRITERIA if isinstance(judgement, _Rubric) else ()
    return scores | {name: getattr(judgement, name) for name in criteria}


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
    }
    if isinstance(judgement, _Story):
        faults["insight"] = _weak_qualities(judgement, least)
    elif isinstance(judgement, _Argument):
        faults["counterargument"] = (
            desk.unit.counterargument and not judgement.engages_counterargument,
            "It does not answer the counterargument.",
            "State the objection at full strength, then answer it.",
        )
        faults["insight"] = (
            judgement.insight < least,
            f"Insight is {judgement.insight} of 5, and {least} is needed.",
            "Replace what any writer might say with what only this piece can: the exact detail, the unforeseen turn.",
        )
    return [
        Finding("substance", problem, fix=fix, structural=True, rule=rule)
        for rule, (at_fault, problem, fix) in faults.items()
        if at_fault
    ]


def _weak_qualities(judgement: _Story, least: int) -> tuple[bool, str, str]:
    """Return whether any of a story's scores is under the mark, with the critic's reasons and the remedies."""
    given: dict[str, _Reasoned] = {name: getattr(judgement, name) for name in STORY_SCORES}
    weak = {name: quality for name, quality in given.items() if quality.score < least}
    problems = [f"{name.capitalize()} is {q.score} of 5, and {least} is needed. {q.note}" for name, q in weak.items()]
    return bool(weak), " ".join(map(str.strip, problems)), " ".join(_REMEDIES[name] for name in weak)
