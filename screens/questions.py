"""The cockpit's side of `Author.ask`: when a question is put, and in what form."""

import asyncio

from writingagent.domain.errors import Paused
from writingagent.domain.questions import Answer, Question
from writingagent.domain.views import Changes, Note

from ..widgets.frame import Frame
from .dialog import converse
from .display import Display
from .jobs import Job

# A question that comes by itself waits for this many seconds without a key, so that none meant for reading answers it.
_STILL = 0.7


class WalkedAway(Paused):
    """The author closed a question without answering it."""


class Questions:
    def __init__(self, app: Frame, display: Display) -> None:
        self.app = app
        self._display = display
        self.waiting = 0
        self._turn, self._picker = asyncio.Lock(), asyncio.Lock()

    async def put(self, job: Job, question: Question) -> Answer:
        """Ask as soon as the author is not typing, so that a letter meant for the text never answers."""
        app = self.app
        beside = question.kind == "escalation" and question.unit and not job.is_aside
        job.mailbox.empty()
        if unbidden := job.command.writes and question.kind != "plain":
            app.ring()
        self.waiting += 1
        self._display.show_progress()
        try:
            async with self._picker if beside else self._turn:
                await app.at_ease(bare=bool(beside) or job.command.writes, still=_STILL * unbidden)
                if beside:
                    return await self._display.escalate(job.session.project, question)
                return await self._in_a_dialog(job, question)
        finally:
            self.waiting -= 1
            self._display.show_progress()

    async def _in_a_dialog(self, job: Job, question: Question) -> Answer:
        from .question_dialogs import DraftsDialog, QuestionDialog

        blocks = question.view.blocks if question.view else ()
        changes = [block for block in blocks if isinstance(block, Changes)]
        if question.kind == "diff" and question.view and changes:
            from .diff import DiffDialog

            summary = " ".join(block.text for block in blocks if isinstance(block, Note))
            dialog = DiffDialog(question.view.title, summary, changes)
            if (decided := await converse(self.app, dialog)) is None:
                return Answer("later")
            taken = ",".join(str(number) for number, yes in sorted(decided.items()) if yes)
            return Answer("some", taken, tuple(dialog.hunks.keys() - decided.keys()))
        if question.kind == "drafts":
            project = job.session.project
            unit = project.unit(question.unit)
            texts = list(map(project.history(unit).text, question.versions))
            answer = await converse(self.app, DraftsDialog(question, f"{unit.number}. {unit.title}", texts))
        else:
            answer = await converse(self.app, QuestionDialog(question, job.command.name.capitalize()))
        if answer is None:
            raise WalkedAway(
                "You left a question unanswered. Everything so far is saved, and it is asked again next time."
            )
        return answer
