"""Where each thread of the story stands."""

from collections import defaultdict
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from ..domain.canon import Entity
from .promises import Promise, flaw_in, is_closed, promises
from .store import Canon, Numbered

QUIET_FOR = 10


class Thread(Struct, frozen=True):
    """`steps` are its facts in the book's order. `first` and `last` are unit numbers, or 0 if it is only planned.

    `promise` is its entry in the ledger. If the text has not kept that, `fault` says how, and `missed` in which unit.
    """

    entity: Entity
    state: Literal["open", "paid off", "closed by you"]
    steps: tuple[Numbered, ...]
    first: int
    last: int
    promise: Promise | None = None
    fault: str = ""
    missed: int = 0


def threads(canon: Canon, as_of: int | None = None) -> list[Thread]:
    """Return the threads begun by then. A `status` in a page's front matter outranks what was read."""
    pages = {entity.name: entity for entity in canon.entities() if entity.kind == "thread"}
    steps: dict[str, list[Numbered]] = defaultdict(list)
    for number, fact in canon.facts(as_of) if pages else ():
        if fact.entity in pages:
            steps[fact.entity].append((number, fact))
    found, ledger = [], {promise.page.path: promise for promise in promises(canon)}
    for name, entity in pages.items():
        if steps[name] or entity.noted or entity.planned:
            numbers = [number for number, _ in steps[name] if number] or [0]
            paid = entity.status != "open" and any(f.kind == "payoff" for n, f in steps[name] if n == numbers[-1])
            state = "closed by you" if is_closed(entity) else "paid off" if paid else "open"
            thread = Thread(entity, state, tuple(steps[name]), numbers[0], numbers[-1], ledger.get(entity.path))
            found.append(_held_to_the_ledger(canon, thread, as_of))
    return sorted(found, key=lambda thread: thread.first or (thread.promise.plant if thread.promise else 0))


def without_payoff(canon: Canon) -> list[Thread]:
    """Return the open threads that have gone quiet, or all of them once every unit is written."""
    written, project = len(canon.numbers()), canon.project
    whole = written >= project.planned_units

    def is_loose(thread: Thread) -> bool:
        if thread.promise:
            return bool(thread.fault)
        return thread.state == "open" and (whole or written - thread.last >= QUIET_FOR)

    return list(filter(is_loose, threads(canon)))


def _held_to_the_ledger(canon: Canon, thread: Thread, as_of: int | None) -> Thread:
    """Only a unit that canon has read can be said to lack something."""
    if not (promise := thread.promise):
        return replace(thread, fault=thread.entity.problem)
    if flaw := flaw_in(promise, canon.project):
        return replace(thread, fault=flaw)
    noun, units = canon.project.plan.noun, canon.project.units[:as_of]

    def is_read(number: int) -> bool:
        chapter = canon.project.manuscript.chapter(units[number - 1]) if 0 < number <= len(units) else None
        return chapter is not None and canon.summary(units[number - 1]).read == chapter.digest

    shown = [number for number, _ in thread.steps if number]
    paid = [number for number, fact in thread.steps if number and fact.kind == "payoff"]
    if promise.kind == "secret" and paid and paid[0] < promise.payoff:
        fault, missed = f"It comes out in {noun} {paid[0]}, and was to be kept until {promise.payoff}.", paid[0]
    elif (
        promise.kind != "secret"
        and is_read(promise.plant)
        and not any(n < max(promise.payoff, promise.plant + 1) for n in shown)
    ):
        fault, missed = (
            f"It was to be planted in {noun} {promise.plant}, and canon has no record of it there.",
            promise.plant,
        )
    elif is_read(promise.payoff) and not paid:
        fault, missed = (
            f"It was to pay off in {noun} {promise.payoff}, and canon has no record of that.",
            promise.payoff,
        )
    else:
        return replace(thread, state="paid off") if paid and thread.entity.status != "open" else thread
    return replace(thread, fault=fault, missed=missed)
