"""What stands around the chapters: title page, contents, prefaces, prologues, epilogues and notes."""

import re
from bisect import bisect
from collections.abc import Sequence
from itertools import pairwise

from msgspec.structs import replace

from ..document import NEW_PAGE
from .contents import Contents
from .lines import STORY, UNITS, Line, Lines, Mark, tidy

OPENING = "Opening"
# Untitled text before the first chapter is a unit from this many characters up, and front matter below it.
_UNIT_SIZED = 1500
_SMALL_PRINT = re.compile(
    r"©|\bISBN\b|rights reserved|\bcopyright\b|work of fiction|\b(?:first )?published (?:in|by)", re.I
)
_ONLY_AT_THE_ENDS = re.compile(r"(?i)\W*(?:intro|conclu|einleit|inleid|введ|вступ|заключ)")


def declared_matter(lines: Lines) -> list[Mark]:
    """Mark each stretch that the file itself calls matter."""
    marks = []
    for above, line in pairwise([lines[-1], *lines.all]):
        role, heading = line.block.role, line.block.level > 0
        if role and role not in STORY and (role != above.block.role or (heading and line.block.gap >= NEW_PAGE)):
            kind = role if role != "matter" else line.name if line.name not in ("", "unnumbered") else "other"
            marks.append(Mark(line.at, int(heading and kind != "title-page"), kind, tidy(line.text) if heading else ""))
    return marks


def with_named_sections(
    lines: Lines, marks: Sequence[Mark], candidates: Sequence[Line], listed: Sequence[Line]
) -> list[Mark]:
    """Add the prologues, prefaces and their like. Matter is only ever before the first chapter or after the last."""
    chapters = [mark for mark in marks if mark.kind == "chapter" and lines[mark.at].name in ("", "unnumbered")]
    first, last = (chapters[0].at, chapters[-1].at) if chapters else (lines.end, lines.end)
    taken = {at for mark in marks for at in range(mark.at, mark.at + max(1, mark.taken))}
    named = [line for line in candidates if line.name and line.at not in taken and _stands_alone(line)]
    inside = {line.name for line in named if first < line.at < last} - {"unnumbered"}
    latest = {tidy(line.text).lower(): line.at for line in named}
    level = lines[first + chapters[0].taken - 1].block.level if chapters else 0
    found = {mark.at: _as_named(lines[mark.at], mark, first, last) for mark in marks}
    for line in named:
        title, in_story = tidy(line.text), first < line.at < last
        has_text = line.at + 1 < lines.end and line.at + 1 not in taken and line.at - 1 not in taken
        subhead = level and line.block.level > level and line.at > first
        if not has_text or subhead or (line.at < first and latest[title.lower()] > last):
            continue
        if line.name == "unnumbered" and not (in_story and _ONLY_AT_THE_ENDS.match(title)):
            found[line.at] = Mark(line.at, 1, "unnumbered", title)
        elif line.name not in ("unnumbered", "contents", *inside) and not in_story:
            found[line.at] = Mark(line.at, 1, line.name, title)
    for line in listed:
        if line.at not in taken and not line.name and not line.label and not first < line.at < last:
            found[line.at] = Mark(line.at, 1, "other" if line.at < first else "unnumbered", tidy(line.text))
    return sorted(found.values(), key=lambda mark: mark.at)


def with_all_text_placed(lines: Lines, marks: Sequence[Mark], contents: Contents, *, published: bool) -> list[Mark]:
    """Mark the contents, and the text that no heading covers. In a `published` book, an untitled opening is matter."""
    lists = [span.start for span in contents.spans if _is_outside(span, marks, lines)]
    by_place = {mark.at: mark for mark in (*marks, *(Mark(at, 1, "contents", tidy(lines[at].text)) for at in lists))}
    marks = [by_place[at] for at in sorted(by_place)]
    starts = [mark.at for mark in marks]
    story = next((mark for mark in marks if mark.kind in STORY), None)
    front = story.at if story else lines.end
    loose = {0, *(span.stop for span in contents.spans)}
    loose |= {
        b.at
        for a, b in pairwise(lines.all)
        if a.block.role not in ("", "matter", *STORY) and b.block.role in ("", *STORY)
    }
    added = []
    for start in sorted(loose - set(starts) - {lines.end}):
        slot = bisect(starts, start)
        end = starts[slot] if slot < len(starts) else lines.end
        if start > front and marks[slot - 1].kind not in UNITS and marks[slot - 1].kind != "contents":
            added.append(Mark(start, 0, "unnumbered", ""))
        elif start < front:
            added += _opening(lines, range(start, end), story, published)
    return sorted([*marks, *added], key=lambda mark: mark.at)


def _is_outside(span: range, marks: Sequence[Mark], lines: Lines) -> bool:
    """A list is set aside if it comes before the story or ends the file. One inside a chapter is part of it."""
    return span.stop == lines.end or not any(mark.kind in STORY and mark.at < span.start for mark in marks)


def _opening(lines: Lines, span: range, story: Mark | None, published: bool) -> list[Mark]:
    text = [line for line in lines.all[span.start : span.stop] if _is_text(line)]
    page = [Mark(span.start, 0, "title-page", "")] if span.start == 0 else []
    if story is None:
        start = span.start + (lines[span.start].block.level > 0 and span.start + 1 < span.stop)
        return [*page * (start > 0), Mark(start, 0, "chapter", "")]
    if not text:
        return page
    start, second = text[0].at, lines[story.at].number == 2
    large = sum(len(line.block.text) for line in text) >= _UNIT_SIZED and not published
    kind = "chapter" if second else "unnumbered" if large else "other"
    return [*page * (start > 0), Mark(start, 0, kind, OPENING)]


def _is_text(line: Line) -> bool:
    verse = not line.text and line.block.text.count("\n") > 1 and not any(map(str.isdigit, line.block.text))
    if line.text[:1].islower() and len(line.text) < 60:
        return False
    return (line.is_prose or verse) and not (len(line.block.text) < 600 and _SMALL_PRINT.search(line.block.text))


def _stands_alone(line: Line) -> bool:
    text = line.text
    one_word = len(text.split()) <= 3 and not text[0].islower()
    return (line.is_title or one_word) and (line.name != "copyright" or len(text.split()) == 1)


def _as_named(line: Line, mark: Mark, first: int, last: int) -> Mark:
    """A heading at the chapters' level that is called "Acknowledgments" or the like is matter, at either end."""
    named = line.name not in ("", "unnumbered") and mark.kind in UNITS and mark.taken == 1 and _stands_alone(line)
    outside = line.block.role not in STORY and not first <= mark.at <= last
    return replace(mark, kind=line.name) if named and outside else mark
