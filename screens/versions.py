"""A unit's timeline, beside the differences between any two of its versions."""

from datetime import datetime

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal

from writingagent.brain.project import Project
from writingagent.domain.book import Unit
from writingagent.domain.critique import Version
from writingagent.domain.views import Action, Changes, dollars
from writingagent.text.excerpts import summary

from ..widgets.changes import change_rows
from ..widgets.frame import frame_of
from ..widgets.keys import bindings
from ..widgets.layout import BLANK, Row, plain, spread, wrapped
from ..widgets.markdown import prose_rows
from ..widgets.scorecard import verdict
from ..widgets.sheet import Sheet
from .dialog import Dialog, converse
from .diff import DiffDialog

_ROOM_FOR_TWO = 80


class Versions(Dialog[Action]):
    BINDINGS = bindings("versions")
    SCOPE = "versions"

    def __init__(self, project: Project, unit: Unit, current: Version) -> None:
        super().__init__(f"Versions of {unit.number}. {unit.title}", "-full")
        self.unit = unit
        self.history = project.history(unit)
        self.current = current.number
        self.marked, self.whole, self._compared = 0, False, 0
        self.beside: bool | None = None
        self.timeline = Sheet(
            (row for v in reversed(self.history.versions) for row in (self._row(v), BLANK)), id="timeline"
        )
        self.changes = Sheet(id="changes")
        self.timeline.border_title = "Timeline"

    def body(self) -> ComposeResult:
        yield Horizontal(self.timeline, self.changes)

    def on_mount(self) -> None:
        self.beside = self.app.size.width * 0.7 >= _ROOM_FOR_TWO
        self.timeline.select(self.current)
        self._compare()

    def on_sheet_highlighted(self) -> None:
        if self.timeline.value != self._compared:
            self._compare()

    def on_sheet_chosen(self) -> None:
        self.changes.focus()

    def action_mark(self) -> None:
        self.marked = 0 if self.marked == self.timeline.value else self.timeline.value
        self.timeline.redraw()
        self._compare()

    def action_whole(self) -> None:
        self.whole = not self.whole
        self._compare()

    def action_layout(self) -> None:
        self.beside = not self.beside
        self._compare()

    def action_restore(self) -> None:
        if self._is_another():
            self.finish(Action("Restore", "restore", {"chapter": self.unit.number, "v": self.timeline.value}))

    def action_restore_some(self) -> None:
        if self._is_another():
            frame_of(self).attempt(self._restore_some(self.timeline.value))

    async def _restore_some(self, number: int) -> None:
        now, then = self.history.text(self.current), self.history.text(number)
        dialog = DiffDialog(f"Back to version {number}", summary(now, then), [Changes(now, then)])
        decided = await converse(self, dialog) or {}
        if taken := [edit for edit, yes in decided.items() if yes]:
            hunks = ",".join(map(str, sorted(taken)))
            self.finish(Action("Restore", "restore", {"chapter": self.unit.number, "v": number, "hunks": hunks}))

    def _is_another(self) -> bool:
        if self.timeline.value == self.current:
            self.notify("That is the current text. Move to the version that you want back.")
        return self.timeline.value != self.current

    def _compare(self) -> None:
        version = self.history[self.timeline.value]
        self._compared = version.number
        base, text = self.marked or version.parent, self.history.text(version.number)
        if base in (0, version.number):
            self.changes.border_title = f"Version {version.number}"
            self.changes.border_subtitle = ""
            return self.changes.show(prose_rows(text))
        before = self.history.text(base)
        self.changes.border_title = f"From version {base} to version {version.number}"
        self.changes.border_subtitle = summary(before, text)
        self.changes.show(change_rows(before, text, beside=self.beside, whole=self.whole))

    def _row(self, version: Version) -> Row:
        def lay(width: int) -> list[Text]:
            number, critique = version.number, version.critique
            tags = Text.assemble(
                (" current" if number == self.current else "", "good"),
                (" ◆ marked" if number == self.marked else "", "accent"),
            )
            when = datetime.fromisoformat(version.at).astimezone().strftime("%d %b %H:%M")
            who = version.model or {"author": "you", "engine": "the engine"}.get(version.by, version.by)
            facts = " · ".join([who, f"{version.words:,} words", *([dollars(version.usd)] if version.model else [])])
            parts = [plain(version.why), plain(facts, "muted")]
            if critique:
                scores = ", ".join(f"{name} {score}" for name, score in critique.scores.items())
                parts += [plain(*verdict(critique)), plain(scores, "muted")]
            head = spread(plain(f"v{number}", "heading") + tags, plain(when, "muted"), width)
            return [head, *wrapped(Text("\n").join(filter(None, parts)), width)]

        return Row(lay, version.number)
