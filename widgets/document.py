"""The text itself: read, selected, streamed into and edited in one place."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from rich.text import Text
from textual import events
from textual.geometry import Offset, Spacing
from textual.strip import Strip
from textual.widgets import TextArea
from textual.widgets.text_area import Location, Selection

from writingagent.text.harmless import harmless
from writingagent.text.quotes import locate

from .keys import types_a_character
from .markdown import styled


class Underline(NamedTuple):
    """A span of one line. `style` is "finding" or "nit"."""

    start: int
    end: int
    style: str
    note: str


class Document(TextArea):
    """Underlines are kept by the text of their line, so typing elsewhere never shifts them."""

    def __init__(self, text: str = "", *, read_only: bool = True) -> None:
        self._underlines: dict[str, list[Underline]] = {}
        self._styled: dict[str, Text] = {}
        self._resting: dict[tuple[str | int, ...], Strip] = {}
        self._still = self._centred = False
        self.top: Location = (0, 0)
        super().__init__(harmless(text), read_only=read_only, highlight_cursor_line=False, max_checkpoints=1000)
        self.cursor_blink = self.match_cursor_bracket = False

    @property
    def at_end(self) -> bool:
        """Whether the reader is at the foot of the text, where a draft grows."""
        return self.cursor_location == self.document.end and self.scroll_y >= self.max_scroll_y - 1

    @property
    def note(self) -> Underline | None:
        row, column = self.cursor_location
        return next((u for u in self._underlines.get(self.document[row], ()) if u.start <= column <= u.end), None)

    def open(self, text: str, cursor: Location = (0, 0), top: Location = (0, 0)) -> None:
        self._underlines.clear()
        self._styled.clear()
        self._resting.clear()
        with self._held_still():
            self.load_text(harmless(text))
            self.move_cursor(self.clamp_visitable(cursor))
        self.top, self._centred = top, False
        self._back_to_top()

    def set_margins(self, above: int, left: int, right: int) -> None:
        """Padding alone would leave the lines broken for the old width."""
        if self.styles.padding != (padding := Spacing(above, right, 0, left)):
            self.styles.padding = padding
            self.on_resize()

    def on_resize(self, event: events.Resize | None = None) -> None:
        """The same words stay at the top when the lines break anew."""
        if event:
            event.prevent_default()
        if self.wrap_width and self.wrap_width != self.wrapped_document._width:
            with self._held_still():
                self._rewrap_and_refresh_virtual_size()
        self._back_to_top()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        if self.wrap_width and self.wrap_width == self.wrapped_document._width and not self._still:
            self.top = self.wrapped_document.offset_to_location(Offset(0, round(new_value)))
            self._centred = False

    def become(self, text: str, *, follow: bool = False) -> None:
        """Change the text to this, keeping the cursor, the selection and the scroll position."""
        old, text = self.text, harmless(text)
        if old == text:
            return
        start = len(old) if text.startswith(old) else _shared(old, text)
        tail = _shared(old[start:][::-1], text[start:][::-1])
        was = self.selection
        follow = follow or (self.read_only and self.at_end and self.max_scroll_y > 0)
        with self._held_still():
            self.replace(text[start : len(text) - tail], self.place(start), self.place(len(old) - tail))
            if self.read_only:
                self.history.clear()
                self.selection = Selection(*map(self.clamp_visitable, was))
        if follow:
            with self._held_still():
                self.move_cursor(self.document.end)
            self._scroll_update(self.virtual_size)
            self.scroll_end(animate=False, immediate=True)

    def underline(self, spans: Sequence[Underline]) -> None:
        """Underline spans that are given as offsets into the whole text."""
        found: dict[str, list[Underline]] = {}
        for span in spans:
            (top, left), (foot, right) = self.place(span.start), self.place(span.end)
            for row in range(top, foot + 1):
                line = self.document[row]
                part = span._replace(start=left if row == top else 0, end=right if row == foot else len(line))
                if part.start < part.end:
                    found.setdefault(line, []).append(part)
        if found != self._underlines:
            self._underlines = found
            self.notify_style_update()
            self.refresh()

    def go_to(self, quote: str, *, select: bool = True) -> bool:
        """Select the quote, and return whether the text has it."""
        if span := locate(self.text, quote):
            with self._held_still():
                self.selection = Selection(self.place(span[select]), self.place(span[0]))
            self.top, self._centred = self.cursor_location, True
            self._back_to_top()
        return bool(span)

    def place(self, offset: int) -> Location:
        before = self.text[:offset]
        return before.count("\n"), len(before) - before.rfind("\n") - 1

    def next_underline(self) -> None:
        lines = enumerate(self.document.lines)
        starts = sorted((row, u.start) for row, line in lines for u in self._underlines.get(line, ()))
        if starts:
            self.move_cursor(next((s for s in starts if s > self.cursor_location), starts[0]), center=True)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return not (self.read_only and action in ("undo", "redo"))

    def check_consume_key(self, key: str, character: str | None = None) -> bool:
        return super().check_consume_key(key, character) or (not self.read_only and types_a_character(key))

    def scroll_cursor_visible(self, center: bool = False, animate: bool = False) -> Offset:
        return Offset() if self._still else super().scroll_cursor_visible(center, animate)

    def find_matching_bracket(self, bracket: str, search_from: Location) -> None:
        """Prose has no brackets to match, and looking for one reads the whole text."""

    def notify_style_update(self) -> None:
        self._styled.clear()
        self._resting.clear()
        super().notify_style_update()

    def get_line(self, line_index: int) -> Text:
        line = self.document[line_index]
        if line not in self._styled:
            if len(self._styled) > 500:
                self._styled.clear()
            text = self._styled[line] = styled(line if line.isprintable() else _shown(line))
            for start, end, style, _ in self._underlines.get(line, ()):
                text.stylize(style, start, end)
        return self._styled[line].copy()

    def render_line(self, y: int) -> Strip:
        """TextArea draws every line again on every key. Only those that hold the selection need it."""
        if not self.size.width:
            return Strip.blank(0)
        offset = y + self.scroll_offset.y
        if offset >= self.wrapped_document.height or self.document.end == (0, 0):
            return super().render_line(y)
        row, column = self.wrapped_document.offset_to_location(Offset(0, offset))
        (top, _), (foot, _) = sorted(self.selection)
        if top <= row <= foot:
            return super().render_line(y)
        key = self.document[row], column, self.wrap_width, *self.wrapped_document.get_offsets(row)
        if key not in self._resting:
            if len(self._resting) > 1000:
                self._resting.clear()
            self._resting[key] = super().render_line(y)
        return self._resting[key]

    def _watch_show_vertical_scrollbar(self) -> None:
        """The scrollbar's column is always kept free, so the lines and the place can stay as they are."""

    def _back_to_top(self) -> None:
        with self._held_still():
            self._scroll_update(self.virtual_size)
            y = self.wrapped_document.location_to_offset(self.clamp_visitable(self.top)).y
            self.scroll_to(y=y - self._centred * (self.size.height // 3), animate=False, immediate=True, force=True)

    @contextmanager
    def _held_still(self) -> Iterator[None]:
        self._still = True
        try:
            yield
        finally:
            self._still = False


def _shared(a: str, b: str) -> int:
    """Return the length of the start that two texts share."""
    return next((index for index, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))


def _shown(line: str) -> str:
    """A pasted control character takes a blank, so that the cursor still counts it."""
    return "".join(" " if character < " " and character != "\t" else character for character in line)
