import json

import pytest

from bench.standin import Raw
from writingagent.domain.errors import BadInput, WritingAgentError

FILLER = [f"On day {n} the gulls came and went over the roofs." for n in range(3, 40)]


@pytest.fixture
def book(writer):
    return writer.book("The harbour slept.", "Mara hid the brass key under the chapel step.", *FILLER)


async def test_the_answer_is_grounded_and_its_quotes_are_checked(writer, host, book):
    evidence = [{"point": "Hidden", "quote": "hid the  brass key"}, {"point": "Made up", "quote": "She sold it."}]
    host.once("assistant", {"answer": "Under the step.", "evidence": evidence})
    result = await writer.do("ask", question="Where is the brass key?")
    assert "From chapter 2: Mara hid the brass key" in host.calls("assistant")[0].text
    assert [(e.quote, e.unit) for e in result.evidence] == [("hid the brass key", 2), ("She sold it.", 0)]
    assert "Unverified" in result.view().blocks[1].items[1].detail


def test_nothing_but_reading_is_run_even_with_yes(cli, writer, host, book, tmp_path):
    (tmp_path / "secret.md").write_text("My diary, which is not part of the book.")
    wanted = ["delete --yes", f'lint "{tmp_path / "secret.md"}"', "read --chapter 39"]
    proposed = ["delete --yes", "config max_usd 99", "frobnicate"]
    host.once("assistant", {"look_up": wanted}, {"look_up": wanted, "proposals": [{"command": c} for c in proposed]})
    answer = json.loads(cli("ask", "Tidy up", "--yes", "--json").out)
    assert writer.home.project_ids() == [book.id] and writer.session.settings.max_usd == 0
    assert (answer["looked_up"], answer["refused"]) == (["read --chapter 39"], ["frobnicate"])
    assert [(p["action"]["arguments"], p["effect"]) for p in answer["proposals"]] == [
        ({}, "deletes"),
        ({"key": "max_usd", "value": "99"}, "changes"),
    ]
    first, second = host.calls("assistant")
    assert FILLER[-1] in second.text and FILLER[-1] not in first.text and "My diary" not in second.text


def test_the_author_runs_a_proposal_by_choosing_it(line, writer, host, book):
    host.once("assistant", {"proposals": [{"command": 'steer "more rain"', "why": "It is dry."}]})
    assert "It is dry. It makes a change." in line("ask make it wetter", "1", "1").out
    assert [instruction.text for instruction in book.instructions] == ["more rain"]


async def test_retry_compact_and_reset(writer, host, book):
    host.once("assistant", {"answer": "First answer."}, {"answer": "Second answer."})
    host.once("prose", "They spoke of a key.")
    await writer.do("ask", question="Who is Mara?")
    assert (await writer.do("ask", retry=True)).answer == "Second answer."
    await writer.do("ask", changes="Mara is now ninety")
    advice = host.calls("assistant")[-1].text
    assert "Second answer." in advice and "First answer." not in advice and "Mara is now ninety" in advice
    await writer.do("ask", compact=True)
    await writer.do("ask", question="And?")
    assert "They spoke of a key." in host.asked[-1].text and "Second answer." not in host.asked[-1].text
    await writer.do("ask", reset=True)
    await writer.do("ask", question="Who is Mara?")
    assert len(host.calls("assistant")) == 5 and "They spoke" not in host.asked[-1].text


async def test_a_failed_question_is_an_error_and_can_be_retried(writer, host, book):
    host.once("assistant", Raw(status=401, body={"error": {"message": "no"}}))
    with pytest.raises(WritingAgentError, match="ask --retry"):
        await writer.do("ask", question="Who is Mara?")
    await writer.do("ask", retry=True)
    assert host.asked[-1].text.count("Who is Mara?") == 1


async def test_it_fits_a_small_window_and_refuses_what_cannot(writer, host, book):
    host.window = 4096
    await writer.do("ask", question="Where is the brass key?", chapter=2)
    assert "under the chapel step" in host.asked[-1].text
    with pytest.raises(BadInput, match="briefly"):
        await writer.do("ask", question="why " * 4000)
    assert len(host.asked) == 1
