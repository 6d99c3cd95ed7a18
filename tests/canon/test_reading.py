import threading

import pytest

from bench.standin.answers import filler
from tests.canon.records import fact, reads, statements
from writingagent.domain.events import Noticed


async def test_sync_gives_its_price_before_it_spends_and_takes_no_for_an_answer(writer, host):
    writer.book(*("\n\n".join(filler(2000, n)) for n in range(3)))
    author = writer.answers(plain=["no", "yes"])
    declined = await writer.do("sync")
    assert (declined.unread, host.asked) == ((1, 2, 3), [])
    assert "3 chapters to read. It should cost about $0.00" in author.questions[0].text
    done = await writer.do("sync")
    assert done.read == (1, 2, 3)
    assert 0.5 < done.usd / done.estimate < 2
    assert (await writer.do("sync")).read == ()
    assert len(host.calls("extract")) == 3


async def test_a_script_can_ask_the_price_alone(writer, host):
    writer.book("One.")
    assert (await writer.do("sync", price=True)).estimate > 0
    assert any("should cost" in event.text for event in writer.events if isinstance(event, Noticed))
    assert not host.asked


async def test_chapters_after_the_first_are_read_at_the_same_time(writer, host):
    writer.book("One.", "Two.", "Three.", "Four.")
    host.once("extract", {"summary": "Read alone."})
    all_here = threading.Barrier(3)
    host.always("extract", lambda _: {"summary": f"Arrived as number {all_here.wait(30)}."})
    assert (await writer.do("sync")).read == (1, 2, 3, 4)
    assert not all_here.broken


@pytest.mark.parametrize("gap", ["\n\n", " "])
async def test_a_chapter_larger_than_the_window_is_read_whole(writer, host, gap):
    host.window = 4000
    planted = [f"Mara Quill kept lamp {n}." for n in range(6)]
    writer.book(gap.join(block for n, line in enumerate(planted) for block in (*filler(1200, n), line)))
    reads(host, *(fact("Mara Quill", line, "possession") for line in planted))
    await writer.do("sync")
    assert await statements(writer) == planted
    assert len(host.calls("extract")) > 2
    assert all(asked.answered for asked in host.asked)
    assert host.calls("summarise")


async def test_an_unreadable_chapter_is_reported_and_the_rest_are_kept(writer, host):
    writer.book("One.", "Two.")
    host.always("extract", lambda asked: "no" if "Two." in asked.text else None)
    synced = await writer.do("sync")
    assert (synced.read, synced.unread, synced.exit_status) == ((1,), (2,), 3)


async def test_a_quote_that_is_not_in_the_text_is_kept_as_unverified(writer, host):
    writer.book("One.")
    host.once("extract", {"facts": [fact("Mara", "She is tall.", kind="height", entity_type="person")]})
    await writer.do("sync")
    assert [(f.statement, f.verified) for f in (await writer.do("memory")).facts] == [("She is tall.", False)]
    assert (await writer.do("canon show", name="Mara")).kind == "character"


@pytest.mark.parametrize(
    ("query", "unit"),
    [
        ("ETE", 1),
        ("l'été arriv", 1),
        ("дубровский", 2),
        ("ёлк", 2),
        ("悟空", 3),
        ("boats", 4),
        ('"boat" OR', None),
        ("空悟", None),
    ],
)
async def test_search_finds_words_in_any_language_and_form(writer, query, unit):
    writer.book("L’été arrivait.", "Он видел Дубровского у елки.", "那孫悟空道。", "A boat sank.")
    found = (await writer.do("search", query=query)).data()
    assert [(match["unit"], match["text"]) for match in found] == ([(unit, writer.text(unit))] if unit else [])


async def test_search_covers_canon_and_shows_the_right_part_of_a_long_paragraph(writer):
    writer.book(" ".join([*filler(400, 1), "The heron left.", *filler(400, 2)]))
    await writer.do("canon add", name="Mara", statement="Fears a heron.")
    prose, canon = (await writer.do("search", query="heron")).matches
    assert (prose.quote, prose.quote in prose.text, len(prose.text) <= 400) == ("The heron left.", True, True)
    assert (canon.unit, canon.text) == (0, "Mara: Fears a heron.")
