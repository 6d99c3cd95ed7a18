"""Where a document's sections start. The file's own headings are trusted first, then numbers, then layout."""

import re
from collections.abc import Sequence
from itertools import pairwise

from msgspec import Struct

from ...domain.errors import BadInput
from ..document import Document
from .contents import find_contents
from .labels import bare
from .lines import STORY, UNITS, Line, Lines, Mark, tidy
from .matter import declared_matter, with_all_text_placed, with_named_sections
from .numerals import folded
from .series import main_series, series_by_style, with_gaps_filled
from .styled import chapter_headings, title_heading
from .titles import story_marks
from .unnumbered import listed_titles, set_off_titles

_BYLINE = re.compile(r"(?i:by|par|von|por|автор:?)\s+(\S.{2,60})")
_TITLE_PAGE_REACH = 12


class Detected(Struct, frozen=True):
    """Every block belongs to the last mark at or before it. `title` and `author` are read off the title page."""

    marks: tuple[Mark, ...]
    title: str
    author: str
    notices: tuple[str, ...]


def detect_chapters(document: Document, *, level: int = 0, starting: str = "") -> Detected:
    """The author can name the chapters' heading `level`, or the words that their headings are `starting` with."""
    lines = Lines(document.blocks)
    contents = find_contents(lines)
    listing = {at for span in contents.spans for at in span}
    candidates = [
        line for line in lines.all if line.text and line.at not in listing and line.block.role in ("", *STORY)
    ]
    heads = [line for line in candidates if line.block.level]
    title = title_heading(lines, heads) if not level or (heads and heads[0].block.level < level) else None
    candidates, heads = ([line for line in group if line is not title] for group in (candidates, heads))
    listed = listed_titles(lines, candidates, contents.titles, contents.spans[0].stop if contents.spans else 0)
    if starting:
        chosen = [line for line in candidates if folded(bare(line.text)).startswith(folded(starting))]
        marks = story_marks(lines, chosen, candidates, labelled=True)
    elif level:
        marks = story_marks(lines, chapter_headings(lines, heads, level), candidates)
    else:
        marks = _found(lines, candidates, heads, listed)
    if (starting or level) and not marks:
        wanted = f"starts with {starting!r}" if starting else f"is a heading of level {level}"
        raise BadInput(f"No line of the manuscript {wanted}. Nothing was imported. Try without that option.")
    if marks:
        marks = with_named_sections(lines, marks, candidates, listed)
    marks = with_all_text_placed(lines, [*marks, *declared_matter(lines)], contents, published=bool(document.wrapper))
    page = lines.all[: min(_TITLE_PAGE_REACH, marks[1].at)] if len(marks) > 1 and marks[0].kind == "title-page" else []
    named = title or next((line for line in page if line.is_title and not _BYLINE.match(line.text)), None)
    author = next((found[1] for line in page for row in line.text.split("\n") if (found := _BYLINE.fullmatch(row))), "")
    return Detected(tuple(marks), tidy(named.text.split("\n")[0]) if named else "", author, _doubts(lines, marks))


def _found(lines: Lines, candidates: Sequence[Line], heads: Sequence[Line], listed: Sequence[Line]) -> list[Mark]:
    styled = chapter_headings(lines, heads)
    styles = series_by_style(lines, candidates)
    numbered = main_series(lines, styles)
    chapters = [head for head in styled if not head.name and head.rank != "part"]
    declared = any(head.block.role == "chapter" for head in styled)
    typed = [line for line in numbered if not line.block.level and not lines[line.at + 1].block.level]
    outnumbered = len(typed) > len(chapters) and (typed[0].rank == "chapter" or len(chapters) < 2)
    if styled and (declared or not outnumbered) and (chapters or not numbered or numbered[0].block.level):
        typed = [line for line in candidates if line.rank == "chapter" and not lines[line.at + 1].block.level]
        return story_marks(lines, styled if declared else with_gaps_filled(lines, styled, typed), candidates)
    if numbered:
        marks = story_marks(lines, with_gaps_filled(lines, numbered, candidates), candidates, labelled=True)
        # A series of another name that ends before the chapters start, as letters may.
        before = [
            Mark(line.at, 1, "unnumbered", tidy(line.text))
            for style, series in styles.items()
            if series[0].rank == "other" and not style.startswith("bare") and series[-1].at < marks[0].at
            for line in series
        ]
        return [*before, *marks]
    return story_marks(lines, listed if len(listed) > 1 else set_off_titles(lines, candidates), candidates)


def _doubts(lines: Lines, marks: Sequence[Mark]) -> tuple[str, ...]:
    units = [mark for mark in marks if mark.kind in UNITS]
    if len(units) == 1 and not units[0].taken:
        return ("No chapter headings were found, so the text is one unit. `--starting` and `chapter split` divide it.",)
    numbered = [line for mark in units if mark.kind == "chapter" and (line := lines[mark.at]).number and line.rank]
    jumps = [
        f"from “{tidy(a.text)[:40]}” to “{tidy(b.text)[:40]}”"
        for a, b in pairwise(numbered)
        if b.number not in (1, (a.number or 0) + 1) and len(numbered) * 2 > len(units)
    ]
    return (f"The numbering jumps {', '.join(jumps[:5])}. Check for a missed heading.",) if jumps else ()
