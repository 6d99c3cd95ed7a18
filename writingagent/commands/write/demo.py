"""The demo: a scripted story through the real engine."""

from pathlib import Path
from typing import Annotated

from msgspec.structs import asdict

from ...domain.events import Listener, Noticed
from ...domain.questions import Absent, Answer, Question
from ...domain.views import Action, Changes, Note, View
from ..demo_project import latest_demo, new_demo
from ..read.status import Status, status_of
from ..session import Session
from ..table import command


class Played(Status, frozen=True):
    """`patches` are the changes that the engine made to its own drafts."""

    patches: tuple[Changes, ...] = ()

    def view(self) -> View:
        view = Status.view(self)
        if self.paused:
            return view
        note = Note("Every word and verdict came from a script. The engine, the files and the export are real.")
        steps = Action("Read the story", "read"), Action("Set up a model for your own book", "setup")
        return View(view.title, (*self.patches, *view.blocks, note), steps)


class _Onlooker:
    """Stands in for an author who is not there, so that the escalation still happens and is answered."""

    present = True

    def __init__(self, emit: Listener) -> None:
        self._emit = emit
        self._asked: set[int] = set()

    async def ask(self, question: Question) -> Answer:
        if question.kind != "escalation":
            return await Absent().ask(question)
        # The script has one patch for a chapter, so asking for another would go on for ever.
        wanted = ("approve",) if question.unit in self._asked else ("fix", "approve")
        self._asked.add(question.unit)
        choice = next(choice for choice in question.choices if choice.id in wanted)
        self._emit(Noticed(f"You would be asked here. The demo answers for you: {choice.label}."))
        return Answer(choice.id)


@command("Write", "changes", writes=True)
async def demo(
    session: Session, *, output: Annotated[Path | None, "The file to write. Its suffix gives the format."] = None
) -> Played:
    """Watch a scripted three-chapter story go through the real engine. It needs no key or network.

    The second chapter contradicts the first, so that you meet an escalation, a patch and a diff.
    """
    from ..publish.export import check_delivery
    from .run import run

    check_delivery(session, output)
    project = latest_demo(session.home)
    if project is None or status_of(project).phase == "done":
        project = new_demo(session.home)
    session.turn_to(project)
    session.emit(Noticed("This is the scripted demo. No model is called, and nothing leaves this machine."))
    with project.changing_state() as state:
        state.deliver = str(output or "")
    playing = session.branch()
    playing.author = session.author if session.author.present else _Onlooker(session.emit)
    status = await run(playing)
    patches = [
        Changes(history.text(head.parent), history.text(head.number), f"How chapter {unit.number} was mended")
        for unit in project.units
        if (head := (history := project.history(unit)).head) and head.parent and head.by == "engine"
    ]
    return Played(**asdict(status), patches=tuple(patches))
