"""Taking in edits, and looking things up."""

from typing import Annotated, Any

from msgspec import Struct, to_builtins

from ..brain.journal import add_up
from ..domain.errors import BadInput
from ..domain.events import Noticed
from ..domain.questions import confirm
from ..domain.views import Action, Item, Items, Note, Result, View, counted, dollars
from . import money
from .session import Session
from .table import command

_LONGEST_QUERY = 1000


class Match(Struct, frozen=True):
    """A passage, or with `entity` a line of canon. `quote` is the exact text to go to in the unit."""

    unit: int
    text: str
    quote: str
    entity: str


class Matches(Result, frozen=True):
    query: str
    matches: tuple[Match, ...]

    def data(self) -> Any:
        return to_builtins(self.matches)

    def view(self) -> View:
        prose = tuple(Item(m.text, "", m.unit, m.quote) for m in self.matches if not m.entity)
        canon = tuple(
            Item(m.text, "", m.unit, m.quote, actions=(Action("Open its page", "canon show", {"name": m.entity}),))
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
    from ..canon.search import search
    from ..canon.store import Canon

    if len(words := " ".join(query)) > _LONGEST_QUERY or limit < 1:
        raise BadInput(f"Search for at most {_LONGEST_QUERY:,} characters, with a limit of 1 or more.")
    canon = Canon(session.project)
    canon.follow_edits()
    return Matches(words, tuple(Match(f.unit, f.text, f.quote, f.entity) for f in search(canon, words, limit)))


class Synced(Result, frozen=True):
    """Units are given by number. `usd` is what this sync cost."""

    edited: tuple[int, ...]
    read: tuple[int, ...]
    unread: tuple[int, ...]
    problems: tuple[str, ...]
    usd: float | None
    estimate: float | None
    changed_facts: int
    noun: str
    failed: bool = False

    def view(self) -> View:
        price = f", for about {dollars(self.estimate)}" if self.estimate and not self.read else ""
        lines = {
            f"Took in your edits to {counted(len(self.edited), self.noun)}.": self.edited,
            f"Canon read {counted(len(self.read), self.noun)}. Cost: {dollars(self.usd)}.": self.read,
            f"Still to read: {counted(len(self.unread), self.noun)}{price}.": self.unread,
            f"{counted(self.changed_facts, 'fact')} changed, which other passages may rely on.": self.changed_facts,
        }
        notes = [Note(line) for line, shown in lines.items() if shown] or [Note("Canon is up to date.", "good")]
        steps = (Action("Read them", "sync"),) if self.unread else ()
        if self.changed_facts:
            steps += (Action("See what relied on the changed facts", "impact"),)
        if self.read:
            steps += (Action("Check continuity", "consolidate"), Action("Browse canon", "canon"))
        return View("", (*notes, *(Note(problem, "warn") for problem in self.problems)), steps)

    @property
    def exit_status(self) -> int:
        return 3 if self.failed else 0


@command("Canon", "spends")
async def sync(
    session: Session, *, price: Annotated[bool, "Take in edits and give the price, but read nothing."] = False
) -> Synced:
    """Take in outside edits, and read any chapter that canon has not seen. The price is shown first."""
    import asyncio

    from ..canon.altered import altered
    from ..canon.store import Canon
    from ..engine.studio import take_in_edits

    project = session.project
    canon, noun = Canon(project), project.plan.noun
    edited = await asyncio.to_thread(take_in_edits, project, session.emit)
    read = []
    usd = 0.0
    estimate = 0.0
    failed = False
    if unread := canon.unread():
        async with session.studio() as studio:
            from ..engine.reading import read_units

            estimate = (await money.estimate(session)).sync_usd
            before = len(project.ledger.charges())
            cost = "The model's price is not known" if estimate is None else f"It should cost about {dollars(estimate)}"
            quote = f"Canon has {counted(len(unread), noun)} to read. {cost}."
            asks = session.author.present and not price
            if not asks:
                session.emit(Noticed(quote))
            if not price and (not asks or await confirm(session.author, f"{quote} Go ahead?", default=True)):
                with project.running():
                    read = await read_units(studio, unread)
                usd = add_up(*(c.usd for c in project.ledger.charges()[before:]))
                failed = len(read) < len(unread)
    return Synced(
        edited=edited,
        read=tuple(unit.number for unit in read),
        unread=tuple(unit.number for unit in canon.unread()),
        problems=tuple(canon.problems()),
        usd=usd,
        estimate=estimate,
        changed_facts=len(altered(canon)),
        noun=noun,
        failed=failed,
    )
