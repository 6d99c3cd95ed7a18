"""What the author asked of one job. It is kept until that job is done, so that a resumed run still has it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from ..domain.book import Unit
from .project import Project


def redo_request(project: Project, unit: Unit) -> str:
    """Return what was asked of a unit that is being written afresh. Nothing is, once it is back in the book."""
    request = project.state.redo_requests.get(unit.id, "")
    return "" if not request or project.manuscript.chapter(unit) else request


def outline_requests(project: Project) -> list[str]:
    """Return what was asked of an outline that is still being made."""
    return [] if project.state.outlined else project.state.outline_guidance


def drop_spent_redos(project: Project) -> None:
    if project.state.redo_requests:
        with project.changing_state() as state:
            state.redo_requests = {unit.id: text for unit in project.units if (text := redo_request(project, unit))}


@contextmanager
def restructuring(project: Project, redos: Mapping[str, str]) -> Iterator[None]:
    """Go around a change of structure, with what is asked of the units that it takes out, by id.

    A request is saved before the change, so that no kill parts the two, and is dropped if its unit stays or returns.
    """
    drop_spent_redos(project)
    with project.changing_state() as state:
        state.redo_requests |= redos
    try:
        yield
    finally:
        drop_spent_redos(project)
