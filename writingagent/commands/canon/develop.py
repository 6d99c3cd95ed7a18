"""Working on the story bible with the model."""

from typing import Annotated

from ...domain.events import FilesChanged
from ...domain.views import Done, Result
from ..revise.reviews import outcome, waiting
from ..session import Session
from ..table import command
from .pages import Name, canon_of


@command("Canon", "spends", name="canon develop")
async def develop(
    session: Session, name: Name, *, instruction: Annotated[str, "What to work on, or to change."] = ""
) -> Result:
    """Have the model develop a page's part of the story bible. You see the change before it lands."""
    from ...brain.changes import submit
    from ...engine import proposals
    from ...engine.plan.bible import developed

    project, page = session.project, canon_of(session).page(name, to_change=True)
    async with session.context() as context:
        change = await developed(context, page, instruction)
    if not (review := submit(project, change, "ask").waiting):
        return Done("The model changed nothing.")
    if not (landed := await proposals.put_to_author(project, review, session.author)):
        return waiting(project, review, left=True)
    session.emit(FilesChanged())
    return outcome(project, landed)
