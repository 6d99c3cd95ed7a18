"""A run does not stick, lose work, grow dearer, or pass off something short or foreign as the book."""

import json
import threading

import pytest

from bench.standin import Raw
from bench.standin.answers import FLAW, MENDED, ending, filler
from writingagent.domain.views import Note


@pytest.fixture(autouse=True)
def one_draft(writer):
    writer.set(drafts=1)


async def test_talk_before_the_critics_json_loses_none_of_its_findings(writer, host):
    host.answers.flawed = {1}
    host.once(
        "review", lambda asked: f"Here is my {{honest}} view:\n```json\n{host.usual(asked)}\n```\nI hope it helps."
    )
    await writer.write(chapters=1, words=100)
    assert MENDED in writer.text(1)


async def test_a_model_that_plans_in_prose_pauses_the_run_with_a_way_on(writer, host):
    host.always("outline", "First they meet, and then they part.")
    status = await writer.write(chapters=2, words=60)
    assert status.exit_status == 3 and len(host.calls("outline")) <= 10
    host.always("outline", None)
    assert (await writer.do("run")).phase == "done"


async def test_a_host_that_fails_late_costs_no_finished_chapter(writer, host):
    refused = Raw(status=402, body={"error": {"message": "Insufficient credit"}})
    host.always("draft", lambda asked: refused if asked.unit == 4 else None)
    status = await writer.write(chapters=4, words=60)
    assert status.paused and [unit.state for unit in status.units] == [*["committed"] * 3, "planned"]
    host.always("draft", None)
    assert (await writer.do("run")).phase == "done"
    assert [len(host.calls("draft", number)) for number in (1, 2, 3)] == [1, 1, 1]


async def test_a_killed_run_does_not_show_as_running(writer, host):
    drafting, killed = threading.Event(), threading.Event()
    await writer.write(command="new", chapters=1, words=60)
    host.once("draft", lambda _: drafting.set() or (killed.wait(60) and None))
    with writer.spawn("run") as process:
        assert drafting.wait(60)
        process.kill()
    killed.set()
    assert (await writer.do("pause")).view().blocks[0].text == "Nothing is running."
    assert (await writer.do("run")).phase == "done"


async def test_prompts_stop_growing_and_a_small_window_holds_to_the_end(writer, host):
    host.window = 5000
    writer.set(consolidate_every=0)
    assert (await writer.write(chapters=16, words=60)).phase == "done"
    sizes = [len(host.calls("draft", number)[-1].text) for number in range(1, 17)]
    assert max(sizes[12:]) < 1.15 * max(sizes[6:10])


async def test_a_small_tweak_sends_its_own_chapter_and_not_the_book(writer, host):
    writer.book(*["\n\n".join([*filler(2000, n), ending(n)]) for n in range(1, 6)], f"She waited. {FLAW}", by="engine")
    await writer.do("revise", chapter=6, instruction="Mend the tide.")
    assert MENDED in writer.text(6) and [call.step for call in host.asked] == ["patch", "review", "extract"]
    assert not any(ending(n) in call.text for call in host.asked for n in range(1, 5))


async def test_a_book_that_comes_out_short_says_so(writer, host):
    host.always("*", lambda asked: None if asked.schema else f"It rained on day {asked.unit}.")
    status = await writer.write(chapters=2, words=400)
    assert [[f.rule for f in unit.unresolved] for unit in status.units] == [["length"], ["length"]]
    assert Note(f"The piece has {status.words} words, and 800 were asked for.", "warn") in status.view().blocks


async def test_reasoning_and_a_cut_off_reply_never_become_the_chapter(writer, host):
    host.once("draft", lambda asked: Raw(f"<think>Plan the scene.</think>{host.usual(asked)[:600]}", finish="length"))
    await writer.write(chapters=1, words=300)
    assert "Plan the scene" not in writer.text(1) and writer.text(1).endswith(ending(1))


async def test_competing_drafts_are_judged_whole(writer, host):
    writer.set(drafts=2)
    await writer.write(chapters=1, words=600)
    history = writer.project.history(writer.project.unit(1))
    assert sorted(host.calls("review")[0].drafts) == sorted(map(history.text, (1, 2)))


async def test_the_closing_figure_is_what_the_whole_book_cost(writer, host):
    await writer.write(command="new", chapters=1, words=60)
    await writer.do("run")
    assert (await writer.do("run")).usd == pytest.approx(sum(call.usd for call in host.asked))


def test_a_voice_sample_gives_the_same_score_however_it_was_saved(writer, tmp_path):
    (page := tmp_path / "page.md").write_text("\n\n".join(filler(300, 1)), "utf-8")
    scores = set()
    for encoding in ("utf-8", "utf-16"):
        (folder := tmp_path / encoding).mkdir()
        (folder / "sample.txt").write_text("\r\n\r\n".join(filler(2500, 2)), encoding)
        scores.add(json.loads(writer.cli("lint", page, "--voice", folder, "--json").stdout)[0]["voice_score"])
    assert len(scores) == 1 and None not in scores
