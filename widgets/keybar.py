"""Lines of keys and what they do, which can also be clicked."""

from collections.abc import Callable, Sequence
from functools import partial

from rich.text import Text
from textual import events
from textual.geometry import Size
from textual.widget import Widget

from .keys import KEYS, shown
from .layout import plain

Hint = tuple[str, str, Callable[[], object]]
_ORDER = list(KEYS)
_ALWAYS = ("palette", "help", "close")


class Hints(Widget):
    """Keys that wrap onto as many lines as they need."""

    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self.hints: Sequence[Hint] = ()

    def show(self, hints: Sequence[Hint]) -> None:
        self.hints = hints
        self.refresh(layout=self.styles.auto_dimensions)

    def placed(self, width: int) -> list[tuple[int, int, Text, Hint]]:
        """Return the line, column and text of each hint."""
        found, x, y = [], 0, 0
        for hint in self.hints:
            text = self.drawn(hint)
            if x and x + text.cell_len > width:
                x, y = 0, y + 1
            found.append((y, x, text, hint))
            x += text.cell_len + 2
        return found

    def drawn(self, hint: Hint) -> Text:
        return Text.assemble((f" {hint[0]} ", "badge"), " ", plain(hint[1]))

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return max((y + 1 for y, *_ in self.placed(width)), default=0)

    def render(self) -> Text:
        lines: dict[int, Text] = {}
        for y, x, text, _ in self.placed(self.size.width):
            line = lines.setdefault(y, Text())
            line.append(" " * (x - line.cell_len)).append(text)
        return Text("\n").join(lines.values())

    def on_click(self, event: events.Click) -> None:
        if at := event.get_content_offset(self):
            for y, x, text, hint in self.placed(self.size.width):
                if y == at.y and x <= at.x < x + text.cell_len:
                    hint[2]()


class KeyBar(Hints):
    """The keys that work now, on one line. Those that lead to all the others keep their place at the right."""

    def __init__(self, *own: tuple[str, str]) -> None:
        super().__init__()
        self._own = [(shown(key), label, partial(self._press, key)) for key, label in own]
        self._always = 0

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.update())
        self.update()

    def update(self) -> None:
        active = {}
        for key, (_, binding, enabled, _) in self.screen.active_bindings.items():
            if binding.id in KEYS and binding.show and enabled:
                active.setdefault(binding.id, (shown(key), binding.description, partial(self._press, key)))
        first = [name for name in ("done", "waiting", "cancel") if name in active]
        rest = sorted(active.keys() - {*first, *_ALWAYS}, key=lambda name: (name == "command", _ORDER.index(name)))
        last = [name for name in _ALWAYS if name in active]
        self._always = len(last)
        self.show([*self._own, *(active[name] for name in (*first, *rest, *last))])

    def drawn(self, hint: Hint) -> Text:
        return Text.assemble((hint[0], "key"), " ", (hint[1], "muted"))

    def placed(self, width: int) -> list[tuple[int, int, Text, Hint]]:
        split = len(self.hints) - self._always
        right = []
        edge = width + 2
        for hint in reversed(self.hints[split:]):
            edge -= (text := self.drawn(hint)).cell_len + 2
            right.insert(0, (0, edge, text, hint))
        line = super().placed(10_000)[:split]
        return [place for place in line if place[1] + place[2].cell_len + 2 <= edge] + right

    def _press(self, key: str) -> None:
        self.app.simulate_key(key)
