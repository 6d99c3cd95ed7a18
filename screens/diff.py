"""A proposed change, decided edit by edit."""

from collections.abc import Sequence

from rich.text import Text
from textual.app import ComposeResult
from textual.widgets import Static

from writingagent.domain.views import Changes
from writingagent.text.excerpts import numbered

from ..widgets.changes import WIDE, edit_rows
from ..widgets.keys import bindings
from ..widgets.layout import BLANK, Row, paragraph, plain
from ..widgets.sheet import Sheet
from .dialog import Dialog


class DiffDialog(Dialog[dict[int, bool]]):
    """Gives, for each edit that was decided, whether it was taken."""

    BINDINGS = bindings("diff", priority=("apply",))
    SCOPE = "diff"

    def __init__(self, title: str, summary: str, blocks: Sequence[Changes]) -> None:
        super().__init__(title, "-full")
        self.summary, self.blocks = summary, blocks
        self.hunks = {hunk.number: hunk for block in blocks for hunk, _ in numbered(block)}
        self.decided: dict[int, bool] = {}
        self.beside: bool | None = None
        self.sheet = Sheet(self._rows())

    def body(self) -> ComposeResult:
        yield Static(plain(self.summary), classes="summary")
        yield self.sheet

    def action_take(self) -> None:
        self._decide(True)

    def action_leave(self) -> None:
        self._decide(False)

    def action_apply(self) -> None:
        if self.decided:
            self.finish(self.decided)
        else:
            self.notify("Nothing is decided yet. Take or leave a change first, or accept them all.")

    def action_take_all(self) -> None:
        self.finish({number: not hunk.doubt for number, hunk in self.hunks.items()} | self.decided)

    def action_leave_all(self) -> None:
        self.finish(dict.fromkeys(self.hunks, False))

    def action_diff_layout(self) -> None:
        self.beside = not (self.sheet.width >= WIDE if self.beside is None else self.beside)
        self.sheet.show(self._rows(), keep=True)

    def _rows(self) -> list[Row]:
        rows = []
        for block in self.blocks:
            rows += [paragraph(plain(block.heading, "accent")), BLANK] if block.heading else []
            rows += [*edit_rows(block, beside=self.beside, verdict=self._verdict), BLANK]
        return rows[:-1]

    def _decide(self, taken: bool) -> None:
        if self.sheet.value:
            self.decided[self.sheet.value] = taken
            self.frame.border_subtitle = f"{sum(self.decided.values())} of {len(self.hunks)} taken"
            self.sheet.redraw()
            self.sheet.step(1)

    def _verdict(self, number: int) -> Text:
        return plain(
            *{True: ("✓ taken", "good"), False: ("✗ left out", "bad"), None: ("undecided", "muted")}[
                self.decided.get(number)
            ]
        )
