"""The conversation with the assistant, beside the text."""

from typing import Any

from msgspec.structs import replace
from textual.app import ComposeResult
from textual.widgets import Input

from writingagent.brain.chat import load_chat
from writingagent.brain.project import Project
from writingagent.commands import commands
from writingagent.domain.views import Block, Items, Note, Prose, View

from ..widgets.answers import Field
from ..widgets.frame import frame_of
from ..widgets.keys import bindings
from ..widgets.view import ViewPane
from .dialog import ViewDialog
from .dispatch import Dispatcher
from .finder import STEERING, steer
from .jobs import Job

_INVITATION = Note("Ask about the book, or describe a change and get advice. Each question is a call to your model.")


class Assistant(ViewDialog):
    BINDINGS = (*bindings("assistant"), *STEERING)
    SCOPE = "assistant"
    HINTS = (("enter", "ask"),)

    def __init__(self, project: Project, dispatcher: Dispatcher) -> None:
        super().__init__(View("Assistant"))
        self.set_classes("-beside")
        self.project = project
        self.dispatcher = dispatcher
        self.pane = ViewPane()
        self.field = Field(placeholder="Your question")
        self.job: Job | None = None

    def body(self) -> ComposeResult:
        yield self.pane
        yield self.field

    def on_mount(self) -> None:
        self.field.focus()
        self._show(self._earlier() or [_INVITATION])

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if event.value.strip() and not self.job:
            self._send({"question": event.value})
            self.field.value = ""

    def action_retry(self) -> None:
        self._send({"retry": True})

    def action_compact(self) -> None:
        self._send({"compact": True})

    def action_reset(self) -> None:
        self._send({"reset": True})

    def action_steer(self, key: str) -> None:
        steer(self.pane.sheet, key)

    def _send(self, arguments: dict[str, Any]) -> None:
        if not self.job:
            self.job = self.dispatcher.job_for(commands()["ask"], arguments)
            asked = [Items((), arguments["question"])] if "question" in arguments else []
            self._show([*self._earlier(), *asked, Note("Thinking…")])
            frame_of(self).attempt(self._answer(self.job))

    async def _answer(self, job: Job) -> None:
        result, self.job = await self.dispatcher.carry_out(job), None
        if not self.is_attached:
            return self.dispatcher.app.tell("The assistant has answered.") if result else None
        earlier = self._earlier()
        if result and ("question" in job.arguments or "retry" in job.arguments):
            # The saved answer is plain words; the result also has its links and proposals.
            earlier[-1:] = result.view().blocks
        self._show(earlier or [_INVITATION])

    def _earlier(self) -> list[Block]:
        chat = load_chat(self.project.run_folder)
        blocks: list[Block] = [Items((), "So far"), Prose(chat.summary)] if chat.summary else []
        for turn in chat.turns:
            answer = Prose(turn.answer) if turn.answer else Note("This has no answer yet. Retry asks again.", "warn")
            blocks += [Items((), turn.question or turn.changes), answer]
        return blocks

    def _show(self, blocks: list[Block]) -> None:
        self.pane.show(replace(self.view, blocks=tuple(blocks)))
        self.call_after_refresh(self.pane.sheet.action_last)
