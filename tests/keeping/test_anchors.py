"""One address for a span: links, findings, selections and facts keep to the copy that was meant."""

import pytest

from tests.cockpit.driving import seated
from tests.support import typed
from writingagent.brain.destinations import GONE, destination
from writingagent.canon.recording import filed, record_reading
from writingagent.canon.store import Canon
from writingagent.domain.anchors import Anchor, Mark, Remark
from writingagent.domain.canon import Fact, Reading
from writingagent.domain.errors import BadInput
from writingagent.domain.views import Items
from writingagent.linemode.reader import Reader
from writingagent.publish.reports import Report
from writingagent.text.anchors import aimed, anchor_at, chosen, selection
from writingagent.text.paragraphs import joined

BELL = "The harbour bell rang twice for the drowned."
OPENING = "Mara came down to the quay before it was light."
MIDDLE = "Nobody on the wall looked up from the nets."
CLOSE = "She went home by the long road over the hill."
OTHER = "The ferry was late again, and nobody was surprised."
TWICE = joined([OPENING, BELL, MIDDLE, BELL, CLOSE])


def put(writer, number, *blocks):
    typed(writer.project, writer.project.unit(number), joined(blocks))


def save_outside(writer, number, *blocks):
    writer.project.manuscript.path(writer.project.unit(number)).write_text(joined(blocks) + "\n", encoding="utf-8")


def items(result):
    return [item for block in result.view().blocks if isinstance(block, Items) for item in block.items]


def read(writer, *quotes):
    """File a reading of each chapter, in which the first establishes a fact for each quote."""
    canon = Canon(writer.project)
    for unit, chapter in writer.project.manuscript.chapters():
        facts = [("character", Fact("Mara", f"Mara heard: {quote}", "event", unit.id, quote)) for quote in quotes]
        record_reading(canon, unit, chapter.text, Reading("A day.", tuple(facts if unit.number == 1 else ())))
    return canon


def followed(canon):
    canon.follow_edits()
    return [(number, fact.quote) for number, fact in canon.facts()]


async def test_a_search_result_leads_to_its_own_copy_through_edits_and_a_move(writer):
    project = writer.book(TWICE, OTHER)
    found = await writer.do("search", query=["bell"])
    assert found.data()[0] == {"unit": 1, "text": BELL, "quote": BELL, "entity": ""}
    second = max(items(found), key=lambda item: item.anchor.start)
    put(writer, 1, "A new first paragraph.", OPENING, BELL, MIDDLE, BELL, CLOSE)
    assert Reader(project).follow(second)[1].startswith("Paragraph 5.")
    put(writer, 1, "A new first paragraph.", OPENING, BELL, MIDDLE)
    put(writer, 2, OTHER, BELL, CLOSE)
    heading, paragraph = Reader(project).follow(second)
    assert "Day 2" in heading and paragraph.startswith("Paragraph 2.")


def test_a_link_says_why_it_leads_nowhere(writer):
    project = writer.book(TWICE)
    second = chosen(TWICE, BELL, 2, project.unit(1).id)
    assert "2 times" in destination(project, 1, Anchor(BELL)).problem
    put(writer, 1, OPENING, BELL, MIDDLE, CLOSE)
    assert destination(project, 1, second).span is None
    assert "changed or cut" in destination(project, 1, second).problem
    put(writer, 1, OPENING)
    assert destination(project, 1, second).problem == GONE


def test_programs_are_given_a_points_quote_and_not_its_anchor():
    point = Remark("Bored", "Again.", chosen(TWICE, BELL, 2, "u001"), "Cut it.", unit=1)
    (shown,) = Report("Table read", points=(point,)).data()["points"]
    assert shown.keys() >= {"kind", "text", "unit", "quote", "fix", "verified", "weight"} and "anchor" not in shown
    assert shown["quote"] == BELL and MIDDLE[-20:] in point.instruction


def test_an_edit_is_aimed_at_the_copy_that_was_remarked_on():
    first, second = (chosen(TWICE, BELL, n, "") for n in (1, 2))
    assert aimed(TWICE, BELL, [second]) == [second.span]
    assert aimed(TWICE, BELL, [first, second]) == [first.span, second.span]
    assert aimed(TWICE, f"light.\n\n{BELL}", [second]) == []
    assert aimed(TWICE, "the", [second, anchor_at(TWICE, (0, len(OPENING)))]) == []
    assert aimed(TWICE, BELL, [Anchor(BELL)]) == []


async def test_a_finding_of_codes_on_a_repeated_line_gets_its_copies_patched(writer, host):
    note = "[Insert the storm here]"
    host.always("draft", joined([OPENING, note, *(f"{MIDDLE[:-1]} on day {n}." for n in range(24)), note, CLOSE]))
    host.always("patch", {"edits": [{"find": note, "replace": ""}]})
    await writer.write(chapters=1)
    versions = writer.project.history(writer.project.unit(1)).versions
    flagged = [f.anchor for v in versions if v.critique for f in v.critique.findings if f.quote == note]
    assert len({anchor.start for anchor in flagged}) == 2
    assert note not in writer.text(1) and not host.calls("rewrite")


async def test_line_mode_revises_the_paragraph_in_hand(writer, host):
    reader = Reader(writer.book(TWICE, by="engine"))
    reader.open(1)
    reader.go_to(4)
    host.always("patch", {"edits": [{"find": "twice", "replace": "once"}]})
    await writer.do("revise", **reader.item().actions[1].arguments | {"instruction": "Ring it once."})
    assert writer.text(1) == joined([OPENING, BELL, MIDDLE, BELL.replace("twice", "once"), CLOSE])


async def test_the_cockpit_selects_and_underlines_the_copy_that_is_meant(writer):
    project = writer.book(TWICE)
    second = chosen(TWICE, BELL, 2, project.unit(1).id)
    put(writer, 1, "Before.", TWICE)
    async with seated(writer) as seat:
        seat.workspace.go_to(1, second)
        assert seat.document.cursor_location == (8, 0)
        assert seat.document.selected == {"passage": BELL, "occurrence": 2}
        seat.document.underline([Mark(*seat.workspace.editor.span_of(second), "echo", "Again.")])
        assert [row for row in range(11) if seat.document.get_line(row).spans] == [8]


async def test_edit_takes_the_copy_that_is_named(writer):
    writer.book(TWICE)
    with pytest.raises(BadInput, match="--occurrence"):
        await writer.do("edit", chapter=1, find="twice", text="once")
    with pytest.raises(BadInput, match="--find"):
        await writer.do("edit", chapter=1, occurrence=2, text="once")
    await writer.do("edit", chapter=1, find=" twice", occurrence=2, text="")
    assert writer.text(1) == joined([OPENING, BELL, MIDDLE, BELL.replace(" twice", ""), CLOSE])
    assert selection(TWICE, (0, len(OPENING) + 1)) == {"passage": OPENING}


@pytest.mark.parametrize("save", [put, save_outside])
@pytest.mark.parametrize("order", [(1, 2), (2, 1)])
def test_a_fact_moves_with_its_words(writer, save, order):
    writer.book(joined([OPENING, BELL, CLOSE]), OTHER)
    canon = read(writer, BELL)
    for number in order:
        save(writer, number, *{1: (OPENING, CLOSE), 2: (OTHER, BELL)}[number])
        canon.follow_edits()
    assert followed(canon) == [(2, BELL)]
    assert [len(filed(canon, unit.id)) for unit in writer.project.units] == [0, 1]
    save(writer, 2, OTHER)
    save(writer, 1, OPENING, BELL, CLOSE)
    assert followed(canon) == [(1, BELL)]


def test_a_fact_does_not_pass_to_another_copy(writer):
    writer.book(TWICE, joined([OTHER, BELL]))
    canon = read(writer, BELL, CLOSE)
    page = (canon.folder / "characters" / "mara.md").read_text(encoding="utf-8")
    assert page.count('"before"') == 1
    put(writer, 1, OPENING, "It was cold.", BELL, MIDDLE, CLOSE)
    assert followed(canon) == [(1, BELL), (1, CLOSE)]
    put(writer, 1, TWICE)
    put(writer, 1, OPENING, MIDDLE, BELL, CLOSE)
    put(writer, 2, OTHER, BELL, "The end.")
    assert followed(canon) == [(1, CLOSE)]
    put(writer, 1, TWICE)
    assert followed(canon) == [(1, BELL), (1, CLOSE)]


async def test_a_repeated_quote_keeps_its_copy_through_a_merge_and_a_split(writer):
    writer.book(joined([OPENING, BELL]), joined([MIDDLE, BELL, CLOSE]))
    canon, unit = read(writer), writer.project.unit(2)
    fact = Fact("Mara", "Mara heard it.", "event", unit.id, BELL)
    record_reading(canon, unit, writer.text(2), Reading("A day.", (("character", fact),)))
    await writer.do("chapter merge", chapter=1)
    assert followed(canon) == [(1, BELL)]
    assert destination(writer.project, 1, canon.facts()[0][1].anchor).span[0] == writer.text(1).rindex(BELL)
    await writer.do("chapter split", chapter=1, at=3)
    assert followed(canon) == [(2, BELL)]


def test_a_line_with_no_context_keeps_to_the_copy_that_was_read(writer):
    writer.book(TWICE)
    canon = read(writer, BELL)
    canon.change(lambda fact: fact.at(Anchor(fact.quote, fact.unit)))
    put(writer, 1, OPENING, MIDDLE, BELL, CLOSE)
    assert followed(canon) == followed(canon) == []


def test_a_quote_that_is_copied_later_keeps_to_the_original(writer):
    writer.book(joined([OPENING, MIDDLE, BELL, CLOSE]))
    canon = read(writer, BELL)
    put(writer, 1, TWICE)
    assert followed(canon) == [(1, BELL)]
    assert destination(writer.project, 1, canon.facts()[0][1].anchor).span[0] == TWICE.rindex(BELL)


async def test_impact_patches_only_the_paragraph_that_relies(writer, host):
    eyes, echo = "Mara Quill had green eyes.", "Those eyes of Mara's were the colour of new grass."
    writer.book(eyes, joined([echo, MIDDLE, echo]))
    canon = read(writer, eyes)
    put(writer, 1, eyes.replace("green", "brown"))
    canon.follow_edits()
    host.always("impact", {"findings": [{"passage": 2, "quote": "new grass", "replace": "wet bark"}]})
    (change,) = (await writer.do("impact")).data()["changes"]
    (passage,) = change["passages"]
    assert passage == {"unit": 2, "quote": "new grass", "review": passage["review"], "certain": True}
    await writer.do("review", chapter=2, accept=True)
    assert writer.text(2) == joined([echo, MIDDLE, echo.replace("new grass", "wet bark")])
