import pytest

from tests.canon.records import chapter, edit, fact, page, reads, statements
from tests.support import hands, typed
from writingagent.brain.changes import submit
from writingagent.brain.steps import Steps
from writingagent.canon import renaming
from writingagent.canon.namings import Namings
from writingagent.canon.store import Canon
from writingagent.domain.changes import Change
from writingagent.domain.errors import BadInput
from writingagent.domain.questions import Answer
from writingagent.text.anchors import edits_between
from writingagent.text.masks import prose_of
from writingagent.text.trace import spliced

EYES, SISTER = "Mara Quill had grey eyes.", "Ann Quill was her sister."
TEXTS = (
    f"{EYES} {SISTER}",
    "The grey sea rose.\n\nMara shut her grey eyes.\n\nQuill, said the door.",
    "Mara had eyes the colour of slate.\n\nMARA, said the sign, by the Marathon.",
)
MARA, MAY = ("Mara Quill", "Nora Vane"), ("May", "Daisy")


async def read_book(writer, host, by):
    sister = fact("Ann Quill", SISTER, "relationship", "Ann Quill is Mara Quill's sister.")
    reads(host, fact("Mara Quill", EYES), sister)
    project = writer.book(*TEXTS, by=by)
    await writer.do("sync")
    return project


@pytest.fixture
async def book(writer, host):
    return await read_book(writer, host, "author")


@pytest.fixture
async def drafted(writer, host):
    return await read_book(writer, host, "engine")


def pages_of(project):
    """Return all that the author can open, by path."""
    found = (path.relative_to(project.folder) for path in project.folder.rglob("*.md"))
    kept = (path for path in found if path.parts[0] not in ("versions", "reviews", "run"))
    return {path.as_posix(): (project.folder / path).read_text(encoding="utf-8") for path in kept}


def put(project, name, text):
    (project.folder / name).parent.mkdir(exist_ok=True)
    (project.folder / name).write_text(text, encoding="utf-8")


async def accepted(writer, old, new):
    writer.answers(diff=["accept"])
    return await writer.do("rename", old=old, new=new)


@pytest.mark.parametrize(
    ("names", "text", "expected"),
    [
        (MAY, "May I ask? May said no, said May. May's hat.", "?May I ask? Daisy said no, said Daisy. Daisy's hat."),
        (MAY, "In May, on May 3, last May's fair. He ran to May.",
         "In ?May, on ?May 3, last ?May's fair. He ran to Daisy."),
        (MAY, "“May we?” May, come here. May came cold. It may.",
         "“?May we?” Daisy, come here. ?May came cold. It may."),
        (("Will", "Tom"), "Will you go? Will nodded. I told Will.", "?Will you go? Tom nodded. I told Tom."),
        (("Rose", "Ivy"), "Rose bushes grew. Rose opened it at the Rose.",
         "?Rose bushes grew. Ivy opened it at the ?Rose."),
        (("Flask", "Cobb"), "A flask. Flask in hand, Flask ran.", "A flask. ?Flask in hand, Cobb ran."),
        (MARA, "Mara Quill met Tom Quill. Quill left.", "Nora Vane met Tom ?Quill. ?Quill left."),
        (MARA, "Mrs. Quill sat. Mrs. Tom Quill too.", "Mrs. ?Quill sat. Mrs. Tom ?Quill too."),
        (MARA, "Miss Mara Quill, or Miss Quill. Then Quill left.", "Miss Nora Vane, or Miss Vane. Then Vane left."),
        (MARA, "Miss Mara Quill, Jo Quill, Miss Quill.", "Miss Nora Vane, Jo ?Quill, Miss ?Quill."),
        (MARA, "The Quills of Quill Street, the Quill family.", "The ?Quills of ?Quill Street, the ?Quill family."),
        (MARA, "Mara Jones saw Mara. Mara Quill Jr. ran.", "?Mara Jones saw Nora. ?Mara Quill Jr. ran."),
        (MARA, "Dr. Quill met Jo Quill-Hart.", "Dr. ?Quill met Jo ?Quill-Hart."),
        (MARA, "MARA QUILL, Mara’s, Quill's and Mara\nQuill.", "NORA VANE, Nora’s, Vane's and Nora\nVane."),
        (MARA, "# Mara Comes Home", "# Nora Comes Home"),
        (("Mara", "Nora"), "Mara Quill, Mara Quill, Mara Jones.", "Nora Quill, Nora Quill, ?Mara Jones."),
        (("Mara", "Mara Jane"), "Mara Jane is Mara.", "Mara Jane is Mara Jane."),
        (MARA, "[Mara](a/Mara.md) `Mara` [@Mara] x[^Mara]", "[Nora](a/Mara.md) `Mara` [@Mara] x[^Mara]"),
        (MARA, "---\nMara: Mara\n---\nhttp://a.b/Mara [[Mara|Mara]]",
         "---\nMara: Nora\n---\nhttp://a.b/Mara [[Mara|Nora]]"),
        (("悟空", "行者"), "那悟空道。", "那行者道。"),
        (("राम", "मोहन"), "राम ने रामू को रामायण दी।", "मोहन ने रामू को रामायण दी।"),
    ],
)  # fmt: skip
def test_a_place_is_sure_only_where_the_words_show_who_is_meant(names, text, expected):
    places = Namings(*names, [text]).places(prose_of(text))
    marked = [place._replace(text="?" + text[place.start : place.end]) if place.doubt else place for place in places]
    assert spliced(text, [place.splice for place in marked]) == expected


async def test_text_canon_and_plan_take_the_name_for_nothing_and_relatives_are_spared(book, writer, host):
    edit(book.folder / "plan.md", "A town.", "Mara comes to a town.")
    calls = len(host.asked)
    renamed = await accepted(writer, *MARA)
    assert (renamed.changed, renamed.pages, renamed.made, renamed.canon) == ((1, 2, 3), ("plan.md",), 5, True)
    assert (renamed.declined, renamed.doubtful, renamed.undecided) == (2, 2, 0)
    assert writer.text(1) == f"Nora Vane had grey eyes. {SISTER}"
    assert writer.text(3) == "Nora had eyes the colour of slate.\n\nNORA, said the sign, by the Marathon."
    facts = (await writer.do("memory")).facts
    assert [(f.statement, f.quote) for f in facts] == [
        ("Ann Quill is Nora Vane's sister.", SISTER), ("Nora Vane had grey eyes.", "Nora Vane had grey eyes."),
    ]  # fmt: skip
    assert page(writer, "Nora").name == "nora-vane.md"
    assert "[[nora-vane|Nora Vane]]" in page(writer, "Ann").read_text()
    assert set(hands(book, 1)) == {"author"}
    assert ((await writer.do("sync")).changed_facts, len(host.asked)) == (0, calls)
    first = renamed.data()["passages"][0]
    assert (first["unit"], first["quote"], first["renamed"]) == (1, EYES, "Nora Vane had grey eyes.")


async def test_nothing_changes_before_the_author_accepts_nor_after_they_refuse(book, writer):
    put(book, "instructions.md", "- Tom Quill must never forgive Mara Quill\n")
    before = pages_of(book)
    renamed = await writer.do("rename", old="Mara Quill", new="Mara Vane")
    assert (renamed.made, renamed.canon, renamed.waiting, pages_of(book)) == (0, False, (1, 2), before)
    assert "Nothing has changed yet" in renamed.view().blocks[0].text
    await writer.do("review", reject=True)
    assert (pages_of(book), book.reviews.waiting()) == (before, [])


async def test_a_rename_that_lands_in_parts_reaches_every_page_and_is_one_undo(drafted, writer, host):
    await writer.do("canon add", name="Mara", statement="Mara owes Tom Quill money")
    await writer.do("canon add", name="Ann", statement="Fears [[mara-quill|Mara]]")
    await writer.do("chapter retitle", chapter=2, title="Mara Returns")
    put(drafted, "matter/dedication.md", "For the real Mara Quill.\n")
    put(drafted, "promo/blurb.md", "Meet Mara.\n")
    edit(drafted.folder / "summaries" / "u003.md", "More follows.", "Mara waits.")
    await writer.do("sync")
    before, calls = pages_of(drafted), len(host.asked)
    renamed = await writer.do("rename", old="Mara Quill", new="Nora Vane")
    assert (renamed.changed, renamed.pages, drafted.unit(2).title) == ((1, 2, 3), ("outline.md",), "Nora Returns")
    assert "- Mara owes Tom" in page(writer, "Nora").read_text()
    await writer.do("review", accept=True)
    after = pages_of(drafted)
    assert "- Nora owes Tom Quill money" in after["canon/characters/nora-vane.md"]
    assert "- Fears [[nora-vane|Nora]]" in after["canon/characters/ann-quill.md"]
    assert [line for text in after.values() for line in text.split("\n") if "Mara " in line] == ["- Mara Quill"]
    assert Canon(drafted).page("Nora").formerly == ("Mara Quill",)
    for arguments, pages in (({}, before), ({"reverse": True}, after), ({}, before)):
        assert (await writer.do("impact", free=True)).changes == ()
        await writer.do("undo", **arguments)
        await writer.do("sync")
        assert pages_of(drafted) == pages
    assert len(host.asked) == calls


async def test_a_doubtful_place_is_made_only_when_picked_and_goes_with_an_undo(drafted, writer, host):
    before, calls = pages_of(drafted), len(host.asked)
    renamed = await writer.do("rename", old="Mara Quill", new="Nora Vane")
    assert (renamed.made, renamed.undecided, renamed.doubtful) == (4, 2, 2)
    await writer.do("undo", step=renamed.step)
    assert (pages_of(drafted), drafted.reviews.waiting()) == (before, [])
    await writer.do("undo", reverse=True)
    await writer.do("review", hunks="2")
    await writer.do("sync")
    assert (SISTER in writer.text(1), "Vane, said the door" in writer.text(2), len(host.asked)) == (True, True, calls)
    await writer.do("undo")
    assert pages_of(drafted) == before


async def test_undecided_places_go_on_waiting(book, writer):
    writer.answers(diff=[Answer("some", "1", later=(3, 5))])
    renamed = await writer.do("rename", old="Mara Quill", new="Nora Vane")
    assert (renamed.made, renamed.undecided, renamed.declined, renamed.waiting) == (1, 2, 3, (2, 3))


async def test_a_doubt_is_put_to_the_author_with_its_sentence(book, writer):
    author = writer.answers(diff=["reject"])
    renamed = await writer.do("rename", old="Mara Quill", new="Nora Vane")
    assert author.questions[0].choices[0].label == "Accept all that are not in doubt"
    assert next((p.quote, p.text) for p in renamed.passages if p.text) == (SISTER, "Ann Quill may be someone else.")
    assert [block.text for block in renamed.view().blocks] == ["Nothing was renamed."]


async def test_canon_can_follow_again_after_a_kill_at_any_point(book, writer, monkeypatch):
    await accepted(writer, "Mara", "Mara Jane")
    await writer.do("undo")
    before = pages_of(book)
    await accepted(writer, *MARA)
    whole = pages_of(book)
    for part in ("_reword_summaries", "_relink", "_follow_pages"):
        await writer.do("undo")
        assert pages_of(book) == before
        with monkeypatch.context() as patch:
            patch.setattr(renaming, part, lambda *_: 1 / 0)
            with pytest.raises(ZeroDivisionError):
                await accepted(writer, *MARA)
        await writer.do("sync")
        assert pages_of(book) == whole
    renaming.follow_names(Canon(book), Steps(book.folder).all()[-1])
    assert pages_of(book) == whole


async def test_there_and_back_spares_one_who_had_part_of_the_new_name(writer, host):
    rope = "Baines sold rope."
    reads(host, fact("Tomas Okoro", "Tomas Okoro rowed."), fact("The Shop", rope))
    text = f"Tomas Okoro rowed. {rope} Okoro paid. Will you? Tomas in front, he went. He saw Will."
    writer.book(text, by="engine")
    await writer.do("sync")
    known = await statements(writer)
    await writer.do("rename", old="Tomas Okoro", new="Will Baines")
    assert "Baines paid" in writer.text(1)
    await writer.do("rename", old="Will Baines", new="Tomas Okoro")
    assert (writer.text(1), await statements(writer)) == (text, known)


async def test_common_words_in_canon_are_left_alone(writer, host):
    reads(host, fact("May", "May sails.", statement="May sails boats in May."))
    writer.book("May sails. May I ask? May said so.", by="engine")
    await writer.do("sync")
    await writer.do("rename", old="May", new="Daisy")
    assert await statements(writer) == ["Daisy sails boats in May."]


async def test_what_was_proposed_or_asked_before_does_not_bring_the_old_name_back(drafted, writer):
    edits = edits_between(TEXTS[1], TEXTS[1].replace("sea rose", "sea rose around Mara"), "u002")
    submit(drafted, Change("revision", "Wetter.", edits), "ask")
    with drafted.changing_state() as state:
        state.redo_requests = {"u003": "Let Mara win."}
    await writer.do("rename", old="Mara", new="Nora")
    assert drafted.state.redo_requests == {"u003": "Let Nora win."}
    await writer.do("review", accept=True)
    assert "sea rose around Nora." in writer.text(2)


async def test_a_title_in_quotes_stays_readable(writer):
    project = writer.book("Mara ran.", by="engine", title="Mara: A Life")
    await writer.do("rename", old="Mara", new="D'Arcy")
    assert project.plan.title == "D'Arcy: A Life"


async def test_a_surname_alone_changes_for_all_who_share_it(book, writer):
    await accepted(writer, "Quill", "Vane")
    assert await statements(writer) == ["Ann Vane is Mara Vane's sister.", "Mara Vane had grey eyes."]
    assert "[[mara-vane|Mara Vane]]" in page(writer, "Ann Vane").read_text()


async def test_nothing_is_withdrawn_from_a_chapter_that_was_edited_just_before(book, writer):
    edit(chapter(writer, 1), SISTER, f"{SISTER} It rained.")
    await accepted(writer, "Mara", "Nora")
    assert "Nora Quill had grey eyes." in await statements(writer)
    assert (await writer.do("impact", free=True)).changes == ()
    assert [unit.number for unit in Canon(book).unread()] == [1]


async def test_a_sentence_typed_since_survives_the_undo(book, writer):
    await accepted(writer, *MARA)
    typed(book, book.unit(1), f"{writer.text(1)}\n\nIt rained.")
    await writer.do("undo")
    assert (writer.text(1), EYES in await statements(writer)) == (f"{TEXTS[0]}\n\nIt rained.", True)


async def test_inflected_forms_are_named_and_left(writer):
    writer.book("Маша спала. Он видел Машу.", by="engine", language="ru")
    assert (await writer.do("rename", old="Маша", new="Вера")).left == ("Машу",)
    assert writer.text(1) == "Вера спала. Он видел Машу."


async def test_a_rename_that_makes_no_sense_is_refused(book, writer):
    refused = [("Mara Quill", "Ann Quill", "canon merge"), ("Zed", "Ned", "Nothing in"), ("id", "Ned", "capitals")]
    for old, new, says in refused:
        with pytest.raises(BadInput, match=says):
            await writer.do("rename", old=old, new=new)
