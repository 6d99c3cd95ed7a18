"""What a book has established."""

from typing import Literal

from msgspec import Struct

EntityKind = Literal["character", "location", "object", "faction", "thread", "event"]
# "unaware" is something that the character does not know yet. The last three are the steps of a thread.
FactKind = Literal[
    "trait", "possession", "relationship", "knowledge", "unaware", "status", "event", "cause", "rule", "voice",
    "setup", "advance", "payoff",
]  # fmt: skip


class Fact(Struct, frozen=True):
    """One line on an entity's page. `unit` and `ended` are unit ids; the plan's and the author's have no unit.

    `ending` quotes the words that ended it, and `lapsed` says that they are gone. `repeats` is the mark of an earlier
    fact that says the same. `named` is the name it was found under, `links` the pages it links to, and `mark` a
    fingerprint of the statement as it was first written.
    """

    entity: str
    statement: str
    kind: FactKind = "trait"
    unit: str = ""
    quote: str = ""
    ended: str = ""
    verified: bool = True
    withdrawn: bool = False
    by_author: bool = False
    attribute: str = ""
    value: str = ""
    ending: str = ""
    lapsed: bool = False
    repeats: str = ""
    named: str = ""
    links: tuple[str, ...] = ()
    mark: str = ""


class Entity(Struct, frozen=True, eq=False):
    """A canon page. `noted` is the prose that the author wrote on it, and `problem` says why it must not be written.

    `distinct` names those it must never merge with, and `formerly` the names that it had before a rename.
    """

    name: str
    kind: str
    path: str
    aliases: tuple[str, ...] = ()
    facts: tuple[Fact, ...] = ()
    noted: tuple[Fact, ...] = ()
    status: str = ""
    distinct: tuple[str, ...] = ()
    formerly: tuple[str, ...] = ()
    problem: str = ""

    @property
    def names(self) -> tuple[str, ...]:
        return self.name, *self.aliases


class Summary(Struct, frozen=True):
    """`read` fingerprints the text that was summarised. A page from format 1 may have it `renamed`, by `names`, too."""

    text: str = ""
    read: str = ""
    by_author: bool = False
    renamed: str = ""
    names: dict[str, str] = {}
    problem: str = ""


class Reading(Struct, frozen=True):
    """What one unit establishes: facts with the kinds of their entities, aliases by name, and endings by mark."""

    summary: str
    facts: tuple[tuple[str, Fact], ...]
    aliases: tuple[tuple[str, str], ...] = ()
    endings: tuple[tuple[str, str], ...] = ()


class Contradiction(Struct, frozen=True):
    """Two things that cannot both be true, the earlier first. A side that is no line of canon has no mark."""

    id: str
    reason: str
    first: Fact
    second: Fact
