"""A long piece stays on its outline, in its own voice and language, and moves forward."""

import re

import pytest
from msgspec.structs import replace

from bench.standin.answers import ending, filler

PRESENT = " ".join(f"She walks to door {n}. He says nothing. She looks away, and it is late." for n in range(8))
RUSSIAN = "Она долго стояла у окна и смотрела, как в гавань входят лодки, а потом пошла домой. " * 7


def outline(*titles):
    return {"units": [{"title": title, "purpose": f"Plot of {title}."} for title in titles]}


@pytest.fixture(autouse=True)
def one_draft(writer):
    writer.set(drafts=1)


async def test_a_chapter_that_tells_the_last_one_again_is_rewritten(writer, host):
    same = "\n\n".join(" ".join(filler(50, seed)) for seed in (1, 2))
    host.always("draft", same)
    host.once("rewrite", "\n\n".join(filler(100, 3)))
    await writer.write(chapters=2, words=100)
    assert "previous chapter over again" in host.calls("rewrite", 2)[0].text
    assert writer.text(1) == same != writer.text(2)


async def test_an_opening_that_replays_the_last_ending_is_quoted_for_deletion(writer, host):
    close = " ".join(filler(30, "close"))
    host.once("draft", "\n\n".join([*filler(70, 1), close]), "\n\n".join([close, *filler(70, 2)]))
    writer.set(max_revisions=0)
    status = await writer.write(chapters=2, words=100)
    assert [[(f.rule, f.quote) for f in unit.unresolved] for unit in status.units] == [[], [("repeated", close)]]


async def test_the_critic_is_told_when_a_chapter_leaves_the_tense_of_the_one_before(writer, host):
    past = PRESENT.replace("walks", "went").replace("says", "said").replace("looks", "looked").replace(" is ", " was ")
    host.once("draft", past, past.replace("door", "gate"), PRESENT)
    await writer.write(chapters=3, words=110)
    told = ["is in the present tense, and chapter 2 in the past tense" in call.text for call in host.calls("review")]
    assert told == [False, False, True] and "the narration is" not in host.calls("review", 2)[0].text


async def test_each_chapter_gets_its_own_blueprint_after_a_move_and_the_outline_in_its_new_order(writer, host):
    host.once("outline", outline("Ash", "Birch", "Cedar", "Damson"))
    await writer.write(command="new", chapters=4, words=60)
    await writer.do("chapter move", chapter=4, to=2)
    await writer.do("run", autonomous=True)
    for number, title in enumerate(("Ash", "Damson", "Birch", "Cedar"), 1):
        assert f"Purpose: Plot of {title}." in host.calls("draft", number)[0].text
    first = host.calls("draft", 1)[0].text
    assert "do not spend it here\nPlot of Damson." in first and first.index("Damson") < first.index("Birch")


@pytest.mark.parametrize("gap", [["…", "The End"], ["Chapters 3-44: more of it"], ["Chapter 45: The End"]])
async def test_an_outline_that_jumps_is_asked_for_again_from_the_gap(writer, host, gap):
    host.once("outline", outline("Chapter 1: Ash", "Birch", *gap))
    status = await writer.write(command="new", chapters=4)
    assert [unit.title for unit in status.units] == ["Ash", "Birch", "Day 3", "Day 4"]


async def test_a_planner_that_keeps_giving_later_chapters_pauses_and_can_be_tried_again(writer, host):
    host.once("outline", *[outline("Chapter 21: Ash", "Chapter 22: Birch")] * 3)
    status = await writer.write(command="new", chapters=2, words=60)
    assert "keeps skipping chapter 1" in status.paused and status.units == ()
    assert ["skipped ahead" in call.text for call in host.calls("outline")] == [False, True, True]
    assert (await writer.do("run")).phase == "done"


async def test_a_prologue_shifts_neither_blueprints_nor_printed_numbers(writer, host, tmp_path):
    host.once("outline", outline("Prologue", "Chapter 1: Ash", "Chapter 2: Birch"))
    await writer.write(chapters=3, words=60, output=tmp_path / "book.txt")
    printed = (tmp_path / "book.txt").read_text("utf-8")
    assert "Title: Birch" in host.calls("draft", 3)[0].text and ending(3) in writer.text(3)
    assert re.search(r"Chapter 2\W+Birch", printed, re.I) and "chapter 3" not in printed.lower()


async def test_a_draft_in_another_language_is_rewritten(writer, host):
    host.once("draft", RUSSIAN)
    host.once("rewrite", "\n\n".join(filler(100, 1)))
    await writer.write(chapters=1, words=100)
    assert "The text is in Russian" in host.calls("rewrite")[0].text and writer.text(1).isascii()


async def test_two_cyrillic_names_get_a_page_each(writer, host):
    writer.book("Анна ждала.\n\nБорис спал.", language="ru")
    said = {"Анна": "Анна ждала.", "Борис": "Борис спал."}
    facts = [{"entity": name, "kind": "trait", "statement": text, "quote": text} for name, text in said.items()]
    host.once("extract", {"facts": facts})
    await writer.do("sync")
    assert sorted(path.stem.lower() for path in writer.project.folder.glob("canon/*/*.md")) == ["анна", "борис"]


async def test_the_house_style_is_in_every_draft_and_review(writer, host):
    await writer.do("prefer", text="Spell out every number.")
    await writer.write(chapters=2, words=60)
    calls = host.calls("draft") + host.calls("review")
    assert len(calls) == 4 and all("Spell out every number." in call.text for call in calls)


async def test_a_blueprint_that_the_author_adds_by_hand_is_written_in_its_place(writer, host):
    await writer.write(command="new", chapters=2, words=60)
    writer.project.change_outline(lambda units: [replace(units[0], id="", title="Before", purpose="Snow."), *units])
    await writer.do("run")
    assert "Purpose: Snow." in host.calls("draft", 1)[0].text and "Title: Day 2" in host.calls("draft", 3)[0].text
