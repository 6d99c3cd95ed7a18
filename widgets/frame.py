"""What every pane can count on: the settings and theme, messages and background work."""

import asyncio
import sys
import time
from abc import abstractmethod
from collections.abc import Awaitable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from textual import events
from textual.app import App
from textual.constants import TEXTUAL_ANIMATIONS
from textual.dom import DOMNode
from textual.filter import LineFilter
from textual.widgets import Input, TextArea

from writingagent.commands import Session
from writingagent.domain.errors import WritingAgentError, explain
from writingagent.domain.settings import Settings
from writingagent.domain.views import Action, Tone

from ..themes.filters import AsciiOnly, Harmless
from ..themes.palettes import PALETTES
from .keys import Keymap
from .notices import Notices

T = TypeVar("T")
_GLANCE = 0.1


class Frame(App[int]):
    """The part of the app that lies below its widgets, and so knows of no pane, dialog or command."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.settings = Settings()
        self.keymap = Keymap()
        self.notices = Notices(self.keymap.key("suggested"))
        self._attempts: dict[object, asyncio.Future[Any]] = {}
        self._harmless = Harmless()
        self._ascii = AsciiOnly(enabled=False)
        self._last_key = 0.0
        for name, palette in PALETTES.items():
            self.register_theme(palette.theme(name))
        self.console.push_theme(PALETTES[self.settings.theme].styles())
        self.theme = self.settings.theme

    async def on_unmount(self) -> None:
        for attempt in (attempts := list(self._attempts.values())):
            attempt.cancel()
        await asyncio.gather(*attempts, return_exceptions=True)

    def reconsider(self) -> None:
        """Take in the settings as they are now."""
        with self.reporting():
            was, self.settings = self.settings, self.session.settings
            if was.keys != self.settings.keys:
                self.keymap = Keymap(self.settings.keys)
                self.notices.key = self.keymap.key("suggested")
                if self.is_running:
                    self.set_keymap(self.keymap.own)
        self.animation_level = "none" if self.settings.reduced_motion else TEXTUAL_ANIMATIONS
        plain = self.settings.ascii_only or "utf" not in (getattr(sys.__stdout__, "encoding", "") or "utf").lower()
        if plain != self._ascii.enabled:
            self._ascii.enabled = plain
            if self.is_running:
                self.refresh_css(animate=False)
        self.wear(self.settings.theme)

    def wear(self, theme: str) -> None:
        if theme != self.theme:
            self.console.pop_theme()
            self.console.push_theme(PALETTES[theme].styles())
            self.theme = theme

    def get_line_filters(self) -> Sequence[LineFilter]:
        return [*super().get_line_filters(), self._harmless, *([self._ascii] if self._ascii.enabled else [])]

    def tell(self, text: str, tone: Tone = "", then: Action | None = None) -> None:
        self.notices.add(text, tone, then)
        if len(self.screen_stack) > 1 and tone in ("warn", "bad"):
            self.notify(text, severity="error" if tone == "bad" else "warning", markup=False)

    def ring(self) -> None:
        if self.settings.bell:
            self.bell()

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Show an error as a sentence, and carry on."""
        try:
            yield
        except Exception as error:
            if self.session.home.environment.get("WRITINGAGENT_DEBUG") and not isinstance(
                error, WritingAgentError | OSError
            ):
                self._handle_exception(error)
            self.tell(str(explain(error)), "bad")

    def attempt(self, work: Awaitable[T], name: str = "") -> "asyncio.Future[T]":
        """Do something in the background and report its error. It takes the place of any with the same name."""
        task = asyncio.ensure_future(work)
        if before := self._attempts.pop(name, None):
            before.cancel()
            self._attempts[before] = before
        self._attempts[name or task] = task
        task.add_done_callback(self._attempted)
        return task

    @abstractmethod
    def action_help(self) -> None:
        """Show the keys that work where the focus is."""

    @abstractmethod
    def answer_with(self, key: events.Key) -> bool:
        """Take the answer whose key this is, if a question has the focus, and return whether there was one."""

    async def on_event(self, event: events.Event) -> None:
        """An answer's key is acted on before the next is read, since what follows may be text."""
        if isinstance(event, events.InputEvent) and not self.is_running:
            return
        if isinstance(event, events.Key) and not event.is_forwarded:
            self._last_key = time.monotonic()
            if self.answer_with(event):
                self._last_key = 0
                return
        await super().on_event(event)

    @property
    def typing(self) -> bool:
        focused = self.focused
        if isinstance(focused, TextArea):
            return not focused.read_only
        return isinstance(focused, Input) and bool(focused.value)

    async def at_ease(self, *, bare: bool = True, still: float = 0) -> None:
        """Wait until the author is not typing, has been `still` for some seconds and, with `bare`, has no dialog."""
        while self.typing or (bare and len(self.screen_stack) > 1) or time.monotonic() - self._last_key < still:
            await asyncio.sleep(_GLANCE)

    def copy_to_clipboard(self, text: str) -> None:
        """Some terminals ignore the escape code that Textual sends, so the system's clipboard gets it too."""
        super().copy_to_clipboard(text)
        if not self.is_web:
            self.attempt(asyncio.to_thread(_copy, text))

    def _attempted(self, task: "asyncio.Future[Any]") -> None:
        self._attempts = {name: other for name, other in self._attempts.items() if other is not task}
        if not task.cancelled() and task.exception() and self.is_running:
            with self.reporting():
                task.result()

    def _fatal_error(self) -> None:
        """Textual would print a traceback, with the text of the book among its local variables."""
        if self.session.home.environment.get("WRITINGAGENT_DEBUG") or not self._exception:
            return super()._fatal_error()
        from rich.text import Text

        self.panic(Text(str(explain(self._exception))))


def frame_of(node: DOMNode) -> Frame:
    app = node.app
    assert isinstance(app, Frame)
    return app


def _copy(text: str) -> None:
    import pyperclip

    with suppress(pyperclip.PyperclipException):
        pyperclip.copy(text)
