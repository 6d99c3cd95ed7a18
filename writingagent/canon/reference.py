"""What the reader of a unit is told of the rest of the book."""

from collections.abc import Iterable
from itertools import accumulate

from ..domain.book import Unit
from ..domain.canon import Entity, Fact
from ..text.counting import count_tokens
from ..text.paragraphs import joined, one_line, paragraphs
from ..text.terms import stems
from .dates import label, moments
from .names import Names
from .pages import FOLDERS
from .search import wording
from .store import Canon
from .threads import threads

_MOST_NAMED, _MOST_OTHERS, _MOST_STANDING, _LONGEST_HINT = 30, 30, 16, 90
_CAN_END = ("status", "unaware", "possession", "relationship", "trait", "event", "cause")


def reference(canon: Canon, unit: Unit, text: str, room: int) -> str:
    """Return the lists that stand before the text. Each takes at most `room` tokens."""
    names = canon.names()
    mentioned = [mention.entity for mention in names.mentions(text)]
    cast = [names.find(name) for name in (narrator_of(canon, unit), *unit.cast) if name]
    named = list(dict.fromkeys(page for page in (*cast, *mentioned) if page and page.kind != "thread"))
    lists = {"Names already in use": _names_in_use(canon, unit, named)}
    if canon.project.plan.fiction:
        lists["Who tells it"] = _telling(canon, unit)
        lists["Open threads"] = thread_lines(canon, unit.number - 1)
        lists["The latest event before this text"] = _latest_event(canon, unit)
        lists["Earlier facts"] = _earlier_facts(canon, unit, text, named)
    fitted = {heading: _fitted(lines, room) for heading, lines in lists.items()}
    return joined([f"{heading}:\n" + "\n".join(lines) for heading, lines in fitted.items() if lines])


def thread_lines(canon: Canon, as_of: int) -> list[str]:
    """Return a line for every thread page that is not closed, begun or not, those due next and the liveliest first."""
    begun = {thread.entity.path: thread for thread in threads(canon, as_of)}
    found = []
    for page in canon.entities():
        thread = begun.get(page.path)
        if page.kind == "thread" and (thread is None or thread.state == "open"):
            about = [fact for _, fact in thread.steps] if thread else []
            line, last = _line(page.name, [*about, *page.noted]), thread.last if thread else 0
            if thread and (promise := thread.promise):
                # What it means is left out, so that it is not recorded before the text has shown it.
                line = f"{page.name} | planned: {one_line(next(iter(paragraphs(page.planned)), ''))}"
                last = as_of + 1 if as_of + 1 in (promise.plant, promise.payoff) else last
            found.append((last, line))
    return [line for _, line in sorted(found, key=lambda pair: -pair[0])]


def narrator_of(canon: Canon, unit: Unit) -> str:
    """Return who is likeliest to be "I": the blueprint's viewpoint, else the narrator of the nearest unit read."""
    narrators = canon.narrators()
    nearest = sorted(canon.project.units, key=lambda other: abs(other.number - unit.number))
    name = unit.viewpoint or next((narrators[other.id] for other in nearest if other.id in narrators), "")
    page = canon.find(name) if name else None
    return page.name if page else name


def planned_people(canon: Canon, unit: Unit) -> Names:
    """Return the people whom the plan or the blueprint names, and who have no page yet."""
    planned = [fact.entity for fact in canon.planned() if fact.kind != "rule"]
    found = Names(())
    for name in (*planned, *unit.cast, unit.viewpoint):
        if name and not canon.find(name) and not found.find(name):
            found.add(Entity(name, "character", name))
    return found


def _names_in_use(canon: Canon, unit: Unit, named: list[Entity]) -> list[str]:
    """People whom the text does not name are listed too, since it may call them "her aunt" or "the doctor"."""
    names = canon.names()
    sketches = {fact.entity: [fact] for fact in canon.planned() if fact.kind != "rule"}
    for _, fact in canon.facts(unit.number - 1):
        if fact.kind in ("trait", "relationship"):
            sketches.setdefault(fact.entity, [fact])
    people = [page for page in canon.entities() if page.kind == "character" and page not in named]
    people.sort(key=lambda page: (any(fact.unit for fact in page.facts), -len(page.facts)))
    others = [page for page in canon.entities() if page.kind in FOLDERS and not page.facts and page not in named]
    unnamed = [page for page in dict.fromkeys((*people, *others)) if page.kind != "thread"]
    planned = [fact.entity for fact in canon.planned() if fact.kind != "rule"]
    pageless = [name for name in dict.fromkeys((*planned, *unit.cast)) if not names.find(name)]
    return [
        *(_with_aliases(page) for page in named[:_MOST_NAMED]),
        *(_line(name, sketches.get(name, ())) for name in pageless),
        *(_line(_with_aliases(page), sketches.get(page.name, page.noted)) for page in unnamed[:_MOST_OTHERS]),
    ]


def _telling(canon: Canon, unit: Unit) -> list[str]:
    name = narrator_of(canon, unit)
    who = f"Here the viewpoint is that of {name}" if unit.viewpoint else f"Elsewhere in the book, “I” is {name}"
    narration = one_line(canon.project.plan.section("Narration"))
    return [line for line in (name and f"{who}.", narration[:300]) if line]


def _latest_event(canon: Canon, unit: Unit) -> list[str]:
    """Days can only be counted on from the unit just before."""
    present = [m for m in moments(canon, unit.number - 1) if m.stretch and m.number == unit.number - 1]
    return [" | ".join(filter(None, (last.fact.statement, label(last)))) for last in present[-1:]]


def _earlier_facts(canon: Canon, unit: Unit, text: str, named: list[Entity]) -> list[str]:
    """Return the facts that this text is likeliest to end or to go against."""
    words = stems(text)
    names = {page.name for page in named}

    def rank(fact: Fact) -> tuple[bool, float]:
        own = stems(fact.statement)
        is_weighty = fact.kind == "unaware" or fact.attribute == "life"
        return not is_weighty, -len(own & words) / (len(own) or 1)

    latest = (fact for _, fact in reversed(canon.facts(unit.number - 1)))
    facts = [fact for fact in latest if fact.entity in names and fact.kind in _CAN_END and not fact.by_author]
    ranked = sorted(facts[: 20 * _MOST_STANDING], key=rank)
    return [f"[{fact.mark}] {wording(fact)}" for fact in ranked[:_MOST_STANDING]]


def _with_aliases(page: Entity) -> str:
    return f"{page.name} (also {', '.join(page.aliases[:4])})" if page.aliases else page.name


def _line(name: str, about: Iterable[Fact]) -> str:
    hint = next((fact.statement for fact in about), "")
    if len(hint) > _LONGEST_HINT:
        hint = hint[:_LONGEST_HINT].rsplit(" ", 1)[0] + "…"
    return f"{name} | {hint}" if hint else name


def _fitted(lines: list[str], room: int) -> list[str]:
    totals = accumulate(count_tokens(line) for line in lines)
    return [line for line, total in zip(lines, totals, strict=True) if total <= room]
