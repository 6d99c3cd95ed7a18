"""The author's corrections to the marks that detection made."""

from collections.abc import Sequence

from msgspec.structs import replace

from ...domain.errors import BadInput
from ...text.quotes import normalised
from ..document import Block
from ..escaping import unmarked
from .labels import looks_like_title, read_label
from .lines import Mark, tidy


def joined_to_previous(marks: Sequence[Mark], mark: Mark) -> list[Mark]:
    """Its heading becomes text again."""
    if mark == marks[0]:
        raise BadInput("Nothing comes before the first section, so it cannot be joined to anything.")
    return [other for other in marks if other != mark]


def changed(marks: Sequence[Mark], mark: Mark, **fields: str) -> list[Mark]:
    return [replace(other, **fields) if other == mark else other for other in marks]


def with_chapter_at(blocks: Sequence[Block], marks: Sequence[Mark], opening: str) -> list[Mark]:
    """Start a chapter at the paragraph that opens with the words. If it looks like a heading, it is the title."""
    wanted = normalised(opening).casefold()
    headings = {at for m in marks for at in range(m.at, m.at + max(1, m.taken))}
    starts = {
        at: normalised(unmarked(block.text[: len(opening) * 2 + 300]))
        for at, block in enumerate(blocks)
        if at not in headings
    }
    found = [at for at, text in starts.items() if wanted and text.casefold().startswith(wanted)]
    found = [at for at in found if starts[at].casefold() == wanted] or found
    if len(found) != 1:
        raise BadInput(f"{len(found) or 'No'} paragraphs start with “{opening}”. Give the first words of just one.")
    at, text = found[0], starts[found[0]]
    label = read_label(text)
    heading = bool(blocks[at].level or label or looks_like_title(text))
    title = tidy(label.title or label.text if label else text) if heading else " ".join(text.split()[:5])[:60]
    return sorted([*marks, Mark(at, int(heading), "chapter", title)], key=lambda mark: mark.at)
