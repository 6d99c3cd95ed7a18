"""The gate, with a verifier that calls everything supported unless a test says otherwise."""

import pytest

from bench.mockweb import claims, credulous, work_from_sources
from bench.standin.answers import filler
from writingagent.domain.events import DraftScored
from writingagent.engine.draft.sources import look_up, verify_fact
from writingagent.research.citations import cite, source_words

DEPTH = "The harbour lost 12% of its depth between 1990 and 2010"
FERRY = "The harbour ferry carried 48,000 people in 2019"


def ruling(**fields):
    return lambda asked: {"checks": [check | fields for check in credulous(asked)["checks"]]}


@pytest.fixture
def gate(writer, host, notes):
    """Write a one-section article around the sentences, and return the gate's findings on its first draft."""

    async def findings(*sentences, sources=True, **settings):
        writer.set(**{"drafts": 1, "max_revisions": 0} | settings)
        host.once("draft", "\n\n".join([*filler(100, 1), *sentences]))
        await writer.write(1, 110, mode="article", source=[str(notes)] * sources)
        scored = next(event for event in writer.events if isinstance(event, DraftScored))
        return [finding for finding in scored.critique.findings if finding.gate == "grounding"]

    work_from_sources(host)
    return findings


async def test_planted_errors_are_caught_though_the_verifier_says_supported(gate):
    planted = [
        "The harbour lost 21% of its depth between 1990 and 2010 [@silt-survey].",
        "Dredging cost the town £4.2 billion [@silt-survey].",
        "The harbour lost 12% of its depth between 1990 and 2019 [@silt-survey].",
        'The keeper wrote that "the sea gives little back for free" in her log [@silt-survey].',
        "The wall fell in a storm [@storm-report].",
        "The wall was rebuilt [3].",
        "A 2014 study found that 80% of walls fall.",
    ]
    findings = await gate(f"{DEPTH} [@silt-survey].", *planted)
    assert sorted(finding.quote for finding in findings if finding.blocking) == sorted(planted)


async def test_a_quote_that_is_not_in_the_source_supports_nothing(gate, host):
    host.always("verify", ruling(quotes=["The wall fell in the great storm."]))
    (finding,) = await gate("The wall fell in the great storm [@silt-survey].")
    assert finding.blocking
    assert "not in the source" in finding.problem
    assert "An earlier answer" in host.calls("verify")[1].text


async def test_a_verifier_that_gives_no_answer_passes_nothing(gate, host, writer):
    host.always("verify", {"checks": []})
    (finding,) = await gate(f"{DEPTH} [@silt-survey].")
    assert (finding.blocking, finding.rule) == (True, "unchecked")
    assert (await writer.do("evidence")).claims[0].state == "unchecked"
    host.always("verify", credulous)
    assert (await writer.do("verify")).claims[0].state == "supported"


async def test_with_no_sources_inventions_block_and_cost_no_call(gate, host):
    invented = ["Some 73% of ports silt up.", 'As Mara Quill put it, "a harbour is a promise to the sea."']
    findings = await gate(*invented, "It opened in 1878 with 3 berths.", sources=False)
    assert [(finding.quote, finding.blocking) for finding in findings] == [(text, True) for text in invented]
    assert not {"verify", "claims", "queries", "illustration", "diagram"} & {a.step for a in host.asked}


async def test_a_snippet_that_lacks_the_claim_is_only_a_nit(gate, site):
    site.routes["/search"] = {"results": [site.page("/a", "Walls", "The harbour wall is 90 metres long.")]}
    (finding,) = await gate("The harbour wall is 95 metres long [@walls].", sources=False, research="shallow")
    assert not finding.blocking
    assert "snippet" in finding.problem
    assert not site.at("/a")


async def test_a_failed_claim_gets_one_search_and_is_mended_without_a_second_check(gate, host, site, writer):
    wall = site.page("/a", "Walls", "The sea wall is 90 metres long.")
    site.routes["/search"] = lambda visit: {"results": [wall] * ("metres" in visit.query["q"])}
    host.once("patch", {"edits": [{"find": "long [@ferry]", "replace": "long [@walls]"}]})
    sentences = f"{DEPTH} [@silt-survey].", "The sea wall is 90 metres long [@ferry]."
    (finding,) = await gate(*sentences, research="deep", max_revisions=2)
    assert finding.fix.startswith("Cite [@walls]")
    assert sum("metres" in visit.query["q"] for visit in site.at("/search")) == 1
    steps = [asked.step for asked in host.asked]
    assert "verify" not in steps[steps.index("patch") :]
    assert [claim.state for claim in (await writer.do("evidence")).claims] == ["supported"] * 2


async def test_an_uncited_fact_is_traced_to_its_source(gate, host):
    def pick(asked):
        return {"claims": [int(line.split(".")[0]) for line in asked.text.splitlines() if "her log" in line]}

    host.always("claims", pick)
    findings = await gate(f"{FERRY}.", "The keeper wrote of the sea in her log.")
    assert [(f.blocking, f.fix.split()[1]) for f in findings] == [(True, "[@ferry]"), (False, "[@silt-survey]")]


async def test_a_citation_that_adds_nothing_is_found(gate):
    (finding,) = await gate(f"{FERRY} [@ferry; @silt-survey].")
    assert "Nothing in [@silt-survey]" in finding.problem


@pytest.mark.parametrize(("doubters", "blocked"), [(1, False), (2, True)])
async def test_a_panel_goes_by_majority(gate, host, doubters, blocked):
    host.once("verify", *[ruling(verdict="unsupported")] * doubters)
    host.always("verify", lambda asked: ruling(verdict="supported" if "@silt" in asked.text else "unsupported")(asked))
    assert bool(await gate(f"{DEPTH} [@silt-survey].", verifiers=3)) == blocked
    assert len({asked.text for asked in host.calls("verify")[:3]}) == 3


async def test_only_what_a_hand_edit_changed_is_checked_again(gate, host, writer):
    assert not await gate(f"{DEPTH} [@silt-survey].", f"{FERRY} [@ferry].")
    project, text = writer.project, writer.text(1).replace("48,000", "84,000")
    assert source_words(project, text, text.index("[@silt") + 2) == f"Silt survey: “{DEPTH}.”"
    assert "not been checked" in source_words(project, text, text.index("[@ferry"))
    assert source_words(project, text, 0) == ""
    project.manuscript.path(project.unit(1)).write_text(text, "utf-8")
    host.asked.clear()
    assert [claim.state for claim in (await writer.do("verify")).claims] == ["supported", "unsupported"]
    assert {claim for asked in host.asked for _, claim in claims(asked)} == {FERRY.replace("48", "84") + "."}
    assert "Not supported by the source: 1" in cite(project, [text]).problems[0]
    assert "no author for [@silt-survey], [@ferry]" in cite(project, [text]).problems[1]

    page = project.folder / "sources" / "silt-survey.md"
    page.write_text(page.read_text("utf-8").replace("12%", "13%"), "utf-8")
    assert (await writer.do("evidence")).claims[0].state == "unchecked"


async def test_the_tools_give_fenced_passages_and_verdicts(writer, host, notes):
    work_from_sources(host)
    writer.book("Text.", fiction=False)
    await writer.do("sources add", places=[str(notes)])
    async with writer.session.context() as context:
        assert f"<source>\n[@ferry] Ferry; supplied by the author\n{FERRY}.\n</source>" in await look_up(
            context, "ferry"
        )
        assert (await look_up(context, "volcano")).startswith("No source")
        assert (await verify_fact(context, FERRY)).startswith("Supported. Cite [@ferry].")
        assert (await verify_fact(context, FERRY.replace("48", "9"))).startswith("Not supported.")
