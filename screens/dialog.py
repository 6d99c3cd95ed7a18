"""What every dialog shares, and the two ways to open one."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.dom import DOMNode
from textual.screen import ModalScreen
from textual.widgets import Input

from writingagent.domain.views import View
from writingagent.text.paragraphs import one_line

from ..widgets.frame import frame_of
from ..widgets.keybar import KeyBar
from ..widgets.keys import bindings
from ..widgets.messages import Jumped, Requested
from ..widgets.view import ViewPane

T = TypeVar("T")


class Dialog(ModalScreen[T | None], Generic[T]):
    """A titled frame above a line of keys. Closing it gives None."""

    BINDINGS = bindings("dialog")
    SCOPE = "dialog"
    HINTS: tuple[tuple[str, str], ...] = ()

    def __init__(self, title: str, classes: str = "") -> None:
        super().__init__(classes=classes)
        self.outcome: asyncio.Future[T | None] = asyncio.get_running_loop().create_future()
        self.frame = Vertical(classes="frame")
        self.name_it(title)

    def name_it(self, title: str) -> None:
        self.frame.border_title = Content(one_line(title))

    def compose(self) -> ComposeResult:
        with self.frame:
            yield from self.body()
            yield KeyBar(*self.HINTS)

    def body(self) -> ComposeResult:
        yield from ()

    def take_focus(self) -> None:
        fields = [widget for widget in self.focus_chain if isinstance(widget, Input)]
        self.set_focus(next(iter(fields or self.focus_chain), None))

    def finish(self, result: T | None) -> None:
        """Close with a result. A second key that arrives meanwhile does nothing."""
        if self.app.screen is self:
            self.dismiss(result)
            self.outcome.set_result(result)

    def action_close(self) -> None:
        self.finish(None)

    def action_dialog_help(self) -> None:
        frame_of(self).action_help()


class ViewDialog(Dialog[None]):
    """A result, shown where there is no workspace to hold it."""

    def __init__(self, view: View) -> None:
        super().__init__(view.title, "-large")
        self.view = view

    def body(self) -> ComposeResult:
        yield ViewPane(self.view)

    def on_requested(self, event: Requested) -> None:
        self._hand_on(event, Requested(event.action))

    def on_jumped(self, event: Jumped) -> None:
        self._hand_on(event, Jumped(event.unit, event.anchor))

    def _hand_on(self, event: Requested | Jumped, again: Requested | Jumped) -> None:
        event.stop()
        self.finish(None)
        self.app.post_message(again)


async def converse(opener: DOMNode, dialog: Dialog[T]) -> T | None:
    """Show a dialog and wait for its result. If the wait is cancelled, the dialog goes."""
    app = opener.app
    app.push_screen(dialog)
    try:
        return await asyncio.shield(dialog.outcome)
    finally:
        while app.is_running and dialog in app.screen_stack:
            app.pop_screen()


async def offer(opener: DOMNode, dialog: Dialog[T], then: Callable[[T], Awaitable[object]] | None = None) -> None:
    """Open a dialog before the next key is read, so that fast typing lands in it and runs no action."""

    async def carry_on() -> None:
        if (result := await asyncio.shield(dialog.outcome)) is not None and then:
            await then(result)

    app = frame_of(opener)
    await app.push_screen(dialog)
    dialog.take_focus()
    app.attempt(carry_on())
