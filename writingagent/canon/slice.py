"""The context slice: what a unit's prompts are shown of the book so far, ranked to fit a budget."""

from collections import defaultdict
from collections.abc import Iterator

from ..brain.index import Index, Sources
from ..domain.book import Section, Unit
from ..domain.canon import Fact
from ..text.counting import count_tokens
from ..text.names import digest
from ..text.paragraphs import paragraphs, sentence_spans
from .store import Canon

_STANDING = ("trait", "status", "rule")
_AUTHOR, _CANON, _STORY, _PASSAGES = (
    "The author's own canon, which outranks all else",
    "Canon",
    "So far",
    "Earlier passages",
)


def prose_sources(canon: Canon) -> Sources:
    return {u.id: (c.digest, lambda c=c: paragraphs(c.text)) for u, c in canon.project.manuscript.chapters()}


def build_slice(canon: Canon, unit: Unit, as_of: int, budget: int) -> list[Section]:
    """Return the best of canon as of unit `as_of` that fits in `budget` tokens."""
    lines: dict[str, dict[str, int]] = defaultdict(dict)
    reasons: dict[str, dict[str, None]] = defaultdict(dict)
    for heading, order, line, why in _ranked(canon, unit, as_of):
        if line not in lines[heading] and (cost := count_tokens(line) + 1) <= budget:
            budget -= cost
            lines[heading][line] = order
            reasons[heading][why] = None
    return [
        Section(heading, "\n".join(sorted(found, key=found.__getitem__)), "; ".join(reasons[heading]))
        for heading in (_AUTHOR, _STORY, _CANON, _PASSAGES)
        if (found := lines[heading])
    ]


def _ranked(canon: Canon, unit: Unit, as_of: int) -> Iterator[tuple[str, int, str, str]]:
    """Yield heading, place under it, line and reason, the most needed first."""
    project, facts, entities = canon.project, canon.facts(as_of), canon.entities()
    cast = {entity.name for name in (*unit.cast, unit.viewpoint) if (entity := canon.find(name, entities))}

    def shown(number: int, fact: Fact, why: str) -> tuple[str, int, str, str]:
        return _AUTHOR if fact.by_author else _CANON, number, f"- {fact.entity}: {fact.statement}", why

    yield from (shown(n, fact, "written by the author") for n, fact in facts if fact.by_author)
    yield from ((_AUTHOR, 0, f"- {e.name}: {e.notes}", "written by the author") for e in entities if e.notes)
    yield from (
        shown(n, f, "standing traits of the cast") for n, f in facts if f.entity in cast and f.kind in _STANDING
    )
    by_unit: dict[str, list[tuple[int, Fact]]] = defaultdict(list)
    for number, fact in facts:
        by_unit[fact.unit].append((number, fact))
    texts = {name: [f"{fact.entity} {fact.statement}" for _, fact in found] for name, found in by_unit.items()}
    query = " ".join([unit.purpose, *unit.beats, unit.setup, unit.payoff, unit.notes])
    sources: Sources = {name: (digest(found), lambda found=found: found) for name, found in texts.items()}
    for hit in Index(project.cache / "facts.sqlite").related(sources, query, 16):
        yield shown(*by_unit[hit.source][hit.position], "matches the blueprint")
    earlier = [u for u in project.units[: min(as_of, unit.number - 2)] if canon.summary(u).text]
    near = [u for u in earlier if u.id in unit.depends_on][-2:] + earlier[-2:]
    yield from ((_STORY, u.number, f"- {u.number}. {canon.summary(u).text}", "recent or depended on") for u in near)
    yield from (shown(n, f, "about the cast") for n, f in [pair for pair in facts if pair[1].entity in cast][:-13:-1])
    numbers = {u.id: u.number for u in earlier}
    for hit in Index(project.cache / "prose.sqlite").related(prose_sources(canon), query, 2, numbers):
        yield _PASSAGES, numbers[hit.source], f"- From {numbers[hit.source]}: {hit.text[:700]}", "matches the blueprint"
    for u in reversed([u for u in earlier if u not in near][-24:]):
        text = canon.summary(u).text
        yield _STORY, u.number, f"- {u.number}. {text[: sentence_spans(text)[0][1]][:240]}", "earlier, in a line"
