"""A field above a list that narrows as you type."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Input

from writingagent.domain.questions import Choice

from ..widgets.answers import Field
from ..widgets.layout import Row, paragraph, plain
from ..widgets.sheet import Sheet
from .dialog import Dialog

T = TypeVar("T")
STEERING = [Binding(key, f"steer('{key}')") for key in ("up", "down", "pageup", "pagedown")]


def steer(sheet: Sheet, key: str) -> None:
    {
        "up": sheet.action_up,
        "down": sheet.action_down,
        "pageup": sheet.action_page_up,
        "pagedown": sheet.action_page_down,
    }[key]()


def narrowed(query: str, entries: Iterable[T], words: Callable[[T], tuple[str, str]]) -> list[T]:
    """Keep the entries whose name or description has every word. Names come first."""
    wanted, found = query.casefold().split(), []
    for entry in entries:
        name, about = map(str.casefold, words(entry))
        if all(word in name or word in about for word in wanted):
            whole = " ".join(wanted)
            found.append(((name != whole, not name.startswith(whole), whole not in name), entry))
    return [entry for _, entry in sorted(found, key=lambda pair: pair[0])]


class Finder(Dialog[T]):
    BINDINGS = STEERING
    HINTS = (("enter", "choose"),)

    def __init__(self, title: str, placeholder: str, classes: str = "-finder") -> None:
        super().__init__(title, classes)
        self.field, self.sheet = Field(placeholder=placeholder), Sheet(steered=True)

    def body(self) -> ComposeResult:
        yield self.field
        yield self.sheet

    @abstractmethod
    def rows(self, query: str) -> Sequence[Row]:
        """Return what to list for the text in the field."""

    def chosen(self, value: Any) -> None:
        self.finish(value)

    def narrow(self, *, keep: bool = False) -> None:
        self.sheet.show(self.rows(self.field.value) or [paragraph(plain("Nothing matches.", "muted"))], keep=keep)

    def on_mount(self) -> None:
        self.narrow()

    def on_input_changed(self) -> None:
        self.narrow()

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.sheet.action_choose()

    def on_sheet_chosen(self, event: Sheet.Chosen) -> None:
        if event.value is not None:
            self.chosen(event.value)

    def action_steer(self, key: str) -> None:
        steer(self.sheet, key)


def choice_words(choice: Choice) -> tuple[str, str]:
    return choice.id, f"{choice.label} {choice.detail}"
