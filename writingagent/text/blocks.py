"""A parsed text: blocks made of styled runs. Every export is drawn from these."""

from collections.abc import Callable, Iterable, Iterator
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

ITALIC, BOLD, STRUCK, CODE, RAISED = 1, 2, 4, 8, 16

Role = Literal["", "title", "subtitle", "byline", "imprint", "copyright", "dedication", "epigraph", "hanging"]


class Run(Struct, frozen=True, gc=False):
    """Text in one style, where a newline is a line break. With `note`, it is only the mark of that footnote."""

    text: str
    style: int = 0
    href: str = ""
    note: int = 0


Runs = tuple[Run, ...]


class Paragraph(Struct, frozen=True):
    runs: Runs
    role: Role = ""
    anchor: str = ""

    @property
    def verse(self) -> bool:
        return not self.role and any("\n" in run.text for run in self.runs)


class Heading(Struct, frozen=True):
    """Level 1 is the highest inside a unit."""

    runs: Runs
    level: int
    anchor: str = ""


class SceneBreak(Struct, frozen=True):
    pass


class Quote(Struct, frozen=True):
    blocks: "Blocks"


class Listing(Struct, frozen=True):
    """A list, numbered from `start` if it has one."""

    items: "tuple[Blocks, ...]"
    start: int | None = None


class Code(Struct, frozen=True):
    text: str
    language: str = ""


class Table(Struct, frozen=True):
    """The first row is the head."""

    rows: tuple[tuple[Runs, ...], ...]
    aligns: tuple[str, ...]


class Figure(Struct, frozen=True):
    source: str
    alt: str
    caption: str
    label: str = ""
    anchor: str = ""

    @property
    def legend(self) -> str:
        return self.label + self.caption


class Entry(Struct, frozen=True):
    """A line of a table of contents, which points at one anchor, or with `term`, of an index.

    `places` pairs each anchor with what to call it where there are no page numbers.
    """

    text: str
    places: tuple[tuple[str, str], ...]
    number: str = ""
    level: int = 0
    term: bool = False


Block = Paragraph | Heading | SceneBreak | Quote | Listing | Code | Table | Figure | Entry
Blocks = tuple[Block, ...]


def paragraph(text: str, role: Role = "") -> Paragraph:
    return Paragraph((Run(text),), role)


def plain(runs: Iterable[Run]) -> str:
    return "".join([run.text for run in runs])


def is_running_text(block: Block) -> bool:
    """Whether it is an ordinary paragraph, after which the next one is indented."""
    return isinstance(block, Paragraph) and not (block.role or block.verse)


def opening_runs(blocks: Blocks) -> tuple[Runs, Blocks]:
    """Split off the first paragraph, which stands on the line of a bullet or of a note's number."""
    return (blocks[0].runs, blocks[1:]) if blocks and isinstance(blocks[0], Paragraph) else ((), blocks)


def leaves(blocks: Iterable[Block]) -> Iterator[Block]:
    """Yield every block that holds no other, in reading order."""
    for block in blocks:
        if isinstance(block, Quote):
            yield from leaves(block.blocks)
        elif isinstance(block, Listing):
            for item in block.items:
                yield from leaves(item)
        else:
            yield block


def prose(blocks: Iterable[Block]) -> str:
    """Return the words of the paragraphs, headings and tables, without code or markup."""
    found: list[str] = []
    for block in leaves(blocks):
        if isinstance(block, Paragraph | Heading):
            found.append(plain(block.runs))
        elif isinstance(block, Table):
            found += [" ".join(map(plain, row)) for row in block.rows]
    return "\n\n".join(found)


def with_leaves(blocks: Blocks, change: Callable[[Block], Block]) -> Blocks:
    """Return the blocks with each leaf changed."""

    def changed(block: Block) -> Block:
        if isinstance(block, Quote):
            return Quote(with_leaves(block.blocks, change))
        if isinstance(block, Listing):
            return Listing(tuple(with_leaves(item, change) for item in block.items), block.start)
        return change(block)

    return tuple(map(changed, blocks))


def with_runs(blocks: Blocks, change: Callable[[Runs], Runs]) -> Blocks:
    """Return the blocks with the runs of each paragraph, heading and cell changed."""

    def changed(block: Block) -> Block:
        if isinstance(block, Paragraph | Heading):
            return replace(block, runs=change(block.runs))
        if isinstance(block, Table):
            return Table(tuple(tuple(map(change, row)) for row in block.rows), block.aligns)
        return block

    return with_leaves(blocks, changed)
