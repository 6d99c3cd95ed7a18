"""How much of a book the check of continuity has seen."""

from msgspec import Struct

from ..domain.views import counted
from .audit import Comparisons, comparable, fact_id
from .dates import moments
from .store import Canon


class Coverage(Struct, frozen=True):
    """Of the `facts` that could clash, a model has `compared` some, in `pairs`, and some are `waiting` for it."""

    noun: str
    units: int
    unread: int
    facts: int
    compared: int
    pairs: int
    waiting: int
    events: int
    dated: int

    @property
    def is_current(self) -> bool:
        """Whether the check has seen something, and nothing waits for it."""
        return bool(self.facts) and not (self.unread or self.waiting)

    @property
    def checked(self) -> str:
        if not self.facts:
            return "nothing, since canon has no facts."
        read = counted(self.units - self.unread, self.noun)
        dated = f" and {counted(self.dated, 'dated event')}" if self.dated else ""
        paired = f"{self.compared:,} of the facts, in {counted(self.pairs, 'pair')}" if self.pairs else "no pair"
        return f"{counted(self.facts, 'fact')}{dated} from {read}, by code. A model compared {paired}."

    @property
    def unchecked(self) -> str:
        undated = self.events - self.dated
        alone = self.facts - self.compared - self.waiting
        gaps = {
            f"{counted(self.unread, self.noun)} that `sync` has yet to read": self.unread,
            f"{counted(self.waiting, 'fact')} that `consolidate` has yet to compare": self.waiting,
            f"{counted(alone, 'fact')} with no like in another {self.noun}": alone,
            f"the order of {counted(undated, 'undated event')}": undated,
            "any detail of the text that canon did not record": True,
        }
        return "; ".join(gap for gap, there in gaps.items() if there) + "."

    def __str__(self) -> str:
        return f"Checked in canon: {self.checked} Not checked there: {self.unchecked}"


def coverage(canon: Canon) -> Coverage:
    ledger = Comparisons(canon.project)
    facts = [fact_id(fact) for _, fact in canon.established() if comparable(fact)]
    present = {fact_id(fact) for _, fact in canon.established()}
    pairs = [sides for sides in ledger.pairs if present.issuperset(sides)]
    paired = {side for sides in pairs for side in sides}
    events = moments(canon)
    return Coverage(
        noun=canon.project.plan.noun,
        units=len(canon.numbers()),
        unread=len(canon.unread()),
        facts=len(facts),
        compared=sum(fact in paired and fact in ledger.compared for fact in facts),
        pairs=len(pairs),
        waiting=sum(fact not in ledger.compared for fact in facts),
        events=len(events),
        dated=sum(bool(event.date or event.weekday or event.day) for event in events),
    )
