"""Catching up with the files: what the author has saved from elsewhere, and what a kill left unfinished."""

from ..brain.project import Project
from ..brain.steps import Steps
from ..domain.events import FilesChanged, Listener, Noticed


def catch_up(project: Project, emit: Listener) -> tuple[int, ...]:
    """Make the book whole and current, and say what that took. Return the units that changed."""
    from ..brain.saves import take_in

    changed = tuple(unit.number for unit in take_in(project))
    steps = Steps(project.folder)
    if steps.last_number() > steps.reached("canon"):
        from ..canon.following import follow_steps
        from ..canon.store import Canon

        follow_steps(Canon(project))
    tell(project, emit)
    return changed


def tell(project: Project, emit: Listener) -> None:
    """Pass on what happened to the files while nobody was there to be told."""
    if notices := project.state.notices:
        for text in notices:
            emit(Noticed(text, "warn"))
        with project.changing_state() as state:
            state.notices = [text for text in state.notices if text not in notices]


def take_in_edits(project: Project, emit: Listener) -> tuple[int, ...]:
    """Catch up, and let canon's facts follow the text, with no model. Return the units that changed."""
    from ..canon.store import Canon

    changed = catch_up(project, emit)
    Canon(project).follow_edits()
    if changed:
        emit(FilesChanged(changed))
    return changed
