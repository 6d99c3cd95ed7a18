"""Taking in edits, and reading them into canon."""

from typing import Annotated

from ...brain.journal import add_up
from ...domain.events import Noticed
from ...domain.questions import confirm
from ...domain.views import Action, Note, Result, View, counted, dollars
from ..read import money
from ..session import Session
from ..table import command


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

    from ...canon.altered import altered
    from ...canon.store import Canon
    from ...engine.intake import take_in_edits

    project = session.project
    canon, noun = Canon(project), project.plan.noun
    edited = tuple(sorted({*session.taken_in, *await asyncio.to_thread(take_in_edits, project, session.emit)}))
    read = []
    usd = 0.0
    estimate = 0.0
    failed = False
    if unread := canon.unread():
        async with session.context() as context:
            from ...engine.sync import read_units

            estimate = (await money.estimate(session)).sync_usd
            before = len(project.ledger.charges())
            cost = "The model's price is not known" if estimate is None else f"It should cost about {dollars(estimate)}"
            quote = f"Canon has {counted(len(unread), noun)} to read. {cost}."
            asks = session.author.present and not price
            if not asks:
                session.emit(Noticed(quote))
            if not price and (not asks or await confirm(session.author, f"{quote} Go ahead?", default=True)):
                with project.running():
                    read = await read_units(context, unread)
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
