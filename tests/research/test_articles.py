"""Whole articles, from a folder and from the web, and what may leave the machine."""

import shutil
import threading
from pathlib import Path

import pytest

from bench.mockweb import work_from_sources
from bench.standin import Raw
from writingagent.domain.book import Plan
from writingagent.domain.events import Noticed
from writingagent.domain.settings import Settings
from writingagent.research import consent
from writingagent.research.sources import Library


@pytest.fixture
def web(site, host):
    work_from_sources(host)
    pages = [site.page(f"/{n}", f"Berth {n}", f"The harbour took in {n}00 tonnes of silt.") for n in (1, 2, 3)]
    site.routes["/search"] = {"results": pages}
    return site


def notices(writer):
    return " ".join(event.text for event in writer.events if isinstance(event, Noticed))


async def assert_every_citation_has_a_stored_quote(writer, units):
    evidence, sources = await writer.do("evidence"), Library(writer.project).all()
    assert {claim.unit for claim in evidence.claims} == set(range(1, units + 1))
    assert len(evidence.claims) == sum(writer.text(n + 1).count("[@") for n in range(units))
    report = Path(evidence.path).read_text("utf-8")
    for claim in evidence.claims:
        assert claim.state == "supported"
        assert {found.source for found in claim.quotes} == set(claim.cites)
        assert all(found.quote in sources[found.source].text and found.quote in report for found in claim.quotes)
    assert report.index(evidence.thesis) < report.index("**Supported")


async def test_an_article_from_a_folder(writer, host, web, notes, tmp_path):
    await writer.write(3, mode="article", source=[str(notes)], output=tmp_path / "out.md")
    await assert_every_citation_has_a_stored_quote(writer, 3)
    exported = (tmp_path / "out.md").read_text("utf-8")
    assert "[@" not in exported
    assert "Silt survey" in exported
    assert "48,000" in host.calls("outline")[0].text
    assert not web.visits


async def test_an_article_from_deep_research(writer, host, web):
    writer.set(research="deep")
    third_searched, search = threading.Event(), web.routes["/search"]
    web.routes["/search"] = lambda visit: ("Day 3" in visit.query["q"] and third_searched.set()) or search
    ahead = []
    host.once("review", lambda _: ahead.append(third_searched.wait(60)))
    await writer.write(3, mode="article")
    assert ahead == [True]
    await assert_every_citation_has_a_stored_quote(writer, 3)
    assert len(web.at("/search")) == 12
    assert [source.read for source in Library(writer.project).all().values()] == ["full"] * 2
    assert "Sources disagree: How much silt" in host.calls("draft", 2)[0].text
    assert "Blueprint" not in "".join(visit.query["q"] for visit in web.at("/search"))


async def test_a_brief_keeps_only_points_that_its_sources_bear_out(writer, host, web):
    writer.set(research="deep")
    said = "The harbour took in 100 tonnes of silt."
    points = [(said, said), ("It took in 900 tonnes.", said), ("It is on the moon.", "The harbour is on the moon.")]
    host.always("brief", {"points": [{"statement": s, "quote": q} for s, q in points]})
    await writer.write(1, mode="article")
    assert f"<brief>\n- {said} [@berth]\n</brief>" in host.calls("draft")[0].text


@pytest.mark.parametrize("reply", [{"results": []}, (500, "Down", {})])
async def test_when_research_fails_the_author_is_told_and_nothing_is_cited(writer, host, web, reply):
    writer.set(research="deep")
    web.routes["/search"] = reply
    await writer.write(1, mode="article")
    assert "Research found nothing for section 1, so it cites nothing." in notices(writer)
    assert notices(writer).count("HTTP 500") == isinstance(reply, tuple)
    assert "Cite nothing" in host.calls("draft")[0].text
    assert not Library(writer.project).all()


async def test_an_absent_author_and_yes_are_not_consent(writer, host, web):
    writer.set(research="auto", images="auto")
    writer.session.yes = True
    await writer.write(1, mode="article")
    assert not web.visits
    assert not host.calls("queries") + host.calls("illustration")
    assert "The web is not searched" in notices(writer)
    assert "research" not in writer.project.own_settings


@pytest.mark.parametrize(("answer", "searches"), [("shallow", 2), ("off", 0)])
async def test_the_author_is_asked_once(writer, web, answer, searches):
    writer.set(research="auto", images="auto", image_sources="none", autonomous=True)
    await writer.write(2, mode="article", command="new")
    author = writer.answers(plain=[answer])
    await writer.do("run")
    assert len(web.visits) == searches
    await writer.do("research", query="silt")
    (question,) = author.questions
    assert "SearXNG" in question.text
    assert question.default == "off"


async def test_a_novel_is_not_researched_or_made_to_cite(writer, host, web, notes):
    writer.set(research="auto", images="auto", autonomous=True)
    await writer.write(1, command="new", source=[str(notes)])
    author = writer.answers()
    host.always("draft", None)
    await writer.do("run")
    assert not author.questions + web.visits + host.calls("verify")
    assert "never cite it" in host.calls("draft")[0].text


def test_the_demo_never_goes_online(writer):
    project, settings = (
        writer.home.create(Plan("Demo", fiction=False), {}, demo=True),
        Settings(research="deep", images="on"),
    )
    assert consent.depth(project, settings) == "off"
    assert not consent.illustrates(project, settings)
    assert not consent.undecided(project, Settings())


async def test_a_result_at_a_private_address_is_neither_fetched_nor_cited(writer, web):
    writer.set(research="deep", trusted_hosts="")
    await writer.write(1, mode="article")
    assert {visit.path for visit in web.visits} == {"/search"}
    assert "not a public address" in notices(writer)
    assert "[@" not in writer.text(1)


async def test_a_resumed_run_keeps_its_research_and_uses_an_edited_brief(writer, host, web):
    writer.set(research="deep", drafts=1)
    host.once("draft", Raw(status=402, body={"error": {"message": "No credit."}}))
    assert (await writer.write(1, mode="article")).paused
    (brief,) = writer.project.folder.glob("sources/briefs/*.md")
    brief.write_text(brief.read_text("utf-8") + "- Distrust the berth figures.", "utf-8")
    shutil.rmtree(writer.home.cache)
    visits = len(web.visits)
    await writer.do("run")
    assert (len(web.visits), len(host.calls("brief"))) == (visits, 1)
    assert "Distrust the berth figures." in host.calls("draft")[-1].text
