"""Putting questions to someone at a keyboard, with numbered choices."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path

from ..commands import Session
from ..domain.errors import Paused
from ..domain.questions import Answer, Choice, Question
from ..domain.views import Changes, Prose, View
from ..text.excerpts import numbered
from ..text.harmless import harmless
from .editing import edited
from .keyboard import Keyboard
from .speech import closed, sentence, spoken_edit
from .terminal import Output

# Given a line that is none of the choices, this may deal with it and return true.
Aside = Callable[[str], Awaitable[bool]]
_READ = "read:"


class Asker:
    present = True

    def __init__(
        self,
        session: Session,
        keyboard: Keyboard,
        output: Output,
        show: Callable[[View], None],
        aside: Aside | None = None,
    ) -> None:
        self.session, self.keyboard, self.output, self.show, self._aside = session, keyboard, output, show, aside
        self.asking = False

    @property
    def edits(self) -> Path:
        """Where text is kept while it is being edited."""
        return self.session.run_folder / "edits"

    def say(self, *lines: str) -> None:
        self.output.say(*map(harmless, lines))

    async def ask(self, question: Question) -> Answer:
        if question.view:
            self.asking = True
            self.show(question.view)
            self.asking = False
        # Where editing is what Enter would choose anyway, the list is only a delay.
        if editing := [choice for choice in question.choices if choice.long and choice.id == question.default]:
            self.say(closed(question.text))
            return await self._answer(question, editing[0]) or Answer(editing[0].id, editing[0].prefill)
        if question.choices:
            return await self.choose(question)
        offered = f" Enter alone gives {question.default}." if question.default and not question.secret else ""
        return Answer(text=await self.text(question.text + offered, secret=question.secret) or question.default)

    async def choose(self, question: Question) -> Answer:
        choices = (*question.choices, *self._readings(question))
        self._list(question, choices)
        while True:
            typed = await self.text("")
            choice = _chosen(typed, choices, question.default)
            if choice and (answer := await self._answer(question, choice)):
                return answer
            if choice or typed.lower() in ("?", "again"):
                self._list(question, choices)
            elif self._aside and typed and await self._aside(typed):
                self.say(f"The question is still open. {question.text} Type again to hear the choices.")
            else:
                self.say(f"That is not one of the choices. Type a number from 1 to {len(choices)}, or again.")

    async def text(self, question: str, *, secret: bool = False) -> str:
        if question:
            self.say(question)
        if secret:
            typed = await self.keyboard.secret("Hidden as you type: ")
        else:
            self.output.prompt("Answer: ")
            typed = await self.keyboard.line()
        if typed is None:
            raise Paused("The question was left unanswered. Everything so far is saved.")
        self.output.answered()
        return typed.strip()

    async def in_editor(self, text: str) -> str:
        from ..brain.editor import edit_outside

        with self.output.held():
            return await asyncio.to_thread(edit_outside, text, self.session.home.environment, self.edits)

    def _list(self, question: Question, choices: tuple[Choice, ...]) -> None:
        lines = [question.text]
        for number, choice in enumerate(choices, 1):
            label = choice.label + (" (the default)" if choice.id == question.default else "")
            lines.append(f"{number}. {closed(label)} {sentence(choice.detail)}".rstrip())
        self.say(*lines)

    def _readings(self, question: Question) -> list[Choice]:
        if question.kind not in ("escalation", "drafts"):
            return []
        if len(question.versions) == 1:
            return [Choice(f"{_READ}{question.versions[0]}", "Read the draft in full", "r")]
        return [Choice(f"{_READ}{v}", f"Read draft {n} in full") for n, v in enumerate(question.versions, 1)]

    async def _answer(self, question: Question, choice: Choice) -> Answer | None:
        """Complete a choice, or return None to go back to the list."""
        if choice.id.startswith(_READ) and choice not in question.choices:
            project = self.session.project
            self.show(
                View("", (Prose(project.history(project.unit(question.unit)).text(int(choice.id[len(_READ) :]))),))
            )
            return None
        if not choice.asks:
            return Answer(choice.id)
        shown = [b for b in (question.view.blocks if question.view else ()) if isinstance(b, Changes)]
        if question.kind == "diff" and choice.id == "some" and shown:
            return await self._one_by_one(shown)
        if choice.long and choice.prefill:
            text = await edited(self, choice.prefill)
        else:
            offered = f" Enter alone gives {choice.prefill}." if choice.prefill else " Enter alone goes back."
            text = await self.text(choice.asks + offered, secret=question.secret) or choice.prefill
        return Answer(choice.id, text) if text else None

    async def _one_by_one(self, blocks: list[Changes]) -> Answer:
        found, taken = [(block.heading, *each) for block in blocks for each in numbered(block)], []
        choices = (
            Choice("yes", "Take it", "y"),
            Choice("no", "Keep the old text", "n"),
            Choice("later", "Leave this and the rest for later", "l"),
        )
        for index, (heading, hunk, shown) in enumerate(found):
            place = f", in {heading}" if heading else ""
            said = f"Change {index + 1} of {len(found)}{place}. {spoken_edit(hunk, shown)}"
            answer = await self.choose(Question(said, choices, "no"))
            if answer.choice == "later":
                later = tuple(hunk.number for _, hunk, _ in found[index:])
                return Answer("some", ", ".join(taken), later) if index else Answer("later")
            if answer.choice == "yes":
                taken.append(str(hunk.number))
        return Answer("some", ", ".join(taken))


def _chosen(typed: str, choices: tuple[Choice, ...], default: str) -> Choice | None:
    word = typed.casefold().rstrip(".")
    if word in (numbers := {str(number): choice for number, choice in enumerate(choices, 1)}):
        return numbers[word]
    if not word:
        return next((choice for choice in choices if choice.id == default), None)
    return next((c for c in choices if word in (c.key.casefold(), c.id.casefold(), c.label.casefold())), None)


class OneAtATime:
    """Work that runs side by side takes turns to ask."""

    present = True

    def __init__(self, asker: Asker) -> None:
        self._asker, self._turn = asker, asyncio.Lock()

    async def ask(self, question: Question) -> Answer:
        async with self._turn:
            return await self._asker.ask(question)
