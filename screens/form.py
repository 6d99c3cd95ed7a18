"""A command's arguments, as a form. It is also the export dialog and every picker with a preview."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal, VerticalScroll
from textual.message import Message
from textual.widgets import Input, Static

from writingagent.commands import Command, Parameter
from writingagent.commands.blanks import blanks
from writingagent.domain.errors import BadInput
from writingagent.domain.questions import Choice

from ..widgets.answers import Field
from ..widgets.frame import Frame, frame_of
from ..widgets.layout import Row, fitted, plain
from ..widgets.markdown import prose_rows
from ..widgets.sheet import Sheet
from .dialog import Dialog
from .finder import STEERING, choice_words, narrowed, steer


def options_of(app: Frame, parameter: Parameter) -> Sequence[Choice]:
    with app.reporting():
        if parameter.offer:
            return parameter.offer(app.session)
    return [Choice(word, word) for word in (("no", "yes") if parameter.kind is bool else parameter.choices)]


class Argument(Field):
    class Ticked(Message):
        pass

    def __init__(self, parameter: Parameter, given: Any) -> None:
        values = given if isinstance(given, list | tuple) else [] if given is None else [given]
        spelled = "; ".join(("no", "yes")[v] if isinstance(v, bool) else " ".join(str(v).split()) for v in values)
        usual = "no" if parameter.kind is bool else str(parameter.default or "")
        super().__init__(spelled, "required" if parameter.required else usual)
        self.parameter, self._given, self._spelled = parameter, given, spelled
        self.options: Sequence[Choice] | None = None

    @property
    def ticks(self) -> bool:
        """Whether the space bar ticks options here."""
        return self.parameter.many and bool(self.options)

    @property
    def how(self) -> str:
        if self.parameter.many:
            return " Space ticks one." if self.ticks else " Put ; between several."
        return " The arrows choose." if self.options else ""

    @property
    def words(self) -> list[str]:
        return [word.strip() for word in re.split(r"[;,\s]" if self.ticks else ";", self.value) if word.strip()]

    @property
    def argument(self) -> Any:
        """An untouched value is handed on as it came, since a field cannot hold a passage's line breaks."""
        if self.value == self._spelled:
            return self._given
        return (self.words if self.parameter.many else self.value.strip()) or None

    async def _on_key(self, event: events.Key) -> None:
        if event.key == "space" and self.ticks:
            event.prevent_default()
            event.stop()
            self.post_message(self.Ticked())


class Form(Dialog[dict[str, Any]]):
    BINDINGS = STEERING
    HINTS = (("enter", "run"), ("tab", "next field"))

    def __init__(self, command: Command, arguments: Mapping[str, Any]) -> None:
        super().__init__(command.name.capitalize(), "-tall")
        self.command, self.blank = command, blanks(command, arguments)
        self.fields = [Argument(p, None if p in self.blank else arguments.get(p.name)) for p in command.parameters]
        self.field = next((field for field in self.fields if field.parameter in self.blank), self.fields[0])
        self.about = Static(id="about")
        self.options = Sheet(id="options", steered=True)
        self.preview = Sheet(id="preview", steered=True)
        self.offer = Horizontal(self.options, self.preview, id="offer")
        self._picked: str | None = None

    def body(self) -> ComposeResult:
        yield Static(plain(self.command.summary), classes="question")
        with VerticalScroll(id="fields", can_focus=False):
            for field in self.fields:
                with Horizontal(classes="field"):
                    yield Static(plain(field.parameter.name.strip("_").replace("_", " ").capitalize()), classes="label")
                    yield field
        yield self.about
        yield self.offer

    def on_mount(self) -> None:
        self.set_focus(self.field)

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if isinstance(field := event.widget, Argument):
            self.field, self._picked = field, field.value
            if field.options is None:
                field.options = options_of(frame_of(self), field.parameter)
            self.about.update(plain(field.parameter.help + field.how, "muted"))
            self._list(field.options)

    def on_input_changed(self, event: Input.Changed) -> None:
        field = self.field
        if event.input is field and field.options and field.value != self._picked:
            self._picked = None
            if field.ticks:
                self.options.redraw()
            else:
                self._list(narrowed(field.value, field.options, choice_words))

    def on_argument_ticked(self) -> None:
        self._choose(self.options.value)

    def on_sheet_highlighted(self) -> None:
        choice = self.options.value
        self.preview.show(prose_rows(choice.detail) if choice else ())

    def on_sheet_chosen(self, event: Sheet.Chosen) -> None:
        self._choose(event.value)

    def _choose(self, choice: Choice | None) -> None:
        if choice:
            words = self.field.words
            ticked = [word for word in words if word != choice.id] if choice.id in words else [*words, choice.id]
            self._fill("; ".join(ticked) if self.field.ticks else choice.id)

    def action_steer(self, key: str) -> None:
        field = self.field
        if not field.options:
            if key.endswith("up"):
                self.focus_previous()
            else:
                self.focus_next()
        elif key.startswith("page") and self.preview.max_scroll_y:
            steer(self.preview, key)
        else:
            # The first press takes the option that is already lit.
            if field.ticks or not self.options.value or field.value == self.options.value.id:
                steer(self.options, key)
            if self.options.value and not field.ticks:
                self._fill(self.options.value.id)

    def on_input_submitted(self) -> None:
        field, lit = self.field, self.options.value
        if lit and not field.value and (field.parameter in self.blank or field.parameter.positional):
            self._fill(lit.id)
        elif lit and field.value and not field.ticks and len(self.options.rows) == 1 and field.value != lit.id:
            return self._fill(lit.id)
        arguments = {field.parameter.name: field.argument for field in self.fields if field.argument is not None}
        try:
            self.command.bind(arguments)
        except BadInput as error:
            return self.about.update(plain(str(error), "bad"))
        self.finish(arguments)

    def _fill(self, value: str) -> None:
        self.field.value = self._picked = value
        self.field.action_end()
        self.options.redraw()

    def _list(self, choices: Sequence[Choice]) -> None:
        self.offer.display = bool(self.field.options)
        self.preview.display = any(choice.detail for choice in choices)
        self.options.show(map(self._row, choices))
        self.options.select(next((choice for choice in choices if choice.id == self.field.value), self.options.value))

    def _row(self, choice: Choice) -> Row:
        def lay(width: int) -> list[Text]:
            on = choice.id in self.field.words
            mark = ("[x] " if on else "[ ] ") if self.field.ticks else ("● " if on else "○ ")
            return [fitted(Text.assemble((mark, "accent" if on else "muted"), plain(choice.label)), width)]

        return Row(lay, choice)
