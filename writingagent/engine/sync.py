"""Bringing canon up to date with text that it has not seen."""

import asyncio
from collections.abc import Sequence

from ..canon.extraction import read_unit
from ..canon.recording import record_reading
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
    """Read several at once, in the book's order, so that each knows the names and threads of most before it."""
    waiting, done = list(reversed(units)), []

    async def reader() -> None:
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

    await context.together(*(reader() for _ in range(min(_AT_ONCE, len(units)))))
    if done:
        # A unit may have been saved again while it was being read.
        take_in_edits(context.project, context.emit)
        context.emit(FilesChanged())
    return sorted(done, key=lambda unit: unit.number)
