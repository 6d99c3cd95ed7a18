"""Noticing saves from any editor while the app is open. Nothing here spends money."""

import asyncio
import os
import stat
from contextlib import suppress
from pathlib import Path

from watchfiles import awatch

from ..brain import copy_names, files
from ..brain.chapter_matching import is_text, leading_id
from ..brain.links import TEXT_SUFFIXES
from ..brain.project import Project
from ..canon.store import Canon
from ..domain.errors import WritingAgentError, explain
from ..domain.events import FilesChanged, Listener, Noticed
from .intake import catch_up

_FOLDERS = ("chapters", "canon", "summaries", "reviews", "sources", "reports", "matter", "cards")
# In milliseconds. A save is several steps, so changes are taken once they have stopped for a moment.
_QUIET, _LONGEST_BURST, _ARMED = 40, 300, 200


async def watch(project: Project, emit: Listener) -> None:
    """Follow the project's files until cancelled, starting with what changed while nobody was watching."""
    root, told = project.folder.resolve(), None
    linked: dict[Path, files.Stamp | None] = {}

    def matters(_: object, name: str) -> bool:
        path = Path(name)
        parts = path.relative_to(root).parts if path.is_relative_to(root) else ()
        if len(parts) == 1:
            return files.is_page(path.name) or path.name in ("project.toml", *_FOLDERS)
        if parts[:1] == ("chapters",) and is_text(path.name):
            return not copy_names.is_marked(path.name)
        return bool(parts) and parts[0] in _FOLDERS and files.is_page(path.name)

    try:
        async for changes in awatch(
            root, watch_filter=matters, step=_QUIET, debounce=_LONGEST_BURST, rust_timeout=_ARMED, yield_on_timeout=True
        ):
            changed = {Path(name) for _, name in changes}
            if linked:
                changed |= await asyncio.to_thread(_changed_among, linked)
            if changed or told is None:
                linked = await asyncio.to_thread(_linked_pages, root)
                problems = await asyncio.to_thread(_follow, project, changed, emit)
                for problem in problems:
                    if problem not in (told or ()):
                        emit(Noticed(problem, "warn"))
                told = problems
    except OSError as error:
        emit(Noticed(f"Saves from other editors are not being watched ({error}). `sync` takes them in.", "warn"))


def _linked_pages(root: Path) -> dict[Path, files.Stamp | None]:
    """Stamp the pages that can be saved under another name elsewhere, of which the system tells a watcher nothing."""
    names = [entry.path for entry in os.scandir(root)]
    for top in _FOLDERS:
        for folder, _, found in os.walk(root / top):
            names += [f"{folder}{os.sep}{name}" for name in found]
    pages = (Path(name) for name in names if name.lower().endswith(TEXT_SUFFIXES) and _is_link(name))
    return {page: files.stamp(page) for page in pages}


def _is_link(name: str) -> bool:
    with suppress(OSError):
        status = os.lstat(name)
        return stat.S_ISLNK(status.st_mode) or status.st_nlink > 1
    return False


def _changed_among(stamps: dict[Path, files.Stamp | None]) -> set[Path]:
    return {path for path, stamp in stamps.items() if files.stamp(path) != stamp}


def _follow(project: Project, paths: set[Path], emit: Listener) -> list[str]:
    """Take in what was saved, and return what is wrong with the files. It writes only when something is behind."""
    canon = Canon(project)
    names = {path.name for path in paths if path.parent.name == "chapters"}
    try:
        touched = {leading_id(name) for name in names}
        touched |= {unit for unit, path in project.manuscript.paths().items() if path.name in names}
        touched |= {project.unit(number).id for number in catch_up(project, emit)}
        canon.follow_edits()
        if paths or touched:
            emit(FilesChanged(tuple(unit.number for unit in project.units if unit.id in touched)))
        _ = project.plan, project.own_settings
        return canon.problems()
    except (WritingAgentError, OSError) as error:
        return [str(explain(error))]
