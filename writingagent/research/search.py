"""Web search. Each service is one function from a query to hits."""

import asyncio
import html
import re
from collections.abc import Awaitable, Callable
from urllib.parse import unquote

from msgspec import Struct

from ..domain.addresses import with_path
from ..text.harmless import harmless
from ..text.paragraphs import one_line
from .services import Services, Throttled
from .sources import host_of
from .web import SECONDS, Unreachable

COUNT = 8
_LONGEST_SNIPPET = 2000


class Hit(Struct, frozen=True):
    url: str
    title: str = ""
    snippet: str = ""
    date: str = ""


class _Row(Struct):
    """One result, under any of the names that the services give its parts."""

    url: str | None = None
    link: str | None = None
    title: str | None = None
    content: str | None = None
    description: str | None = None
    snippet: str | None = None
    text: str | None = None
    excerpts: list[str] | None = None
    publishedDate: str | None = None
    publish_date: str | None = None


class _Results(Struct):
    results: list[_Row]


class _Brave(Struct):
    type: str
    web: _Results | None = None


class _SerpApi(Struct):
    search_metadata: dict[str, object]
    organic_results: list[_Row] = []


class _ByKind(Struct):
    web: list[_Row] = []


class _Firecrawl(Struct):
    data: _ByKind


async def search(services: Services, query: str) -> list[Hit]:
    """Ask the service that the settings name. Raises `Unreachable`; finding nothing is not an error."""
    # The tightest of the services' limits, which is Brave's.
    name = services.settings().search_service
    query = " ".join(query.split()[:50])[:400]

    async def find() -> list[Hit]:
        hits = map(_hit, await _SERVICES[name](services, query))
        return [hit for hit in hits if re.match(r"https?://\S+$", hit.url) and host_of(hit.url)][:COUNT]

    return await services.listed(name, query, Hit, find)


def plain(markup: str | None) -> str:
    """Return the text of a title or snippet, in which services mark the matching words with HTML."""
    return one_line(harmless(html.unescape(re.sub(r"</?[a-zA-Z][^<>]*>", "", markup or ""))))


def _hit(row: _Row) -> Hit:
    snippet = row.content or row.description or row.snippet or row.text or " … ".join(row.excerpts or ())
    date = row.publishedDate or row.publish_date or ""
    return Hit(
        harmless(row.url or row.link or ""), plain(row.title)[:300], plain(snippet[:_LONGEST_SNIPPET]), date[:10]
    )


async def _duckduckgo(services: Services, query: str) -> list[_Row]:
    """Only this one engine of ddgs is used: left to itself, it would send the query to several others."""
    url = services.url("duckduckgo")

    def ask() -> list[_Row]:
        from ddgs.engines.duckduckgo import Duckduckgo
        from ddgs.exceptions import DDGSException
        from lxml.etree import LxmlError

        engine = Duckduckgo(timeout=round(SECONDS))
        engine.search_url = with_path(url, "/html/")
        try:
            found = engine.search(query, region="wt-wt")
        except (DDGSException, LxmlError, ValueError):
            raise Unreachable("DuckDuckGo could not be reached, or sent a page that could not be read.") from None
        # ddgs gives None for any status but 200, and DuckDuckGo throttles with 202.
        if found is None:
            raise Throttled("DuckDuckGo")
        links = (result.href if result.href.startswith("http") else unquote(result.href) for result in found)
        return [_Row(link, title=r.title, snippet=r.body) for link, r in zip(links, found, strict=True)]

    return await asyncio.to_thread(ask)


async def _searxng(services: Services, query: str) -> list[_Row]:
    # A leading ! or : would choose an engine or a language, and !! would redirect.
    words = re.sub(r"(?<!\S)[!:]+", "", query)
    return (await services.ask("searxng", "/search", _Results, params={"q": words, "format": "json"})).results


async def _tavily(services: Services, query: str) -> list[_Row]:
    headers = {"Authorization": f"Bearer {await services.key('tavily')}"}
    body = {"query": query, "max_results": COUNT, "search_depth": "basic"}
    return (await services.ask("tavily", "/search", _Results, headers=headers, json=body)).results


async def _brave(services: Services, query: str) -> list[_Row]:
    headers = {"X-Subscription-Token": await services.key("brave")}
    params = {"q": query, "count": COUNT}
    reply = await services.ask("brave", "/res/v1/web/search", _Brave, headers=headers, params=params)
    return reply.web.results if reply.web else []


async def _serpapi(services: Services, query: str) -> list[_Row]:
    params = {"engine": "google", "q": query, "api_key": await services.key("serpapi")}
    reply = await services.ask("serpapi", "/search.json", _SerpApi, params=params)
    if reply.search_metadata.get("status") != "Success":
        raise Unreachable("SerpAPI could not complete the search. Try again later.")
    return reply.organic_results


async def _exa(services: Services, query: str) -> list[_Row]:
    headers = {"x-api-key": await services.key("exa")}
    body = {"query": query, "numResults": COUNT, "contents": {"text": {"maxCharacters": _LONGEST_SNIPPET}}}
    return (await services.ask("exa", "/search", _Results, headers=headers, json=body)).results


async def _firecrawl(services: Services, query: str) -> list[_Row]:
    headers = {"Authorization": f"Bearer {await services.key('firecrawl')}"}
    body = {"query": query, "limit": COUNT}
    return (await services.ask("firecrawl", "/v2/search", _Firecrawl, headers=headers, json=body)).data.web


async def _parallel(services: Services, query: str) -> list[_Row]:
    headers = {"x-api-key": await services.key("parallel")}
    body = {"search_queries": [query], "objective": query, "advanced_settings": {"max_results": COUNT}}
    return (await services.ask("parallel", "/v1/search", _Results, headers=headers, json=body)).results


_SERVICES: dict[str, Callable[[Services, str], Awaitable[list[_Row]]]] = {
    "duckduckgo": _duckduckgo, "searxng": _searxng, "tavily": _tavily, "brave": _brave, "serpapi": _serpapi,
    "exa": _exa, "firecrawl": _firecrawl, "parallel": _parallel,
}  # fmt: skip
