"""Having the engine change a chapter."""

from typing import Annotated

from msgspec.structs import replace

from ...brain.changes import Landed, proposal, submit
from ...domain.critique import Critique, Version
from ...domain.errors import BadInput
from ...domain.events import FilesChanged
from ...domain.views import Action, Changes, Note, Result, View, counted
from ..read.text import current_version, heading
from ..session import Session
from ..table import Chapter, command
from .aftermath import read_and_check
from .reviews import waiting


class Revised(Result, frozen=True):
    unit: int
    changed: bool
    message: str
    shown: View | None = None

    def view(self) -> View:
        return self.shown or View("", (Note(self.message),))


@command("Revise", "spends", once=True)
async def revise(
    session: Session,
    *,
    chapter: Chapter,
    instruction: Annotated[str, "What should change. It holds for this revision only."],
    passage: Annotated[str, "The exact passage to change; nothing outside it is touched."] = "",
    occurrence: Annotated[int | None, "Which copy of the passage is meant, if it stands more than once."] = None,
) -> Result:
    """Change a committed chapter. It passes the same gates, and you see the diff before it lands."""
    from ...engine import proposals
    from ...text.anchors import chosen

    if occurrence is not None and not passage:
        raise BadInput("--occurrence says which copy of a passage is meant. Give it with --passage.")
    project = session.project
    unit = project.unit(chapter)
    async with session.context() as context:
        from ...engine.revise.chapter import new_faults, revise_committed

        text = project.history(unit).text(current_version(project, unit).number)
        place = chosen(text, passage, occurrence, unit.id) if passage else None
        base, revised = await revise_committed(context, unit, instruction, place)
    if revised.digest == base.digest:
        return Revised(chapter, False, "The revision changed nothing.")
    change = proposal(project, unit.id, base.number, revised.number, _reason(instruction, base, revised))
    before = project.manuscript.text(unit)
    faults = new_faults(text, base, revised)
    if faults:
        change = replace(change, reason=" ".join([change.reason, "It does not pass its gates:", *map(str, faults)]))
    landed = submit(project, change, "ask" if session.author.present or faults else "")
    if not isinstance(landed, Landed):
        review = landed.waiting
        if not (landed := await proposals.put_to_author(project, review, session.author)):
            return waiting(project, review, left=True)
    session.emit(FilesChanged((chapter,)))
    checked = await read_and_check(session, landed)
    if landed.waiting:
        return waiting(project, landed.waiting, left=True)
    if not landed.made:
        return Revised(chapter, False, f"The text is unchanged. The revision is kept as version {revised.number}.")
    done = Note("The revision is in the book.", "good")
    unseen = () if session.author.present else (Note(change.reason), Changes(before, project.manuscript.text(unit)))
    view = View(heading(project, unit), (*unseen, done, *checked), (Action("Undo", "undo", {"step": landed.step}),))
    return Revised(chapter, True, done.text, view)


def _reason(instruction: str, base: Version, revised: Version) -> str:
    had, has = (len(v.critique.blocking) if v.critique else None for v in (base, revised))
    against = f", against {had} before" if had else ""
    reason = f"You asked: {instruction.rstrip('.')}. It now has {counted(has or 0, 'blocking finding')}{against}."
    return " ".join([reason, *_moved_scores(base, revised)])


def _moved_scores(base: Version, revised: Version) -> list[str]:
    """Say which of the critic's scores rose and which fell."""
    old, new = ((version.critique or Critique()).scores for version in (base, revised))
    return [
        f"{name.replace('_', '-').capitalize()} {'improved' if score > old[name] else 'fell'} "
        f"from {old[name]} to {score}."
        for name, score in new.items()
        if old.get(name, score) != score
    ]
