"""Holding claims to passages. A model points at the supporting words; code finds them and compares the specifics."""

from collections.abc import Sequence
from typing import Annotated, Literal

from msgspec import Struct
from pydantic import BaseModel, BeforeValidator

from ..domain.assets import prompt
from ..domain.errors import Overflow, Unreadable
from ..hosts.calls import Call
from ..hosts.models import Models
from ..hosts.replies import upto
from ..hosts.together import together
from ..text.paragraphs import one_line
from .claims import Support
from .escaping import fence, fenced
from .sources import Passage
from .specifics import is_reversed, numbers_missing, quotations_missing, support_for

_BATCH = 4
_UNFOUND = "The verifier called it supported, but the words that it gave are not in the source."


class Case(Struct, frozen=True):
    claim: str
    passages: tuple[Passage, ...]
    lead: str = ""

    def __str__(self) -> str:
        names = ", ".join(dict.fromkeys(f"@{passage.source.id}" for passage in self.passages))
        return f"{self.claim} (against {names})" + (
            f"\n   Context, not to be checked: {self.lead}" if self.lead else ""
        )


class Outcome(Struct, frozen=True):
    """With no `problem`, `support` bears the claim out. With one, it is the nearest that the source comes."""

    support: tuple[Support, ...] = ()
    problem: str = ""


class _Ruling(BaseModel):
    claim: int
    quotes: list[str] = upto(3, default=[])
    verdict: Annotated[Literal["unsupported", "contradicted", "supported"], BeforeValidator(lambda v: str(v).lower())]
    reason: str = upto(200, default="")


class Verification(BaseModel):
    checks: list[_Ruling] = upto(_BATCH)


class LoadBearing(BaseModel):
    claims: list[int] = upto(6)


async def load_bearing(models: Models, sentences: Sequence[str], unit: str) -> set[int]:
    """Return the places, from 0, of the sentences that state a checkable fact on which the argument rests."""
    listed = fence("sentences", "\n".join(f"{n}. {sentence}" for n, sentence in enumerate(sentences, 1)))
    call = Call("researcher", "claims", prompt("research_claims"), (listed,), 1500, unit, temperature=0)
    return {number - 1 for number in (await models.structured(call, LoadBearing)).claims[:6]}


async def judge(models: Models, cases: Sequence[Case], votes: int, unit: str, take: int) -> list[Outcome | None]:
    """Return each case's outcome by majority, or None where too few verifiers gave a usable answer.

    A new `take` is asked afresh, and not answered from the journal.
    """
    ballots = await together(*[_ballot(models, cases, voter, unit, take) for voter in range(votes)])
    outcomes: list[Outcome | None] = []
    for cast in zip(*ballots, strict=True):
        passed, failed = ([o for o in cast if o and bool(o.problem) == side] for side in (False, True))
        outcomes.append(passed[0] if 2 * len(passed) > votes else failed[0] if 2 * len(failed) >= votes else None)
    return outcomes


async def _ballot(models: Models, cases: Sequence[Case], voter: int, unit: str, take: int) -> list[Outcome | None]:
    nothing = Outcome(problem="Nothing in the source speaks of this.")
    outcomes: list[Outcome | None] = [None if case.passages else nothing for case in cases]
    # A claim that was skipped, or whose quote is not found, is asked about once more.
    for attempt in (2 * take, 2 * take + 1):
        open_ = [n for n, outcome in enumerate(outcomes) if outcome is None or outcome.problem == _UNFOUND]
        batches = [open_[start : start + _BATCH] for start in range(0, len(open_), _BATCH)]
        rulings = await together(*[_ask(models, [cases[n] for n in batch], voter, attempt, unit) for batch in batches])
        for batch, given in zip(batches, rulings, strict=True):
            for place, n in enumerate(batch, 1):
                outcomes[n] = _checked(cases[n], given[place]) if place in given else outcomes[n]
    return outcomes


async def _ask(models: Models, cases: Sequence[Case], voter: int, attempt: int, unit: str) -> dict[int, _Ruling]:
    lenses = prompt("research_lenses").split("\n")
    parts = (
        fenced(passage for case in cases for passage in case.passages),
        fence("claims", "\n".join(f"{n}. {case}" for n, case in enumerate(cases, 1))),
        lenses[(voter - 1) % len(lenses)] if voter else "",
        prompt("research_verify_again") if attempt % 2 else "",
    )
    call = Call("verifier", "verify", prompt("research_verify"), parts, 3000, unit, attempt, voter, temperature=0)
    try:
        return {ruling.claim: ruling for ruling in (await models.structured(call, Verification)).checks}
    except Overflow:
        if len(cases) == 1:
            return {}
        singly = await together(*[_ask(models, [case], voter, attempt, unit) for case in cases])
        return {place: given[1] for place, given in enumerate(singly, 1) if 1 in given}
    except Unreadable:
        return {}


def _checked(case: Case, ruling: _Ruling) -> Outcome:
    """Whatever the verifier says, a claim stands only on words that are there, with the same numbers and quotations."""
    # Each source is searched, since two may say the same thing in the same words.
    sources = {passage.source.id: passage.source for passage in case.passages}
    found = (
        support_for(quote, (p for p in case.passages if p.source.id == name))
        for quote in ruling.quotes
        for name in sources
    )
    support = tuple(dict.fromkeys(filter(None, found)))
    if ruling.verdict != "supported":
        says = "says otherwise" if ruling.verdict == "contradicted" else "does not say this"
        return Outcome(support, f"The source {says}. {one_line(ruling.reason)}".strip())
    if not support:
        return Outcome(problem=_UNFOUND)
    around = " ".join(f"{passage.source.label} {passage.text}" for passage in case.passages)
    if wrong := numbers_missing(case.claim, " ".join(s.quote for s in support), around):
        return Outcome(support, f"The source's words do not give {', '.join(wrong)}.")
    if any(is_reversed(case.claim, found.quote) for found in support):
        return Outcome(support, "The source gives that change the other way round.")
    if altered := quotations_missing(case.claim, [f"{source.title}\n{source.text}" for source in sources.values()]):
        return Outcome(support, f"The source does not have these exact words: “{altered[0]}”")
    return Outcome(support)
