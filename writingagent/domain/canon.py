"""What a book has established."""

from typing import Literal

from msgspec import Struct

EntityKind = Literal["character", "location", "object", "faction", "thread", "event"]
FactKind = Literal["trait", "possession", "relationship", "knowledge", "status", "event", "rule"]


class Fact(Struct, frozen=True):
    """One line on an entity's page. `unit` and `ended` are unit ids; the plan's and the author's have no unit."""

    entity: str
    statement: str
    kind: FactKind = "trait"
    unit: str = ""
    quote: str = ""
    ended: str = ""
    verified: bool = True
    withdrawn: bool = False
    by_author: bool = False


class Entity(Struct, frozen=True):
    """A canon page. `notes` is whatever prose the author wrote on it."""

    name: str
    kind: str
    path: str
    aliases: tuple[str, ...] = ()
    facts: tuple[Fact, ...] = ()
    notes: str = ""
