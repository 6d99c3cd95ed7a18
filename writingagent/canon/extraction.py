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
from ..text.terms import stems
from .pages import fileable
from .search import wording
from .store import Canon
from .threads import threads

_ANSWER, _INSTRUCTIONS = 4000, 1500
# Beyond this a reading's list of facts is too short for its text, however large the window.
_LARGEST_PIECE, _SMALLEST_PIECE = 8000, 300
_PIECES_AT_ONCE = 4
_MOST_NAMES, _MOST_THREADS, _MOST_STANDING = 30, 10, 12
_Kind = Literal[
    "trait", "possession", "relationship", "knowledge", "unaware", "status", "event", "cause", "rule", "voice"
]
_SYNONYMS = {"person": "character", "place": "location", "group": "faction", "organization": "faction"}
_Step = Literal["setup", "advance", "payoff"]


def _one_of(options: Any, otherwise: str) -> BeforeValidator:
    """A label that a weak model makes up is no reason to pay for the reading again."""
    known = _SYNONYMS | {option: option for option in get_args(options)}
    return BeforeValidator(
        lambda value: word if (word := known.get(str(value).lower())) in get_args(options) else otherwise
    )


class _Fact(BaseModel):
    entity: str = upto(80)
    entity_type: Annotated[EntityKind, _one_of(EntityKind, "object")] = "character"
    kind: Annotated[_Kind, _one_of(_Kind, "event")] = "event"
    statement: str = upto(240)
    quote: str = upto(240, default="")
    attribute: str | None = upto(40, default=None)
    value: str | None = upto(60, default=None)


class _Thread(BaseModel):
    name: str = upto(80)
    step: Annotated[_Step, _one_of(_Step, "advance")] = "advance"
    statement: str = upto(200)
    quote: str = upto(200, default="")


class _Moment(BaseModel):
    when: str | None = upto(60, default=None)
    statement: str = upto(200)
    quote: str = upto(200, default="")


class _Alias(BaseModel):
    name: str = upto(80)
    also_called: str = upto(80)


class _Ending(BaseModel):
    number: Annotated[str, BeforeValidator(lambda value: str(value).strip("[]# ").zfill(6))] = upto(8)
    quote: str = upto(200, default="")


class Extraction(BaseModel):
    summary: str = upto(1400)
    facts: list[_Fact] = upto(24)


class StoryExtraction(Extraction):
    aliases: list[_Alias] = upto(6, default=[])
    threads: list[_Thread] = upto(4, default=[])
    timeline: list[_Moment] = upto(3, default=[])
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
    )


async def _read_piece(models: Models, canon: Canon, unit: Unit, text: str) -> list[Reading]:
    plan = canon.project.plan
    story = prompt("extract_story", noun=plan.noun) if plan.fiction else prompt("extract_argument")
    system = prompt("extract", noun=plan.noun, language=_language(plan), more=story)
    known = await asyncio.to_thread(_known, canon, unit, text)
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
    facts = [(kind, f) for kind, f in _facts(found, unit) if fileable(f.entity) and fileable(f.statement)]
    quotes = await located(models, text, [(fact.statement, fact.quote) for _, fact in facts], call)
    return [
        Reading(
            found.summary,
            tuple(
                (kind, replace(fact, quote=quote, verified=verified))
                for (kind, fact), (quote, verified) in zip(facts, quotes, strict=True)
            ),
            tuple(
                (fileable(alias.name), other)
                for alias in found.aliases
                if fileable(alias.name) and (other := fileable(alias.also_called)) and _is_name(other, text)
            ),
            tuple(
                (ending.number, text[slice(*span)]) for ending in found.ended if (span := locate(text, ending.quote))
            ),
        )
    ]


def _facts(found: StoryExtraction, unit: Unit) -> Iterator[tuple[str, Fact]]:
    for item in found.facts:
        attribute, value = ((part or "").strip() for part in (item.attribute, item.value))
        measured = {"attribute": attribute.lower(), "value": value} if attribute and value else {}
        yield item.entity_type, replace(Fact(item.entity, item.statement, item.kind, unit.id, item.quote), **measured)
    for thread in found.threads:
        yield "thread", Fact(thread.name, thread.statement, thread.step, unit.id, thread.quote)
    for moment in found.timeline:
        statement = f"{moment.when}: {moment.statement}" if moment.when else moment.statement
        yield "timeline", Fact("Timeline", statement, "event", unit.id, moment.quote)


def _is_name(name: str, text: str) -> bool:
    """A description such as "the old man" would draw other people's facts to a page."""
    return locate(text, name) is not None and not name.islower()


def _known(canon: Canon, unit: Unit, text: str) -> str:
    """What the reader needs of earlier canon: the names in use, the open threads, and the facts that could end."""
    as_of = unit.number - 1
    words = stems(text)
    pages = canon.names()
    named = list(dict.fromkeys(m.entity for m in pages.mentions(text) if m.entity.kind != "thread"))
    names = {entity.name for entity in named}
    planned = [name for name in unit.cast if not pages.find(name)]
    changeable = [
        fact
        for _, fact in reversed(canon.facts(as_of))
        if fact.entity in names and fact.kind in ("status", "unaware", "possession", "relationship", "trait")
        if not fact.by_author
    ][: 20 * _MOST_STANDING]
    changeable.sort(key=lambda f: (f.kind != "unaware", -len((own := stems(f.statement)) & words) / (len(own) or 1)))
    open_threads = sorted((t for t in threads(canon, as_of) if t.state == "open"), key=lambda t: -t.last)
    lists = {"Names already in use": list(dict.fromkeys([*(entity.name for entity in named[:_MOST_NAMES]), *planned]))}
    if canon.project.plan.fiction:
        lists["Open threads"] = [thread.entity.name for thread in open_threads[:_MOST_THREADS]]
        lists["Earlier facts"] = [f"[{fact.mark}] {wording(fact)}" for fact in changeable[:_MOST_STANDING]]
    return joined([f"{heading}:\n" + "\n".join(lines) for heading, lines in lists.items() if lines])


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
