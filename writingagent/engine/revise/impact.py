"""After a fact changes: which passages relied on it, and a patch for each that waits for the author."""

from typing import TYPE_CHECKING

from msgspec import Struct
from pydantic import BaseModel

from ...brain.changes import submit
from ...canon.altered import Alteration, altered, settle
from ...canon.impact import Reliance, reliances
from ...canon.store import Canon
from ...domain.assets import prompt
from ...domain.changes import Change
from ...domain.errors import Overflow
from ...domain.fingerprints import digest
from ...hosts.calls import Call
from ...hosts.quoting import located
from ...hosts.replies import upto
from ...text.anchors import edits_between
from ...text.language import language_name
from ...text.paragraphs import joined
from ...text.quotes import apply_edits, locate
from ...text.tags import tagged

if TYPE_CHECKING:
    from ...hosts.models import Models

_AT_ONCE = 12


class _Finding(BaseModel):
    passage: int
    quote: str = upto(400)
    replace: str = upto(500)


class Reliant(BaseModel):
    findings: list[_Finding] = upto(2 * _AT_ONCE)


class Passage(Struct, frozen=True):
    """`review` is the id of its waiting patch. One that is not `certain` has not been judged or placed."""

    unit: int
    quote: str
    review: str
    certain: bool


class Effect(Struct, frozen=True):
    change: Alteration
    passages: tuple[Passage, ...]


async def trace(canon: Canon, models: "Models | None") -> list[Effect]:
    """Return each unsettled change with its passages. With no models, only repeated words get a patch.

    What came of each passage is remembered, so that it is neither paid for nor offered twice.
    """
    project, effects = canon.project, []
    for change in altered(canon):
        found = reliances(canon, change)
        fresh = [item for item in found if _key(change, item) not in project.state.impact]
        if models:
            for start in range(0, len(fresh), _AT_ONCE):
                batch = fresh[start : start + _AT_ONCE]
                for item, verdict in zip(batch, await _judged(models, canon, change, batch), strict=True):
                    _offer(canon, change, item, verdict)
        else:
            for item in (item for item in fresh if item.mended):
                _offer(canon, change, item, item)
        known = project.state.impact
        waiting = {review.id for review in project.reviews.waiting()}
        passages = tuple(
            Passage(project.unit(item.unit).number, quote, review, bool(review))
            for item in found
            for quote, review in [known.get(_key(change, item), (item.quote, ""))]
            if review in waiting or (quote and not review)
        )
        if not passages:
            settle(canon, [change])
        effects.append(Effect(change, passages))
    return effects


async def _judged(models: "Models", canon: Canon, change: Alteration, batch: list[Reliance]) -> list[Reliance | None]:
    """For each passage, return it as the model mends it, else as code does, else None if it does not rely."""
    plan = canon.project.plan
    system = prompt("impact", language=language_name(plan.language) or "the language of the text")
    edit = joined([tagged("was", change.before), tagged("now", change.after or "(cut)")])
    shown = joined([tagged("passage", item.paragraph, n) for n, item in enumerate(batch, 1)])
    fact = f"The old fact, about {change.fact.entity or 'the story'}: {change.fact.statement}"
    call = Call("auditor", "impact", system, (fact, edit, shown), 4000, temperature=0.2)
    try:
        findings = (await models.structured(call, Reliant)).findings
    except Overflow:
        if len(batch) == 1:
            raise
        halves = batch[: len(batch) // 2], batch[len(batch) // 2 :]
        return [verdict for half in halves for verdict in await _judged(models, canon, change, half)]
    verdicts: list[Reliance | None] = []
    for number, item in enumerate(batch, 1):
        if not (own := [finding for finding in findings if finding.passage == number]):
            verdicts.append(item if item.mended else None)
            continue
        places = await located(models, item.paragraph, [(fact, finding.quote) for finding in own], call)
        # A replacement fits only the words that it was written for, so one whose quote was wrong is not used.
        mended = apply_edits(item.paragraph, [(f.quote, f.replace) for f in own if locate(item.paragraph, f.quote)])[0]
        quote = places[0][0] if places[0][1] else item.quote
        verdicts.append(Reliance(item.unit, item.paragraph, quote, item.mended if mended == item.paragraph else mended))
    return verdicts


def _offer(canon: Canon, change: Alteration, item: Reliance, verdict: Reliance | None) -> None:
    project, review = canon.project, ""
    unit = project.unit(item.unit)
    history, base = project.history(unit), project.manuscript.current(unit)
    if verdict and verdict.mended and base and item.paragraph in (text := history.text(base.number)):
        reason = f"This relied on a fact that has changed: {change.fact.statement}"
        edits = edits_between(text, text.replace(item.paragraph, verdict.mended), unit.id)
        waiting = submit(project, Change("patch", reason, edits), "ask").waiting
        review = waiting.id if waiting else ""
    outcome = verdict.quote if verdict else "", review
    # The mended paragraph is remembered too, since it is still about the same matter.
    done = {_key(change, Reliance(item.unit, verdict.mended, "")): ("", "")} if verdict and review else {}
    with project.changing_state() as state:
        state.impact |= done | {_key(change, item): outcome}


def _key(change: Alteration, item: Reliance) -> str:
    return digest(change.id, item.unit, item.paragraph)
