"""A planning tick: what a model proposes for one card, repaired into children that can be run."""

from graphlib import CycleError, TopologicalSorter

from pydantic import BaseModel

from ....hosts.replies import upto
from .tree import Card, Kind

MOST_CHILDREN = 6


class Child(BaseModel):
    kind: Kind = "write"
    goal: str = upto(400)
    words: int = 0
    needs: list[int] = upto(MOST_CHILDREN, default=[])
    may_split: bool = False


class Tick(BaseModel):
    goal: str = upto(600, default="")
    atomic: bool = True
    children: list[Child] = upto(MOST_CHILDREN, default=[])


def children_from(card: Card, proposed: list[Child]) -> list[Card]:
    """Return the children in an order that their needs allow, or none if the split would gain nothing."""
    given = {number: child for number, child in enumerate(proposed[:MOST_CHILDREN], 1) if child.goal.strip()}
    kinds: dict[int, Kind] = {
        n: "think" if c.kind == "write" and card.kind != "write" else c.kind for n, c in given.items()
    }
    if card.kind == "write" and given and "write" not in kinds.values():
        last = max(given) + 1
        given[last], kinds[last] = Child(goal=card.goal, needs=list(given)), "write"
    if len(given) < 2:
        return []
    needs = _without_cycles(given, kinds)
    order: list[int] = []

    def place(number: int) -> None:
        if number not in order:
            for needed in needs[number]:
                place(needed)
            order.append(number)

    for number in given:
        place(number)
    ids = {number: f"{card.id}.{position}" for position, number in enumerate(order, 1)}
    return [
        Card(
            ids[n],
            kinds[n],
            given[n].goal.strip(),
            max(0, given[n].words),
            tuple(ids[needed] for needed in needs[n]),
            atomic=None if kinds[n] == "write" or given[n].may_split else True,
        )
        for n in order
    ]


def _without_cycles(given: dict[int, Child], kinds: dict[int, Kind]) -> dict[int, list[int]]:
    """Keep each need that names a real sibling and closes no loop. Prose keeps the order that it was given in."""
    writes = [number for number in given if kinds[number] == "write"]
    graph = {number: [w for w in writes if w < number] if number in writes else [] for number in given}
    needs: dict[int, list[int]] = {number: [] for number in given}
    for number, needed in sorted(
        ((n, k) for n, c in given.items() for k in set(c.needs) & given.keys()), key=lambda e: (e[1] > e[0], e)
    ):
        try:
            TopologicalSorter(graph | {number: [*graph[number], needed]}).prepare()
        except CycleError:
            continue
        graph[number].append(needed)
        needs[number].append(needed)
    return needs
