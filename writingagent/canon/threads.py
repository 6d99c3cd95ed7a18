"""Where each thread of the story stands."""

from collections import defaultdict
from typing import Literal

from msgspec import Struct

from ..domain.canon import Entity
from .store import Canon, Numbered

QUIET_FOR = 10
_CLOSED = ("resolved", "closed", "done", "dropped", "paid off")


class Thread(Struct, frozen=True):
    """`steps` are its facts in the book's order. `first` and `last` are unit numbers, or 0 if it is only planned."""

    entity: Entity
    state: Literal["open", "paid off", "closed by you"]
    steps: tuple[Numbered, ...]
    first: int
    last: int


def threads(canon: Canon, as_of: int | None = None) -> list[Thread]:
    """Return the threads begun by then. A `status` in a page's front matter outranks what was read."""
    pages = {entity.name: entity for entity in canon.entities() if entity.kind == "thread"}
    steps: dict[str, list[Numbered]] = defaultdict(list)
    for number, fact in canon.facts(as_of) if pages else ():
        if fact.entity in pages:
            steps[fact.entity].append((number, fact))
    found = []
    for name, entity in pages.items():
        if steps[name] or entity.noted:
            numbers = [number for number, _ in steps[name] if number] or [0]
            paid = entity.status != "open" and any(f.kind == "payoff" for n, f in steps[name] if n == numbers[-1])
            state = "closed by you" if entity.status in _CLOSED else "paid off" if paid else "open"
            found.append(Thread(entity, state, tuple(steps[name]), numbers[0], numbers[-1]))
    return sorted(found, key=lambda thread: thread.first)


def without_payoff(canon: Canon) -> list[Thread]:
    """Return the open threads that have gone quiet, or all of them once every unit is written."""
    written, project = len(canon.numbers()), canon.project
    whole = written >= project.planned_units
    return [t for t in threads(canon) if t.state == "open" and (whole or written - t.last >= QUIET_FOR)]
