"""The plain faults of continuity, which code finds for free. Its reading of prose is for English."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import accumulate

from ..domain.anchors import Span
from ..domain.book import Unit
from ..domain.canon import Contradiction, Entity, Fact
from ..domain.fingerprints import digest
from ..text.anchors import anchor_at
from ..text.paragraphs import sentence_spans
from ..text.terms import stems
from .chronology import time_faults
from .names import Names
from .store import Canon

_SHADES = {
    "grey": "gray silver", "blond": "blonde golden fair", "red": "auburn ginger", "brown": "chestnut",
    "green": "emerald", "blue": "", "black": "", "hazel": "", "amber": "", "white": "",
}  # fmt: skip
_COLOURS = {word: colour for colour, shades in _SHADES.items() for word in (colour, *shades.split())}
_COLOUR = rf"(?:(?:pale|dark|light|bright|deep|long|short) )?(?P<colour>{'|'.join(_COLOURS)})(?![-\w]| (?:with|from)\b)"
_PART = r"(?P<part>eyes|hair)\b"
_LOOKS = [
    re.compile(pattern, re.I)
    for pattern in (
        rf"(?:['’]s| ha[ds]|^ha[ds]|^) ?{_COLOUR} {_PART}",
        rf"(?:['’]s |^){_PART}(?: were| was| are| is|:) {_COLOUR}",
    )
]
_DEATH = re.compile(r"(?:^| )(?:died|dies|drowned|drowns|(?:is|was) (?:dead|killed|murdered|executed))\b", re.I)
_ACT = re.compile(
    r" (?:\w+ly )?(?:said|says|asked|asks|replied|answered|shouted|whispered|laughed|smiled|smiles|nodded|nods|"
    r"shrugged|walked|walks|stepped|ran|stood up|sat down|came in|entered|opened|poured|handed|knocked|"
    r"frowned|grinned)\b"
)
_NOT_NOW = re.compile(
    r"\b(?:remember|recall|memor|dream|ghost|spirit|imagin|letter|diary|recording|photograph|alive|dead|death|died|"
    r"ago\b|once\b|used to|always|would\b|had been)",
    re.I,
)
_SPOKEN = re.compile(r'“[^“”]*”|«[^«»]*»|「[^「」]*」|"[^"]*"|(?<!\w)‘(?:[^‘’]|’(?=\w))*’')
_CAPITALISED = re.compile(r"\b[A-Z][a-z]{2,}\b")


def contradiction(reason: str, first: Fact, second: Fact) -> Contradiction:
    return Contradiction(pair_id(first, second), reason, first, second)


def pair_id(first: Fact, second: Fact) -> str:
    return digest(*sorted(f"{fact.unit} {fact.statement}" for fact in (first, second)))[:10]


def plain_clashes(canon: Canon) -> Iterator[Contradiction]:
    """Yield each trait that has two values at once, each time that the dead act or live, and each fault of time."""
    names, numbers = canon.names(), canon.numbers()
    known: dict[tuple[str, str], Fact] = {}
    dead: dict[str, tuple[int, Fact]] = {}
    facts = canon.established()
    false = {fact.mark for _, fact in facts if fact.is_false}
    for number, fact in facts:
        if fact.is_false or (fact.repeats and fact.repeats in false):
            continue
        attribute, value = measure(fact, names)
        if attribute == "life":
            death = dead.pop(fact.entity, None) if value == "alive" else None
            if value == "dead":
                dead.setdefault(fact.entity, (number, fact))
            elif death and death[0] < number and _holds(death[1], number, numbers):
                yield contradiction(f"{fact.entity} is dead, and later alive.", death[1], fact)
        elif attribute not in ("", "age") and fact.kind == "trait" and not fact.repeats:
            first = known.get((fact.entity, attribute))
            if first is None or not _holds(first, number, numbers):
                known[fact.entity, attribute] = fact
            elif (first.unit != fact.unit or first.by_author) and _differ(measure(first, names)[1], value):
                yield contradiction(f"{fact.entity} has two values for {attribute}.", first, fact)
    for unit, chapter in canon.project.manuscript.chapters() if dead else ():
        gone = {name: f for name, (n, f) in dead.items() if 0 < n < unit.number and _holds(f, unit.number, numbers)}
        planned = cast_of(unit, names) if gone else ()
        for name, span in acts(chapter.text, names, {name: gone[name] for name in gone.keys() - planned}):
            act = anchor_at(chapter.text, span, unit.id)
            yield contradiction(f"{name} acts after dying.", gone[name], Fact(name, act.quote, "event").at(act))
    for fault in time_faults(canon):
        yield contradiction(*fault)


def cast_of(unit: Unit, names: Names) -> set[str]:
    """A blueprint may bring the dead back on purpose, in a flashback."""
    return {entity.name for name in (*unit.cast, unit.viewpoint) if name and (entity := names.find(name))}


def in_draft(canon: Canon, as_of: int, text: str) -> Iterator[tuple[str, Span, Fact, bool]]:
    """Yield the problem, the draft's sentence, the fact that it goes against, and whether that fact is a death."""
    names, dead, looks = canon.names(), {}, {}
    for number, fact in canon.facts(as_of):
        attribute, value = measure(fact, names)
        if attribute == "life":
            dead[fact.entity] = fact if value == "dead" and number else None
        elif attribute and (fact.by_author or (fact.entity, attribute) not in looks):
            looks[fact.entity, attribute] = value, fact
    dead = {name: fact for name, fact in dead.items() if fact}
    for name, span in acts(text, names, dead):
        yield f"{name} is dead by now, and acts here.", span, dead[name], True
    for span in sentence_spans(text) if looks else ():
        sentence = text[slice(*span)]
        for mention in names.mentions(sentence) if "eyes" in sentence or "hair" in sentence else ():
            attribute, value = _look(sentence[mention.end :])
            if (was := looks.get((mention.entity.name, attribute))) and _differ(was[0], value):
                problem = f"The {attribute} of {mention.entity.name} is {was[0]}, and here it is {value}."
                yield problem, span, was[1], False


def name_slips(entities: tuple[Entity, ...], text: str) -> Iterator[tuple[str, str]]:
    """Yield each rare capitalised word that is nearly a name in canon, with that name."""
    known = {word for entity in entities for name in entity.names for word in _CAPITALISED.findall(name)}
    by_start = defaultdict(list)
    for word in sorted(known):
        by_start[word[:2]].append(word)
    for word, times in Counter(_CAPITALISED.findall(text)).items():
        if times <= 2 and word not in known and word.removesuffix("s") not in known and by_start[word[:2]]:
            near = (name for name in by_start[word[:2]] if SequenceMatcher(None, word, name).ratio() > 0.8)
            # A word that only ever opens a sentence, or is also used in lower case, is no name.
            if (name := next(near, "")) and re.search(rf"[a-z,] {word}\b", text) and f" {word.lower()}" not in text:
                yield word, name


def acts(text: str, names: Names, dead: dict[str, Fact]) -> Iterator[tuple[str, Span]]:
    """Yield the first sentence in which each of the dead does something, outside speech, memory and dream."""
    pages = filter(None, map(names.exact, dead))
    seen = set()
    words = {word for page in pages for name in page.names for word in name.split()}
    for start, paragraph in _with_action(text) if dead else ():
        if not any(word in paragraph for word in words):
            continue
        told = narration(paragraph)
        for mention in names.mentions(told):
            name = mention.entity.name
            if name in dead and name not in seen and _ACT.match(told, mention.end):
                seen.add(name)
                yield name, next((start + a, start + b) for a, b in sentence_spans(paragraph) if b > mention.start)


def narration(text: str) -> str:
    """Return the text with what is spoken blanked out."""
    return _SPOKEN.sub(lambda speech: " " * len(speech[0]), text)


@lru_cache(maxsize=1 << 11)
def _with_action(text: str) -> list[tuple[int, str]]:
    """Return the paragraphs in which someone does something now, each with its start."""
    blocks = text.split("\n\n")
    starts = accumulate((len(block) + 2 for block in blocks), initial=0)
    return [(at, p) for at, p in zip(starts, blocks, strict=False) if _ACT.search(p) and not _NOT_NOW.search(p)]


def measure(fact: Fact, names: Names) -> tuple[str, str]:
    """Return the attribute that a fact gives one value to, and that value, if there is such a thing."""
    attribute = fact.attribute.replace("color", "colour")
    if attribute or fact.kind not in ("trait", "status", "event") or not _may_measure(fact.statement):
        return {"eyes": "eye colour", "hair": "hair colour"}.get(attribute, attribute), fact.value.lower()
    first = next(names.mentions(fact.statement), None)
    rest = (
        fact.statement[first.end :]
        if first and not first.start and first.entity.name == fact.entity
        else fact.statement
    )
    return ("life", "dead") if _DEATH.match(rest) else _look(rest)


def _may_measure(statement: str) -> bool:
    lower = statement.lower()
    return "eyes" in lower or "hair" in lower or _DEATH.search(statement) is not None


def _look(after_name: str) -> tuple[str, str]:
    found = next(filter(None, (pattern.match(after_name) for pattern in _LOOKS)), None)
    if not found:
        return "", ""
    return "eye colour" if found["part"].lower() == "eyes" else "hair colour", found["colour"].lower()


def _differ(one: str, other: str) -> bool:
    """Values that share a word, as "grey" and "pale grey" do, are left to a model."""
    a, b = ({_COLOURS.get(word, word) for word in (*value.split(), *stems(value))} for value in (one, other))
    return not a & b


def _holds(fact: Fact, number: int, numbers: dict[str, int]) -> bool:
    return fact.lapsed or numbers.get(fact.ended, number + 1) > number
