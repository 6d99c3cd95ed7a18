"""Answering reviews and changing text."""

from typing import Annotated

from ...brain.project import Project
from ...domain.critique import Critique, Review, Version
from ...domain.errors import BadInput
from ...domain.events import FilesChanged
from ...domain.questions import Answer
from ...domain.views import Action, Done, Note, Result, View, counted
from ..read.text import current_version
from ..session import Session
from ..table import AnyChapter, Chapter, command

_CARRY_ON = (Action("Carry on", "run"),)


class Waiting(Result, frozen=True):
    """A review that is still open. `left` is set when the command itself left it, and so did not finish."""

    review: str
    unit: int
    shown: View
    left: bool = False

    def view(self) -> View:
        return self.shown

    @property
    def exit_status(self) -> int:
        return 3 if self.left else 0


def waiting(project: Project, review: Review, *, left: bool = False) -> Waiting:
    from ...engine import proposals
    from ...engine.run import escalation

    number = project.unit(review.unit).number
    if review.kind == "diff":
        view = proposals.diff_view(project, review)
        answers = {"Accept": {"accept": True}, "Reject": {"reject": True}}
    else:
        view = escalation.question(project, review).view or View("")
        answers = {"Fix": {"fix": True}, "Instruct": {"instruction": "TEXT"}, "Approve": {"accept": True}}
    steps = tuple(Action(label, "review", {"chapter": number, **arguments}) for label, arguments in answers.items())
    return Waiting(review.id, number, View(view.title, view.blocks, steps), left)


@command("Revise", "changes")
async def review(
    session: Session,
    *,
    chapter: AnyChapter = None,
    instruction: Annotated[str, "What should change in the draft."] = "",
    fix: Annotated[bool, "Have the critic's findings mended."] = False,
    accept: Annotated[bool, "Approve the draft as it is, or take every change of a diff."] = False,
    reject: Annotated[bool, "Refuse a diff."] = False,
    hunks: Annotated[str, "Take only these changes of a diff, such as 1,3."] = "",
    dismiss: Annotated[int | None, "Dismiss the blocking finding with this number."] = None,
) -> Result:
    """Show or answer what is waiting for you: an escalation, or a diff to accept."""
    from ...engine import proposals
    from ...engine.run import escalation

    project = session.project
    ids = {unit.id for unit in project.units} if chapter is None else {project.unit(chapter).id}
    options = {
        "instruct": instruction,
        "fix": fix,
        "approve": accept,
        "reject": reject,
        "some": hunks,
        "dismiss": dismiss,
    }
    given = [Answer(choice, "" if value is True else str(value)) for choice, value in options.items() if value]
    if not (found := [r for r in project.reviews.waiting() if r.unit in ids]):
        if given:
            raise BadInput("Nothing is waiting for an answer there. To change a committed chapter, use `revise`.")
        return Done("Nothing is waiting for you.")
    if len(given) > 1:
        raise BadInput("Give one answer at a time.")
    item = found[0]
    number = project.unit(item.unit).number
    if given and given[0].choice not in (
        ("approve", "reject", "some") if item.kind == "diff" else ("instruct", "fix", "approve", "dismiss")
    ):
        fitting = (
            "a diff: use --accept, --reject or --hunks"
            if item.kind == "diff"
            else "a draft: use --instruction, --fix, --accept or --dismiss"
        )
        raise BadInput(f"What is waiting is {fitting}.")
    if item.kind == "diff":
        if given:
            proposals.settle(project, item, None if accept else proposals.hunk_numbers(hunks))
        elif not await proposals.put_to_author(project, item, session.author):
            return waiting(project, item)
        session.emit(FilesChanged((number,)))
        if more := project.reviews.waiting(item.unit):
            return waiting(project, more[0])
        return Done("That change is settled.", (Action("Read it", "read", {"chapter": number}),))
    answer = given[0] if given else await session.author.ask(escalation.question(project, item))
    if answer.choice == "stop":
        return waiting(project, item)
    escalation.decide(project, item, answer)
    session.emit(FilesChanged((number,)))
    return Done("Your answer is recorded, and the next run acts on it.", _CARRY_ON)


class Revised(Result, frozen=True):
    unit: int
    changed: bool
    message: str
    shown: View | None = None

    def view(self) -> View:
        return self.shown or View("", (Note(self.message),))


@command("Revise", "spends")
async def revise(
    session: Session,
    *,
    chapter: Chapter,
    instruction: Annotated[str, "What should change."],
    passage: Annotated[str, "The exact passage to change; nothing outside it is touched."] = "",
) -> Result:
    """Change a committed chapter. It passes the same gates, and you see the diff before it lands."""
    from ...engine import proposals

    project = session.project
    unit = project.unit(chapter)
    async with session.context() as context:
        from ...engine.revise.chapter import revise_committed

        current_version(project, unit)
        base, revised = await revise_committed(context, unit, instruction, passage)
    if revised.digest == base.digest:
        return Revised(chapter, False, "The revision changed nothing.")
    had, has = (len(v.critique.blocking) if v.critique else None for v in (base, revised))
    against = f", against {had} before" if had else ""
    reason = f"You asked: {instruction.rstrip('.')}. It now has {counted(has or 0, 'blocking finding')}{against}."
    reason = " ".join([reason, *_moved_scores(base, revised)])
    proposal = proposals.propose(project, unit, base.number, revised.number, reason)
    view = proposals.diff_view(project, proposal)
    if session.author.present:
        settled = await proposals.put_to_author(project, proposal, session.author)
    elif settled := proposals.is_engines_to_change(project, unit, base.number, revised.number):
        proposals.settle(project, proposal, None)
    if not settled:
        return waiting(project, proposal, left=True)
    session.emit(FilesChanged((chapter,)))
    if clashes := [r for r in project.reviews.waiting(unit.id) if r.version > revised.number]:
        return waiting(project, clashes[0], left=True)
    if project.manuscript.current(unit) == base:
        return Revised(chapter, False, f"The text is unchanged. The revision is kept as version {revised.number}.")
    undo = Action("Undo", "restore", {"chapter": chapter, "v": base.number})
    return Revised(
        chapter,
        True,
        "The revision is in the book.",
        View(
            view.title,
            (() if session.author.present else view.blocks) + (Note("The revision is in the book.", "good"),),
            (undo,),
        ),
    )


def _moved_scores(base: Version, revised: Version) -> list[str]:
    """Say which of the critic's scores rose and which fell."""
    old, new = ((version.critique or Critique()).scores for version in (base, revised))
    return [
        f"{name.replace('_', '-').capitalize()} {'improved' if score > old[name] else 'fell'} "
        f"from {old[name]} to {score}."
        for name, score in new.items()
        if old.get(name, score) != score
    ]


@command("Revise", "changes")
def restore(
    session: Session,
    *,
    chapter: Chapter,
    v: Annotated[int, "The version to bring back."],
    hunks: Annotated[
        str, "Bring back only these changes, numbered as in a diff from the current version to that one."
    ] = "",
) -> Done:
    """Bring back an earlier version of a chapter. The present text stays in its history."""
    from ...engine.proposals import hunk_numbers
    from ...text.diff import with_hunks

    project = session.project
    unit = project.unit(chapter)
    history = project.history(unit)
    with project.writing():
        old = history[v]
        current = project.manuscript.current(unit) or history.head or history[v]
        if hunks:
            text = with_hunks(history.text(current.number), history.text(v), hunk_numbers(hunks))
            version = history.add(text, old.by, f"restored in part from version {v}", parent=current.number)
        else:
            version = history.add(
                history.text(v), old.by, f"restored from version {v}", parent=current.number, hands=old.hands
            )
            if old.critique:
                history.judge(version.number, old.critique)
        project.manuscript.put(unit, version.number, over=current.number)
    session.emit(FilesChanged((chapter,)))
    return Done(
        f"Version {v} is back, as version {version.number}.",
        (Action("Undo", "restore", {"chapter": chapter, "v": current.number}),),
    )
