import random
import threading

import pytest

from bench.standin.answers import FLAW, ending, filler
from writingagent.engine.run.control.actions import OPTIONS
from writingagent.engine.specialists.outcomes import Outcome, record_outcome


def move(action, detail=None):
    return {"action": action, "reason": "Because.", "detail": detail}


async def test_the_fixed_order_is_traced_with_its_cost(writer):
    await writer.write(chapters=2)
    decisions = (await writer.do("trace")).decisions
    assert [(d.action, d.unit) for d in decisions] == [("draft", 1), ("draft", 2), ("finish", 0)]
    assert decisions[0].usd > 0


@pytest.mark.parametrize("seed", range(4))
async def test_a_random_policy_ends_with_a_whole_book_or_an_escalation(writer, host, seed):
    dice, autonomous = random.Random(seed), seed != 0
    moves = [*OPTIONS, "research", "read_canon", "finish", "commit", "", "draft"]
    host.always("control", lambda _: move(dice.choice(moves), "the tide"))
    host.answers.flawed = {2}
    writer.set(controller="llm", drafts=1, escalate_on_contradiction=False)
    await writer.write(command="new", chapters=4, words=100)
    status = await writer.do("run", autonomous=autonomous)
    assert status.phase == "done" or (status.reviews and not autonomous)
    for unit in (unit for unit in status.units if unit.state == "committed"):
        assert ending(unit.number) in writer.text(unit.number) and FLAW not in writer.text(unit.number)
    assert any("not legal" in decision.reason for decision in (await writer.do("trace")).decisions)


async def test_what_the_policy_looks_up_reaches_the_draft_and_its_question_the_author(writer, host):
    writer.set(controller="llm")
    await writer.write(command="new", chapters=1)
    host.once("control", move("escalate", "Who pays?"), move("read_canon", "the ferry"))
    status = await writer.do("run")
    assert "Looked up beforehand: the ferry" in host.calls("draft")[0].text
    assert "Who pays?" in status.reviews[0].reason


async def test_no_policy_revises_a_locked_unit_or_the_authors_words(writer, host):
    project = writer.book(FLAW, FLAW)
    writer.set(controller="llm")
    host.always("control", move("revise"))
    await writer.do("run", autonomous=True)
    assert [chapter.text for _, chapter in project.manuscript.chapters()] == [FLAW, FLAW]


@pytest.mark.parametrize(("outcomes", "gathers"), [(3, False), (10, True)])
async def test_the_trace_policy_gathers_only_once_the_data_says_so(writer, host, outcomes, gathers):
    for n in range(2 * outcomes):
        record_outcome(writer.home.user_folder, Outcome(f"old/{n}", True, gathered=n % 2 == 0, first_pass=n % 2 == 0))
    writer.set(controller="trace")
    await writer.write(chapters=1)
    assert ("Looked up beforehand" in host.calls("draft")[0].text) == gathers


async def test_the_fast_pace_drafts_three_at_once_and_reviews_them_in_order(writer, host):
    together = threading.Barrier(3, timeout=30)
    host.once("draft", *[lambda _: {"met": together.wait()}] * 3)
    writer.set(pace="fast", drafts=1)
    assert (await writer.write(chapters=6, words=100)).phase == "done"
    assert [call.unit for call in host.calls("review")] == [1, 2, 3, 4, 5, 6]
    assert ending(1) not in host.calls("draft", 2)[0].text and ending(1) in host.calls("review", 2)[0].text
    assert len(host.calls("draft")) == 6
    assert all(writer.text(n - 3) in host.calls("draft", n)[0].text for n in (4, 5, 6))


async def test_a_long_book_is_outlined_arc_by_arc_from_what_was_written(writer, host):
    writer.set(drafts=1)
    host.always("extract", {"summary": "What really happened."})
    planned = await writer.write(command="new", chapters=22, words=40)
    assert len(planned.units) == 11 and "Arc 2, numbers 12 to 22" in writer.project.outline.preamble
    done = await writer.do("run")
    assert [unit.title for unit in done.units] == [f"Day {n}" for n in range(1, 23)]
    assert "What really happened." in host.calls("outline")[1].text


async def test_where_text_and_outline_differ_the_author_chooses(writer, host):
    await writer.write(chapters=1)
    host.always("diverge", {"difference": "She was to leave, and stays.", "purpose": "She stays."})
    assert (await writer.do("reconcile")).open == {1: "She was to leave, and stays."}
    await writer.do("reconcile", winner="outline")
    assert "She was to leave" in host.calls("patch")[-1].text
    await writer.do("reconcile", winner="text")
    assert (writer.project.unit(1).purpose, (await writer.do("reconcile")).open) == ("She stays.", {})


async def test_the_writers_look_ups_are_bounded_and_never_reach_the_page(writer, host):
    writer.set(writer_lookups=1, drafts=1)
    asking = '\n\n<lookup tool="canon">Who owns the ferry?</lookup>'
    host.once("draft", "It began." + asking, "\n\n".join(filler(300, 1)) + asking)
    await writer.write(chapters=1)
    assert len(host.calls("draft")) == 2 and "You looked up: Who owns the ferry?" in host.calls("draft")[1].text
    assert writer.text(1).startswith("It began.") and "lookup" not in writer.text(1)


@pytest.mark.parametrize(("against", "blocked"), [(1, 0), (2, 2)])
async def test_the_panel_blocks_only_by_majority(writer, host, against, blocked):
    writer.set(critique_panel=True, drafts=1, max_revisions=0)
    host.once("panel", *[{"passes": n >= against, "quote": ending(1), "problem": f"Dull {n}."} for n in range(3)])
    assert len((await writer.write(chapters=1)).units[0].unresolved) == blocked


async def test_only_the_winning_skeleton_is_written_out(writer, host):
    writer.set(skeletons=True)
    host.always("prose", lambda asked: "The late start." if "come in late" in asked.text else "The plain start.")
    host.once("pick", {"winner": 2})
    await writer.write(chapters=1)
    assert ["The late start." in call.text for call in host.calls("draft")] == [True]
