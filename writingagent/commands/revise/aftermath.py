"""Reading a revision into canon as soon as it is in the book, and checking it against the rest."""

from ...brain.changes import Landed
from ...domain.errors import BadInput, Conflict, Paused
from ...domain.views import Note, counted
from ..session import Session


async def read_and_check(session: Session, landed: Landed) -> list[Note]:
    """Return what was found. The revision stands whatever happens here, and what is left undone waits for `sync`."""
    project = session.project
    units = [unit for unit, _ in project.manuscript.chapters() if unit.id in landed.versions]
    if not units or not landed.made:
        return []
    try:
        async with session.context() as context:
            from ...engine.assess.continuity import consolidate
            from ...engine.sync import read_units

            with project.running():
                if len(await read_units(context, units)) < len(units):
                    return [Note("Canon has not read it yet. `sync` does that.", "warn")]
                found = await consolidate(context)
            unread = len(context.canon.unread())
    except (BadInput, Conflict):
        return [Note("Canon has not read it yet. `sync` or the next run does that.")]
    except Paused as error:
        return [Note(f"It is not yet checked against canon; `sync` and `consolidate` do that. {error}", "warn")]
    notes = [Note("Canon has read it.")]
    if found.contradictions:
        notes.append(Note(f"{counted(len(found.contradictions), 'contradiction')} open. See `contradictions`.", "warn"))
    if unread:
        notes.append(Note(f"It was not compared with {counted(unread, project.plan.noun)} that canon has not read."))
    return notes
