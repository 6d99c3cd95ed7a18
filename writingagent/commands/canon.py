"""Looking into canon."""

from typing import Annotated

from msgspec import Struct

from ..domain.views import Item, Items, Note, Result, View
from .session import Session
from .table import command


class Remembered(Struct, frozen=True):
    entity: str
    statement: str
    quote: str
    unit: int
    kind: str
    verified: bool


class Memory(Result, frozen=True):
    facts: tuple[Remembered, ...]

    def view(self) -> View:
        by_entity: dict[str, list[Item]] = {}
        for fact in self.facts:
            by_entity.setdefault(fact.entity, []).append(
                Item(fact.statement, "" if fact.verified else "unverified", fact.unit, fact.quote)
            )
        return View(
            "Canon", tuple(Items(tuple(items), name) for name, items in by_entity.items()) or (Note("Canon is empty."),)
        )


@command("Canon")
def memory(
    session: Session, *, as_of: Annotated[int | None, "Show canon as it stood after this chapter."] = None
) -> Memory:
    """Show what the book has established, each fact with its chapter and quote."""
    from ..canon.store import Canon

    canon = Canon(session.project)
    canon.follow_edits()
    return Memory(
        tuple(Remembered(f.entity, f.statement, f.quote, n, f.kind, f.verified) for n, f in canon.facts(as_of))
    )
