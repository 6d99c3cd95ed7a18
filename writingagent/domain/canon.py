"""What a book has established."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from .anchors import Anchor, Remark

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
    fingerprint of the statement as it was first written. Only a quote that is repeated has `before` and `after`.
    `read_in` is the unit that the quote has moved from, until its present one is read.

    `revealed` says that its ending showed it never to have been true. `against` is the mark of an earlier fact that its
    reader found it at odds with. An event has the `date`, `weekday` and `days_later` that the text gives it.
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
    before: str = ""
    after: str = ""
    read_in: str = ""
    revealed: bool = False
    against: str = ""
    topic: str = ""
    date: str = ""
    weekday: str = ""
    days_later: int | None = None
    flashback: bool = False

    @property
    def is_false(self) -> bool:
        """Whether the book has revealed that this was only believed."""
        return self.revealed and bool(self.ended) and not self.lapsed

    @property
    def anchor(self) -> Anchor:
        return Anchor(self.quote, self.unit, self.before, self.after, bool(self.before or self.after))

    def at(self, anchor: Anchor) -> "Fact":
        """Return the fact as resting on those words."""
        before, after = (anchor.before, anchor.after) if anchor.repeated else ("", "")
        return replace(self, unit=anchor.page, quote=anchor.quote, before=before, after=after)


class Entry(Struct, frozen=True):
    """What makes a thread's page a planned clue, promise or secret.

    Its places are unit ids, or numbers where the unit is not outlined yet. `known` gives who knows a secret, and from
    which unit; one who has known all along has none.
    """

    kind: str
    plant: str = ""
    payoff: str = ""
    known: tuple[tuple[str, str], ...] = ()


class Entity(Struct, frozen=True, eq=False):
    """A canon page. `noted` is the prose that the author wrote on it, and `problem` says why it must not be written.

    `distinct` names those it must never merge with, and `formerly` the names that it had before a rename. `planned`
    is its part of the story bible: what is meant to be so, which the text may not have shown.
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
    planned: str = ""
    entry: Entry | None = None

    @property
    def names(self) -> tuple[str, ...]:
        return self.name, *self.aliases


class Reliance(Remark, frozen=True):
    """A remark on words that may rely on a fact that has changed. Its `fix`, if any, is their `paragraph` as mended.

    `review` is the id of its waiting patch. One that is not `certain` may only share words with the fact.
    """

    paragraph: Anchor = Anchor()
    review: str = ""

    @property
    def certain(self) -> bool:
        return bool(self.review)


class Summary(Struct, frozen=True):
    """`read` fingerprints the text that was summarised. A page from format 1 may have it `renamed`, by `names`, too."""

    text: str = ""
    read: str = ""
    by_author: bool = False
    renamed: str = ""
    names: dict[str, str] = {}
    problem: str = ""


class Reading(Struct, frozen=True):
    """What one unit establishes: facts with the kinds of their entities, aliases by name, and endings by mark.

    `revealed` holds the marks of the endings that are revelations, and `narrator` names whoever says "I".
    """

    summary: str
    facts: tuple[tuple[str, Fact], ...]
    aliases: tuple[tuple[str, str], ...] = ()
    endings: tuple[tuple[str, str], ...] = ()
    revealed: tuple[str, ...] = ()
    narrator: str = ""


class Contradiction(Struct, frozen=True):
    """Two things that cannot both be true, the earlier first. A side that is no line of canon has no mark."""

    id: str
    reason: str
    first: Fact
    second: Fact
