"""What a run does before its plan, between its units and after its last."""

import pytest

from writingagent.domain.errors import Paused

QUESTIONS = {
    "questions": [
        {"question": "Does the harbour survive?", "default": "It silts up."},
        {"question": "Whose story is it?", "default": "The pilot's."},
    ]
}
_FIXED = [""] * 4


@pytest.fixture(autouse=True)
def one_draft(writer):
    writer.set(drafts=1)


async def test_the_planners_own_questions_bind_the_piece_and_the_byline_is_asked_for(writer, host, tmp_path):
    host.always("interview", QUESTIONS)
    writer.answers(plain=[*_FIXED, "It is dredged.", "", "A. Byline"])
    await writer.write(chapters=1, words=60, mode="book", output=tmp_path / "book.md")
    for step in ("plan", "outline", "draft", "review"):
        assert "Answer: It is dredged." in (sent := host.calls(step)[0].text) and "Answer: The pilot's." in sent
    assert "A. Byline" in (tmp_path / "book.md").read_text("utf-8")


async def test_an_interview_that_is_left_goes_on_from_the_open_question(writer, host):
    host.always("interview", QUESTIONS)
    author = writer.answers(plain=[*_FIXED, "It is dredged."])
    answer = author.ask

    async def leaving(question):
        if question.text == "Whose story is it?":
            raise Paused("Gone.")
        return await answer(question)

    author.ask = leaving
    assert (await writer.write(chapters=1, words=60, mode="book")).paused
    author = writer.answers()
    await writer.do("run")
    assert author.questions[0].text == "Whose story is it?" and len(host.calls("interview")) == 1


async def test_no_questions_are_paid_for_with_nobody_to_answer(writer, host):
    await writer.write(chapters=1, words=60)
    assert host.calls("interview") == []


async def test_a_fault_that_the_critic_keeps_finding_is_put_to_the_writer_of_that_book_alone(writer, host):
    fault = {"gate": "substance", "quote": "", "problem": "Every speaker explains their feelings."}
    writer.set(max_revisions=0, drafts=1)
    host.once("review", *[{"blocking": [fault]}] * 2)
    await writer.write(command="new", chapters=4, words=60)
    await writer.do("run", autonomous=True)
    assert [fault["problem"] in host.calls("draft", n)[-1].text for n in (2, 4)] == [False, True]
    await writer.write(chapters=1, words=60)
    assert fault["problem"] not in host.calls("draft")[-1].text


async def test_a_finished_book_is_left_with_its_cohesion_report(writer):
    await writer.write(chapters=2, words=60)
    assert (writer.project.folder / "reports" / "cohesion.md").read_text("utf-8").startswith("# Cohesion")


@pytest.mark.parametrize(("flawed", "early"), [({2}, 1), ((), 0)])
async def test_the_trace_policy_checks_the_whole_after_a_contradiction(writer, host, flawed, early):
    writer.set(controller="trace")
    host.answers.flawed = flawed
    await writer.write(chapters=3, words=60)
    trace = (writer.project.run_folder / "trace.jsonl").read_text("utf-8")
    assert trace.count('"consolidate"') == early


async def test_a_revision_says_which_scores_moved(writer, host):
    host.answers.flawed = {1}
    writer.set(max_revisions=0)
    await writer.write(chapters=1, words=60)
    host.once("review", {"tension": 5, "pace": 3})
    shown = (await writer.do("revise", chapter=1, instruction="Mend the tide.")).view().blocks[0].text
    assert "Tension improved from 4 to 5. Pace fell from 4 to 3." in shown and "Surprise" not in shown


async def test_every_entry_that_the_author_puts_on_the_watch_list_reaches_the_critic(writer, host):
    for number in range(8):
        await writer.do("watch", text=f"Fault {number}.")
    await writer.write(chapters=1, words=60)
    assert all(f"Fault {number}." in host.calls("review")[0].text for number in range(8))


async def test_a_page_of_the_authors_other_books_closes_the_book_once_it_is_filled(writer, tmp_path):
    writer.book("She waited.")
    pages = (await writer.do("produce", add=["also-by"])).pages
    assert (pages[-1].kind, pages[-1].needs) == ("also-by", ("its text",))
    await writer.do("matter", page="also-by", text="Low Water")
    await writer.do("export", formats=["txt"], output=tmp_path / "book.txt")
    assert (tmp_path / "book.txt").read_text("utf-8").rstrip().endswith("Low Water")


async def test_the_closing_summary_gives_the_mean_of_each_score(writer, host):
    host.once("review", {"tension": 5})
    facts = (await writer.write(chapters=2, words=60)).view().blocks[0]
    assert "tension 4.5, character 4.0, pace 4.0, surprise 4.0, voice 4.0" in str(facts)
