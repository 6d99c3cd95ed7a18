"""What commands at work need of the screen. The app provides it."""

from typing import Protocol

from writingagent.brain.project import Project
from writingagent.domain.events import Event
from writingagent.domain.questions import Answer, Question
from writingagent.domain.views import Action, View

from .jobs import Job


class Display(Protocol):
    @property
    def chapter(self) -> int | None:
        """The number of the unit that is open."""
        ...

    @property
    def selection(self) -> dict[str, str | int]:
        """The words that are selected in it, as a command's `passage` and `occurrence`."""
        ...

    def finish_editing(self) -> bool:
        """Leave the editor, and return whether what was typed is saved."""
        ...

    def follow_run(self) -> None:
        """Put results away, and turn to the next draft that starts."""

    def happened(self, job: Job | None, batch: list[Event]) -> None:
        """Draw events. Those with no job come from the files."""

    def show_progress(self) -> None:
        """Say which jobs are at work, and whether one waits for an answer."""

    def show_view(self, view: View, source: Action | None = None) -> None:
        """`source` is the action that makes the view again, when what it shows has changed."""

    async def escalate(self, project: Project, question: Question) -> Answer:
        """Put a question beside the draft that it is about."""
        ...

    async def catch_up(self, job: Job) -> None:
        """Whatever the job did, show things as they now are."""
