"""The entity graph. It is worked out from the pages and the text, so it cannot go stale."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from ..domain.anchors import Anchor, Quoting
from ..domain.canon import Entity, Fact
from .names import Names
from .store import Canon

Relation = Literal["appears in", "knows", "possesses", "advances", "foreshadows", "causes", "mentions"]
_HALF_LIFE = 15


class Edge(Struct, Quoting, frozen=True):
    """An end is a page's name or a unit's. `unit` and `anchor` say where the text shows it."""

    source: str
    relation: Relation
    target: str
    unit: int = 0
    anchor: Anchor = Anchor()


def appearances(canon: Canon, as_of: int | None = None) -> dict[str, Counter[int]]:
    """For each page, how often each unit names it. A unit's viewpoint appears in it even if never named."""
    names, found = canon.names(), defaultdict(Counter)
    for unit, chapter in canon.project.manuscript.chapters():
        if as_of is None or unit.number <= as_of:
            for mention in names.mentions(chapter.text):
                found[mention.entity.name][unit.number] += 1
            if unit.viewpoint and (teller := names.find(unit.viewpoint)):
                found[teller.name][unit.number] = found[teller.name][unit.number] or 1
    return dict(found)


def salience(canon: Canon, as_of: int | None = None) -> dict[str, float]:
    """Score each page from 0 to 1 by how many units add to it or link to it, the recent ones counting most."""
    names, facts = canon.names(), canon.facts(as_of)
    units: dict[str, set[int]] = defaultdict(set)
    for number, fact in facts:
        for name in (fact.entity, *(e.name for link in fact.links if (e := names.exact(link)))):
            units[name].add(number)
    now = facts[-1][0] if facts else 0
    scores = {name: sum(1 + 2 ** (((n or now) - now) / _HALF_LIFE) * 2 for n in seen) for name, seen in units.items()}
    most = max(scores.values(), default=1)
    return {name: round(score / most, 2) for name, score in scores.items()}


def named_in(fact: Fact, names: Names) -> list[Entity]:
    """Return the other pages that a fact links to or names."""
    found = [*filter(None, map(names.exact, fact.links)), *(m.entity for m in names.mentions(fact.statement))]
    return [entity for entity in dict.fromkeys(found) if entity.name != fact.entity]


def edges(canon: Canon, as_of: int | None = None) -> list[Edge]:
    names, noun = canon.names(), canon.project.plan.noun
    notes = [(0, note) for entity in canon.entities() for note in entity.noted]
    found = [edge for number, fact in canon.facts(as_of) + notes for edge in _edges_of(number, fact, names, noun)]
    seen = appearances(canon, as_of)
    return found + [Edge(name, "appears in", f"{noun} {n}", n) for name in seen for n in sorted(seen[name])]


def _edges_of(number: int, fact: Fact, names: Names, noun: str) -> Iterator[Edge]:
    if fact.kind in ("setup", "advance", "payoff"):
        relation = "foreshadows" if fact.kind == "setup" else "advances"
        yield Edge(f"{noun} {number}", relation, fact.entity, number, fact.anchor)
    own = names.exact(fact.entity)
    for other in named_in(fact, names):
        ends, relation = (fact.entity, other.name), "mentions"
        if fact.kind == "cause":
            ends, relation = ends[::-1], "causes"
        elif fact.kind == "possession" and other.kind != "character":
            relation = "possesses"
        elif fact.kind == "possession" and own and own.kind != "character":
            ends, relation = ends[::-1], "possesses"
        elif fact.kind in ("relationship", "knowledge"):
            relation = "knows"
        yield Edge(ends[0], relation, ends[1], number, fact.anchor)
