"""Choosing, deleting and recovering projects."""

from pathlib import Path
from typing import Annotated

from ...brain.home import Home
from ...brain.project import Project
from ...brain.repository import history_note
from ...domain.errors import BadInput, Damaged
from ...domain.questions import Choice, confirm
from ...domain.views import Action, Done, counted
from ..read.status import Status, status_of
from ..session import Session
from ..table import command


def project_choices(session: Session) -> list[Choice]:
    return [Choice(project_id, project_id) for project_id in session.home.project_ids()]


@command("Set up", "changes")
def use(session: Session, id: Annotated[str, "The project.", project_choices]) -> Status:
    """Make a project the current one, which commands work on unless --project names another."""
    session.switch_to(session.home.open(id))
    return status_of(session.project)


@command("Set up", "deletes")
async def delete(
    session: Session, id: Annotated[str, "The project. Default: the current one.", project_choices] = ""
) -> Done:
    """Move a project to the trash, from which `recover` brings it back."""
    from ...brain.cache import clear_cache

    project = session.home.open(id) if id else session.project
    if not session.yes and not session.author.present:
        raise BadInput(f"Nothing was deleted. Add --yes to move {project.id} to the trash.")
    if not session.yes and not await confirm(session.author, f"Move {project.id} to the trash?"):
        return Done("Nothing was deleted.")
    place = session.home.discard(project)
    uncleared = clear_cache(session.home, project)
    if session.project_id == project.id:
        session.leave_project()
    lines = (f"Moved {project.id} to {place}.", *_what_stays(session.home, project, uncleared))
    return Done("\n".join(lines), (Action("Undo", "recover", {"id": project.id}),))


def _what_stays(home: Home, project: Project, uncleared: list[Path]) -> list[str]:
    from ...learning.corrections import Log

    lines = ["It stays there, whole, until you delete that folder."]
    lines += [f"{path} could not be cleared, and may hold its words. You can delete it." for path in uncleared]
    lines += [
        f"{folder} holds things that you typed, perhaps for it. You can delete that folder."
        for folder in (home.run_folder / "typing", home.run_folder / "edits", home.run_folder / "answers")
        if any(folder.glob("*"))
    ]
    try:
        quoting = sum(correction.project == project.id for correction in Log(home).all())
    except Damaged as error:
        lines.append(f"Your corrections may quote it, and could not be read. {error}")
    else:
        log = f"Your log keeps {counted(quoting, 'correction')} from it, word for word."
        lines += [f"{log} `corrections` lists them, and `corrections forget ID` erases one."] if quoting else []
    return [*lines, *filter(None, [history_note(home.user_folder)])]


@command("Set up", "changes")
def recover(session: Session, id: Annotated[str, "The deleted project."]) -> Status:
    """Bring a project back from the trash."""
    session.turn_to(session.home.recover(id))
    return status_of(session.project)
