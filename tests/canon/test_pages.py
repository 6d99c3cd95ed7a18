import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.canon.records import chapter, edit, fact, page, reads, statements
from tests.support import typed
from writingagent.canon.pages import fact_on, fileable, line_for, mark_of
from writingagent.canon.recording import forget, readings_of, record_reading
from writingagent.canon.store import Canon
from writingagent.domain.book import Unit
from writingagent.domain.canon import Fact, Reading
from writingagent.domain.errors import BadInput

EYES, BOAT, SOLD = "Mara Quill had grey eyes.", "Mara Quill owned the Kestrel.", "Mara Quill sold the boat."
FACTS = fact("Mara Quill", EYES), fact("Mara Quill", BOAT, "possession"), fact("Mara Quill", SOLD, "event")


@pytest.fixture
async def book(writer, host):
    reads(host, *FACTS, ends=[("owned the", SOLD)])
    project = writer.book(f"{EYES}\n\nIt rained.\n\n{BOAT}", "Nothing happened.")
    await writer.do("sync")
    typed(writer.project, project.unit(2), f"Nothing happened.\n\n{SOLD}")
    await writer.do("sync")
    return project


async def test_a_fact_holds_from_its_chapter_until_the_one_that_ends_it(book, writer):
    assert await statements(writer, as_of=0) == []
    assert await statements(writer, as_of=1) == [EYES, BOAT]
    assert await statements(writer) == [EYES, SOLD]
    assert [known.statement for known in (await writer.do("canon show", name="Mara")).over] == [BOAT]


async def test_an_edit_withdraws_a_fact_for_nothing_and_undoing_it_brings_it_back(book, writer, host):
    calls = len(host.asked)
    edit(chapter(writer, 1), "grey", "green")
    edit(chapter(writer, 2), "sold", "kept")
    assert await statements(writer) == [BOAT]
    edit(chapter(writer, 1), "green", "grey")
    edit(chapter(writer, 2), "kept", "sold")
    assert await statements(writer) == [EYES, SOLD]
    assert len(host.asked) == calls


async def test_reading_again_keeps_endings_and_all_that_the_author_did(book, writer, host):
    path = page(writer, "Mara Quill")
    edit(path, "- Mara Quill had grey eyes.", "- Mara Quill had green eyes.")
    edit(path, "aliases: []", "aliases: [Skipper]  # as the crew say\nage: 34")
    path.write_text(path.read_text() + "\nShe hates gulls.\n\n- Left-handed.\n")
    edit(chapter(writer, 1), "It rained.", "It snowed.")
    reads(host, fact("Mara", EYES, statement="Her eyes are grey."), fact("Mara", BOAT, "possession", "She has a boat."))
    assert (await writer.do("sync")).read == (1,)
    assert set(await statements(writer)) == {
        "age: 34",
        "She hates gulls.",
        "Left-handed.",
        "Mara Quill had green eyes.",
        SOLD,
    }
    assert BOAT in await statements(writer, as_of=1)
    assert "# as the crew say" in path.read_text()


async def test_a_line_that_the_author_deleted_stays_deleted(book, writer):
    path = page(writer, "Mara Quill")
    path.write_text("".join(line for line in path.read_text().splitlines(True) if "grey" not in line))
    for weather in ("It rained.", "It rained, twice."):
        edit(chapter(writer, 1), weather, weather[:-1] + ", twice.")
        assert (await writer.do("sync")).read == (1,)
        assert EYES not in await statements(writer)


async def test_a_fact_in_an_untouched_paragraph_survives_a_reader_that_misses_it(book, writer, host):
    reads(host)
    edit(chapter(writer, 1), "It rained.", "It snowed.")
    await writer.do("sync")
    assert EYES in await statements(writer)


async def test_a_summary_that_the_author_rewrote_is_kept(book, writer):
    canon = Canon(book)
    edit(canon.summary_path(book.unit(1)), "More follows.", "My own words.")
    edit(chapter(writer, 1), "It rained.", "It snowed.")
    await writer.do("sync")
    assert "My own words." in canon.summary(book.unit(1)).text
    assert not canon.unread()


async def test_a_broken_page_is_named_by_line_left_alone_and_filled_for_nothing_once_mended(book, writer, host):
    path, scar = page(writer, "Mara Quill"), "Mara Quill had a scar."
    edit(path, "aliases: []", "aliases: [Skipper")
    broken = path.read_bytes()
    edit(chapter(writer, 1), "It rained.", scar)
    reads(host, *FACTS, fact("Mara Quill", scar))
    synced = await writer.do("sync")
    assert f"{path}, line 4" in synced.problems[0]
    assert (synced.unread, path.read_bytes()) == ((1,), broken)
    assert EYES in await statements(writer)
    assert (await writer.do("search", query="scar")).matches
    calls = len(host.asked)
    edit(path, "[Skipper", "[Skipper]")
    assert (await writer.do("sync")).unread == ()
    assert scar in await statements(writer)
    assert len(host.asked) == calls


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\n")])
async def test_a_page_reads_the_same_however_it_was_saved(book, writer, encoding, newline):
    path = page(writer, "Mara Quill")
    text = path.read_text() + "- She says “no” in the café, and her fiancé doesn’t care.\n"
    path.write_text(text, encoding="utf-8")
    before = await writer.do("memory")
    path.write_text(text, encoding=encoding, newline=newline)
    assert await writer.do("memory") == before


async def test_deleting_the_cache_changes_no_answer(book, writer):
    await writer.do("search", query="Mara")
    edit(chapter(writer, 1), "It rained.", "Mara saw that it rained on Mara.")
    before = [await writer.do("memory"), await writer.do("search", query="Mara")]
    shutil.rmtree(writer.home.cache)
    after = [json.loads(writer.cli(*words, "--json").stdout) for words in (["memory"], ["search", "Mara"])]
    assert after == json.loads(json.dumps([result.data() for result in before]))
    assert any("rained on Mara" in match["text"] for match in after[1])
    (book.cache / "prose.sqlite").write_bytes(b"not a database" * 500)
    assert len((await writer.do("search", query="rained")).matches) == 1


async def test_the_author_can_add_and_end_facts(book, writer):
    await writer.do("canon add", name="Mara", statement="Wears a ring.")
    await writer.do("canon add", name="world rules", statement="No radios.")
    await writer.do("canon end", name="Mara", words="ring", chapter=2)
    assert "Wears a ring." in await statements(writer, as_of=1)
    assert await statements(writer) == ["No radios.", EYES, SOLD]
    assert "No radios." in (book.folder / "canon" / "world_rules.md").read_text()
    with pytest.raises(BadInput, match="3 facts"):
        await writer.do("canon end", name="Mara", words="Quill", chapter=2)


async def test_a_forgotten_unit_can_be_put_back(book, writer):
    canon, unit = Canon(book), book.unit(2)
    before, reading = await writer.do("memory"), readings_of(canon, [unit])[unit.id]
    forget(canon, [unit])
    assert await statements(writer) == [EYES, BOAT]
    record_reading(canon, unit, writer.text(2), reading)
    assert await writer.do("memory") == before


_AWKWARD = st.lists(st.sampled_from([*'-<>!{}[]|~"\\\n#é龍 a', "<!-- {", "} -->", "[[", "]]"]), max_size=14).map(
    "".join
)


@given(_AWKWARD, _AWKWARD)
def test_any_statement_and_quote_read_back_from_their_line(statement, quote):
    statement = fileable(f"{statement} x {statement}")
    written = Fact("A", statement, unit="u001", quote=quote, mark=mark_of(statement))
    line = line_for(written, statement)
    assert "\n" not in line
    assert fact_on(line, "A") == written


async def test_a_changed_detail_keeps_the_ending_that_a_later_chapter_gave_it(book, writer, host):
    heron = BOAT.replace("Kestrel", "Heron")
    edit(chapter(writer, 1), "Kestrel", "Heron")
    reads(host, fact("Mara Quill", heron, "possession"))
    await writer.do("sync")
    assert (await statements(writer, as_of=1), await statements(writer)) == ([EYES, heron], [EYES, SOLD])


async def test_canon_is_built_afresh_if_its_pages_and_summaries_are_deleted(book, writer):
    for name in ("canon", "summaries"):
        shutil.rmtree(book.folder / name)
    await writer.do("sync")
    assert {EYES, SOLD} <= set(await statements(writer))


async def test_a_rule_of_the_authors_can_end(book, writer):
    await writer.do("canon add", name="World rules", statement="No radios.")
    await writer.do("canon end", name="World rules", words="radios", chapter=2)
    assert ["No radios." in await statements(writer, as_of=n) for n in (1, 2)] == [True, False]


def test_a_draft_that_is_read_twice_before_it_commits_keeps_only_the_second_reading(writer):
    project = writer.book("One.")
    project.change_outline(lambda units: [*units, Unit("", "Next")])
    canon, unit = Canon(project), project.unit(2)
    for lines in ((EYES, BOAT), (EYES, SOLD)):
        facts = tuple(("character", Fact("Mara", line, unit=unit.id, quote=line)) for line in lines)
        record_reading(canon, unit, " ".join(lines), Reading("A summary.", facts))
    assert canon.facts() == []
    typed(project, unit, f"{EYES} {SOLD}")
    assert [known.statement for known in canon.page("Mara").facts] == [EYES, SOLD]


async def test_a_page_moved_to_a_subfolder_is_still_that_page(book, writer, host):
    path = page(writer, "Mara Quill")
    (path.parent / "crew").mkdir()
    moved = path.rename(path.parent / "crew" / "Mara.md")
    edit(chapter(writer, 1), "It rained.", "Mara was tall.")
    reads(host, fact("Mara", "Mara was tall."))
    await writer.do("sync")
    assert (await statements(writer), page(writer, "Mara Quill")) == ([EYES, "Mara was tall.", SOLD], moved)


async def test_memory_has_the_plans_people_and_outlives_a_broken_plan(writer):
    project = writer.book("One.", body="## People\n\n- **Mara**: A pilot.\n\n## Rules\n\n- No radios.")
    assert [(f.entity, f.unit) for f in (await writer.do("memory")).facts] == [("Mara", 0), ("World rules", 0)]
    edit(project.folder / "plan.md", "mode: book", "mode: [")
    assert "plan.md, line" in (await writer.do("memory")).problems[0]
