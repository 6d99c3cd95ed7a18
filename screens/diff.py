"""A proposed change, decided hunk by hunk."""

from rich.text import Text
from textual.app import ComposeResult
from textual.widgets import Static

from writingagent.text.diff import hunks

from ..widgets.changes import WIDE, change_rows
from ..widgets.keys import bindings
from ..widgets.layout import plain
from ..widgets.sheet import Sheet
from .dialog import Dialog


class DiffDialog(Dialog[set[int]]):
    """Gives the numbers of the hunks that were taken."""

    BINDINGS = bindings("diff", priority=("apply",))
    SCOPE = "diff"

    def __init__(self, title: str, summary: str, before: str, after: str) -> None:
        super().__init__(title, "-full")
        self.summary, self.before, self.after = summary, before, after
        self.every = set(range(1, len(hunks(before, after)) + 1))
        self.decided: dict[int, bool] = {}
        self.beside: bool | None = None
        self.sheet = Sheet(change_rows(before, after, verdict=self._verdict))

    def body(self) -> ComposeResult:
        yield Static(plain(self.summary), classes="summary")
        yield self.sheet

    def action_take(self) -> None:
        self._decide(True)

    def action_leave(self) -> None:
        self._decide(False)

    def action_apply(self) -> None:
        if self.decided:
            self.finish({number for number, taken in self.decided.items() if taken})
        else:
            self.notify("Nothing is decided yet. Take or leave a change first, or accept them all.")

    def action_take_all(self) -> None:
        self.finish(self.every)

    def action_leave_all(self) -> None:
        self.finish(set())

    def action_diff_layout(self) -> None:
        self.beside = not (self.sheet.width >= WIDE if self.beside is None else self.beside)
        self.sheet.show(change_rows(self.before, self.after, beside=self.beside, verdict=self._verdict), keep=True)

    def _decide(self, taken: bool) -> None:
        if self.sheet.value:
            self.decided[self.sheet.value] = taken
            self.frame.border_subtitle = f"{sum(self.decided.values())} of {len(self.every)} taken"
            self.sheet.redraw()
            self.sheet.step(1)

    def _verdict(self, number: int) -> Text:
        return plain(
            *{True: ("✓ taken", "good"), False: ("✗ left out", "bad"), None: ("undecided", "muted")}[
                self.decided.get(number)
            ]
        )
