import re

import pytest

from tests.canon.records import chapter, edit, fact, page, reads
from tests.support import typed
from writingagent.domain.errors import BadInput

EYES, SISTER = "Mara Quill had grey eyes.", "Ann Quill was her sister."
TEXTS = (
    f"{EYES} {SISTER}",
    "The grey sea rose.\n\nMara shut her grey eyes.\n\nAnn Quill had grey eyes too.",
    "Mara had eyes the colour of slate.\n\nMARA, said the sign, by the Marathon.",
)


@pytest.fixture
async def book(writer, host):
    reads(
        host, fact("Mara Quill", EYES), fact("Ann Quill", SISTER, "relationship", "Ann Quill is Mara Quill's sister.")
    )
    project = writer.book(*TEXTS)
    await writer.do("sync")
    return project


def finds_slate(asked):
    numbers = re.findall(r"<passage number=(\d+)>\n.*slate", asked.text)
    return {"findings": [{"passage": int(n), "quote": "colour of slate", "replace": "colour of moss"} for n in numbers]}


def listed(result):
    return [(p.unit, p.quote) for change in result.changes for p in change.passages if p.certain]


async def test_each_passage_that_relied_on_the_fact_gets_its_own_patch_and_none_lands_unasked(book, writer, host):
    host.always("impact", finds_slate)
    edit(chapter(writer, 1), "grey", "green")
    assert (await writer.do("sync")).changed_facts == 1
    for _ in range(2):
        assert listed(await writer.do("impact")) == [(2, "Mara shut her grey eyes."), (3, "colour of slate")]
    assert (writer.text(2), writer.text(3), len(book.reviews.waiting())) == (*TEXTS[1:], 2)
    writer.answers(diff=["accept", "reject"])
    assert (await writer.do("impact")).accepted == 1
    assert (writer.text(2), writer.text(3)) == (TEXTS[1].replace("her grey", "her green"), TEXTS[2])
    assert listed(await writer.do("impact")) == []
    assert (await writer.do("impact")).changes == ()
    assert len(host.calls("impact")) == 1


async def test_a_changed_detail_that_canon_never_recorded_is_traced_on_request(writer, host):
    writer.book("Mara Quill was schooled in Leeds.", "She spoke of the school in Leeds.", "The tide turned.")
    await writer.do("sync")
    edit(chapter(writer, 1), "Leeds", "Hull")
    (step,) = (await writer.do("impact")).view().next
    writer.answers(diff=["accept"])
    await writer.do(step.command, **step.arguments)
    assert writer.text(2) == "She spoke of the school in Hull."
    with pytest.raises(BadInput, match="has not been changed"):
        await writer.do("impact", chapter=3)


async def test_a_fact_changed_on_its_page_is_traced_with_no_model(book, writer, host):
    edit(page(writer, "Mara"), "- Mara Quill had grey", "- Mara Quill had green")
    found = await writer.do("impact", free=True)
    assert listed(found) == [(1, EYES), (2, "Mara shut her grey eyes.")]
    assert any("slate" in p.quote and not p.certain for p in found.changes[0].passages)
    assert not host.calls("impact")
    await writer.do("impact", done=True)
    assert (await writer.do("impact")).changes == ()


async def test_a_line_of_the_authors_own_is_traced_when_it_changes_but_not_when_it_grows(book, writer):
    await writer.do("canon add", name="Mara", statement="Sails the Kestrel")
    typed(book, book.unit(3), "The Kestrel lay at anchor.")
    edit(page(writer, "Mara"), "Kestrel", "Kestrel daily.")
    assert (await writer.do("impact", free=True)).changes == ()
    edit(page(writer, "Mara"), "Kestrel", "Heron")
    writer.answers(diff=["accept"])
    await writer.do("impact", free=True)
    assert writer.text(3) == "The Heron lay at anchor."


async def test_two_changed_facts_in_one_paragraph_are_patched_in_turn(writer, host):
    boat = "Mara Quill owned the Kestrel."
    reads(host, fact("Mara Quill", EYES), fact("Mara Quill", boat, "possession"))
    writer.book(f"{EYES}\n\n{boat}", "Mara turned her grey eyes on the Kestrel.")
    await writer.do("sync")
    edit(chapter(writer, 1), "grey", "green")
    edit(chapter(writer, 1), "Kestrel", "Heron")
    writer.answers(diff=["accept"] * 3)
    for _ in range(2):
        await writer.do("impact", free=True)
    assert (writer.text(2), writer.project.reviews.waiting()) == ("Mara turned her green eyes on the Heron.", [])


async def test_a_fact_is_traced_through_a_rewritten_paragraph_and_past_a_losing_draft(writer, host):
    reads(host, fact("Mara Quill", EYES))
    project = writer.book(f"The ferry was late and the rain came on hard. {EYES}", "Mara shut her grey eyes.")
    project.history(project.unit(1)).add(f"Another opening altogether. {EYES}", "draft", "draft 2")
    await writer.do("sync")
    chapter(writer, 1).write_text("Nobody waited by then, for lamps were out all over town. Mara Quill had green eyes.")
    found = await writer.do("impact", free=True)
    assert (listed(found), "green" in found.changes[0].now) == ([(2, "Mara shut her grey eyes.")], True)
