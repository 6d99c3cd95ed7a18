"""What a result looks like, free of any front end. All strings are plain text unless marked as markdown."""

from typing import Any, Literal

from msgspec import Struct, to_builtins

from .anchors import Anchor

Tone = Literal["", "good", "warn", "bad"]


class Action(Struct, frozen=True):
    """A command that can be run from here. A front end asks for any required argument that is left out.

    `project` names the project to run it on, where that may not be the one in hand.
    """

    label: str
    command: str
    arguments: dict[str, Any] = {}
    project: str = ""


class Item(Struct, frozen=True):
    """One entry of a list. With `unit` and `quote` it links to that place in the manuscript, or in `project`'s.

    With an `anchor`, the link leads to the right copy of the quote, wherever that has moved.
    """

    text: str
    detail: str = ""
    unit: int = 0
    quote: str = ""
    tone: Tone = ""
    actions: tuple[Action, ...] = ()
    project: str = ""
    anchor: Anchor | None = None

    @property
    def target(self) -> Anchor:
        return self.anchor if self.anchor and self.quote else Anchor(self.quote)

    @property
    def reading(self) -> Action:
        """What follows the link when its project is not the one that is open."""
        return Action("Read it", "read", {"chapter": self.unit}, self.project)


class Note(Struct, frozen=True, tag=True):
    text: str
    tone: Tone = ""


class Prose(Struct, frozen=True, tag=True):
    markdown: str


class Fields(Struct, frozen=True, tag=True):
    pairs: tuple[tuple[str, str], ...]
    heading: str = ""


class Items(Struct, frozen=True, tag=True):
    items: tuple[Item, ...]
    heading: str = ""


class Table(Struct, frozen=True, tag=True):
    columns: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    heading: str = ""


class Bars(Struct, frozen=True, tag=True):
    """A chart: each bar is a label, a size, and the size as it should be read."""

    bars: tuple[tuple[str, float, str], ...]
    heading: str = ""


class Hunk(Struct, frozen=True):
    """An edit, by the number that the author takes it by. One with a `doubt` is made only if they pick it."""

    number: int
    start: int
    end: int
    text: str
    doubt: str = ""


class Changes(Struct, frozen=True, tag=True):
    """Two texts, to be shown as their differences: the given `edits` to the first, or else all of them."""

    before: str
    after: str
    heading: str = ""
    edits: tuple[Hunk, ...] = ()


Block = Note | Prose | Fields | Items | Table | Bars | Changes


class View(Struct, frozen=True):
    title: str
    blocks: tuple[Block, ...] = ()
    next: tuple[Action, ...] = ()


class Result(Struct, frozen=True):
    """What a command returns: its fields for programs, and a view for people."""

    def view(self) -> View:
        return View("Done.")

    def data(self) -> Any:
        """The document that `--json` prints."""
        return with_quotes(to_builtins(self))

    @property
    def exit_status(self) -> int:
        return 0


class Done(Result, frozen=True):
    """The result of a command that only has something to say."""

    message: str
    next: tuple[Action, ...] = ()

    def view(self) -> View:
        return View("", (Note(self.message),), self.next)


def with_quotes(data: Any) -> Any:
    """Give programs an anchor as its quote alone."""
    if isinstance(data, list | tuple):
        return [with_quotes(item) for item in data]
    if not isinstance(data, dict):
        return data
    shown = {key: with_quotes(value) for key, value in data.items()}
    if "anchor" in data and isinstance(anchor := data["anchor"], dict | None):
        del shown["anchor"]
        shown.setdefault("quote", (anchor or {}).get("quote", ""))
    return shown


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def dollars(usd: float | None) -> str:
    if usd is None:
        return "unknown"
    return f"${usd:.4f}" if 0 < usd < 0.01 else f"${usd:,.2f}"


def labelled(title: str, *, demo: bool) -> str:
    """The demo says what it is wherever it shows."""
    return f"{title} (scripted demo)" if demo else title
