"""The one parsed document that every format is drawn from."""

from typing import Literal

from msgspec import Struct

from ..text.blocks import Blocks
from .pictures import Picture

Place = Literal["front", "body", "back"]
Layout = Literal["book", "article", "manuscript"]
DEMO_LABEL = "Scripted demo: this text ships with Writing Agent. No model wrote it for you."


class Division(Struct, frozen=True):
    """A chapter, a part's title page, or a page of matter. `kind` is `chapter`, `part` or the matter's name.

    A run with `note` n in `blocks` refers to `notes[n - 1]`.
    """

    anchor: str
    kind: str
    place: Place
    title: str
    blocks: Blocks
    notes: tuple[Blocks, ...] = ()
    number: str = ""
    label: str = ""
    unit: int = 0

    @property
    def name(self) -> str:
        """What a table of contents calls it."""
        return f"{self.number}. {self.title}" if self.number else self.title


class Book(Struct, frozen=True):
    """`pictures` maps each figure's source, a file name of our own making, to the picture."""

    title: str
    language: str
    layout: Layout
    fiction: bool
    facts: dict[str, str]
    sections: tuple[Division, ...]
    pictures: dict[str, Picture]
    cover: Picture | None
    identifier: str
    description: str
    keywords: tuple[str, ...]
    demo: bool
    notices: tuple[str, ...]

    @property
    def author(self) -> str:
        return self.facts.get("author", "")

    @property
    def chapters(self) -> list[Division]:
        return [section for section in self.sections if section.kind == "chapter"]
