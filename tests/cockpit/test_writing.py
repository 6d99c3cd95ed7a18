"""From a first launch to a finished piece, and everything that can happen during a run."""

import threading

import pytest

from bench.standin import Raw
from bench.standin.answers import FLAW, MENDED
from tests.cockpit.driving import NARROW, seated
from tests.support import Writer


async def planned(writer, chapters=1, **settings):
    writer.set(**{"drafts": 1} | settings)
    await writer.write(chapters, 120, command="new")


def held(host, step, after=0):
    """Make the host wait at a call until the event is set."""
    gate = threading.Event()
    host.once(step, *[None] * after, lambda asked: gate.wait(60) and None)
    return gate


async def test_a_new_piece_goes_from_the_topic_to_an_exported_file(writer):
    async with seated(writer, NARROW) as seat:
        await seat.type("nA quiet harbour\n", then="What are you writing?")
        await seat.press("b", then="How many chapters?")
        await seat.type("1\n", then="How many words")
        await seat.type("150\n")
        for question in ("Who is it for?", "How should it sound?", "must include", "which language"):
            await seat.until(question)
            await seat.press("enter")
        await seat.until("Which direction")
        await seat.press("2", then="Is this the outline?")
        await seat.press("e", then="Edit the outline")
        await seat.press("f7")
        await seat.type("## Low Water")
        await seat.press("escape", then="1. Low Water")
        await seat.press("a", then="Ready to write")
        await seat.press("1", then="Which draft goes on?")
        assert seat.screen.splitlines()[1].count("Draft") == 2
        await seat.press("2", then="Finished")
        await seat.press("X", then="[ ]")
        await seat.press("down", "space", "down", "down", "down", "space")
        assert seat.screen.count("[x]") == 2
        await seat.press("enter", then="Saved")
    project = writer.project
    assert project.manuscript.current(project.unit(1)).why == "draft 2"
    assert {path.suffix for path in (project.folder / "exports").iterdir()} == {".epub", ".md"}
    assert "quiet harbour" in project.plan.body
    assert writer.text(1)[:40] in next((project.folder / "exports").glob("*.md")).read_text()


async def test_a_first_launch_offers_a_model_and_masks_the_key(host, tmp_path):
    writer = Writer({"WRITINGAGENT_HOME": str(tmp_path)})
    async with seated(writer, NARROW) as seat:
        await seat.until("Where should the models run?")
        assert "Paste a key" in seat.screen and "Try the demo" in seat.screen
        await seat.press("escape", then="No model is connected")
        await seat.type(
            ":keys set MY_KEY\n", then=lambda: "Command" not in seat.screen and seat.app.dispatcher.questions.waiting
        )
        await seat.until("Keys set")
        await seat.type("sk-very-secret", then="••••")
        assert "very-secret" not in seat.screen
        await seat.press("escape")
        await seat.idle()
        await seat.press("d", then="Is this the outline?")
        assert writer.project.demo


async def test_the_demo_plays_at_launch_and_quits_from_a_dialog(writer):
    writer.session.demo = True
    async with seated(writer, NARROW) as seat:
        await seat.until("Is this the outline?")
        await seat.press("a", then="Which draft goes on?")
        assert seat.workspace.unit.number == 1
        await seat.press("ctrl+q", then=lambda: seat.app.return_code == 0)


@pytest.mark.parametrize(
    ("keys", "mended"),
    [("f", True), ("iMend the tide, and go gently\n", True), ("a", False), ("d", False), ("g", True)],
)
async def test_each_answer_to_an_escalation_resumes_the_run(writer, host, keys, mended):
    host.answers.flawed = {1}
    await planned(writer)
    async with seated(writer, NARROW) as seat:
        await seat.press("r", then="Your decision")
        assert not seat.workspace.picker.region.overlaps(seat.workspace.editor.region)
        assert "1 blocking finding" in seat.screen and "approved" not in seat.screen
        await seat.type(keys, then="Finished")
    assert (MENDED in writer.text(1), FLAW in writer.text(1)) == (mended, not mended)
    assert [i.text for i in writer.project.instructions] == ["Mend the tide, and go gently"] * keys.startswith("i")


async def test_stopping_at_the_picker_reopens_it_at_the_next_launch_for_the_authors_own_edit(writer, host):
    host.answers.flawed = {1}
    await planned(writer)
    async with seated(writer) as seat:
        await seat.press("r", then="Your decision")
        await seat.until(
            lambda: "never once" in "".join(s.text for line in seat.strips for s in line if s.style.underline)
        )
        await seat.press("s", then="Paused")
        assert "Carry on" in seat.screen
    async with seated(writer) as seat:
        await seat.until("Your decision")
        await seat.press("e", "f7")
        await seat.type("All of it goes as a fresh draft. " * 4)
        await seat.press("escape", then=lambda: len(host.calls("review")) == 2)
    assert writer.text(1).startswith("All of it goes") and len(host.calls("draft")) == 1


async def test_a_long_answer_is_there_again_after_quitting(writer):
    await planned(writer)
    with writer.project.changing_state() as state:
        state.outline_accepted = False
    async with seated(writer) as seat:
        await seat.press("r", then="Is this the outline?")
        await seat.press("e", then="Edit the outline")
        await seat.type("Half a thought\x11", then=lambda: seat.app.return_code == 0)
    async with seated(writer) as seat:
        await seat.press("r", then="Is this the outline?")
        await seat.press("e", then="Half a thought")


async def test_a_question_waits_until_the_author_stops_typing(writer, host):
    host.answers.flawed = {2}
    await planned(writer, 2)
    gate = held(host, "review", after=1)
    async with seated(writer) as seat:
        await seat.press("r", then=lambda: len(host.calls("review")) == 2)
        seat.workspace.go_to(1)
        await seat.press("e", "ctrl+home")
        gate.set()
        await seat.until("waiting for you")
        await seat.type("a fig, ")
        assert "Your decision" not in seat.screen
        await seat.press("escape", then="Your decision")
    assert writer.text(1).startswith("a fig, ") and writer.project.reviews.waiting()


async def test_a_run_can_be_steered_paused_and_cancelled(writer, host):
    await planned(writer, 3, autonomous=True)
    gate = held(host, "draft")
    async with seated(writer) as seat:
        await seat.press("r", then="drafting 1")
        await seat.type("nKeep it raining\n", then="Noted")
        await seat.press("m", then="drafting 1 · manual")
        await seat.press("m", then="drafting 1 · autonomous")
        await seat.press("p", then="pausing")
        gate.set()
        await seat.until("Paused")
        gate = held(host, "review")
        reviews = len(host.calls("review"))
        await seat.press("1", then=lambda: len(host.calls("review")) > reviews)
        await seat.press("x", then="Cancelled")
        gate.set()
        with writer.project.running():
            assert len(writer.project.manuscript.chapters()) < 3
        await seat.press("full_stop", then="Finished")
    assert "Keep it raining" in host.calls("draft", 3)[-1].text


async def test_a_failing_host_leaves_a_card_that_says_how_to_go_on(writer, host):
    await planned(writer)
    host.always("draft", Raw(status=401, body={"error": {"message": "No such key"}}))
    async with seated(writer) as seat:
        await seat.press("r", then="Carry on")
        assert "key" in seat.screen and "Traceback" not in seat.screen
