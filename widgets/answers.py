"""The answers to a question, on one key each, with a field for those that take text."""

from dataclasses import dataclass

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.message import Message
from textual.widgets import Input, Static

from writingagent.domain.questions import Answer, Choice, Question

from .frame import frame_of
from .keys import types_a_character
from .layout import Row, paragraph, plain
from .sheet import Sheet


class Field(Input):
    """A one-line field. A pasted page keeps all its lines, as one."""

    def __init__(self, value: str = "", placeholder: str = "", *, secret: bool = False) -> None:
        super().__init__(value, placeholder, password=secret, compact=True)
        self.cursor_blink = False

    def check_consume_key(self, key: str, character: str | None) -> bool:
        return super().check_consume_key(key, character) or types_a_character(key)

    def _on_paste(self, event: events.Paste) -> None:
        event.prevent_default()
        event.stop()
        self.replace(" ".join(event.text.split()), *sorted(self.selection))


class Answers(Vertical):
    @dataclass
    class Given(Message):
        """A `choice` that is `long` comes with no text: whoever listens opens an editor for it."""

        answer: Answer
        choice: Choice | None = None

    def __init__(self, question: Question | None = None) -> None:
        super().__init__()
        self.question = question or Question("")
        self.sheet = Sheet()
        self.field = Field()
        self._prompt = Static(classes="prompt")
        self._keys: dict[str, Choice] = {}
        self._chosen: Choice | None = None

    def compose(self) -> ComposeResult:
        yield self.sheet
        yield self._prompt
        yield self.field

    def on_mount(self) -> None:
        self.put(self.question)

    def put(self, question: Question) -> None:
        self.question, own = question, frame_of(self).keymap.own
        keys = [
            own.get(f"answer.{choice.id}", choice.key or (str(number) if number < 10 else "")).partition(",")[0]
            for number, choice in enumerate(question.choices, 1)
        ]
        pairs = list(zip(keys, question.choices, strict=True))
        self._keys = {key: choice for key, choice in reversed(pairs) if key}
        self.sheet.show(_row(key if self._keys.get(key) is choice else "", choice) for key, choice in pairs)
        self.sheet.select(
            next((choice for choice in question.choices if choice.id == question.default), self.sheet.value)
        )
        self.field.password = question.secret
        self.field.value = "" if question.choices else question.default
        self._take_text(None)

    def take_focus(self) -> None:
        self.screen.set_focus(self.field if self.field.display else self.sheet)

    def choose(self, choice: Choice) -> None:
        if choice.asks and not choice.long:
            self.sheet.select(choice)
            self.field.value = choice.prefill
            self._take_text(choice)
            self.screen.set_focus(self.field)
        else:
            self.post_message(self.Given(Answer(choice.id), choice))

    def press(self, event: events.Key) -> bool:
        """Take the answer whose key this is, and return whether there was one."""
        if choice := self._keys.get(event.key) or self._keys.get(event.character or ""):
            event.stop()
            self.choose(choice)
        return bool(choice)

    def on_key(self, event: events.Key) -> None:
        if event.key == "escape" and self._chosen:
            event.stop()
            self._take_text(None)
            self.take_focus()

    def on_sheet_chosen(self, event: Sheet.Chosen) -> None:
        event.stop()
        if event.value:
            self.choose(event.value)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        self.post_message(self.Given(Answer(self._chosen.id if self._chosen else "", event.value)))

    def _take_text(self, choice: Choice | None) -> None:
        self._chosen, self._prompt.display = choice, bool(choice)
        self._prompt.update(plain(choice.asks if choice else ""))
        self.sheet.display, self.field.display = bool(self.question.choices), bool(choice) or not self.question.choices


def _row(key: str, choice: Choice) -> Row:
    lead = Text.assemble((key.ljust(1), "key"), "  ")
    return paragraph(
        plain(choice.label, "bold" if choice.detail else ""), plain(choice.detail, "muted"), lead=lead, value=choice
    )
