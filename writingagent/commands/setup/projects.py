"""Choosing, deleting and recovering projects."""

from typing import Annotated

from ...domain.errors import BadInput
from ...domain.questions import Choice, confirm
from ...domain.views import Action, Done
from ..read.status import Status, status_of
from ..session import Session
from ..table import command


def project_choices(session: Session) -> list[Choice]:
    return [Choice(project_id, project_id) for project_id in session.home.project_ids()]


@command("Set up", "changes")
def use(session: Session, id: Annotated[str, "The project.", project_choices]) -> Status:
    """Make a project the one that commands work on."""
    session.switch_to(session.home.open(id))
    return status_of(session.project)


@command("Set up", "deletes")
async def delete(
    session: Session, id: Annotated[str, "The project. Default: the current one.", project_choices] = ""
) -> Done:
    """Move a project to the trash, from which `recover` brings it back."""
    project = session.home.open(id) if id else session.project
    if not session.yes and not session.author.present:
        raise BadInput(f"Nothing was deleted. Add --yes to move {project.id} to the trash.")
    if not session.yes and not await confirm(session.author, f"Move {project.id} to the trash?"):
        return Done("Nothing was deleted.")
    place = session.home.discard(project)
    if session.project_id == project.id:
        session.leave_project()
    return Done(f"Moved {project.id} to {place}.", (Action("Undo", "recover", {"id": project.id}),))


@command("Set up", "changes")
def recover(session: Session, id: Annotated[str, "The deleted project."]) -> Status:
    """Bring a project back from the trash."""
    session.switch_to(session.home.recover(id))
    return status_of(session.project)
