"""Finding the people and threads that got two pages, because the units that name them were read at the same time."""

from collections.abc import Collection

from pydantic import BaseModel

from ..domain.assets import prompt
from ..domain.canon import Entity
from ..hosts.calls import Call
from ..hosts.models import Models
from ..hosts.replies import upto
from ..text.counting import count_tokens
from .store import Canon

_FACTS_SHOWN, _MOST_TOKENS = 3, 12_000


class _Double(BaseModel):
    name: str = upto(80)
    same_as: str = upto(80)


class Doubles(BaseModel):
    aliases: list[_Double] = upto(20, default=[])


async def doubles(models: Models, canon: Canon, old: Collection[str]) -> list[tuple[str, str]]:
    """Return pairs of names that are one, the page to keep first. Two pages whose paths are `old` stay apart."""
    pages = [page for page in canon.entities() if page.kind in ("character", "thread")]
    kinds = [page.kind for page in pages]
    if not any(page.path not in old and kinds.count(page.kind) > 1 for page in pages):
        return []
    numbers = canon.numbers()
    room = min(_MOST_TOKENS, await models.window("extractor") // 2)
    lines = []
    for page in sorted(pages, key=lambda page: -len(page.facts)):
        line = _shown(page, numbers)
        room -= count_tokens(line)
        if room > 0:
            lines.append(line)
    system = prompt("extract_doubles", noun=canon.project.plan.noun)
    call = Call("extractor", "doubles", system, ("\n".join(sorted(lines)),), 1000, temperature=0)
    found = []
    for double in (await models.structured(call, Doubles)).aliases:
        one, other = canon.names().exact(double.name), canon.names().exact(double.same_as)
        if one and other and one.kind == other.kind and not (one.path in old and other.path in old):
            found.append((other.name, one.name) if other.path in old else (one.name, other.name))
    return found


def _shown(page: Entity, numbers: dict[str, int]) -> str:
    facts = [fact for fact in (*page.noted[:1], *page.facts) if not fact.withdrawn]
    facts.sort(key=lambda fact: fact.kind not in ("relationship", "trait", "setup"))
    said = (f"[{numbers.get(fact.unit, 'author')}] {fact.statement[:160]}" for fact in facts[:_FACTS_SHOWN])
    aliases = f" (also {', '.join(page.aliases)})" if page.aliases else ""
    return f"{page.kind}: {page.name}{aliases} | {' '.join(said)}"
