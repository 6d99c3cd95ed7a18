"""Answering what waits for the author."""

from collections.abc import Iterator
from typing import Annotated

from msgspec.structs import replace

from ...brain.changes import Landed
from ...brain.project import Project
from ...domain.book import Unit
from ...domain.critique import Review
from ...domain.errors import BadInput
from ...domain.events import FilesChanged
from ...domain.questions import Answer
from ...domain.views import Action, Done, Note, Result, View, counted
from ..session import Session
from ..table import command
from .aftermath import read_and_check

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


def waiting(project: Project, review: Review, only: Unit | None = None, *, left: bool = False) -> Waiting:
    from ...engine import proposals
    from ...engine.run import escalation

    units = [only] if only else proposals.units_of(project, review)
    if review.kind == "diff":
        view = proposals.view_of(project, proposals.rebased(project, review, only))
        answers = {"Accept": {"accept": True}, "Reject": {"reject": True}}
    else:
        view = escalation.question(project, review).view or View("")
        answers = {"Fix": {"fix": True}, "Instruct": {"instruction": "TEXT"}, "Approve": {"accept": True}}
    which: dict[str, object] = {"chapter": units[0].number} if only or (units and review.kind != "diff") else {}
    if review.kind == "diff" and review != project.reviews.waiting()[0]:
        which["number"] = review.number
    steps = tuple(Action(label, "review", which | arguments) for label, arguments in answers.items())
    return Waiting(review.id, units[0].number if units else 0, View(view.title, view.blocks, steps), left)


def outcome(project: Project, landed: Landed, refused: int = 0) -> Done:
    """Say what an answer to a change has done, and no more."""
    said = [f"{counted(landed.made, 'edit')} made." if landed.made else "The text is unchanged."]
    if refused:
        said.append(f"{counted(refused, 'edit')} in doubt {'was' if refused == 1 else 'were'} left out.")
    if landed.lost:
        said.append(f"{counted(landed.lost, 'edit')} had no place in the text any more.")
    if landed.waiting:
        said.append("The rest is still waiting in `review`.")
    steps = [Action("Undo", "undo", {"step": landed.step})] if landed.step else []
    steps = [Action("Review", "review")] if project.reviews.waiting() else steps
    return Done(" ".join(["That change is settled." if not landed.waiting else "", *said]).strip(), tuple(steps))


@command("Revise", "changes", once=True)
async def review(
    session: Session,
    number: Annotated[int | None, "The review's number, as `status` gives it. Default: the oldest."] = None,
    *,
    chapter: Annotated[int | None, "Answer only for this chapter or section."] = None,
    instruction: Annotated[str, "What should change in the draft."] = "",
    fix: Annotated[bool, "Have the critic's findings mended."] = False,
    accept: Annotated[bool, "Approve the draft as it is, or take every edit of a change that is not in doubt."] = False,
    reject: Annotated[bool, "Refuse a change."] = False,
    hunks: Annotated[str, "Take only these edits of a change, such as 1,3."] = "",
    dismiss: Annotated[int | None, "Dismiss the blocking finding with this number."] = None,
) -> Result:
    """Show or answer what is waiting for you: an escalation, or a change to accept.

    An accepted revision is read into canon and checked, if a model is set up.
    """
    from ...engine.run import escalation

    project = session.project
    only = None if chapter is None else project.unit(chapter)
    options = {
        "instruct": instruction,
        "fix": fix,
        "approve": accept,
        "reject": reject,
        "some": hunks,
        "dismiss": dismiss,
    }
    given = [Answer(choice, "" if value is True else str(value)) for choice, value in options.items() if value]
    if not (item := next(_open_reviews(project, number, only), None)):
        if given or number:
            raise BadInput("Nothing is waiting for an answer there. To change a committed chapter, use `revise`.")
        return Done("Nothing is waiting for you.")
    if len(given) > 1:
        raise BadInput("Give one answer at a time.")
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
        return await _answer_change(session, item, only, given[0] if given else None)
    answer = given[0] if given else await session.author.ask(escalation.question(project, item))
    if answer.choice == "stop":
        return waiting(project, item)
    escalation.decide(project, item, answer)
    session.emit(FilesChanged((project.unit(item.unit).number,)))
    return Done("Your answer is recorded, and the next run acts on it.", _CARRY_ON)


def _open_reviews(project: Project, number: int | None, only: Unit | None) -> Iterator[Review]:
    from ...engine.proposals import units_of

    for review in project.reviews.waiting():
        if number in (None, review.number):
            units = units_of(project, review)
            if only in units if only else units or review.kind == "diff":
                yield review


async def _answer_change(session: Session, review: Review, only: Unit | None, answer: Answer | None) -> Result:
    from ...engine import proposals

    project, doubtful = session.project, 0
    change = project.reviews.change(review)
    if answer:
        proposal = proposals.rebased(project, review, only)
        taken = None if answer.choice == "approve" else proposals.hunk_numbers(answer.text)
        landed = proposals.settle(project, proposal, taken, only=bool(only))
        doubtful = sum(bool(proposal.change.edits[h.number - 1].doubt) for h in proposal.hunks) if taken is None else 0
    elif not (landed := await proposals.put_to_author(project, review, session.author, only)):
        return waiting(project, review, only)
    session.emit(FilesChanged(tuple(unit.number for unit in project.units if unit.id in landed.versions)))
    done = outcome(project, landed, doubtful)
    if change and change.origin == "revision":
        checked = await read_and_check(session, landed)
        done = replace(done, message=" ".join([done.message, *(note.text for note in checked)]))
    if landed.waiting and answer and (not only or only in proposals.units_of(project, landed.waiting)):
        rest = waiting(project, landed.waiting, only)
        return replace(rest, shown=replace(rest.shown, blocks=(Note(done.message), *rest.shown.blocks)))
    return done
