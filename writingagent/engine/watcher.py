"""Noticing saves from any editor while the app is open. Nothing here spends money."""

import asyncio
from pathlib import Path

from watchfiles import awatch

from ..brain import files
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

    def matters(_: object, name: str) -> bool:
        path = Path(name)
        parts = path.relative_to(root).parts if path.is_relative_to(root) else ()
        if len(parts) == 1:
            return files.is_page(path.name) or path.name in ("project.toml", *_FOLDERS)
        return bool(parts) and parts[0] in _FOLDERS and files.is_page(path.name)

    try:
        async for changes in awatch(
            root, watch_filter=matters, step=_QUIET, debounce=_LONGEST_BURST, rust_timeout=_ARMED, yield_on_timeout=True
        ):
            if changes or told is None:
                problems = await asyncio.to_thread(_follow, project, {Path(name) for _, name in changes}, emit)
                for problem in problems:
                    if problem not in (told or ()):
                        emit(Noticed(problem, "warn"))
                told = problems
    except OSError as error:
        emit(Noticed(f"Saves from other editors are not being watched ({error}). `sync` takes them in.", "warn"))


def _follow(project: Project, paths: set[Path], emit: Listener) -> list[str]:
    """Take in what was saved, and return what is wrong with the files. It writes only when something is behind."""
    canon = Canon(project)
    touched = {path.stem.partition("-")[0] for path in paths if path.parent.name == "chapters"}
    try:
        touched |= {project.unit(number).id for number in catch_up(project, emit)}
        canon.follow_edits()
        if paths or touched:
            emit(FilesChanged(tuple(unit.number for unit in project.units if unit.id in touched)))
        _ = project.plan, project.own_settings
        return canon.problems()
    except (WritingAgentError, OSError) as error:
        return [str(explain(error))]
