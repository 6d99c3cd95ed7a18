"""The story is thought through first, and its bible and ledger reach the prompts that need them."""

import json
from pathlib import Path

import pytest

from bench.standin.answers import filler
from writingagent.brain import files
from writingagent.canon.store import Canon
from writingagent.domain.questions import Answer

PLANTED = "Odile laughed at the kettle, which had a dent the shape of Portugal, and made the tea."
BIBLE = {
    "people": [{"name": "Odile Marsh", "aliases": ["Odie"], "look": "Sixty, in a man's watch.", "hides": "The debt."}],
    "places": [{"name": "The Toll House", "description": "One room over the water."}],
    "calendar": ["Monday 3 May: the boat is sold."],
    "ledger": [
        {
            "name": "The dent",
            "kind": "clue",
            "detail": "The kettle's dent, shaped like Portugal.",
            "plant": 1,
            "payoff": 4,
        },
        {
            "name": "The debt",
            "kind": "secret",
            "detail": "She owes the ferryman.",
            "payoff": 3,
            "known_by": [{"name": "Odile Marsh", "since": 0}, {"name": "Jonas Reed", "since": 2}],
        },
    ],
}


@pytest.fixture
async def planned(writer, host):
    writer.set(drafts=1)
    host.always("bible", BIBLE)
    await writer.write(chapters=4, command="new")
    return writer


def section(call, heading):
    return call.text.partition(f"## {heading}")[2].partition("\n## ")[0]


async def test_only_the_settled_and_mended_story_goes_on_and_the_authors_notes_shape_it(writer, host, tmp_path):
    (notes := tmp_path / "notes.txt").write_text("The ferryman is blind.", encoding="utf-16")
    host.once("plan_review", {"findings": [{"problem": "Anyone would guess it.", "fix": "Hide it."}]})
    host.once(
        "story", "Perhaps the vicar. <settled>The keeper did it.</settled>", "<settled>The tide did it.</settled>"
    )
    await writer.write(chapters=1, notes=notes)
    thinking, mending = host.calls("story")
    assert "The ferryman is blind." in thinking.text and "response_format" not in thinking.body
    assert "Anyone would guess it." in mending.text and "vicar" not in mending.text
    for step in ("plan", "bible", "outline", "draft", "review"):
        assert "The tide did it." in host.calls(step)[0].text and "keeper did it" not in host.calls(step)[0].text


async def test_the_bible_is_pages_that_are_no_facts_and_an_edit_of_one_is_obeyed(planned, host):
    canon = Canon(planned.project)
    assert canon.find("Odie").name == "Odile Marsh" and not canon.facts()
    assert "Monday 3 May" in (await planned.do("canon show", name="Story bible")).planned
    page = planned.project.folder / "canon" / "characters" / "odile-marsh.md"
    page.write_text(page.read_text().replace("a man's watch", "a green hat"))
    await planned.do("run", autonomous=True)
    assert "a green hat" in host.calls("draft")[0].text


async def test_each_writer_is_told_what_to_plant_keep_and_hide_and_a_payoff_gets_its_paragraph(planned, host):
    host.once("draft", "\n\n".join([*filler(150, 1), PLANTED, *filler(140, 2)]))
    await planned.do("run", autonomous=True)
    first, second, third, fourth = host.calls("draft")
    assert "Portugal" in section(first, "To plant here") and "ferryman" in section(first, "Not to be shown yet")
    assert "Portugal" in section(second, "Planted already") and "Learned here by Jonas" in second.text
    assert "ferryman" in section(third, "To pay off here") and not section(third, "Not to be shown yet")
    assert all(PLANTED in section(call, "To pay off here") for call in (fourth, host.calls("review", 4)[0]))


async def test_threads_shows_the_ledger_and_what_the_text_did_not_keep_and_it_follows_a_move(planned, host):
    await planned.do("chapter move", chapter=4, to=2)
    threads = {thread.name: thread for thread in (await planned.do("threads")).threads}
    assert (threads["The dent"].payoff, threads["The debt"].known) == (2, {"Odile Marsh": 0, "Jonas Reed": 3})
    assert not any(thread.fault for thread in threads.values())
    await planned.do("run", autonomous=True)
    faults = {thread.name: thread.fault for thread in (await planned.do("threads")).threads}
    assert "planted in chapter 1" in faults["The dent"] and "pay off in chapter 4" in faults["The debt"]


async def test_the_ledger_outlasts_a_new_outline_and_the_story_can_be_edited_at_the_gate(writer, host):
    host.always("bible", BIBLE)
    author = writer.answers(outline=[Answer("bible", "The ferryman did it."), "regenerate", "accept"])
    await writer.write(chapters=4, command="new")
    assert "Odile Marsh" in str(author.questions[-1].view) and "The ferryman did it." in host.calls("outline")[1].text
    assert [(thread.plant, thread.payoff) for thread in (await writer.do("threads")).threads] == [(0, 3), (1, 4)]


async def test_the_cast_grows_with_a_later_arc(writer, host):
    writer.set(drafts=1, consolidate_every=0)
    host.once(
        "bible", BIBLE, {"people": [{"name": "Ewan Tarr", "look": "Thin."}, {"name": "Odile Marsh", "look": "Young."}]}
    )
    await writer.write(chapters=21, words=30)
    assert "Ewan Tarr" in host.calls("outline")[1].text and "Ewan Tarr" not in host.calls("outline")[0].text
    assert "Sixty" in Canon(writer.project).find("Odile Marsh").planned


async def test_a_page_is_developed_as_a_change_to_accept_and_undo(planned, host):
    before = Canon(planned.project).find("Odie").planned
    host.once("prose", before + "\n- Fears: Geese.")
    assert (await planned.do("canon develop", name="Odie", instruction="Give her a fear.")).exit_status == 3
    await planned.do("review", accept=True)
    assert Canon(planned.project).find("Odie").planned.endswith("Geese.")
    await planned.do("undo")
    assert Canon(planned.project).find("Odie").planned == before


async def test_a_rename_reaches_the_bible_and_the_ledger(planned):
    planned.answers(diff=["accept"])
    await planned.do("rename", old="Odile Marsh", new="Bettany Coe")
    assert "Bettany Coe" in (await planned.do("threads")).threads[0].known


async def test_a_models_own_bible_and_review_are_read_as_they_were_written(writer, host):
    folder = Path(__file__).parents[1] / "fixtures" / "model-written"
    bible, review = (json.loads((folder / f"{name}.json").read_text("utf-8")) for name in ("bible", "review"))
    host.always("bible", json.dumps(bible))
    host.once("review", json.dumps(review))
    fault, nit = review["blocking"][0], review["nits"][1]
    host.once("draft", "\n\n".join([*filler(260, 1), fault["quote"], *(each["quote"] for each in review["nits"])]))
    writer.set(drafts=1)
    await writer.write(chapters=5)
    assert Canon(writer.project).find("Miss Murfitt").name == "Glenys Murfitt"
    assert {t.name for t in (await writer.do("threads")).threads if t.kind} == {e["name"] for e in bible["ledger"]}
    assert fault["fix"] in host.calls("patch")[0].text and nit["advice"] in host.calls("draft", 3)[0].text


@pytest.mark.parametrize(
    ("front", "said"),
    [
        ("ledger: secrit\npayoff: 2", "should be clue"),
        ("ledger: clue\nplant: u099\npayoff: 2", "plant, u099, is no chapter"),
        ("ledger: clue\npayoff: 12", "payoff, 12, is no chapter"),
        ("ledger: clue\nplant: 2\npayoff: 1", "before it is planted"),
        ("ledger: clue\npay-off: 2", "names no chapter"),
        ("ledger: [clue", "key.md"),
    ],
)
async def test_a_mistake_in_an_entry_of_the_authors_is_named(writer, front, said):
    project = writer.book("One.", "Two.")
    files.write(project.folder / "canon" / "threads" / "key.md", f"---\n{front}\n---\n\n## Bible\n\nA key.\n")
    assert said in (await writer.do("threads")).threads[0].fault
