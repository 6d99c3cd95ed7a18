import pytest
from msgspec.structs import replace

from tests.canon.records import chapter, edit, fact, reads
from tests.support import typed
from writingagent.canon.recording import record_reading
from writingagent.canon.slice import build_slice
from writingagent.canon.store import Canon
from writingagent.domain.book import Unit
from writingagent.domain.canon import Fact, Reading
from writingagent.domain.errors import BadInput
from writingagent.text.counting import count_tokens
from writingagent.text.similarity import embedder

LINES = {
    "eyes": fact("Mara Quill", "Mara Quill had grey eyes."),
    "brother": fact("Tom Ash", "Tom Ash was lame."),
    "tie": fact("Mara Quill", "Mara Quill raised Tom Ash.", "relationship"),
    "boat": fact("Kestrel", "The Kestrel had a red sail.", entity_type="object"),
    "owns": fact("Mara Quill", "Mara Quill owned the Kestrel.", "possession"),
    "rule": fact("The sea", "No one sails on a Friday.", "rule"),
    "secret": fact("Jonas Reed", "Jonas Reed forged the deed.", "event"),
    "fire": fact("The fire", "Jonas Reed started the fire.", "cause", entity_type="event"),
    "death": fact("Tom Ash", "Tom Ash drowned.", "status", attribute="life", value="dead"),
}
THREAD = {
    "name": "The locked chest",
    "statement": "Nobody has the key.",
    "step": "setup",
    "quote": "A chest was locked.",
}
OPENED = THREAD | {"statement": "It holds the will.", "step": "payoff", "quote": "The chest opened."}
NEXT = Unit("u099", "Next", 5, "Mara asks about the deed.", cast=("Mara",), viewpoint="Mara Quill")


def said(*names):
    return "\n\n".join(LINES[name]["quote"] for name in names)


@pytest.fixture
async def canon(writer, host):
    moments = [{"when": "In May", "statement": "A chest is found.", "quote": THREAD["quote"]}]
    reads(host, *LINES.values(), threads=[THREAD, OPENED], timeline=moments)
    first = f"{said('eyes', 'brother', 'tie', 'boat', 'owns', 'rule')} {THREAD['quote']}"
    project = writer.book(first, said("secret", "fire"), "Calm.", "Calm again.", f"{said('death')} {OPENED['quote']}")
    await writer.do("sync")
    return Canon(project)


def sliced(canon, unit=NEXT, budget=2000, **more):
    return {
        section.heading.split(",")[0]: section.text
        for section in build_slice(canon, unit, unit.number - 1, budget, **more)
    }


async def test_the_slice_has_traits_rules_threads_and_neighbours_and_nothing_from_later(canon):
    found = sliced(canon)
    assert all(LINES[name]["quote"] in found["Canon"] for name in ("eyes", "rule", "brother", "boat"))
    assert "The locked chest (last in chapter 1): Nobody has the key." in found["Threads still open"]
    assert not any(later in "".join(found.values()) for later in ("drowned", "holds the will"))
    assert "Threads still open" not in sliced(canon, replace(NEXT, number=6))


async def test_what_happened_out_of_the_viewpoints_sight_is_set_apart(canon):
    heading = "What the viewpoint character does not know"
    assert "forged the deed" in sliced(canon)[heading]
    assert "forged the deed" in sliced(canon, replace(NEXT, viewpoint="Jonas Reed"))["Canon"]
    typed(canon.project, canon.project.unit(2), said("secret") + " I watched him.")
    assert "forged the deed" in sliced(canon)["Canon"]


async def test_an_edit_is_in_the_slice_at_once_and_for_a_while_after_it_is_read(canon, writer):
    before = canon.fingerprint(4)
    edit(chapter(writer, 1), "grey", "green")
    canon.follow_edits()
    text = "".join(sliced(canon).values())
    assert "Chapter 1 now says: Mara Quill had green eyes." in text
    assert "- Mara Quill had grey eyes" not in text
    assert canon.fingerprint(4) != before
    await writer.do("sync")
    assert "Chapter 1 now says: Mara Quill had green eyes." in "".join(sliced(canon).values())
    assert "now says" not in "".join(sliced(canon, replace(NEXT, number=9)).values())


async def test_a_long_story_bible_does_not_crowd_out_the_cast(canon, writer):
    (canon.folder / "bible.md").write_text("\n\n".join(f"Old custom number {n} is kept." for n in range(900)))
    await writer.do("canon add", name="Mara", statement="Never swears.", voice=True)
    found = sliced(canon, budget=400)
    assert "Never swears." in found["The author's own canon"]
    assert "grey eyes" in found["Canon"]
    assert sum(count_tokens(f"## {heading}\n{text}") for heading, text in found.items()) <= 400


async def test_one_books_canon_never_reaches_anothers(canon, writer):
    assert "grey eyes" in sliced(canon)["Canon"]
    other = Canon(writer.book("Mara asks.", "Calm.", "Calm.", "Calm."))
    assert "grey" not in "".join(sliced(other).values())


def test_a_long_book_is_told_in_tiers_and_a_far_fact_is_recalled_within_the_budget(writer):
    project = writer.book(*(f"Text {n}." for n in range(1, 41)))
    canon = Canon(project)
    for unit in project.units:
        facts = [
            ("character", Fact("Mara", f"Mara owned a thing{unit.number}x{k}.", "possession", unit.id))
            for k in range(4)
        ]
        record_reading(
            canon, unit, writer.text(unit.number), Reading(f"Start {unit.number}. Rest {unit.number}.", tuple(facts))
        )
    found = sliced(canon, replace(NEXT, number=41, purpose="Mara sells the thing3x2."), 500)
    assert "thing3x2" in found["Canon"]
    story = found["So far"]
    assert ("Rest 39." in story, "Start 30." in story, "Rest 30." in story, "Start 1." in story) == (
        True,
        True,
        False,
        True,
    )
    assert story.count("\n") < 25


async def test_a_sentence_model_recalls_what_shares_no_word(canon):
    class Meaning:
        def similarities(self, query, texts, store):
            return [0.9 * ("forged" in text) for text in texts]

    unit = replace(NEXT, purpose="A swindle comes out.")
    assert "forged the deed" in "".join(sliced(canon, unit, model=Meaning()).values())
    assert "What the viewpoint character does not know" not in sliced(canon, unit)


async def test_the_browser_shows_backlinks_timeline_threads_map_and_graph(canon, writer):
    tom = await writer.do("canon show", name="Tom")
    assert ([link.entity for link in tom.backlinks], tom.appears_in) == (["Mara Quill"], (1, 5))
    assert "[[tom-ash|Tom Ash]]" in (canon.folder / "characters" / "mara-quill.md").read_text()
    assert [event.statement for event in (await writer.do("timeline")).events] == ["In May: A chest is found."]
    assert "In May" in (canon.folder / "timeline.md").read_text()
    assert [(await writer.do("threads", as_of=n)).threads[0].state for n in (4, 5)] == ["open", "paid off"]
    assert (await writer.do("canon map")).characters["Jonas Reed"] == {2: 2}
    assert {(e.source, e.relation, e.target) for e in (await writer.do("canon graph")).edges} >= {
        ("Mara Quill", "knows", "Tom Ash"), ("Mara Quill", "possesses", "Kestrel"),
        ("Jonas Reed", "causes", "The fire"),
        ("chapter 1", "foreshadows", "The locked chest"), ("chapter 5", "advances", "The locked chest"),
        ("Tom Ash", "appears in", "chapter 5"),
    }  # fmt: skip
    for name in ("canon", "timeline", "threads", "canon map", "canon graph", "memory", "contradictions"):
        assert (await writer.do(name)).view().blocks


async def test_shown_is_exactly_what_the_writer_got_with_a_reason_for_each_line(writer, host):
    await writer.write(5)
    shown = await writer.do("shown", chapter=4)
    assert all(part.text in host.calls("draft", 4)[0].text for part in shown.sections)
    items = [item for block in shown.view().blocks[1:] for item in block.items]
    assert next(item.detail for item in items if item.text.startswith("Mara Quill kept")).endswith("from chapter 1")


async def test_the_semantic_setting_loads_the_named_model_and_says_when_it_cannot(writer, monkeypatch):
    asked = []
    monkeypatch.setattr("writingagent.text.similarity.embedder", asked.append)
    await writer.write(1)
    assert asked == []
    writer.set(semantic=True, embedding_model="my/folder")
    await writer.write(1)
    assert set(asked) == {"my/folder"}
    assert any("needs its extra" in event.sentence() for event in writer.events)


def test_a_folder_that_holds_no_model_is_refused_with_the_next_step(tmp_path):
    pytest.importorskip("onnxruntime")
    with pytest.raises(BadInput, match="turn semantic off"):
        embedder(str(tmp_path))
