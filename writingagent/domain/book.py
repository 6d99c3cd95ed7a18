"""A piece of writing as planned: its plan and its units."""

import re
from typing import Literal

from msgspec import Struct

Mode = Literal["book", "article"]
UnitState = Literal["planned", "drafted", "review", "committed"]
Phase = Literal["planning", "outline", "writing", "review", "finishing", "done"]

MOST_UNITS = 5_000
MOST_WORDS = 10_000_000


class Plan(Struct, frozen=True):
    """`plan.md`: a few fields that code needs, and a body that prompts get word for word."""

    title: str = ""
    mode: Mode = "book"
    fiction: bool = True
    language: str = ""
    genre: str = ""
    audience: str = ""
    units: int = 0
    words: int = 0
    body: str = ""

    @property
    def noun(self) -> str:
        """What a unit is called in this piece."""
        return "chapter" if self.mode == "book" else "section"

    @property
    def goal(self) -> str:
        """The thesis or premise, in a line."""
        return " ".join((self.section("Claim") or self.section("Premise") or self.section("Topic")).split())

    @property
    def brief(self) -> str:
        """What the author asked for, in their own words."""
        return "\n".join([self.section("Topic"), self.section("The author's brief")]).strip()

    def section(self, heading: str) -> str:
        """Return the text under a heading of the body."""
        found = re.search(rf"^#+ *{re.escape(heading)} *\n(.*?)(?=^#+ |\Z)", self.body, re.M | re.S | re.I)
        return found[1].strip() if found else ""


class Unit(Struct, frozen=True):
    """A chapter or section, as its blueprint. `id` never changes; `number` is its place in the outline."""

    id: str
    title: str
    number: int = 0
    purpose: str = ""
    beats: tuple[str, ...] = ()
    cast: tuple[str, ...] = ()
    viewpoint: str = ""
    setup: str = ""
    payoff: str = ""
    emotion: str = ""
    depends_on: tuple[str, ...] = ()
    words: int = 0
    part: str = ""
    counterargument: bool = False
    unnumbered: bool = False
    locked: bool = False
    notes: str = ""


def named(noun: str, number: int, title: str, between: str = ", ") -> str:
    """Return "chapter 4, Low Water", leaving out a title that only repeats the number."""
    place = f"{noun} {number}"
    return place if title.casefold() == place.casefold() else f"{place}{between}{title}"


class Instruction(Struct, frozen=True):
    """Something the author told the engine. With a unit's id it was given about that unit."""

    text: str
    unit: str = ""


class Section(Struct, frozen=True):
    """A headed part of a prompt, with the reason that it is there, or else `reasons`: one for each line."""

    heading: str
    text: str
    why: str = ""
    reasons: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"## {self.heading}\n{self.text}"
