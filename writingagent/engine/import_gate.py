"""Showing the sections found in a manuscript, until the author says that they are right."""

from collections.abc import Sequence

from ..documents.chapters import corrections
from ..documents.chapters.lines import Mark
from ..domain.book import Plan
from ..domain.errors import BadInput
from ..domain.questions import Author, Choice, Question
from ..domain.views import Block, Note, Table, View, counted
from ..text.fitting import shortened
from ..text.paragraphs import one_line
from .importer import Reading

_KINDS = {"chapter": "chapter", "unnumbered": "unnumbered", "part": "part", "matter": "other"}
_GLIMPSE = 28
_CHOICES = (
    Choice("accept", "Import it like this", "a"),
    Choice("join", "Join a row to the one above", "j", "Its heading becomes text.", "Which rows? Such as 4, or 4 7 9."),
    Choice("split", "Start a chapter", "s", "At a heading that was missed.", "With which words does it start?"),
    Choice("retitle", "Retitle a row", "t", asks="Give the row and the title, such as: 4 The Toll Bridge"),
    Choice("kind", "Change a row's kind", "k", asks=f"Give the row and one of {', '.join(_KINDS)}, such as: 4 matter"),
    Choice("cancel", "Import nothing", "x"),
)


def found_view(reading: Reading, problem: str = "") -> View:
    by_place = {section.mark.at: (section, words) for section, words in reading.sections}
    rows = []
    for row, mark in enumerate(reading.marks, 1):
        section, words = by_place.get(mark.at, (None, 0))
        title, opening = (reading.title_of(section), shortened(section.text, _GLIMPSE)) if section else (mark.title, "")
        rows.append((str(row), "matter" if mark.kind == "other" else mark.kind, title, f"{words:,}", opening))
    blocks: list[Block] = [Table(("Row", "Kind", "Title", "Words", "Opens with"), tuple(rows))]
    blocks += [Note(text, "warn") for text in reading.notices]
    if problem:
        blocks.append(Note(problem, "bad"))
    return View(f"{reading.title}: {counted(len(reading.units), Plan(mode=reading.mode).noun)} found", tuple(blocks))


async def approved(reading: Reading, author: Author) -> bool:
    """Take corrections until the author accepts or cancels. With nobody there, what was found stands."""
    problem = ""
    while author.present:
        answer = await author.ask(
            Question("Are these the chapters?", _CHOICES, "accept", view=found_view(reading, problem))
        )
        if answer.choice in ("accept", "cancel"):
            return answer.choice == "accept"
        try:
            reading.correct(_corrected(reading, answer.choice, answer.text.strip()))
            problem = ""
        except BadInput as error:
            problem = str(error)
    return True


def _corrected(reading: Reading, choice: str, text: str) -> Sequence[Mark]:
    marks = reading.marks
    if choice == "split":
        return corrections.with_chapter_at(reading.document.blocks, marks, text)
    if choice == "join":
        for mark in [_row(reading, row) for row in text.replace(",", " ").split()]:
            marks = corrections.joined_to_previous(marks, mark)
        return marks
    row, _, value = one_line(text).partition(" ")
    mark = _row(reading, row)
    if choice == "retitle" and value:
        return corrections.changed(marks, mark, title=value)
    if choice == "kind" and value.lower() in _KINDS:
        return corrections.changed(marks, mark, kind=_KINDS[value.lower()])
    raise BadInput(f"After the row, give {'a title' if choice == 'retitle' else 'one of ' + ', '.join(_KINDS)}.")


def _row(reading: Reading, text: str) -> Mark:
    if not (text.isdecimal() and len(text) < 8 and 1 <= int(text) <= len(reading.marks)):
        raise BadInput(f"There is no row {text}. Rows go from 1 to {len(reading.marks)}.")
    return reading.marks[int(text) - 1]
