"""Reading a unit into a summary and facts."""

import asyncio
from collections.abc import Iterator
from typing import Annotated, Any, Literal, get_args

from msgspec.structs import replace
from pydantic import BaseModel, BeforeValidator

from ..domain.assets import prompt
from ..domain.book import Plan, Unit
from ..domain.canon import EntityKind, Fact, Reading
from ..domain.errors import Overflow
from ..domain.fingerprints import digest
from ..hosts.calls import Call
from ..hosts.models import Models
from ..hosts.quoting import located
from ..hosts.replies import upto
from ..hosts.together import together
from ..text.counting import count_tokens
from ..text.fitting import in_pieces
from ..text.language import language_name
from ..text.paragraphs import joined
from ..text.quotes import locate
from ..text.tags import tagged
from .dates import Weekday, read_date
from .names import key
from .pages import fileable
from .recording import NARRATOR
from .reference import narrator_of, planned_people, reference
from .store import Canon
from .topics import Topic

_ANSWER, _INSTRUCTIONS = 4000, 2000
# Beyond this a reading's list of facts is too short for its text, however large the window.
_LARGEST_PIECE, _SMALLEST_PIECE = 8000, 300
_PIECES_AT_ONCE = 4
# A list of reference takes at most one part in so many of the window.
_LIST_SHARE = 20
_FIRST_PERSON = frozenset(map(key, ("I", "me", "myself", NARRATOR)))
_Kind = Literal[
    "trait", "possession", "relationship", "knowledge", "unaware", "status", "event", "cause", "rule", "voice"
]
_SYNONYMS = {"person": "character", "place": "location", "group": "faction", "organization": "faction"}
_Step = Literal["setup", "advance", "payoff"]
_How = Literal["changed", "never_true", "contradicted"]


def _one_of(options: Any, otherwise: str | None) -> BeforeValidator:
    """A label that a weak model makes up is no reason to pay for the reading again."""
    known = _SYNONYMS | {option.lower(): option for option in get_args(options)}
    return BeforeValidator(
        lambda value: (
            word if (word := known.get(str(value).lower().replace(" ", "_"))) in get_args(options) else otherwise
        )
    )


# A year or an age may come as a number.
_Words = Annotated[str | None, BeforeValidator(lambda value: None if value is None else str(value))]


def _days(value: object) -> int | None:
    written = str(value).strip()
    return int(written) if written.isdecimal() and len(written) < 7 else None


class _Fact(BaseModel):
    entity: str = upto(80)
    entity_type: Annotated[EntityKind, _one_of(EntityKind, "object")] = "character"
    kind: Annotated[_Kind, _one_of(_Kind, "event")] = "event"
    statement: str = upto(240)
    quote: str = upto(240, default="")
    attribute: str | None = upto(40, default=None)
    value: _Words = upto(60, default=None)
    topic: Annotated[Topic | None, _one_of(Topic, None)] = None


class _Thread(BaseModel):
    name: str = upto(80)
    step: Annotated[_Step, _one_of(_Step, "advance")] = "advance"
    statement: str = upto(200)
    quote: str = upto(200, default="")


class _Moment(BaseModel):
    when: str | None = upto(60, default=None)
    statement: str = upto(200)
    quote: str = upto(200, default="")
    date: _Words = upto(10, default=None)
    weekday: Annotated[Weekday | None, _one_of(Weekday, None)] = None
    days_later: Annotated[int | None, BeforeValidator(_days)] = None
    flashback: bool = False


class _Alias(BaseModel):
    name: str = upto(80)
    also_called: str = upto(80)


class _Ending(BaseModel):
    number: Annotated[str, BeforeValidator(lambda value: str(value).strip("[]# ").zfill(6))] = upto(8)
    quote: str = upto(200, default="")
    how: Annotated[_How, _one_of(_How, "contradicted")] = "changed"


class Extraction(BaseModel):
    summary: str = upto(1400)
    facts: list[_Fact] = upto(24)


class _Telling(BaseModel):
    narrator: str | None = upto(80, default=None)


# The last base's fields come first, so the narrator is settled before any fact is filed under a name.
class StoryExtraction(Extraction, _Telling):
    aliases: list[_Alias] = upto(6, default=[])
    threads: list[_Thread] = upto(16, default=[])
    timeline: list[_Moment] = upto(4, default=[])
    ended: list[_Ending] = upto(6, default=[])


class _Digest(BaseModel):
    summary: str = upto(1400)


async def read_unit(models: Models, canon: Canon, unit: Unit, text: str) -> Reading:
    """Read a text of any length. One that is larger than the window is read in pieces."""
    if not text.strip():
        return Reading("", ())
    window = await models.window("extractor")
    room = max(_SMALLEST_PIECE, min(_LARGEST_PIECE, window - _INSTRUCTIONS - min(_ANSWER, window // 3)))
    pieces, readings = list(in_pieces(text, room)), []
    for start in range(0, len(pieces), _PIECES_AT_ONCE):
        calls = (_read_piece(models, canon, unit, piece) for piece in pieces[start : start + _PIECES_AT_ONCE])
        for found in await together(*calls):
            readings += found
    return Reading(
        await _summary(models, canon.project.plan, unit, [reading.summary for reading in readings], room),
        tuple(fact for reading in readings for fact in reading.facts),
        tuple(alias for reading in readings for alias in reading.aliases),
        tuple(ending for reading in readings for ending in reading.endings),
        tuple(mark for reading in readings for mark in reading.revealed),
        next((reading.narrator for reading in readings if reading.narrator), ""),
    )


async def _read_piece(models: Models, canon: Canon, unit: Unit, text: str) -> list[Reading]:
    plan = canon.project.plan
    story = prompt("extract_story", noun=plan.noun) if plan.fiction else prompt("extract_argument")
    system = prompt("extract", noun=plan.noun, language=_language(plan), more=story)
    room = await models.window("extractor") // _LIST_SHARE
    known = await asyncio.to_thread(reference, canon, unit, text, room)
    # The journal knows a reading by its text alone: canon that grew meanwhile is no reason to pay again.
    call = Call(
        role="extractor",
        step="extract",
        system=system,
        parts=(known, tagged("text", text)),
        limit=_ANSWER,
        unit=unit.id,
        basis=digest(system, text),
        temperature=0,
    )
    try:
        answer = await models.structured(call, StoryExtraction if plan.fiction else Extraction)
    except Overflow:
        if (tokens := count_tokens(text)) < _SMALLEST_PIECE:
            raise
        return [r for piece in in_pieces(text, tokens * 2 // 3) for r in await _read_piece(models, canon, unit, piece)]
    found = StoryExtraction.model_validate(answer.model_dump())
    narrator = _narrator(found, canon, unit)
    facts = [(kind, f) for kind, f in _facts(found, unit, text) if fileable(f.entity) and fileable(f.statement)]
    quotes = await located(models, text, [(fact.statement, fact.quote) for _, fact in facts], call)
    facts = [
        (kind, replace(fact, quote=quote, verified=verified))
        for (kind, fact), (quote, verified) in zip(facts, quotes, strict=True)
    ]
    shown = [(ending, text[slice(*span)]) for ending in found.ended if (span := locate(text, ending.quote))]
    disputes = {ending.number: quote for ending, quote in shown if ending.how == "contradicted"}
    reading = Reading(
        summary=found.summary,
        facts=_with_disputes(_under_known_names(facts, canon, unit, narrator), disputes, canon, unit),
        aliases=tuple(_aliases(found, text)),
        endings=tuple((ending.number, quote) for ending, quote in shown if ending.how != "contradicted"),
        revealed=tuple(ending.number for ending, _ in shown if ending.how == "never_true"),
        narrator=narrator if found.narrator else "",
    )
    return [reading]


def _facts(found: StoryExtraction, unit: Unit, text: str) -> Iterator[tuple[str, Fact]]:
    for item in found.facts:
        attribute, value = ((part or "").strip() for part in (item.attribute, item.value))
        measured = {"attribute": attribute.lower(), "value": value} if attribute and value else {}
        fact = Fact(item.entity, item.statement, item.kind, unit.id, item.quote, topic=item.topic or "")
        yield item.entity_type, replace(fact, **measured)
    for thread in found.threads:
        name = thread.name.partition(" | ")[0]
        yield "thread", Fact(name, thread.statement, thread.step, unit.id, thread.quote)
    for moment in found.timeline:
        yield "timeline", _event(moment, unit, text)


def _event(moment: _Moment, unit: Unit, text: str) -> Fact:
    """A year that is not in the text is the reader's guess, which must not be held against the book."""
    statement = f"{moment.when}: {moment.statement}" if moment.when else moment.statement
    date = read_date(moment.date or "")
    if str(date.year) not in text:
        date = replace(date, year=0)
    fact = Fact("Timeline", statement, "event", unit.id, moment.quote, flashback=moment.flashback)
    return replace(fact, date=date.written, weekday=moment.weekday or "", days_later=moment.days_later)


def _narrator(found: StoryExtraction, canon: Canon, unit: Unit) -> str:
    name = fileable(found.narrator or "")
    return name if name and key(name) not in _FIRST_PERSON else narrator_of(canon, unit) or NARRATOR


def _under_known_names(
    facts: list[tuple[str, Fact]], canon: Canon, unit: Unit, narrator: str
) -> list[tuple[str, Fact]]:
    """Give "I" the narrator's name, and a short name the full one that the plan has for it."""
    planned = planned_people(canon, unit)
    names = canon.names()

    def known(name: str) -> str:
        name = name.partition(" | ")[0].partition(" (also ")[0]
        if key(name) in _FIRST_PERSON and not names.exact(name) and canon.project.plan.fiction:
            name = narrator
        person = None if names.find(name) else planned.find(name)
        return person.name if person and len(person.name) > len(name) else name

    return [(kind, replace(fact, entity=known(fact.entity)) if kind == "character" else fact) for kind, fact in facts]


def _with_disputes(
    facts: list[tuple[str, Fact]], disputes: dict[str, str], canon: Canon, unit: Unit
) -> tuple[tuple[str, Fact], ...]:
    """Tie the words that go against an earlier fact to its mark, so that the two are sure to be compared."""
    found = list(facts)
    earlier = {fact.mark: fact for _, fact in canon.facts(unit.number - 1)} if disputes else {}
    for mark, quote in disputes.items():
        if mark not in earlier:
            continue
        for place, (kind, fact) in enumerate(found):
            is_there = fact.verified and (fact.quote in quote or quote in fact.quote)
            if is_there and not fact.against and kind not in ("thread", "timeline"):
                found[place] = kind, replace(fact, against=mark)
                break
        else:
            page = canon.page(earlier[mark].entity)
            found.append((page.kind, Fact(page.name, f"“{quote}”", "event", unit.id, quote, against=mark)))
    return tuple(found)


def _aliases(found: StoryExtraction, text: str) -> Iterator[tuple[str, str]]:
    for alias in found.aliases:
        name, other = fileable(alias.name), fileable(alias.also_called)
        if key(other) == key(NARRATOR):
            name, other = NARRATOR, name
        if name and other and _is_name(other, text):
            yield name, other


def _is_name(name: str, text: str) -> bool:
    """A description such as "the old man" would draw other people's facts to a page."""
    return locate(text, name) is not None and not name.islower() and key(name) not in _FIRST_PERSON


async def _summary(models: Models, plan: Plan, unit: Unit, parts: list[str], room: int) -> str:
    while len(parts) > 1:
        groups = in_pieces(joined(parts), max(room, 1000))
        system = prompt("summarise", noun=plan.noun, language=_language(plan))
        calls = [
            Call("extractor", "summarise", system, (tagged("text", g),), 1000, unit.id, temperature=0) for g in groups
        ]
        parts = [(await models.structured(call, _Digest)).summary[:1400] for call in calls][: len(parts) - 1]
    return parts[0]


def _language(plan: Plan) -> str:
    return language_name(plan.language) or "the text's language"
