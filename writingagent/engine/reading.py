"""Bringing canon up to date with text that it has not seen."""

import asyncio
from collections.abc import Sequence

from ..canon.extraction import read_unit
from ..domain.book import Unit
from ..domain.errors import Overflow, Paused, Unreadable
from ..domain.events import FilesChanged
from .studio import Studio, take_in_edits

_AT_ONCE = 8


async def read_unread(studio: Studio) -> list[Unit]:
    """Take in outside edits, then read every unit that canon has not seen. Return those that were read."""
    take_in_edits(studio.project, studio.emit)
    return await read_units(studio, studio.canon.unread())


async def read_units(studio: Studio, units: Sequence[Unit]) -> list[Unit]:
    """Read several at once, in the book's order, so that each knows the names and threads of most before it."""
    waiting, done = list(reversed(units)), []

    async def reader() -> None:
        while waiting:
            unit = waiting.pop()
            text = studio.project.manuscript.text(unit)
            studio.began("reading", unit.number)
            try:
                reading = await read_unit(studio.models, studio.canon, unit, text)
            except (Unreadable, Overflow) as error:
                noun = studio.project.plan.noun
                studio.notice(f"Canon has not read {noun} {unit.number}; `sync` tries again. {error}", "warn")
            except Paused:
                waiting.clear()
                raise
            else:
                await asyncio.to_thread(studio.canon.record_reading, unit, text, reading)
                done.append(unit)

    await studio.together(*(reader() for _ in range(min(_AT_ONCE, len(units)))))
    if done:
        # A unit may have been saved again while it was being read.
        take_in_edits(studio.project, studio.emit)
        studio.emit(FilesChanged())
    return sorted(done, key=lambda unit: unit.number)
