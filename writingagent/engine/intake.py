"""Taking in what the author has saved from elsewhere."""

from ..brain.project import Project
from ..canon.store import Canon
from ..domain.events import FilesChanged, Listener


def take_in_edits(project: Project, emit: Listener) -> tuple[int, ...]:
    """Make versions of outside edits and let canon follow them, with no model. Return the units that changed."""
    changed = tuple(unit.number for unit in project.manuscript.take_in_edits())
    Canon(project).follow_edits()
    if changed:
        emit(FilesChanged(changed))
    return changed
