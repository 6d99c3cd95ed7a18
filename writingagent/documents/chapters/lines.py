"""A document's blocks as candidates for headings, and the marks that detection puts on them."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import TypeVar

from msgspec import Struct

from ..document import SCENE_BREAK, Block
from ..escaping import unmarked
from .labels import LONGEST, Label, bare, ends_sentence, looks_like_title, read_label, section_name
from .numerals import folded

T = TypeVar("T")
UNITS = ("chapter", "unnumbered")
STORY = (*UNITS, "part")
# A whole paragraph that was given a heading's style by mistake stays text.
_LONGEST_HEADING = 1000
_NOT_A_LINE = ("> ", "|", "```", "~~~", "[^", "![", "- ", "<!--")


class Mark(Struct, frozen=True):
    """A section starts at block `at`, and its first `taken` blocks are its heading.

    `kind` is chapter, unnumbered, part, or a kind of matter.
    """

    at: int
    taken: int
    kind: str
    title: str


class Line(Struct, frozen=True):
    """`text` is the block without markup, or empty if it is too long for a heading. `name` is as in `section_name`."""

    at: int
    block: Block
    text: str
    label: Label | None
    name: str

    @property
    def is_title(self) -> bool:
        return bool(self.text) and (self.block.level > 0 or looks_like_title(self.text))

    @property
    def is_prose(self) -> bool:
        if self.text:
            return not (self.label or self.name or self.is_title) and ends_sentence(self.text)
        text = self.block.text
        return "\n" not in text and text != SCENE_BREAK and not text.startswith(_NOT_A_LINE) and not text.isupper()

    @property
    def number(self) -> int | None:
        return self.label.number if self.label else None

    @property
    def rank(self) -> str:
        return self.label.rank if self.label else ""

    @property
    def is_bare_label(self) -> bool:
        return bool(self.label and not self.label.title)


class Lines:
    def __init__(self, blocks: Sequence[Block]) -> None:
        self.all = [_line(at, block) for at, block in enumerate(blocks)]
        self._starts = [0, *accumulate(len(block.text) for block in blocks)]
        self.end = len(blocks)

    def __getitem__(self, at: int) -> Line:
        """Past either end there is an empty line."""
        return self.all[at] if 0 <= at < self.end else Line(at, Block(SCENE_BREAK), "", None, "")

    def size(self, start: int, end: int) -> int:
        """Count the characters in a range of blocks."""
        return self._starts[min(end, self.end)] - self._starts[min(start, end, self.end)]

    def bodies(self, heads: Sequence[Line]) -> list[int]:
        """Return the size of the text under each heading, up to the next of them."""
        return [self.size(a + 1, b) for a, b in pairwise([*(head.at for head in heads), self.end])]

    def spread(self, heads: Sequence[Line]) -> float:
        """Into how many equal pieces the headings in effect cut the document."""
        bodies = self.bodies(heads)
        before = self.size(0, heads[0].at) if heads else 0
        return sum(bodies) ** 2 / max(1, before**2 + sum(size**2 for size in bodies))


def with_previous(items: Sequence[T]) -> Iterator[tuple[T | None, T]]:
    return zip([None, *items], items, strict=False)


def with_next(items: Sequence[T]) -> Iterator[tuple[T, T | None]]:
    return zip(items, [*items[1:], None], strict=False)


def key(text: str) -> str:
    """What two spellings of one title share, whatever their case, punctuation and page numbers."""
    return re.sub(r"[\W_]", "", folded(re.sub(r"(?:\.\.|\s\s|\t)[. ]*\w{1,4}$|(?<=[^\W\d]) \d+$", "", text[:300])))


def tidy(title: str) -> str:
    """Return a heading's words as a title: on one line, without ornaments or a closing full stop."""
    title = re.sub(r"[ \t\n]+", " ", bare(title))
    return title[:-1] if re.search(r"(?:[^\s.]{2}|\s\w)\.$|\w:$", title) or re.fullmatch(r"\w\.", title) else title


def _line(at: int, block: Block) -> Line:
    text = block.text
    short = len(text) <= LONGEST + 40 and text.count("\n") < 3 and text != SCENE_BREAK
    text = (
        unmarked(text).strip()
        if (block.level and len(text) <= _LONGEST_HEADING) or (short and not text.startswith(_NOT_A_LINE))
        else ""
    )
    return Line(at, block, text, read_label(text) if text else None, section_name(text) if text else "")
