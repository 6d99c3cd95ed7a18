"""The text itself: read, selected, streamed into and edited in one place."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from rich.text import Text
from textual import events
from textual.geometry import Offset, Region, Spacing
from textual.strip import Strip
from textual.widgets import TextArea
from textual.widgets.text_area import Location, Selection

from writingagent.domain.anchors import Mark, Span
from writingagent.text.anchors import selection
from writingagent.text.harmless import harmless

from .keys import types_a_character
from .markdown import styled

# The rule of a mark that is drawn as a fault. Any other is drawn as a nit.
BLOCKING = "blocking"


class Document(TextArea):
    """Underlines are kept by the text of their line and which copy of it that is, so typing never shifts them."""

    def __init__(self, text: str = "", *, read_only: bool = True) -> None:
        self._underlines: dict[str, dict[int, tuple[Mark, ...]]] = {}
        self._styled: dict[tuple[str, tuple[Mark, ...]], Text] = {}
        self._resting: dict[tuple[object, ...], Strip] = {}
        self._still = self._centred = False
        self.top: Location = (0, 0)
        super().__init__(harmless(text), read_only=read_only, highlight_cursor_line=False, max_checkpoints=1000)
        self.cursor_blink = self.match_cursor_bracket = False

    @property
    def at_end(self) -> bool:
        """Whether the reader is at the foot of the text, where a draft grows."""
        return self.cursor_location == self.document.end and self.scroll_y >= self.max_scroll_y - 1

    @property
    def note(self) -> Mark | None:
        row, column = self.cursor_location
        return next((u for u in self.marks_on(row) if u.start <= column <= u.end), None)

    @property
    def selected(self) -> dict[str, str | int]:
        """The selection, as a command's `passage` and `occurrence`."""
        lines = self.document.lines
        start, end = (sum(map(len, lines[:row])) + row + column for row, column in sorted(self.selection))
        return selection("\n".join(lines), (start, end))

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

    def underline(self, marks: Sequence[Mark]) -> None:
        """Underline spans that are given as offsets into the whole text."""
        found: dict[str, dict[int, tuple[Mark, ...]]] = {}
        for mark in marks:
            (top, left), (foot, right) = self.place(mark.start), self.place(mark.end)
            for row in range(top, foot + 1):
                line = self.document[row]
                part = mark._replace(start=left if row == top else 0, end=right if row == foot else len(line))
                if part.start < part.end:
                    copies, copy = found.setdefault(line, {}), self._copy_at(row)
                    copies[copy] = (*copies.get(copy, ()), part)
        if found != self._underlines:
            self._underlines = found
            self.notify_style_update()
            self.refresh()

    def marks_on(self, row: int) -> tuple[Mark, ...]:
        """Return a line's underlines, as spans of that line."""
        copies = self._underlines.get(self.document[row])
        return copies.get(self._copy_at(row), ()) if copies else ()

    def go_to(self, span: Span, *, select: bool = True) -> None:
        with self._held_still():
            self.selection = Selection(self.place(span[select]), self.place(span[0]))
        self.top, self._centred = self.cursor_location, True
        self._back_to_top()

    def place(self, offset: int) -> Location:
        before = self.text[:offset]
        return before.count("\n"), len(before) - before.rfind("\n") - 1

    def next_underline(self) -> None:
        starts = sorted((row, mark.start) for row in range(self.document.line_count) for mark in self.marks_on(row))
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
        key = line, marks = self.document[line_index], self.marks_on(line_index)
        if key not in self._styled:
            if len(self._styled) > 500:
                self._styled.clear()
            text = self._styled[key] = styled(line if line.isprintable() else _shown(line))
            for mark in marks:
                text.stylize("finding" if mark.rule == BLOCKING else "nit", mark.start, mark.end)
        return self._styled[key].copy()

    def render_lines(self, crop: Region) -> list[Strip]:
        """A screen behind a dialog can still draw an editor that it has removed, which has no styles to draw with."""
        return super().render_lines(crop) if self.is_attached else [Strip.blank(crop.width)] * crop.height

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
        key = self.document[row], self.marks_on(row), column, self.wrap_width, *self.wrapped_document.get_offsets(row)
        if key not in self._resting:
            if len(self._resting) > 1000:
                self._resting.clear()
            self._resting[key] = super().render_line(y)
        return self._resting[key]

    def _watch_show_vertical_scrollbar(self) -> None:
        """The scrollbar's column is always kept free, so the lines and the place can stay as they are."""

    def _copy_at(self, row: int) -> int:
        return self.document.lines[:row].count(self.document[row])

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
