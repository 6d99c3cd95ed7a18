"""A place in the text, and what is said about one."""

from typing import Literal, NamedTuple

from msgspec import Struct

Span = tuple[int, int]


class Anchor(Struct, frozen=True, omit_defaults=True):
    """The lasting address of some words, or with no `quote` of a point between words.

    `page` is a unit's id, or a file's path from the project's folder. The words stood at `start` in the text whose
    digest is `basis`, from which they are carried through each later version. Without that text, `before` and `after`
    tell them from their copies, if they were `repeated`. A bare quote is an anchor that nobody has placed yet.
    """

    quote: str = ""
    page: str = ""
    before: str = ""
    after: str = ""
    repeated: bool = False
    basis: str = ""
    start: int = 0

    @property
    def span(self) -> Span:
        return self.start, self.start + len(self.quote)

    @property
    def which(self) -> str:
        """Tells a model which copy is meant, if there are several and that is known."""
        if not self.repeated or not (self.before or self.after):
            return ""
        return f"It stands more than once. The one meant comes after: {self.before.strip() or '(the start)'}"


class Quoting:
    """Gives a record that holds an anchor its `quote`, which is all that programs are shown of it."""

    __slots__ = ()
    anchor: Anchor

    @property
    def quote(self) -> str:
        return self.anchor.quote


class Remark(Struct, Quoting, frozen=True):
    """Something said about a place: a finding, a point of a report, a thing to check.

    `verified` says that code found the quote. `unit` is the number that its page has now, for showing it.
    """

    kind: str
    text: str
    anchor: Anchor = Anchor()
    fix: str = ""
    by: Literal["engine", "author"] = "engine"
    verified: bool = True
    weight: int = 0
    unit: int = 0

    @property
    def instruction(self) -> str:
        """The request for a revision that makes the fix."""
        where = f" The passage: “{self.quote}” {self.anchor.which}" if self.quote and self.verified else ""
        return f"{self.fix} The reason: {self.text}{where}".rstrip()


class Mark(NamedTuple):
    """A span of the text in hand, to be underlined. It holds for that text alone, and is never stored."""

    start: int
    end: int
    rule: str
    note: str
