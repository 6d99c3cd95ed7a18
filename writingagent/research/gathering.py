"""Web research: from queries to stored sources."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from itertools import chain, zip_longest

from msgspec import Struct

from ..brain.history import now
from ..domain.fingerprints import digest
from ..text.terms import terms
from .ranking import DOUBTFUL, site_authority
from .reading import read_page
from .search import Hit, search
from .services import Services, catalogue
from .sources import Library, Source, host_of, same_page
from .web import NotPublic, Unreachable

_A_DOMAIN = 2
_SHARED_ENDINGS = frozenset({"ac", "co", "com", "edu", "go", "gov", "net", "org"})


class Gathered(Struct, frozen=True):
    sources: tuple[Source, ...] = ()
    problems: tuple[str, ...] = ()


async def gather(services: Services, library: Library, queries: Sequence[str], most: int, *, read: bool) -> Gathered:
    """Run the queries together and store the best hits. With `read`, their pages are fetched in full."""
    problems: dict[str, None] = {}
    refusals: list[str] = []
    may_store = catalogue()[services.settings().search_service].keep_days > 0

    async def hits_for(query: str) -> list[Hit]:
        try:
            return await search(services, query)
        except Unreachable as error:
            problems[str(error)] = None
            return []

    async def source_for(hit: Hit) -> Source | None:
        # Where a service's terms forbid keeping its snippets, only the page itself can become a source.
        if read or not may_store:
            try:
                return await read_page(services, hit.url)
            except Unreachable as error:
                if isinstance(error, NotPublic) or not may_store:
                    refusals.append(str(error))
                    return None
        about = {"date": hit.date, "url": hit.url, "accessed": now()[:10], "text": hit.snippet}
        return Source(hit.title or host_of(hit.url), origin="web", read="snippet", **about) if hit.snippet else None

    hits = chosen(await asyncio.gather(*map(hits_for, queries)), most)
    found = [source for source in await asyncio.gather(*map(source_for, hits)) if source]
    if hits and not found:
        problems[" ".join(["None of the pages that were found could be read.", *refusals[:1]])] = None
    # A page that is copied to several sites is one witness.
    distinct = {digest(*terms(source.text)): source for source in reversed(found)}
    stored = await asyncio.to_thread(library.add, *reversed(distinct.values()))
    return Gathered(tuple({source.id: source for source in stored}.values()), tuple(problems))


def chosen(results: Sequence[Sequence[Hit]], most: int) -> list[Hit]:
    """Take each query's best in turn, with no page twice, few from any one domain, and doubtful sites last."""
    pages: dict[str, Hit] = {}
    for hit in filter(None, chain.from_iterable(zip_longest(*results))):
        pages.setdefault(same_page(hit.url), hit)
    taken, kept = Counter[str](), []
    for hit in sorted(pages.values(), key=lambda hit: site_authority(hit.url) < DOUBTFUL):
        taken[domain := _domain(hit.url)] += 1
        if taken[domain] <= _A_DOMAIN:
            kept.append(hit)
    return kept[:most]


def _domain(url: str) -> str:
    labels = host_of(url).split(".")
    if labels[-1].isdecimal():
        return url.split("/")[2]
    return ".".join(labels[-3:] if len(labels) > 2 and labels[-2] in _SHARED_ENDINGS else labels[-2:])
