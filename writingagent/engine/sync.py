"""Bringing canon up to date with text that it has not seen."""

import asyncio
from collections.abc import Sequence

from ..canon.doubles import doubles
from ..canon.extraction import read_unit
from ..canon.recording import record_aliases, record_reading
from ..domain.book import Unit
from ..domain.errors import Overflow, Paused, Unreadable
from ..domain.events import FilesChanged
from .context import Context
from .intake import take_in_edits

_AT_ONCE = 8


async def read_unread(context: Context) -> list[Unit]:
    """Take in outside edits, then read every unit that canon has not seen. Return those that were read."""
    take_in_edits(context.project, context.emit)
    return await read_units(context, context.canon.unread())


async def read_units(context: Context, units: Sequence[Unit]) -> list[Unit]:
    """Read several at once, in the book's order, so that each knows the names and threads of most before it.

    A story's first unit is read alone, since the rest need to know who tells it and who is in it.
    """
    canon, is_story = context.canon, context.project.plan.fiction
    old = {page.path for page in canon.entities()}
    done: list[Unit] = []

    async def reader(waiting: list[Unit]) -> None:
        while waiting:
            unit = waiting.pop()
            text = context.project.manuscript.text(unit)
            context.began("reading", unit.number)
            try:
                reading = await read_unit(context.models, context.canon, unit, text)
            except (Unreadable, Overflow) as error:
                noun = context.project.plan.noun
                context.notice(f"Canon has not read {noun} {unit.number}; `sync` tries again. {error}", "warn")
            except Paused:
                waiting.clear()
                raise
            else:
                await asyncio.to_thread(record_reading, context.canon, unit, text, reading)
                done.append(unit)

    rest = list(reversed(units))
    if rest and is_story and not any(canon.summary(unit).read for unit in context.project.units):
        await reader([rest.pop()])
    at_once = min(_AT_ONCE, len(rest))
    await context.together(*(reader(rest) for _ in range(at_once)))
    if is_story and at_once > 1 and done:
        await _join_doubles(context, old)
    if done:
        # A unit may have been saved again while it was being read.
        take_in_edits(context.project, context.emit)
        context.emit(FilesChanged())
    return sorted(done, key=lambda unit: unit.number)


async def _join_doubles(context: Context, old: set[str]) -> None:
    """Units that are read together cannot learn each other's names."""
    canon = context.canon
    try:
        found = await doubles(context.models, canon, old)
    except (Unreadable, Overflow) as error:
        return context.notice(f"Someone may have two pages in canon; `canon merge` joins them. {error}", "warn")
    with context.project.writing():
        for name, other in found:
            was_apart = canon.find(name) is not canon.find(other)
            record_aliases(canon, [(name, other)])
            if was_apart and canon.find(name) is canon.find(other):
                context.notice(f"{name} and {other} now share a page. `canon split` parts them.")
