"""Re-voicing a piece. It is done in a copy, so the original is never touched."""

import asyncio
import shutil
from collections.abc import Mapping
from pathlib import Path

from ...brain.changes import proposal, submit
from ...brain.formats import BACKUPS
from ...brain.home import Home
from ...brain.project import Project
from ...brain.state import Restyle
from ...craft.preserving import lost
from ...domain.assets import prompt
from ...domain.book import Unit
from ...domain.changes import Change
from ...domain.events import FilesChanged
from ...hosts.models import Written
from ...text.counting import count_words
from ...text.tags import tagged
from ..context import Context
from ..draft.critic import judge
from ..draft.desk import Desk
from ..draft.prose import write
from ..intake import take_in_edits
from ..sync import read_unread

_NOT_COPIED = ("project.toml", "run", "reviews", "reports", "exports", "spending", BACKUPS)
_AT_ONCE, _TRIES = 4, 2
_SHORTEST, _LONGEST = 0.6, 1.7


def copy_for(home: Home, source: Project, layers: Mapping[str, str]) -> Project:
    """Return the unfinished copy of this request if there is one, else a new copy."""
    if (pending := source.state.restyle) and layers in ({}, pending.layers):
        return source
    for name in source.state.restyled_into:
        if (
            name in home.project_ids()
            and (pending := home.open(name).state.restyle)
            and (pending.source, pending.layers) == (source.id, layers)
        ):
            return home.open(name)
    take_in_edits(source, lambda _: None)
    copy = home.create(source.plan, source.own_settings | dict(layers))
    left_out = {source.folder / name for name in _NOT_COPIED}
    with source.writing():
        shutil.copytree(
            source.folder,
            copy.folder,
            dirs_exist_ok=True,
            ignore=lambda folder, names: [name for name in names if Path(folder, name) in left_out],
        )
    bases = {unit.id: head.number for unit, _ in copy.manuscript.chapters() if (head := copy.manuscript.current(unit))}
    with copy.changing_state() as state:
        state.outlined, state.outline_accepted = source.state.outlined, True
        state.restyle = Restyle(source.id, dict(layers), bases)
    with source.changing_state() as state:
        state.restyled_into.append(copy.id)
    return copy


async def restyle_copy(context: Context) -> dict[int, str]:
    """Re-voice the copy's units, and return why each that was left as it stood was left."""
    project = context.project
    seats = asyncio.Semaphore(_AT_ONCE)
    left: dict[int, str] = {}
    bases = project.state.restyle.bases if project.state.restyle else {}

    async def one(unit: Unit, base: int) -> int:
        async with seats:
            desk = Desk.for_revising(context, unit, base)
            written, fault = (None, "it is locked") if unit.locked else await _revoiced(desk)
            if not written:
                left[unit.number] = fault
                return base
            return await judge(desk, [desk.keep(written, "restyled", "restyle", parent=base).number])

    # A unit that has moved on since the copy was made is restyled already, or has been edited.
    due = [
        (u, now.number)
        for u in project.units
        if (now := project.manuscript.current(u)) and now.number == bases.get(u.id)
    ]
    # Nothing lands until all is written, so that the prompts of a resumed run match those in the journal.
    versions = await context.together(*(one(*each) for each in due))
    parts = [proposal(project, u.id, base, made, "") for (u, base), made in zip(due, versions, strict=True)]
    edits, sources = (edit for part in parts for edit in part.edits), (part.sources[0] for part in parts)
    # Asking for a re-voiced copy is consent to all of it, and the original is there to go back to.
    submit(project, Change("restyle", "Restyle the text", tuple(edits), sources=tuple(sources)), "given")
    context.emit(FilesChanged(tuple(unit.number for unit, _ in due)))
    await read_unread(context)
    with project.changing_state() as state:
        state.restyle = None
    return dict(sorted(left.items()))


async def _revoiced(desk: Desk) -> tuple[Written | None, str]:
    text, plan, fault = desk.text, desk.project.plan, ""
    words = count_words(text)
    desk.context.began("revising", desk.unit.number)
    for _ in range(_TRIES):
        again = prompt("rewrite_restyle_again", fault=fault) if fault else ""
        task = prompt("rewrite_restyle", noun=plan.noun, quotations="" if plan.fiction else " and quotation")
        written = await write(desk, "restyle", tagged("draft", text), task, again, words=words)
        if not written.complete or not _SHORTEST <= count_words(written.text) / max(1, words) <= _LONGEST:
            fault = "the new text was unfinished, or far from the old length"
        elif missing := lost(text, written.text, quotations=not plan.fiction):
            fault = f"the new text lost or changed these: {', '.join(missing[:20])}"
        else:
            return written, ""
    return None, fault
