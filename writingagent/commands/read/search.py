"""Looking words up in the text and in canon."""

from typing import Annotated, Any

from msgspec import Struct, to_builtins

from ...domain.anchors import Anchor, Quoting
from ...domain.errors import BadInput
from ...domain.views import Action, Item, Items, Note, Result, View, with_quotes
from ..session import Session
from ..table import command

_LONGEST_QUERY = 1000


class Match(Struct, Quoting, frozen=True):
    """A passage, or with `entity` a line of canon. `anchor` is the place to go to in the unit."""

    unit: int
    text: str
    anchor: Anchor
    entity: str


class Matches(Result, frozen=True):
    query: str
    matches: tuple[Match, ...]

    def data(self) -> Any:
        return with_quotes(to_builtins(self.matches))

    def view(self) -> View:
        prose = tuple(Item(m.text, "", m.unit, m.quote, anchor=m.anchor) for m in self.matches if not m.entity)
        canon = tuple(
            Item(
                m.text,
                "",
                m.unit,
                m.quote,
                actions=(Action("Open its page", "canon show", {"name": m.entity}),),
                anchor=m.anchor,
            )
            for m in self.matches
            if m.entity
        )
        blocks = tuple(Items(items, name) for name, items in (("In the text", prose), ("In canon", canon)) if items)
        return View(f"Search: {self.query}", blocks or (Note("Nothing in the text or in canon has those words."),))


@command("Read")
def search(
    session: Session,
    query: Annotated[list[str], "The words to find. The last may be unfinished."],
    *,
    limit: Annotated[int, "The most results to give."] = 50,
) -> Matches:
    """Find words in the text and in canon, whatever their case, accents or endings."""
    from ...canon.search import search
    from ...canon.store import Canon

    if len(words := " ".join(query)) > _LONGEST_QUERY or limit < 1:
        raise BadInput(f"Search for at most {_LONGEST_QUERY:,} characters, with a limit of 1 or more.")
    canon = Canon(session.project)
    canon.follow_edits()
    return Matches(words, tuple(Match(f.unit, f.text, f.anchor, f.entity) for f in search(canon, words, limit)))
