import re

import pytest

from tests.canon.records import fact, reads, statements
from tests.canon.test_consolidation import judges
from tests.support import typed
from writingagent.canon.store import Canon

DROWNED, BACK = "Tom Ash drowned.", "The drowning was a trick."
BAKER, SMITH = "Mara Quill was the baker.", "Mara Quill was the smith."
TRADES = [fact("Mara Quill", line, "status", attribute="trade", value=line[-6:-1]) for line in (BAKER, SMITH)]


def before_text(asked):
    return asked.text.rpartition("<text>")[0]


def ends(host, words, quote, how):
    def answer(asked):
        mark = re.search(rf"\[(\w+)\] .*{words}", before_text(asked))[1]
        return {"summary": "A turn.", "facts": [], "ended": [{"number": mark, "quote": quote, "how": how}]}

    host.once("extract", answer)


async def second_chapter(writer, text):
    typed(writer.project, writer.project.unit(2), text)
    await writer.do("sync")


async def open_reasons(writer):
    return [clash.reason for clash in (await writer.do("contradictions")).contradictions]


async def test_a_first_sync_tells_each_reader_the_narrator_the_names_and_the_threads(writer, host):
    writer.book("I am Hester Vane. A key is lost.", "I limp.", "Rain.")
    await writer.do("canon add", name="Dr Orme", statement="The village doctor.")
    folder = writer.project.folder / "canon" / "threads"
    folder.mkdir()
    (folder / "the-will.md").write_text("# The will\n", encoding="utf-8")
    (folder / "the-feud.md").write_text("---\nstatus: dropped\n---\n# The feud\n", encoding="utf-8")
    key = {"name": "The key", "step": "setup", "statement": "Who has it?", "quote": "A key is lost."}
    first = {"narrator": "Hester Vane", "facts": [fact("Hester Vane", "I am Hester Vane.")], "threads": [key]}
    host.once("extract", first | {"summary": "One."})
    reads(host, fact("I", "I limp."))
    await writer.do("sync")
    for asked in host.calls("extract")[1:]:
        assert all(words in before_text(asked) for words in ("“I” is Hester Vane", "Dr Orme", "The key", "The will"))
        assert "The feud" not in asked.text
    assert [known.quote for known in (await writer.do("canon show", name="Hester")).facts][-1] == "I limp."


async def test_one_person_under_two_names_in_chapters_read_together_gets_one_page(writer, host):
    writer.book("Ann Lee sews.", "Mr Orme is the vicar.", "The Vicar preaches.")
    await writer.do("canon add", name="Bea Lock", statement="Sews too.")
    await writer.do("canon add", name="Cy Roe", statement="Fishes.")
    reads(host, fact("Ann Lee", "Ann Lee sews."), fact("Mr Orme", "is the vicar"), fact("The Vicar", "preaches"))
    same = [("Mr Orme", "The Vicar"), ("Bea Lock", "Cy Roe"), ("Ann Lee", "Nobody")]
    host.once("doubles", {"aliases": [{"name": name, "same_as": other} for name, other in same]})
    await writer.do("sync")
    pages = {page.name: page.facts for page in (await writer.do("canon")).pages}
    assert pages == {"Ann Lee": 1, "Mr Orme": 2, "Bea Lock": 1, "Cy Roe": 1}


async def test_a_fact_revealed_false_was_only_believed_and_clashes_with_nothing(writer, host):
    writer.book(DROWNED, "Calm.", "Tom nodded.")
    reads(host, fact("Tom Ash", DROWNED, "status"))
    await writer.do("sync")
    assert await open_reasons(writer) == ["Tom Ash acts after dying."]
    ends(host, "drowned", BACK, "never_true")
    await second_chapter(writer, f"Tom Ash came home. {BACK}")
    assert await statements(writer) == [f"Believed until chapter 2, but never true: {DROWNED}"]
    assert await statements(writer, as_of=1) == [DROWNED]
    assert (await open_reasons(writer), (await writer.do("canon show", name="Tom")).over) == ([], ())
    typed(writer.project, writer.project.unit(2), "Calm again.")
    assert await statements(writer) == [DROWNED]


@pytest.mark.parametrize(
    ("verdict", "shown_by", "left", "clashes"),
    [
        ("change", "She gave up the ovens", [SMITH], 0),
        ("revelation", "She gave up the ovens", [f"Believed until chapter 2, but never true: {BAKER}", SMITH], 0),
        ("change", None, [BAKER, SMITH], 1),
        ("change", "words of the model's own", [BAKER, SMITH], 1),
    ],
)
async def test_a_later_fact_replaces_an_earlier_only_if_the_text_shows_it(
    writer, host, verdict, shown_by, left, clashes
):
    writer.book(BAKER, f"She gave up the ovens. {SMITH}")
    reads(host, *TRADES)
    await writer.do("sync")
    assert await statements(writer) == [BAKER, SMITH]
    judges(host, verdict, "gave up the ovens", shown_by=shown_by)
    assert len((await writer.do("consolidate")).contradictions) == clashes
    assert await statements(writer) == left


async def test_words_that_a_reading_finds_at_odds_with_a_fact_are_compared_with_it(writer, host):
    writer.book(BAKER, "Calm.")
    reads(host, *TRADES)
    await writer.do("sync")
    ends(host, "baker", "never touched dough", "contradicted")
    await second_chapter(writer, "Mara never touched dough.")
    judges(host, "contradiction", "baker", "dough")
    (clash,) = (await writer.do("consolidate")).contradictions
    assert (clash.first.quote, clash.second.quote) == (BAKER, "never touched dough")
    assert BAKER in await statements(writer)


async def test_no_report_claims_more_than_was_checked(writer, host):
    writer.book(BAKER, f"{SMITH} She wore gloves.")
    assert "Nothing has been checked" in (await writer.do("status")).continuity
    reads(host, *TRADES, fact("Mara Quill", "She wore gloves."))
    await writer.do("sync")
    assert "3 facts that `consolidate` has yet to compare" in (await writer.do("status")).continuity
    assert "not finished" in (await writer.do("contradictions")).verdict
    found = await writer.do("consolidate")
    assert "compared 2 of the facts, in 1 pair" in found.checked
    assert found.unchecked.startswith("1 fact with no like in another chapter; any detail")
    report = (writer.project.folder / "reports" / "continuity.md").read_text(encoding="utf-8")
    assert found.unchecked in report and "None" not in report


async def test_a_nickname_joins_the_page_that_was_there_first(writer, host):
    writer.book("Skipper is Mara Quill.")
    await writer.do("canon add", name="Mara Quill", statement="Sails.")
    reads(host, fact("Skipper", "Skipper is Mara Quill."), aliases=[("Skipper", "Mara Quill")])
    await writer.do("sync")
    assert [page.names for page in Canon(writer.project).entities()] == [("Mara Quill", "Skipper")]
