"""A request holds for its own job. Only a steer and an answer to an escalation stand."""

import threading

import pytest

from bench.standin import Raw
from bench.standin.answers import FLAW
from writingagent.domain.errors import BadInput, WritingAgentError
from writingagent.domain.questions import Answer

ASKED = "Bring in an OKAPI."
REFUSED = Raw(status=401, body={"error": {"message": "Invalid key."}})


def told(calls):
    return {ASKED in call.text for call in calls}


async def assert_gone(writer, host):
    """It is in no page or state, was not learned, and reaches nothing that is planned or written afterwards."""
    project = writer.project
    for path in (*project.folder.glob("*.md"), *project.run_folder.glob("state.json")):
        assert ASKED not in path.read_text(encoding="utf-8"), path
    assert not any(ASKED in found.words for found in (await writer.do("corrections")).corrections)
    host.asked.clear()
    await writer.do("rewind", to=0, including_mine=True)
    await writer.do("run", autonomous=True)
    assert host.calls("draft") and told(host.asked) == {False}


async def failing(writer, host, step, command, **arguments):
    host.always(step, REFUSED)
    try:
        assert (await writer.do(command, **arguments)).paused
    except WritingAgentError as error:
        assert "key" in str(error)
    host.always(step, None)
    host.asked.clear()


async def test_a_revision_is_told_to_its_patch_and_its_critic_alone(writer, host):
    writer.book(FLAW, "She left.", by="engine")
    await writer.do("revise", chapter=1, instruction=ASKED)
    assert told(host.calls("patch")) == told(host.calls("review")) == {True}
    await assert_gone(writer, host)


async def test_a_failed_revision_leaves_nothing(writer, host):
    writer.book(FLAW, by="engine")
    await failing(writer, host, "patch", "revise", chapter=1, instruction=ASKED)
    await assert_gone(writer, host)


async def test_a_redo_keeps_its_request_through_a_kill_and_no_longer(writer, host):
    await writer.write()
    await writer.do("chapter redo", chapter=2, instruction=ASKED)
    await writer.do("chapter redo", chapter=3)
    assert ASKED in (await writer.do("steer")).pending[0]
    arrived, killed = threading.Event(), threading.Event()

    def hang(asked):
        arrived.set()
        killed.wait(60)

    host.once("draft", hang)
    with writer.spawn("run", "--yes") as process:
        assert arrived.wait(60)
        process.kill()
    killed.set()
    host.asked.clear()
    await writer.do("run")
    assert told(host.calls("draft", 2)) == told(host.calls("review", 2)) == {True}
    assert told(host.calls("draft", 3)) == {False}
    await assert_gone(writer, host)


async def test_an_undone_or_refused_redo_leaves_nothing(writer, host):
    writer.book("Mine.", "Mine too.")
    with pytest.raises(BadInput, match="including-mine"):
        await writer.do("chapter redo", chapter=1, instruction=ASKED)
    await writer.do("chapter redo", chapter=2, instruction=ASKED, including_mine=True)
    await writer.do("undo")
    await assert_gone(writer, host)


async def test_a_direction_reaches_a_resumed_outline_and_no_draft(writer, host):
    writer.book("The tide turned.")
    await failing(writer, host, "outline", "continue", chapters=2, words=600, direction=ASKED)
    await writer.do("run", autonomous=True)
    assert told(host.calls("outline")) == {True}
    assert told(host.calls("draft")) == {False}
    await assert_gone(writer, host)


async def test_a_direction_that_planned_nothing_leaves_nothing(writer, host):
    writer.book("The tide turned.", body="")
    await failing(writer, host, "plan", "continue", chapters=1, words=300, direction=ASKED)
    await writer.do("continue", chapters=1, words=300)
    assert host.calls("outline") and told(host.asked) == {False}


async def test_guidance_is_for_one_outline(writer, host):
    writer.answers(outline=[Answer("guide", ASKED)])
    await writer.write(command="new")
    assert not writer.project.state.outline_guidance
    host.asked.clear()
    await writer.do("reoutline", guidance=ASKED)
    assert told(host.calls("outline")) == {True}
    await writer.do("run", autonomous=True)
    await assert_gone(writer, host)


async def test_failed_guidance_does_not_join_the_next(writer, host):
    await writer.write(command="new")
    await failing(writer, host, "outline", "reoutline", guidance=ASKED)
    await writer.do("reoutline", guidance="Start at sea.")
    assert told(host.calls("outline")) == {False}


async def test_standing_instructions_are_listed_and_dropped(writer, host):
    writer.set(approve_each=True, autonomous=False, drafts=1)
    writer.answers(escalation=[Answer("instruct", "Colder."), "approve"])
    await writer.write(command="new", chapters=1)
    await writer.do("steer", note=ASKED)
    await writer.do("run")
    listed = writer.cli("steer").stdout
    assert f"1. {ASKED}" in listed and "2. Colder." in listed and "From chapter 1 on" in listed
    assert "2 standing instructions" in writer.cli("status").stdout
    for number in (0, 3):
        with pytest.raises(BadInput, match="`steer` lists them"):
            await writer.do("steer", drop=number)
    assert f"Dropped: {ASKED}" in writer.cli("steer", "--drop", 1).stdout
    assert (await writer.do("status")).instructions == ("Colder.",)


async def test_a_line_typed_on_windows_can_be_dropped(writer):
    project = writer.book("One.")
    (project.folder / "instructions.md").write_bytes(b"# Instructions\r\n* Rain.\r\nWind.\r\n")
    left = await writer.do("steer", drop=1)
    assert [(found.number, found.text) for found in left.instructions] == [(1, "Wind.")]
