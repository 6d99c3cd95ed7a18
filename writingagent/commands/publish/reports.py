"""Reports on the whole piece, and tidying it."""

from typing import Annotated

from ...domain.errors import BadInput
from ...domain.events import FilesChanged
from ...domain.views import Action, Done, Result, counted
from ..revise.revise import revise
from ..session import Session
from ..table import command

_REVIEW = Action("See the changes", "review")


def require_text(session: Session) -> None:
    if not session.project.manuscript.chapters():
        raise BadInput(f"No {session.project.plan.noun} is written yet. `run` writes the first.")


@command("Publish", "spends")
async def tableread(
    session: Session,
    *,
    as_: Annotated[str, "The reader, such as “a busy nurse”. Default: the audience."] = "",
    apply: Annotated[bool, "Then revise for the fix that matters most."] = False,
) -> Result:
    """Have a sceptical reader read it cold, and say where they were bored, lost or unconvinced."""
    require_text(session)
    async with session.context() as context:
        from ...engine.assess.table_read import table_read

        report = await table_read(context, as_)
    if apply and (top := report.top):
        return await revise(session, chapter=top.unit, instruction=top.instruction)
    return report


@command("Publish", "spends", "eval")
async def evaluate(session: Session) -> Result:
    """Score insight, clarity, structure, evidence and persuasiveness, with quotes and computed metrics."""
    require_text(session)
    async with session.context() as context:
        from ...engine.assess import evaluation

        return await evaluation.evaluate(context)


@command("Publish")
def cohesion(session: Session) -> Result:
    """Find repeated phrasing, look-alike openings and drifts of voice. Needs no model."""
    from ...publish.cohesion import cohesion_report

    require_text(session)
    return cohesion_report(session.project)


@command("Publish", "spends")
async def smooth(session: Session) -> Done:
    """Patch the opening of each section so that it follows from the one before."""
    from itertools import pairwise

    require_text(session)
    units = [unit for unit, _ in session.project.manuscript.chapters()]
    async with session.context() as context:
        from ...engine.finish.seams import sew, stitch

        stitches = await context.together(*(stitch(context, before, unit) for before, unit in pairwise(units)))
        outcomes = [sew(context, made) for made in stitches]
    made = outcomes.count(True)
    waiting = len(outcomes) - made - outcomes.count(False)
    return Done(
        f"Smoothed {made} of {counted(len(outcomes), 'join')}.{_waiting(waiting)}", (_REVIEW,) if waiting else ()
    )


@command("Publish", "changes")
def polish(session: Session) -> Done:
    """Tidy references and figures: typed reference lists, repeated pictures and typed captions. Needs no model."""
    from ...brain.changes import submit
    from ...domain.changes import Change
    from ...publish.assembly import assemble
    from ...publish.polishing import pictures_in, polished
    from ...text.anchors import edits_between

    require_text(session)
    project = session.project
    shown: set[str] = set()
    lines = []
    waiting = 0
    for unit, chapter in project.manuscript.chapters():
        text, done = polished(chapter.text, shown)
        shown |= pictures_in(text)
        if what := "; ".join(done):
            edits = edits_between(chapter.text, text, unit.id)
            review = submit(project, Change("patch", f"Polish “{unit.title}”: {what}.", edits)).waiting
            waiting += bool(review)
            lines.append(f"{project.name_of(unit).capitalize()}{', if you accept' if review else ''}: {what}.")
            session.emit(FilesChanged((unit.number,)))
    summary = (lines or ["There was nothing to tidy."]) + list(
        assemble(session.home, project, session.settings).notices
    )
    return Done(
        "\n".join(summary) + _waiting(waiting),
        (_REVIEW if waiting else Action("Export again", "export", {"formats": ["all"]}),),
    )


def _waiting(count: int) -> str:
    return f" Your own words change only if you accept: `review` shows {counted(count, 'change')}." if count else ""
