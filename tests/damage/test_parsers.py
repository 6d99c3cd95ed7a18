"""Our own parsers, given scraps of their own syntax in any order."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from writingagent.brain.outline import parse_outline, rewrite_outline, with_ids
from writingagent.brain.pages import render_page, split_page
from writingagent.hosts.replies import parse, visible
from writingagent.research.marks import marks_in, without_marks
from writingagent.text.diff import hunks
from writingagent.text.paragraphs import sentence_spans

SCRAPS = [
    "\n", "\n\n", " ", "\n## ", "\n- id: u1", "\n- words: 1,2", "\n- beats:", "\n  - ", "\n- cast: ", "; ", ", ", ": ",
    "---\n", "`", "[@a]", "[@b; @c, p. 2]", "[", "]", ". ", "?”", "Mr", "word", "Word", "字。", "1", "#", "'",
]  # fmt: skip
scraps = st.lists(st.sampled_from(SCRAPS), max_size=25).map("".join)


@given(scraps)
def test_an_outline_keeps_its_units_when_it_is_saved_again(text):
    units = with_ids(parse_outline(text).units, ())
    again = parse_outline(rewrite_outline("", lambda _: units)).units
    assert [(u.id, u.words, len(u.cast)) for u in again] == [(u.id, u.words, len(u.cast)) for u in units]


@given(scraps, scraps)
def test_a_page_gives_back_its_fields_and_body(value, body):
    front, read = split_page(render_page({"title": value}, body), Path("page.md"))
    assert (front, read.strip()) == ({"title": value}, body.strip())


@given(scraps)
def test_sentences_hold_every_word_once(text):
    assert "".join("".join(text[a:b].split()) for a, b in sentence_spans(text)) == "".join(text.split())


@given(scraps)
def test_taking_out_citations_takes_nothing_else(text):
    marks = [text[mark.start : mark.end] for mark in marks_in(text)]
    assert all(mark.startswith("[@") and mark.endswith("]") for mark in marks)
    assert len(without_marks(text).replace(" ", "")) == len(text.replace(" ", "")) - len(
        "".join(marks).replace(" ", "")
    )


@given(scraps, scraps)
def test_reasoning_never_reaches_the_text(thought, answer):
    assert visible(f"<think>{thought}</think>{answer}") == answer.strip()


def test_a_reply_of_endless_brackets_is_unreadable():
    class Shape(BaseModel):
        names: list[str]

    with pytest.raises(ValueError, match=r"nested|no JSON"):
        parse("[" * 20_000, Shape)


def test_one_change_among_thousands_of_like_paragraphs_is_one_hunk():
    refrain = "And again.\n\n" * 2000
    (hunk,) = hunks(f"{refrain}The old line.\n\n{refrain}", f"{refrain}The new line.\n\n{refrain}")
    assert (hunk.number, hunk.after) == (2001, "The new line.")
