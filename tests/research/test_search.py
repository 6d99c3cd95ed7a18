"""Each search service against a mock of its documented request and reply."""

import logging
import os

import pytest

from writingagent.hosts.keys import Keys
from writingagent.research.gathering import chosen, gather
from writingagent.research.search import Hit, search
from writingagent.research.sources import Library
from writingagent.research.web import Unreachable

URL, TITLE, TEXT, QUERY, KEY = "https://example.org/silt", "Silt & tide", "It settles.", "silt & tide", "sesame-key"
MARKED = "It <strong>settles</strong>."
DUCK = (
    '<html><body><div class="links_main result__body"><h2><a href="{0}">Silt &amp; tide</a></h2>'
    '<a class="result__snippet" href="{0}">It <b>settles</b>.</a></div></body></html>'
)
# For each: the path, what the request must hold, a reply with one result, and a reply with none.
CONTRACTS = {
    "duckduckgo": (
        "/html/", {"query": {"q": QUERY}},
        DUCK.format("//duckduckgo.com/l/?uddg=https%3A%2F%2Fexample.org%2Fsilt&amp;rut=1"),
        '<html><body><div class="no-results">No results.</div></body></html>',
    ),
    "searxng": (
        "/search", {"query": {"q": QUERY, "format": "json"}},
        {"results": [{"url": URL, "title": TITLE, "content": TEXT, "publishedDate": None}]}, {"results": []},
    ),
    "tavily": (
        "/search", {"headers": {"authorization": f"Bearer {KEY}"}, "json": {"query": QUERY, "max_results": 8}},
        {"results": [{"url": URL, "title": TITLE, "content": TEXT, "score": 0.9}]}, {"results": []},
    ),
    "brave": (
        "/res/v1/web/search", {"headers": {"x-subscription-token": KEY}, "query": {"q": QUERY, "count": "8"}},
        {"type": "search", "web": {"results": [{"url": URL, "title": "Silt &amp; tide", "description": MARKED}]}},
        {"type": "search", "query": {"original": QUERY}},
    ),
    "serpapi": (
        "/search.json", {"query": {"engine": "google", "q": QUERY, "api_key": KEY}},
        {"search_metadata": {"status": "Success"}, "organic_results": [{"link": URL, "title": TITLE, "snippet": TEXT}]},
        {"search_metadata": {"status": "Success"}, "error": "Google hasn't returned any results for this query."},
    ),
    "exa": (
        "/search", {"headers": {"x-api-key": KEY}, "json": {"query": QUERY, "numResults": 8}},
        {"results": [{"url": URL, "title": TITLE, "text": TEXT}]}, {"results": []},
    ),
    "firecrawl": (
        "/v2/search", {"headers": {"authorization": f"Bearer {KEY}"}, "json": {"query": QUERY, "limit": 8}},
        {"success": True, "data": {"web": [{"url": URL, "title": TITLE, "description": TEXT}]}},
        {"success": True, "data": {}},
    ),
    "parallel": (
        "/v1/search", {"headers": {"x-api-key": KEY}, "json": {"search_queries": [QUERY]}},
        {"results": [{"url": URL, "title": TITLE, "excerpts": [TEXT], "publish_date": None}]}, {"results": []},
    ),
}  # fmt: skip


@pytest.fixture(params=CONTRACTS)
def contract(request, writer, site):
    writer.set(search_service=request.param)
    return CONTRACTS[request.param]


async def test_request_and_reply_follow_the_contract(contract, services, site, caplog):
    path, wanted, site.routes[path], _ = contract
    with caplog.at_level(logging.DEBUG):
        assert await search(services, QUERY) == [Hit(URL, TITLE, TEXT)]
    (visit,) = site.visits
    assert visit.method == ("POST" if "json" in wanted else "GET")
    for part, fields in wanted.items():
        assert {name: getattr(visit, part).get(name) for name in fields} == fields
    assert KEY not in caplog.text


async def test_an_empty_reply_is_no_hits(contract, services, site):
    site.routes[contract[0]] = contract[3]
    assert await search(services, QUERY) == []


async def test_throttling_is_waited_out_and_then_reported(contract, services, site):
    refusal = (429, {"error": f"Slow down, {KEY}"}, {"Retry-After": "0"})
    replies = [refusal, contract[2], *[refusal] * 3]
    site.routes[contract[0]] = lambda _: replies.pop(0)
    assert len(await search(services, QUERY)) == 1
    with pytest.raises(Unreachable, match="too many requests") as raised:
        await search(services, "another")
    assert not replies
    assert KEY not in str(raised.value)


@pytest.mark.parametrize(
    "body", [b" ", b'{"results": [{"url": 7}], "data": 3', {"results": "none", "data": []}, b"\xff\xfe"]
)
async def test_a_malformed_reply_gives_no_hits_and_no_crash(contract, services, site, writer, body):
    site.routes[contract[0]] = body
    found = await gather(services, Library(writer.book("Text.")), [QUERY], 5, read=False)
    assert not found.sources
    # A page of HTML with no results in it cannot be told from an empty one.
    assert found.problems or contract[0] == "/html/"


async def test_results_are_cached_for_seven_days_where_terms_allow(contract, services, site, writer):
    site.routes[contract[0]] = contract[2]
    await search(services, QUERY)
    await search(services, QUERY)
    kept = list(writer.home.cache.glob("web/*"))
    assert (len(site.visits), len(kept)) == ((2, 0) if contract is CONTRACTS["brave"] else (1, 1))
    for path in kept:
        assert KEY not in path.read_text()
        os.utime(path, (0, path.stat().st_mtime - 7 * 86_400 - 1))
        await search(services, QUERY)
        assert len(site.visits) == 2


async def test_brave_snippets_are_never_stored(services, site, writer):
    writer.set(search_service="brave")
    rows = [site.page("/a", "Silt", "The page says so."), {"url": f"{site.url}/gone", "title": "Gone"}]
    rows = [{"url": row["url"], "title": row["title"], "description": "Brave's own words."} for row in rows]
    site.routes["/res/v1/web/search"] = {"type": "search", "web": {"results": rows}}
    (source,) = (await gather(services, Library(writer.book("Text.")), [QUERY], 5, read=False)).sources
    assert source.read == "full"
    assert not [p for p in writer.home.cache.parent.rglob("*") if p.is_file() and b"Brave's own" in p.read_bytes()]


async def test_a_key_comes_from_the_store_and_a_missing_one_is_named(services, site, writer):
    writer.set(search_service="tavily")
    del writer.environment["TAVILY_API_KEY"]
    with pytest.raises(Unreachable, match="TAVILY_API_KEY"):
        await search(services, QUERY)
    assert not site.visits
    Keys(writer.home).path.write_text('TAVILY_API_KEY = "kept"')
    site.routes["/search"] = (401, {"detail": "kept is wrong"}, {})
    with pytest.raises(Unreachable, match="did not accept the key"):
        await search(services, QUERY)
    assert site.visits[0].headers["authorization"] == "Bearer kept"


async def test_a_services_redirect_is_not_followed_with_the_key(services, site, writer):
    writer.set(search_service="exa")
    site.routes["/search"] = (307, "", {"Location": f"{site.url}/elsewhere"})
    with pytest.raises(Unreachable, match="307"):
        await search(services, QUERY)
    assert len(site.visits) == 1


async def test_searxng_faults_say_what_to_do(services, site, writer):
    site.routes["/search"] = (403, "Forbidden", {})
    with pytest.raises(Unreachable, match=r"search\.formats"):
        await search(services, QUERY)
    writer.set(service_urls=f"searxgn={site.url}")
    with pytest.raises(Unreachable, match="Did you mean searxng"):
        await search(services, QUERY)


def test_hits_are_merged_without_duplicates_and_capped_by_domain():
    first = ["https://medium.com/x", "https://a.org/1", "https://b.a.org/2", "https://a.org/3", "https://one.co.uk/"]
    second = ["http://www.a.org/1/?utm_source=x#top", "https://two.co.uk/", "https://three.co.uk/"]
    kept = [hit.url for hit in chosen([list(map(Hit, urls)) for urls in (first, second)], 9)]
    assert kept == [second[0], second[1], first[2], second[2], first[4], first[0]]
