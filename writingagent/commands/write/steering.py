"""The instructions that stand: giving, listing and dropping them."""

from typing import Annotated

from msgspec import Struct

from ...brain.project import Project
from ...brain.requests import outline_requests, redo_request
from ...domain.errors import BadInput
from ...domain.views import Action, Block, Done, Item, Items, Note, Result, View, counted
from ..session import Session
from ..table import command


class StandingInstruction(Struct, frozen=True):
    number: int
    text: str
    scope: str


class Instructions(Result, frozen=True):
    """`pending` are the requests that hold for one unfinished job each."""

    instructions: tuple[StandingInstruction, ...]
    pending: tuple[str, ...]
    dropped: str = ""

    def view(self) -> View:
        items = tuple(
            Item(told.text, told.scope, actions=(Action("Drop it", "steer", {"drop": told.number}),))
            for told in self.instructions
        )
        blocks: list[Block] = []
        if self.dropped:
            learned = "If it was logged as a correction, it stays there until `corrections forget`."
            blocks += [Note(f"Dropped: {self.dropped}", "good"), Note(learned)]
        blocks.append(Items(items) if items else Note("No instruction stands."))
        blocks += map(Note, self.pending)
        steps = [Action("Give one", "steer", {"note": "TEXT"})]
        if items:
            steps.append(Action("Drop one", "steer", {"drop": "DROP"}))
        return View("Standing instructions", tuple(blocks), tuple(steps))


@command("Write", "changes")
def steer(
    session: Session,
    note: Annotated[str, "What the chapters still to come should do. Leave it out to list what stands."] = "",
    *,
    drop: Annotated[int | None, "Drop the standing instruction with this number."] = None,
) -> Result:
    """Give an instruction that holds for everything written from now on, or list or drop those that stand."""
    project = session.project
    if drop is not None:
        if note:
            raise BadInput("Give a note or --drop, not both.")
        return _listed(project, dropped=_drop(project, drop))
    if not note.strip():
        return _listed(project)
    project.instruct(note)
    return Done("Noted. It is in instructions.md, and binds every draft and review from now on.")


def _drop(project: Project, number: int) -> str:
    with project.writing():
        standing = project.instructions
        if not 1 <= number <= len(standing):
            there = counted(len(standing), "standing instruction")
            raise BadInput(f"There is no instruction {number}: this piece has {there}. `steer` lists them.")
        project.withdraw(standing[number - 1])
    return standing[number - 1].text


def _listed(project: Project, dropped: str = "") -> Instructions:
    scopes = {"": "For the whole piece"}
    scopes |= {unit.id: f"From {project.name_of(unit)} on" for unit in project.units}
    standing = tuple(
        StandingInstruction(number, told.text, scopes.get(told.unit, f"For a deleted {project.plan.noun}"))
        for number, told in enumerate(project.instructions, 1)
    )
    pending = [f"Only until the outline is made: {request}" for request in outline_requests(project)]
    for unit in project.units:
        if request := redo_request(project, unit):
            pending.append(f"Only until {project.name_of(unit)} is written again: {request}")
    return Instructions(standing, tuple(pending), dropped)
