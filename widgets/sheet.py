"""A scrolling list of rows, some of which can be chosen. Nearly every pane is one."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from rich.style import Style
from rich.text import Text
from textual import events
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from .keys import bindings
from .layout import Row

# The cursor's bar at the left, and the scrollbar at the right, each with a gap.
_MARGINS = 4
_REACH = 3


class Sheet(ScrollView, can_focus=True, inherit_bindings=False):
    """Rows are laid out as far as they have been scrolled to, so a whole book opens as fast as a page."""

    BINDINGS = bindings("list")
    ALLOW_SELECT = False
    SCOPE = "list"

    @dataclass
    class Highlighted(Message):
        sheet: "Sheet"
        value: Any

    @dataclass
    class Chosen(Message):
        sheet: "Sheet"
        value: Any

    def __init__(self, rows: Iterable[Row] = (), *, id: str | None = None, steered: bool = False) -> None:
        """A `steered` sheet never takes the focus: a field beside it moves its cursor."""
        super().__init__(id=id)
        self.can_focus = not steered
        self._steered = steered
        self.width = 0
        self.rows, self.cursor = list(rows), -1
        self.cursor = self._next(1)
        self._forget()

    @property
    def value(self) -> Any:
        return self.rows[self.cursor].value if self.cursor >= 0 else None

    def show(self, rows: Iterable[Row], *, keep: bool = False) -> None:
        """Replace the rows. With `keep`, the cursor and the scroll position stay where they can."""
        self.rows, was, self.cursor = list(rows), self.cursor, -1
        self.cursor = was if keep and 0 <= was < len(self.rows) and self.rows[was].value is not None else self._next(1)
        self.redraw()
        if not keep:
            self.scroll_to(y=0, animate=False, immediate=True)

    def redraw(self) -> None:
        self._forget()
        self._lay()
        self.refresh(layout=self.styles.auto_dimensions)

    def select(self, value: Any) -> None:
        self.move_to(next((index for index, row in enumerate(self.rows) if row.value == value), -1))

    def move_to(self, index: int) -> None:
        if index >= 0:
            self.cursor = index
            self._reveal()
            self.refresh()
            self.post_message(self.Highlighted(self, self.value))

    def step(self, direction: int) -> None:
        """Go to the next row that can be chosen, however far it is."""
        self.move_to(self._next(direction))

    def action_down(self) -> None:
        index, foot = self._next(1), self.scroll_offset.y + self.size.height
        if 0 <= index < len(self._starts) and self._starts[index] < foot + _REACH:
            self.move_to(index)
        else:
            self.scroll_relative(y=1, animate=False, immediate=True)

    def action_up(self) -> None:
        index = self._next(-1)
        if 0 <= index < len(self._starts) and self._end(index) > self.scroll_offset.y - _REACH:
            self.move_to(index)
        else:
            self.scroll_relative(y=-1, animate=False, immediate=True)

    def action_page_down(self) -> None:
        self._turn_to(self.scroll_offset.y + self.size.height - 1)

    def action_page_up(self) -> None:
        self._turn_to(self.scroll_offset.y - self.size.height + 1)

    def action_first(self) -> None:
        self._turn_to(0)

    def action_last(self) -> None:
        self._lay(len(self.rows))
        self._turn_to(len(self._lines))

    def action_choose(self) -> None:
        self.post_message(self.Chosen(self, self.value))

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset and (y := offset.y + self.scroll_offset.y) < len(self._lines):
            index = self._lines[y][0]
            if self.rows[index].value is not None:
                self.move_to(index)
                self.action_choose()

    def on_resize(self) -> None:
        if self.width != (width := self.size.width - _MARGINS):
            first, self.width = not self.width, width
            self._forget()
            if first and self.cursor > next((i for i, row in enumerate(self.rows) if row.value is not None), 0):
                self.call_after_refresh(self._reveal)
        self._lay()

    def on_focus(self) -> None:
        self.refresh()

    def on_blur(self) -> None:
        self.refresh()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        self._lay()
        super().watch_scroll_y(old_value, new_value)

    def notify_style_update(self) -> None:
        self._strips.clear()
        vars(self).pop("_ground", None)
        super().notify_style_update()

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        height = 0
        for row in self.rows:
            if (height := height + len(row.lay(width - _MARGINS))) > viewport.height:
                break
        return height

    def render_line(self, y: int) -> Strip:
        y += self.scroll_offset.y
        if y >= len(self._lines):
            return Strip.blank(self.size.width, self._ground)
        index, text = self._lines[y]
        lit = index == self.cursor and (self.has_focus or self._steered)
        if (y, lit) not in self._strips:
            console = self.app.console
            ground = self._ground + console.get_style("chosen") if lit else self._ground
            line = Text.assemble(("▌ ", "primary") if lit else "  ", text, end="")
            strip = Strip(line.render(console)).adjust_cell_length(self.size.width - 1)
            self._strips[y, lit] = strip.apply_style(ground).extend_cell_length(self.size.width, self._ground)
        return self._strips[y, lit]

    @cached_property
    def _ground(self) -> Style:
        return self.rich_style

    def _forget(self) -> None:
        self._lines: list[tuple[int, Text]] = []
        self._starts: list[int] = []
        self._strips: dict[tuple[int, bool], Strip] = {}

    def _lay(self, row: int = -1, line: int = 0) -> None:
        """Lay out up to a row, and to the end of the page in view or the one at `line`. The rest is estimated."""
        if self.width <= 0:
            return
        wanted = max(line, self.scroll_offset.y) + self.size.height + _REACH
        while (done := len(self._starts)) < len(self.rows) and (done <= row or len(self._lines) < wanted):
            self._starts.append(len(self._lines))
            self._lines += [(done, line) for line in self.rows[done].lay(self.width)]
        self.virtual_size = Size(0, len(self._lines) * len(self.rows) // max(1, done))
        self._scroll_update(self.virtual_size)

    def _end(self, index: int) -> int:
        return self._starts[index + 1] if index + 1 < len(self._starts) else len(self._lines)

    def _next(self, direction: int) -> int:
        indexes = range(self.cursor + direction, len(self.rows) if direction > 0 else -1, direction)
        return next((index for index in indexes if self.rows[index].value is not None), -1)

    def _reveal(self) -> None:
        self._lay(self.cursor)
        if 0 <= self.cursor < len(self._starts):
            # A heading just above belongs with its first entry.
            top = max(0, self._starts[self.cursor] - (self.rows[self.cursor - 1].value is None))
            height = min(self._end(self.cursor) - top, self.size.height)
            self.scroll_to_region(Region(0, top, 1, height), animate=False, force=True, immediate=True)

    def _turn_to(self, y: int) -> None:
        self._lay(line=y)
        self.scroll_to(y=y, animate=False, immediate=True)
        top = self.scroll_offset.y
        seen = [i for i, _ in self._lines[top : top + self.size.height] if self.rows[i].value is not None]
        if seen:
            self.cursor = seen[-1] if y > top else seen[0]
            self.refresh()
            self.post_message(self.Highlighted(self, self.value))
