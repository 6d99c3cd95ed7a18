"""Any command's result: entries that lead to the text, and actions on one key each."""

from functools import partial

from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical

from writingagent.commands import commands
from writingagent.domain.views import Action, Item, View

from .blocks import view_rows
from .keybar import Hints
from .messages import Jumped, Requested
from .sheet import Sheet


class ViewPane(Vertical):
    SCOPE = "view"

    def __init__(self, view: View | None = None) -> None:
        super().__init__()
        self.view = view or View("")
        self.sheet, self._hints = Sheet(view_rows(self.view)), Hints()
        self._actions: dict[str, Action] = {}

    def compose(self) -> ComposeResult:
        yield self.sheet
        yield self._hints

    def on_mount(self) -> None:
        self._offer()

    def show(self, view: View, *, keep: bool = False) -> None:
        self.view = view
        self.sheet.show(view_rows(view), keep=keep)
        self._offer()

    def on_sheet_highlighted(self, event: Sheet.Highlighted) -> None:
        event.stop()
        self._offer()

    def on_sheet_chosen(self, event: Sheet.Chosen) -> None:
        event.stop()
        item = event.value
        if item and item.unit and item.project:
            self._request(item.reading)
        elif item and item.unit:
            self.post_message(Jumped(item.unit, item.target))
        elif item and item.actions and commands()[item.actions[0].command].effect in ("reads", "changes"):
            # Spending or deleting takes its own key, never a stray Enter.
            self._request(item.actions[0])

    def on_key(self, event: events.Key) -> None:
        self._offer()
        if event.key in self._actions:
            event.stop()
            self._request(self._actions[event.key])

    def _request(self, action: Action) -> None:
        self.post_message(Requested(action))

    def _offer(self) -> None:
        """The view's own steps are numbered after the longest list of any entry, so that their keys never move."""
        item: Item = self.sheet.value or Item("")
        longest = max((len(row.value.actions) for row in self.sheet.rows if row.value), default=0)
        numbered = (*enumerate(item.actions), *enumerate(self.view.next, longest))
        keys = "1234567890"
        actions = {keys[index]: action for index, action in numbered if index < len(keys)}
        if actions != self._actions:
            self._actions = actions
            self._hints.show([(key, a.label, partial(self._request, a)) for key, a in actions.items()])
        self._hints.display = bool(longest or self.view.next)
