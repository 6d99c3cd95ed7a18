"""The escalation picker, which stands beside the draft."""

import asyncio
from collections.abc import Callable

from msgspec.structs import replace

from writingagent.domain.critique import Finding
from writingagent.domain.questions import Answer, Choice, Question
from writingagent.domain.views import Note

from .answers import Answers

_READ = Choice("read", "Read the draft", "r")
_BACK = Choice("back", "Back", "b")


class Picker(Answers):
    SCOPE = "picker"

    def __init__(self, to_draft: Callable[[bool], None]) -> None:
        """`to_draft` is called when the author would read the draft, or with True edit it."""
        super().__init__()
        self._to_draft = to_draft
        self.border_title, self.display = "Your decision", False
        self.asked: Question | None = None
        self._findings: tuple[Finding, ...] = ()
        self._answer: asyncio.Future[Answer] | None = None

    @property
    def reason(self) -> str:
        blocks = self.asked.view.blocks if self.asked and self.asked.view else ()
        return " ".join(block.text for block in blocks if isinstance(block, Note))

    def ask(self, question: Question, findings: tuple[Finding, ...]) -> "asyncio.Future[Answer]":
        self.asked = question
        self._findings = findings
        self.display = True
        self._answer = asyncio.get_running_loop().create_future()
        self._offer()
        return self._answer

    def answer(self, answer: Answer) -> None:
        if self._answer and not self._answer.done():
            self._answer.set_result(answer)

    def withdraw(self) -> None:
        self.asked, self.display = None, False

    def choose(self, choice: Choice) -> None:
        if choice.id in ("read", "edit"):
            self._to_draft(choice.id == "edit")
        elif choice is _BACK:
            self._offer()
        elif self.question.kind == "plain":
            self.answer(Answer("dismiss", choice.id))
        elif choice.id == "dismiss" and len(self._findings) == 1:
            self.answer(Answer("dismiss", "1"))
        elif choice.id == "dismiss":
            findings = (Choice(str(n), f"Dismiss: {f.problem}") for n, f in enumerate(self._findings, 1))
            self.put(Question("Which finding?", (*findings, _BACK)))
        else:
            super().choose(choice)

    def on_answers_given(self, event: Answers.Given) -> None:
        event.stop()
        self.answer(event.answer)

    def on_unmount(self) -> None:
        self.answer(Answer("stop"))

    def _offer(self) -> None:
        if question := self.asked:
            # A stray Enter only goes to the draft.
            self.put(replace(question, choices=(*question.choices[:-1], _READ, question.choices[-1]), default=_READ.id))
