"""Bringing canon up to date with text that it has not seen."""

from ..canon.extraction import read_unit
from ..domain.book import Unit
from ..domain.errors import Overflow, Unreadable
from ..domain.events import FilesChanged
from .studio import Studio, take_in_edits


async def read_unread(studio: Studio) -> list[Unit]:
    """Take in outside edits, then read every unit that canon has not seen, at once. Return those that were read."""
    take_in_edits(studio.project, studio.emit)

    async def read(unit: Unit) -> Unit | None:
        text = studio.project.manuscript.text(unit)
        studio.began("reading", unit.number)
        try:
            studio.canon.record_reading(unit, text, await read_unit(studio.models, studio.canon, unit, text))
        except (Unreadable, Overflow) as error:
            studio.notice(
                f"Canon has not read {studio.project.plan.noun} {unit.number}; `sync` tries again. {error}", "warn"
            )
            return None
        return unit

    done = [unit for unit in await studio.together(*map(read, studio.canon.unread())) if unit]
    if done:
        studio.emit(FilesChanged())
    return done
