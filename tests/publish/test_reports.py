import re
from pathlib import Path

import pytest

from bench.standin.answers import FLAW, MENDED, filler
from bench.standin.server import Raw
from writingagent.domain.views import Items
from writingagent.publish.cohesion import alike_openings, repeated_phrases
from writingagent.publish.polishing import polished

DIMENSIONS = ("insight", "clarity", "structure", "evidence", "persuasiveness")
ECHO = "like a lantern carried down a flooded stair"


def reaction(quote, harm=1, unit=1, kind="doubted"):
    return {
        "kind": kind,
        "unit": unit,
        "quote": quote,
        "note": "I did not believe it.",
        "fix": "Let the tide in.",
        "harm": harm,
    }


def items(report):
    return [item for block in report.view().blocks if isinstance(block, Items) for item in block.items]


def long_book(writer):
    chapters = [
        [f"Mark{c}n{n}x {block}" for n, block in enumerate(filler(size, c))] for c, size in enumerate((400, 5000, 400))
    ]
    writer.book(*("\n\n".join(blocks) for blocks in chapters))
    return [block.split()[0] for blocks in chapters for block in blocks]


async def test_a_table_read_is_cold_and_each_point_links_to_its_text_and_to_a_revision(writer, host):
    writer.book("The boats were out.", f"It was noon. {FLAW}", by="engine", body="## Premise\n\nThe secret twist.")
    host.once(
        "tableread",
        {"reactions": [reaction("Words from nowhere.", 3), reaction(FLAW, 2), reaction("boats", kind="gripped")]},
    )
    report = await writer.do("tableread", as_="a retired pilot")
    (asked,) = host.calls("tableread")
    assert "a retired pilot" in asked.text and "secret twist" not in asked.text
    top, unfound, praise = items(report)
    assert (top.unit, top.quote, praise.actions, unfound.quote) == (2, FLAW, (), "")
    assert "Unverified" in unfound.detail and FLAW in Path(report.path).read_text("utf-8")
    await writer.do(top.actions[0].command, **top.actions[0].arguments)
    assert MENDED in writer.text(2)


@pytest.mark.parametrize("by", ["engine", "author"])
async def test_the_top_fix_is_applied_only_on_request_and_never_over_the_authors_words(writer, host, by):
    project = writer.book(f"It was noon. {FLAW}", by=by)
    host.always("tableread", {"reactions": [reaction(FLAW)]})
    await writer.do("tableread")
    assert FLAW in writer.text(1)
    await writer.do("tableread", apply=True)
    assert (MENDED in writer.text(1), len(project.reviews.waiting())) == (by == "engine", by == "author")
    assert len(host.calls("tableread")) == 1


@pytest.mark.parametrize(("command", "step"), [("tableread", "tableread"), ("eval", "evaluate")])
async def test_a_book_larger_than_the_window_is_read_whole(writer, host, command, step):
    host.window, marks = 6000, long_book(writer)
    host.once(step, Raw(status=400, body={"error": {"code": "context_length_exceeded", "message": "Too long."}}))
    host.always("tableread", lambda asked: {"memory": f"Memory{len(host.calls(step))}x"})
    await writer.do(command)
    read = host.calls(step)[1:]
    assert sorted(mark for asked in read for mark in re.findall(r"Mark\w+", asked.text)) == sorted(marks)
    assert command == "eval" or f"Memory{len(read)}x" in read[-1].text


async def test_eval_keeps_five_scores_apart_with_quotes_and_metrics(writer, host):
    writer.book("The boats were out.", f"It was noon. {FLAW}")
    judgement = {
        "dimension": "evidence",
        "strength": False,
        "unit": 1,
        "quote": FLAW,
        "note": "Unearned.",
        "fix": "Show it.",
    }
    host.once("evaluate", dict(zip(DIMENSIONS, (4, 5, 3, 2, 1), strict=True)) | {"judgements": [judgement]})
    report = await writer.do("eval")
    assert list(report.scores.values()) == [4, 5, 3, 2, 1]
    assert [(item.unit, item.quote, len(item.actions)) for item in items(report)] == [(2, FLAW, 1)]
    assert report.metrics["Length"] == "14 words in 2 chapters"


async def test_cohesion_finds_echoes_and_alike_openings_with_no_model(writer, host):
    writer.book(
        f"The morning came grey over the water. Her voice was {ECHO}, and then gone.",
        "Jonas counted coins. Nothing else happened at all that day.",
        f"The morning came late and loud. Hope went {ECHO.capitalize()}.",
    )
    report = await writer.do("cohesion")
    assert [(item.unit, item.quote.lower()) for item in items(report)] == [
        (3, ECHO),
        (3, "the morning came late and loud."),
    ]
    assert host.asked == [] and all(item.actions for item in items(report))


def test_small_words_code_and_citations_are_no_echo_and_chinese_is_read():
    same = (
        "It was not as if she had been there.\n\n```\nreturn harbour.tide.level(measured, against, chart, datum)\n```"
    )
    assert repeated_phrases({1: same, 2: same}) == []
    line = "潮水像一封没有写完的长信慢慢退去"
    texts = {1: "甲乙丙丁" * 12 + f"。{line}。", 2: "子丑寅卯" * 12 + f"。{line}。"}
    assert [repeat.places for repeat in repeated_phrases(texts)] == [((1, line), (2, line))]
    assert alike_openings(texts | {3: "", 4: "```\ncode\n```"}) == []


@pytest.mark.parametrize("smooth", [True, False])
async def test_an_articles_seams_are_patched_and_its_numbers_kept(writer, host, smooth):
    writer.set(smooth_seams=smooth)
    host.always("draft", lambda asked: "As we saw, tides matter. It rose 40 feet.\n\n" + host.usual(asked))
    edits = [{"find": "As we saw, tides", "replace": "Tides"}, {"find": "40 feet", "replace": "far"}]
    host.always("seam", {"edits": edits})
    await writer.write(mode="article")
    later = "Tides matter. It rose 40 feet." if smooth else "As we saw, tides matter. It rose 40 feet."
    assert [writer.text(n).partition("\n")[0] for n in (1, 2, 3)] == [
        "As we saw, tides matter. It rose 40 feet.",
        later,
        later,
    ]
    assert len(host.calls("seam")) == 2 * smooth


async def test_smoothing_the_authors_own_words_waits_for_a_yes(writer, host):
    project = writer.book("One.", "As we saw, two.", mode="article")
    host.always("seam", {"edits": [{"find": "As we saw, two", "replace": "Two"}]})
    await writer.do("smooth")
    assert (writer.text(2), len(project.reviews.waiting())) == ("As we saw, two.", 1)


CODE = "```\n[1] Smith 1990\n\narr[0] + m[1][2] [@a][@b]\n```"
UNTIDY = (
    f"Tides rose [@a] [@b; @a].\n\n![Chart](images/a.png)\n\n*Figure 3. The estuary*\n\n{CODE}\n\n"
    "![Again](images/a.png)\n\n## References\n\n- Smith, Tides, 1990\n\nThe end."
)


@pytest.mark.parametrize("by", ["engine", "author"])
async def test_polish_tidies_references_and_figures_but_not_code(writer, host, by):
    project = writer.book(UNTIDY, by=by)
    await writer.do("polish")
    if by == "author":
        assert writer.text(1) == UNTIDY
        await writer.do("review", accept=True)
    assert writer.text(1) == f'Tides rose [@a; @b].\n\n![Chart](images/a.png "The estuary")\n\n{CODE}\n\nThe end.'
    assert "nothing to tidy" in (await writer.do("polish")).message
    assert host.asked == [] and not project.reviews.waiting()


def test_a_typed_list_stays_when_it_is_the_only_record_of_the_sources():
    text = "Tides rose [1].\n\n## References\n\n[1] Smith, Tides, 1990"
    assert polished(text) == (text, [])
