"""Checking a text's claims against the sources. Each verdict is kept, so only changed claims are checked again."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress

from ...domain.errors import Overflow, Unreadable
from ...research.claims import Claim, Support, Verdict, Verdicts, basis_of
from ...research.sources import Library, Passage, Source
from ...research.verifier import Case, Outcome, judge, load_bearing
from ...text.terms import keywords
from ..context import Context

_A_SOURCE, _ANYWHERE = 3, 4
_QUERY_WORDS = 10


async def verdicts_on(
    context: Context, claims: Sequence[Claim], unit: str = "", *, search: bool = True
) -> dict[Claim, Verdict | None]:
    """Return each claim's verdict, or None if the verifier gave none. With `search`, one that fails is looked up."""
    research = context.research
    record = Verdicts(context.project)
    votes = context.settings.verifiers
    library = research.library
    sources = library.all()
    if new := list({claim.key: claim for claim in claims if not _settled(record.on(claim, sources))}.values()):
        cases = await asyncio.to_thread(lambda: [_case(library, sources, claim) for claim in new])
        take = context.project.state.verifier_take
        outcomes = await judge(context.models, cases, votes, unit, take)
        if None in outcomes:
            with context.project.changing_state() as state:
                state.verifier_take = take + 1
        failed = [n for n, outcome in enumerate(outcomes) if search and outcome and outcome.problem]
        queries = [" ".join(keywords(new[n].bare)[:_QUERY_WORDS]) for n in failed]
        await context.together(*(research.search([query], 3) for query in queries if query))
        further = await asyncio.to_thread(lambda: [_elsewhere(library, cases[n]) for n in failed])
        second = dict(zip(failed, await judge(context.models, further, votes, unit, take), strict=True))
        sources = library.all()
        for n, outcome in enumerate(outcomes):
            record.record(_verdicts(new[n], outcome, second.get(n), sources) if outcome else ())
    return {claim: verdict if _settled(verdict := record.on(claim, sources)) else None for claim in claims}


async def verdicts_on_uncited(context: Context, sentences: Sequence[Claim], unit: str) -> dict[Claim, Verdict | None]:
    """Have a model pick out the facts among sentences that it has not seen, and check those."""
    record, sources = Verdicts(context.project), Library(context.project).all()
    if new := [sentence for sentence in sentences if not record.on(sentence, sources)]:
        with suppress(Unreadable, Overflow):
            picked = await load_bearing(context.models, [sentence.bare for sentence in new], unit)
            await verdicts_on(context, [s for n, s in enumerate(new) if n in picked], unit, search=False)
            record.record(Verdict(s.key, basis_of(s, sources)) for n, s in enumerate(new) if n not in picked)
    return {sentence: verdict for sentence in sentences if (verdict := record.on(sentence, sources))}


def _settled(verdict: Verdict | None) -> bool:
    """A sentence that was only passed over as needing no support has not been checked."""
    return bool(verdict and (verdict.support or verdict.problem))


def _case(library: Library, sources: Mapping[str, Source], claim: Claim) -> Case:
    query = claim.bare if len(keywords(claim.bare)) > 5 else f"{claim.bare} {claim.lead}"
    passages = [] if claim.ids else library.passages(query, _ANYWHERE)
    for source in (sources[name] for name in claim.ids if name in sources):
        whole = source.passages() if len(source.text) < 2_500 else []
        best = [] if whole else library.passages(query, _A_SOURCE, [source.id])
        passages += best or [Passage(source, text) for text in whole or source.passages()[:_A_SOURCE]]
    return Case(claim.bare, tuple(passages), claim.lead)


def _elsewhere(library: Library, case: Case) -> Case:
    unseen = [passage for passage in library.passages(case.claim, 3 * _ANYWHERE) if passage not in case.passages]
    # What the targeted search found must get a hearing, though the author's sources rank above it.
    own, web = ([passage for passage in unseen if passage.source.origin == kind] for kind in ("own", "web"))
    return Case(case.claim, (*own[:_A_SOURCE], *web[:_A_SOURCE]), case.lead)


def _verdicts(claim: Claim, first: Outcome, second: Outcome | None, sources: Mapping[str, Source]) -> list[Verdict]:
    support = first.support if not first.problem else second.support if second and not second.problem else ()
    basis = basis_of(claim, sources)
    backers = tuple(dict.fromkeys(found.source for found in support))
    if not support:
        return [Verdict(claim.key, basis, problem=first.problem, nearest=next(iter(first.support), None))]
    idle = [name for name in claim.ids if name not in backers]
    if claim.ids and not idle and len(backers) == len(claim.ids):
        return [Verdict(claim.key, basis, support)]
    problem = first.problem or f"Nothing in [@{'; @'.join(idle)}] was found to support this."
    # The sentence is likely to come back citing what was found, and then needs no second check.
    mended = Claim(claim.text, backers)
    return [
        Verdict(claim.key, basis, problem=problem if claim.ids else "This cites no source.", instead=support),
        Verdict(mended.key, basis_of(mended, sources), support),
    ]


def mark_for(support: Sequence[Support]) -> str:
    return f"[@{'; @'.join(dict.fromkeys(found.source for found in support))}]"
