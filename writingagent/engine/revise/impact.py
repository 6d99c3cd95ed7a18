"""After a fact changes: which passages relied on it, and a patch for each that waits for the author."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace
from pydantic import BaseModel

from ...brain.changes import submit
from ...brain.locator import Locator
from ...canon.altered import Alteration, altered, settle
from ...canon.impact import reliances
from ...canon.store import Canon
from ...domain.assets import prompt
from ...domain.canon import Reliance
from ...domain.changes import Change, Edit
from ...domain.errors import Overflow
from ...domain.fingerprints import digest
from ...hosts.calls import Call
from ...hosts.quoting import located
from ...hosts.replies import upto
from ...text.anchors import edits_of, narrowed
from ...text.language import language_name
from ...text.paragraphs import joined
from ...text.quotes import apply_edits, locate
from ...text.tags import tagged
from ...text.trace import Splice, traced

if TYPE_CHECKING:
    from ...hosts.models import Models

_AT_ONCE = 12


class _Finding(BaseModel):
    passage: int
    quote: str = upto(400)
    replace: str = upto(500)


class Reliant(BaseModel):
    findings: list[_Finding] = upto(2 * _AT_ONCE)


class Effect(Struct, frozen=True):
    change: Alteration
    passages: tuple[Reliance, ...]


async def trace(canon: Canon, models: "Models | None") -> list[Effect]:
    """Return each unsettled change with its passages. With no models, only repeated words get a patch.

    What came of each passage is remembered, so that it is neither paid for nor offered twice.
    """
    project, effects = canon.project, []
    for change in altered(canon):
        found = reliances(canon, change)
        fresh: dict[str, list[Reliance]] = {}
        for item in found:
            if (key := _key(change, item)) not in project.state.impact and (models or item.fix):
                fresh.setdefault(key, []).append(item)
        groups = list(fresh.values())
        for start in range(0, len(groups), _AT_ONCE):
            batch = [item for copies in groups[start : start + _AT_ONCE] for item in copies]
            verdicts = dict(zip(batch, await _judged(models, canon, change, batch) if models else batch, strict=True))
            for copies in groups[start : start + _AT_ONCE]:
                _offer(canon, change, {item: verdicts[item] for item in copies})
        passages = tuple(_outstanding(canon, change, found))
        if not passages:
            settle(canon, [change])
        effects.append(Effect(change, passages))
    return effects


async def _judged(models: "Models", canon: Canon, change: Alteration, batch: list[Reliance]) -> list[Reliance | None]:
    """For each passage, return it as the model mends it, else as code does, else None if it does not rely."""
    plan = canon.project.plan
    system = prompt("impact", language=language_name(plan.language) or "the language of the text")
    edit = joined([tagged("was", change.before), tagged("now", change.after or "(cut)")])
    shown = joined([tagged("passage", item.paragraph.quote, n) for n, item in enumerate(batch, 1)])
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
            verdicts.append(item if item.fix else None)
            continue
        paragraph = item.paragraph.quote
        places = await located(models, paragraph, [(fact, finding.quote) for finding in own], call)
        # A replacement fits only the words that it was written for, so one whose quote was wrong is not used.
        mended = apply_edits(paragraph, [(f.quote, f.replace) for f in own if locate(paragraph, f.quote)])[0]
        quote = places[0][0] if places[0][1] else item.quote
        verdicts.append(replace(_quoting(item, quote), fix=item.fix if mended == paragraph else mended))
    return verdicts


def _offer(canon: Canon, change: Alteration, copies: Mapping[Reliance, Reliance | None]) -> None:
    """Offer one patch for a unit's equal paragraphs, with edits to those of them that rely on the fact."""
    project, locator = canon.project, Locator(canon.project)
    relying = [verdict for verdict in copies.values() if verdict]
    edits = tuple(edit for verdict in relying for edit in _edits(locator, verdict))
    reason = f"This relied on a fact that has changed: {change.fact.statement}"
    waiting = submit(project, Change("patch", reason, edits), "ask").waiting if edits else None
    outcomes = {_key(change, next(iter(copies))): (relying[0].quote if relying else "", waiting.id if waiting else "")}
    # A mended paragraph is remembered too, since it is still about the same matter.
    cleared = [_key(change, verdict, verdict.fix) for verdict in relying if waiting and verdict.fix]
    cleared += [_copy_key(change, item) for item, verdict in copies.items() if relying and not verdict]
    with project.changing_state() as state:
        state.impact |= dict.fromkeys(cleared, ("", "")) | outcomes


def _edits(locator: Locator, item: Reliance) -> tuple[Edit, ...]:
    if not item.fix or not (place := locator.find(item.paragraph)):
        return ()
    own = traced(item.paragraph.quote, item.fix).edits
    splices = [Splice(place.start + start, place.start + end, words) for start, end, words in own]
    return edits_of(locator.text(place.page), splices, place.page)


def _outstanding(canon: Canon, change: Alteration, found: list[Reliance]) -> Iterator[Reliance]:
    """Yield the passages that have a patch waiting, or that may rely on the fact and have none."""
    known = canon.project.state.impact
    waiting = {review.id for review in canon.project.reviews.waiting()}
    for item in found:
        quote, review = known.get(_copy_key(change, item)) or known.get(_key(change, item), (item.quote, ""))
        if review in waiting or (quote and not review):
            yield replace(_quoting(item, quote), review=review)


def _quoting(item: Reliance, quote: str) -> Reliance:
    span = locate(item.paragraph.quote, quote) if quote != item.quote else None
    return replace(item, anchor=narrowed(item.paragraph, span)) if span else item


def _key(change: Alteration, item: Reliance, paragraph: str = "") -> str:
    return digest(change.id, item.anchor.page, paragraph or item.paragraph.quote)


def _copy_key(change: Alteration, item: Reliance) -> str:
    return digest(_key(change, item), item.paragraph.before, item.paragraph.after)
