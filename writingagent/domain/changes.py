"""A change to the book: edits to any pages, and steps of structure."""

from typing import Literal, NamedTuple

from msgspec import Struct

from .anchors import Anchor, Remark
from .book import Unit

Origin = Literal[
    # The author's new words: typed in the app, saved from another editor, given to a command, or imported.
    "typing", "outside", "edit", "import",
    # Words that were there before, rearranged or brought back. A merge brings two sides of a text together, and a
    # rebase does so across a split or a join.
    "structure", "restore", "undo", "merge", "rebase", "rename",
    # The engine's. A revision is on the author's instruction, and a patch on the engine's own motion.
    "draft", "cards", "revision", "patch", "restyle",
    # Found with no history.
    "unknown",
]  # fmt: skip
ENGINES: tuple[Origin, ...] = ("draft", "cards", "revision", "patch", "restyle")
# These change the author's words only once they are accepted.
GUARDED: tuple[Origin, ...] = (*ENGINES, "rename")
# Where one of these clashes with what was done meanwhile, it stands, and the other side waits for review.
AUTHORS: tuple[Origin, ...] = ("typing", "outside", "edit", "merge", "rebase")
# Typing has its editor's own undo, and a first draft is taken out by `chapter redo`. To undo a rebase would lose or
# double a chapter.
UNLISTED: tuple[Origin, ...] = ("typing", "outside", "draft", "rebase")


class Edit(Struct, frozen=True, omit_defaults=True):
    """`doubt` says why it may not be wanted. Such an edit is made only if the author picks it."""

    anchor: Anchor
    text: str
    doubt: str = ""


class Source(NamedTuple):
    """One version of one unit."""

    unit: str
    version: int


class Rearrange(Struct, frozen=True, tag=True):
    """The outline as it is to be. A unit that leaves it takes its text out of the book."""

    units: tuple[Unit, ...]


class Instate(Struct, frozen=True, tag=True):
    """Put a version in the book, or with 0 take the unit's text out."""

    unit: str
    version: int


class Split(Struct, frozen=True, tag=True):
    """What follows the anchor becomes the text of `into`. The anchor's own words, such as a scene break, go."""

    at: Anchor
    into: str


class Join(Struct, frozen=True, tag=True):
    """The text of `other` goes to the end of `unit`, after the paragraph `between`."""

    unit: str
    other: str
    between: str = ""


class Change(Struct, frozen=True, omit_defaults=True):
    """`reason` is for people alone: code goes by `origin`.

    `sources` are versions that the new words come from. One that the change leads to exactly is put in the book
    itself, with its critique. `names` are a rename's, for canon to follow, and `remarks` what to check afterwards.
    Parts of one change that land at different times share an `id`, and are undone together.
    """

    origin: Origin
    reason: str
    edits: tuple[Edit, ...] = ()
    steps: tuple[Rearrange | Instate | Split | Join, ...] = ()
    sources: tuple[Source, ...] = ()
    instruction: str = ""
    model: str = ""
    usd: float | None = 0.0
    names: dict[str, str] = {}
    remarks: tuple[Remark, ...] = ()
    undoes: tuple[int, ...] = ()
    id: str = ""
