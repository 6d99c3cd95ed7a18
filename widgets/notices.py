"""The last message, on a line of its own so that it covers nothing, and a log of the earlier ones."""

from collections import deque

from rich.text import Text
from textual.timer import Timer
from textual.widgets import Static

from writingagent.domain.views import Action, Item, Tone

from .layout import TONE_MARKS, plain
from .messages import Requested

_KEPT = 500
_SECONDS, _LETTERS_A_SECOND = 6, 10


class Notices(Static):
    def __init__(self, key: str) -> None:
        """`key` is the one that takes the step that a message suggests."""
        super().__init__()
        self.key = key
        self.kept: deque[Item] = deque(maxlen=_KEPT)
        self.showing: Item | None = None
        self._timer: Timer | None = None

    def add(self, text: str, tone: Tone = "", then: Action | None = None) -> None:
        item = Item(text, tone=tone, actions=(then,) if then else ())
        if item != self.showing:
            self.kept.append(item)
            self._show(item)

    def take_suggestion(self) -> Action | None:
        item = self.showing
        self._show(None)
        return item.actions[0] if item and item.actions else None

    def on_mount(self) -> None:
        self._show(self.showing)

    def on_click(self) -> None:
        if action := self.take_suggestion():
            self.post_message(Requested(action))

    def _show(self, item: Item | None) -> None:
        self.showing = item
        if not self.is_running:
            return
        self.display = bool(item)
        if self._timer:
            self._timer.stop()
        if item:
            steps = [
                part for action in item.actions for part in ("  ", (f" {self.key} ", "badge"), " ", plain(action.label))
            ]
            self.update(Text.assemble(plain(TONE_MARKS[item.tone] + item.text, item.tone), *steps))
            patience = 3 if item.actions or item.tone == "bad" else 1
            seconds = patience * (_SECONDS + len(item.text) / _LETTERS_A_SECOND)
            self._timer = self.set_timer(seconds, lambda: self._show(None))
