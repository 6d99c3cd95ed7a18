import pytest

from bench.standin import Raw
from bench.standin.answers import filler
from tests.support import typed
from writingagent.engine.run import closing

RIGHT, WRONG, MENDED = "The clock had stopped at nine.", "It had stopped at twelve.", "It had stopped at nine."
SUSPECTED = {"note": "The hour differs.", "unit": 2, "quote": WRONG, "other_unit": 1, "other_quote": RIGHT}


def story(writer, host, first="engine", second="engine"):
    project = writer.book("To come.", "To come.", "She went home.", by="engine")
    typed(project, project.unit(1), f"Mara came in.\n\n{RIGHT}", by=first)
    typed(project, project.unit(2), f"Jonas swore to it.\n\n{WRONG}", by=second)
    edits = {WRONG: MENDED, RIGHT: "The clock had stopped at twelve.", "She went home.": "She took the ferry home."}
    host.always("check", {"contradictions": [SUSPECTED]})
    host.always("check_again", {"stands": True, "wrong": WRONG, "right": RIGHT, "fix": "Make it nine."})
    host.always(
        "patch", lambda asked: {"edits": [{"find": a, "replace": b} for a, b in edits.items() if a in asked.drafts[-1]]}
    )
    return project


async def finish(writer):
    status = await writer.do("run", autonomous=True)
    path = writer.project.folder / "reports" / "closing.md"
    return status.paused or path.read_text("utf-8")


async def test_what_the_check_and_the_reader_find_is_mended_read_into_canon_and_not_looked_for_again(writer, host):
    project = story(writer, host)
    lost = {"kind": "lost", "unit": 3, "quote": "She went home.", "note": "How?", "fix": "Say how.", "harm": 2}
    slight = {"kind": "foresaw", "unit": 1, "quote": "Mara came in.", "note": "I knew.", "fix": "Cut it.", "harm": 1}
    host.always("tableread", {"reactions": [lost, slight]})
    left, mended = (await finish(writer)).split("## Mended")
    assert writer.text(2).endswith(MENDED) and writer.text(3) == "She took the ferry home."
    assert "I knew." in left and all(quote in mended for quote in (WRONG, RIGHT, "How?"))
    assert "chapters 1 to 3 was checked for contradictions in one reading" in left
    assert any(MENDED in asked.text for asked in host.calls("extract"))
    assert "A town." not in host.calls("tableread")[0].text
    typed(project, project.unit(3), "She stayed.")
    await finish(writer)
    assert (len(host.calls("check")), len(host.calls("tableread"))) == (1, 1)


async def test_the_engines_words_give_way_to_the_authors(writer, host):
    story(writer, host, second="author")
    await finish(writer)
    assert writer.text(2).endswith(WRONG) and writer.text(1).endswith("stopped at twelve.")


async def test_a_patch_to_the_authors_words_waits(writer, host):
    project = story(writer, host, "author", "author")
    assert "## A patch is waiting" in await finish(writer)
    assert writer.text(2).endswith(WRONG) and [review.kind for review in project.reviews.waiting()] == ["diff"]


async def test_a_patch_that_the_critic_faults_waits(writer, host):
    story(writer, host)
    host.always("review", {"blocking": [{"quote": MENDED, "problem": "Jonas cannot know."}]})
    assert "## A patch is waiting" in await finish(writer)
    assert writer.text(2).endswith(WRONG)


@pytest.mark.parametrize(
    ("step", "reply", "said"),
    [
        ("check_again", {"stands": False}, "nothing to list"),
        ("check_again", {"stands": True, "wrong": WRONG, "right": "Not in the book."}, "neither located nor ruled out"),
        ("check", "No JSON.", "Not checked, as the model gave no usable answer: chapters 1 to 3"),
        ("patch", {"edits": [], "needs_rewrite": True}, "## Left for you"),
    ],
)
async def test_nothing_is_changed_on_a_doubt_and_the_report_says_so(writer, host, step, reply, said):
    story(writer, host)
    host.always(step, reply)
    assert said in await finish(writer)
    assert writer.text(2).endswith(WRONG) and not host.calls("rewrite")


async def test_a_close_that_is_stopped_twice_pays_for_nothing_twice(writer, host, monkeypatch):
    story(writer, host)
    host.once("review", Raw(status=402, body={"error": {"message": "Insufficient credits."}}))
    assert (await writer.do("run", autonomous=True)).paused
    with monkeypatch.context() as patched, pytest.raises(ZeroDivisionError):
        patched.setattr(closing, "saved", lambda *_: 1 / 0)
        await finish(writer)
    assert "## Mended" in await finish(writer)
    assert [len(host.calls(step)) for step in ("check", "check_again", "tableread", "patch")] == [1, 1, 1, 1]
    assert not writer.project.reviews.waiting()


async def test_on_a_budget_the_fast_model_checks_and_nobody_reads_cold(writer, host):
    story(writer, host)
    writer.set(cost_mode="budget")
    assert "There was no cold read" in await finish(writer)
    assert [asked.body["model"] for asked in host.calls("check")] == ["fast"] and not host.calls("tableread")
    assert writer.text(2).endswith(MENDED)


async def test_a_long_book_is_checked_in_overlapping_portions_that_cover_every_paragraph(writer, host):
    host.window = 8000
    chapters = [[f"{block} Mark {n}-{i}." for i, block in enumerate(filler(900, n))] for n in range(4)]
    writer.book(*map("\n\n".join, chapters), by="engine")
    report = await finish(writer)
    sent = [asked.text for asked in host.calls("check")]
    times = [sum(block in text for text in sent) for blocks in chapters for block in blocks]
    assert (min(times), max(times)) == (1, 2) and all("<summaries>" in text for text in sent)
    assert f"{len(sent)} overlapping portions" in report and "only inside a portion" in report
