"""From the lines that head the chapters to marks: each one's kind, its title, and the parts above them."""

from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from ..document import NEW_PAGE
from .labels import ends_sentence
from .lines import Line, Lines, Mark, tidy, with_next, with_previous

# How far below a part's heading its first chapter may start, in characters.
_PART_REACH = 3000


def story_marks(
    lines: Lines, heads: Sequence[Line], candidates: Sequence[Line], *, labelled: bool = False
) -> list[Mark]:
    """With `labelled`, the heads were found by their numbers, so that even "Book 3" is a chapter."""
    if not labelled and sum(head.label is not None and head.number is None for head in heads) * 2 <= len(heads):
        # Among other titles, "Book Club" is no number that is unknown here.
        heads = [head if head.number is not None else replace(head, label=None) for head in heads]
    heads = [b for a, b in with_previous(heads) if not (a and a.at + 1 == b.at and _names(a, b))]
    places = {head.at for head in heads}
    over = {head.at for head in heads if _has_number_above(lines, head, places)}
    ways = {at: label.style for at in over if (label := lines[at - 1].label)}
    shared = {style for style, count in Counter(ways.values()).items() if count > max(1, len(heads) / 2)}
    over = {at for at in over if ways[at] in shared or lines[at - 1].rank == "chapter"}
    chapters = [head for head in heads if not head.name and "part" not in (head.rank, head.block.role)]
    styles = Counter(head.label.style for head in chapters if head.label)
    counts = labelled or bool(over) or max(styles.values(), default=0) > max(1, len(chapters) / 2)
    bare = [head for head in heads if head.is_bare_label]
    subtitled = sum(_could_title(lines, head, places) for head in bare) * 2 > len(bare)
    has_parts = not labelled and any(head.rank != "part" and not head.name for head in heads)
    deepest = max((head.block.level for head in heads), default=0)
    marks = []
    for head, following in with_next(heads):
        groups = bool(following and following.block.level > head.block.level > 0 and head.block.level < deepest)
        if head.block.role == "part" or (has_parts and head.rank == "part" and head.at not in over):
            marks.append(_part(lines, head, places))
        elif head.at in over:
            marks.append(Mark(head.at - 1, 2, "chapter", " ".join(head.text.split())))
        elif groups and not labelled and not head.name and not head.block.role and head.rank != "chapter":
            marks.append(_part(lines, head, places))
        elif head.label and (counts or head.rank == "chapter"):
            marks.append(_numbered(lines, head, _could_title(lines, head, places) and subtitled))
        else:
            apart = (
                head.block.role == "unnumbered"
                or head.name == "unnumbered"
                or (counts and not labelled and (bool(over) or not head.block.role))
            )
            title = " ".join(head.text.split()) if head.block.level else tidy(head.text)
            marks.append(Mark(head.at, 1, "unnumbered" if apart else "chapter", title))
    return sorted([*marks, *_parts_above(lines, marks, candidates)], key=lambda mark: mark.at)


def _names(number: Line, title: Line) -> bool:
    """Whether the second heading is only the title that goes with the first."""
    is_part = "part" in (number.rank, number.block.role)
    return number.is_bare_label and not (is_part or title.label or title.name) and title.block.gap < NEW_PAGE


def _has_number_above(lines: Lines, head: Line, places: set[int]) -> bool:
    above = lines[head.at - 1]
    plain_number = (
        above.is_bare_label and above.rank != "part" and above.at not in places and above.block.role == head.block.role
    )
    return plain_number and head.block.level > 0 and head.block.role != "part" and head.block.gap <= above.block.gap


def _could_title(lines: Lines, head: Line, places: set[int]) -> bool:
    below = lines[head.at + 1]
    if not head.is_bare_label or not below.text or below.is_bare_label or below.block.text.count("\n") > 1:
        return False
    if below.block.level:
        return below.at not in places and not below.name
    short = len(below.text) < 120 and below.text[0].isalpha() and lines[below.at + 1].block.gap > 1 >= below.block.gap
    fits = below.is_title or short or (below.block.gap == 0 and len(below.text) < 70 and not ends_sentence(below.text))
    return fits and below.at not in places and below.at + 1 not in places and below.at + 1 < lines.end


def _numbered(lines: Lines, head: Line, subtitled: bool) -> Mark:
    assert head.label
    own_word = head.rank == "other" and not head.label.style.startswith("bare") and head.label.style.isascii()
    title = tidy(lines[head.at + 1].text if subtitled else head.label.title)
    if own_word and title:
        title = f"{head.label.text}: {title}" if subtitled else tidy(head.text)
    return Mark(head.at, 1 + subtitled, "chapter", title or head.label.text)


def _part(lines: Lines, head: Line, places: set[int]) -> Mark:
    below = lines[head.at + 1]
    if head.is_bare_label and below.is_title and not below.label and below.at not in places:
        return Mark(head.at, 2, "part", f"{tidy(head.text)}: {tidy(below.text)}")
    return Mark(head.at, 1, "part", " ".join(head.text.split()) if head.block.level else tidy(head.text))


def _parts_above(lines: Lines, marks: Sequence[Mark], candidates: Sequence[Line]) -> list[Mark]:
    """Find part headings in the text: a line such as "Book Two", or a title just where the numbers start again."""
    free = {line.at for line in candidates} - {at for mark in marks for at in range(mark.at, mark.at + mark.taken)}
    places, found = {mark.at for mark in marks}, []
    again = sum(lines[mark.at].number == 1 for mark in marks if mark.kind == "chapter") > 1
    for earlier, mark in with_previous(marks):
        if mark.kind == "part" or (earlier and earlier.kind == "part"):
            continue
        above, floor = [], earlier.at + earlier.taken if earlier else 0
        opens = lines[mark.at].number == 1
        for at in range(mark.at - 1, floor - 1, -1):
            if lines.size(at + 1, mark.at) > _PART_REACH and not (opens and earlier):
                break
            line = lines[at]
            if at in free and line.label and line.rank == "part" and (line.number or line.at + 1 == mark.at):
                if any(line.label.style == known.label.style for known in above if known.label):
                    break
                above.append(line)
        before = lines[mark.at - 1]
        if not above and again and opens and before.at in free and before.is_title and before.at > 0:
            above.append(before)
        found += [_part(lines, line, places) for line in above]
    return found
