"""Help for the pane in focus."""

from collections.abc import Iterable

from rich.text import Text
from textual.app import ComposeResult

from ..widgets.keys import SCOPES, Key, Keymap
from ..widgets.layout import BLANK, Row, columns, heading, paragraph, plain, wrapped
from ..widgets.sheet import Sheet
from .dialog import Dialog


class Help(Dialog[None]):
    def __init__(self, scopes: Iterable[str], keymap: Keymap) -> None:
        super().__init__("Help", "-large")
        self.rows: list[Row] = []
        for scope in map(SCOPES.__getitem__, scopes):
            about = [paragraph(plain(scope.about, "muted"))] if scope.about else []
            self.rows += [heading(scope.title), *about, *(_row(key, keymap) for key in scope.keys), BLANK]

    def body(self) -> ComposeResult:
        yield Sheet(self.rows)

    def action_dialog_help(self) -> None:
        self.finish(None)


def _row(key: Key, keymap: Keymap) -> Row:
    def lay(width: int) -> list[Text]:
        widths = (14, max(10, width - 34), 16)
        cells = plain("  ".join(keymap.keys(key.id)), "key"), plain(key.does), plain(key.id, "muted")
        return columns([wrapped(cell, size) for cell, size in zip(cells, widths, strict=True)], widths)

    return Row(lay)
