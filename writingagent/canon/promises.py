"""The ledger of clues, promises and secrets: where each is due, and how it stands in the text."""

from pathlib import Path

from msgspec import Struct

from ..brain import files
from ..brain.pages import amend_page
from ..brain.project import Project
from ..brain.steps import Steps
from ..domain.canon import Entity, Fact
from ..text.paragraphs import paragraphs
from ..text.quotes import locate
from ..text.terms import stems
from .store import Canon

_MOST_PARAGRAPHS = 3


class Promise(Struct, frozen=True):
    """An entry of the ledger, with its places as unit numbers. 0 is none, and for `known` it is from the start."""

    page: Entity
    kind: str
    plant: int
    payoff: int
    known: tuple[tuple[str, int], ...]

    def knowers(self, number: int) -> list[str]:
        """Return who knows it before that unit begins."""
        return [name for name, since in self.known if since < number]


def promises(canon: Canon) -> list[Promise]:
    """Return the entries that the author has not closed, in the order in which they are planted."""
    entries = [(page, page.entry) for page in canon.entities() if page.entry and not is_closed(page)]
    numbers = _numbers(canon.project) if entries else {}

    def number(place: str) -> int:
        return int(place) if place.isdecimal() and len(place) < 8 else numbers.get(place, 0)

    found = [
        Promise(page, e.kind, number(e.plant), number(e.payoff), tuple((who, number(at)) for who, at in e.known))
        for page, e in entries
    ]
    return sorted(found, key=lambda promise: (promise.plant, promise.payoff))


def flaw_in(promise: Promise, project: Project) -> str:
    """Say what is wrong with an entry itself, whatever the text says."""
    entry, noun = promise.page.entry, project.plan.noun
    if promise.kind not in ("clue", "promise", "secret"):
        return f"Its ledger is “{promise.kind}”, and should be clue, promise or secret."
    written = {"plant": entry.plant, "payoff": entry.payoff} if entry else {}
    for key, number in (("plant", promise.plant), ("payoff", promise.payoff)):
        if written.get(key) and not 0 < number <= project.planned_units:
            return f"Its {key}, {written[key]}, is no {noun} of this book."
    if not promise.payoff:
        return f"It names no {noun} as its payoff."
    if promise.payoff < promise.plant:
        return f"It is to pay off in {noun} {promise.payoff}, before it is planted in {promise.plant}."
    return ""


def is_closed(page: Entity) -> bool:
    return page.status in ("resolved", "closed", "done", "dropped", "paid off")


def planted(canon: Canon, promise: Promise, before: int) -> list[tuple[int, str]]:
    """Return the paragraphs in which the reader has met it before that unit, each with its unit's number.

    Where canon has no quote from the unit that was to plant it, the paragraph closest to its detail is given.
    """
    units = {unit.id: unit for unit in canon.project.units[: before - 1]}
    facts: list[Fact] = [f for f in promise.page.facts if f.quote and f.unit in units and not f.withdrawn]
    found = []
    for fact in sorted(facts, key=lambda fact: units[fact.unit].number):
        blocks = paragraphs(canon.project.manuscript.text(units[fact.unit]))
        found += [(units[fact.unit].number, block) for block in blocks if locate(block, fact.quote)][:1]
    if 0 < promise.plant <= len(units) and promise.plant not in dict(found):
        text = canon.project.manuscript.text(canon.project.units[promise.plant - 1])
        found += [(promise.plant, block) for block in _closest(text, f"{promise.page.name} {promise.page.planned}")]
    return sorted(dict.fromkeys(found), key=lambda pair: pair[0])[:_MOST_PARAGRAPHS]


def tie_to_units(canon: Canon) -> None:
    """Give each entry its units' ids in place of their numbers, so that it follows them when they move."""
    _replace_places(canon, {str(unit.number): unit.id for unit in canon.project.units})


def untie_from_units(canon: Canon) -> None:
    """Put numbers back in place of the ids of unwritten units, which are about to be outlined afresh."""
    written = canon.project.manuscript.paths()
    _replace_places(canon, {unit.id: unit.number for unit in canon.project.units if unit.id not in written})


def _replace_places(canon: Canon, new: dict[str, str] | dict[str, int]) -> None:
    with canon.project.writing():
        for page in canon.entities():
            if page.entry and not page.problem:
                places = {"plant": page.entry.plant, "payoff": page.entry.payoff}
                front: dict[str, object] = {key: new[place] for key, place in places.items() if place in new}
                if any(place in new for _, place in page.entry.known):
                    front["known"] = [
                        {"who": who, "since": new.get(at, int(at) if at.isdecimal() else at or 0)}
                        for who, at in page.entry.known
                    ]
                if front:
                    _amend(Path(page.path), front)


def _amend(path: Path, front: dict[str, object]) -> None:
    files.update(path, lambda text: amend_page(text, path, front))


def _numbers(project: Project) -> dict[str, int]:
    """A unit that was joined to another is where that one is."""
    numbers = {unit.id: unit.number for unit in project.units}
    places = (
        place for page in Canon(project).entities() if page.entry for place in (page.entry.plant, page.entry.payoff)
    )
    if any(place and not place.isdecimal() and place not in numbers for place in places):
        for step in reversed(Steps(project.folder).in_force()):
            if step.shape == "join" and step.swaps[0].unit in numbers:
                numbers.setdefault(step.swaps[1].unit, numbers[step.swaps[0].unit])
    return numbers


def _closest(text: str, about: str) -> list[str]:
    """A word counts for less the more paragraphs hold it."""
    wanted = stems(about)
    shared = {block: stems(block) & wanted for block in paragraphs(text)}
    weights = {word: 1 / sum(word in words for words in shared.values()) for word in set().union(*shared.values())}
    ranked = sorted(shared, key=lambda block: -sum(weights[word] for word in shared[block]))
    return [block for block in ranked[:2] if shared[block]]
