"""The cockpit. This class only wires the panes, the settings and the commands together."""

import asyncio
import sys
import time
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from textual import events
from textual.app import App, ComposeResult
from textual.constants import TEXTUAL_ANIMATIONS
from textual.dom import DOMNode
from textual.filter import LineFilter
from textual.widgets import Input, TextArea

from writingagent.brain.project import Project
from writingagent.commands import Session
from writingagent.domain.errors import WritingAgentError, explain
from writingagent.domain.events import Event, FilesChanged, Noticed
from writingagent.domain.questions import Answer, Choice, Question
from writingagent.domain.settings import Settings
from writingagent.domain.views import Action, Item, Items, Note, Tone, View

from ..themes.filters import AsciiOnly, Harmless
from ..themes.palettes import PALETTES
from ..widgets.answers import Answers
from ..widgets.keybar import KeyBar
from ..widgets.keys import SCOPES, Keymap, bindings
from ..widgets.messages import Jumped, Requested
from ..widgets.notices import Notices
from ..widgets.sheet import Sheet
from .collector import spare_imports
from .dispatch import Dispatcher
from .jobs import Job
from .questions import Questions
from .workspace import Workspace

if TYPE_CHECKING:
    from .dialog import Dialog
    from .home import Home

T = TypeVar("T")
_GLANCE = 0.1


class Cockpit(App[int]):
    TITLE = "Writing Agent"
    CSS_PATH = Path(__file__).parent.parent / "themes" / "cockpit.tcss"
    BINDINGS = bindings("app", priority=("command", "palette", "settings", "quit"))
    ENABLE_COMMAND_PALETTE = False
    SCOPE = "app"

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.settings, self.keymap = session, Settings(), Keymap()
        self.dispatcher, self.questions, self.notices = Dispatcher(self), Questions(self), Notices()
        self.workspace: Workspace | None = None
        self.home: Home | None = None
        self._attempts: dict[object, asyncio.Future[Any]] = {}
        self._harmless, self._ascii, self._moving = Harmless(), AsciiOnly(enabled=False), asyncio.Lock()
        self._warned, self._last_key = False, 0.0
        for name, palette in PALETTES.items():
            self.register_theme(palette.theme(name))
        self.console.push_theme(PALETTES[self.settings.theme].styles())
        self.theme = self.settings.theme
        self.reconsider()

    def compose(self) -> ComposeResult:
        with self.reporting():
            if self.session.has_project:
                self.workspace = Workspace(self.session.project)
                yield self.workspace
        yield self.notices
        yield KeyBar()

    async def on_mount(self) -> None:
        self.set_keymap(self.keymap.own)
        if not self.workspace:
            await self.go_home()
        self.call_after_refresh(self._greet)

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
                if self.is_running:
                    self.set_keymap(self.keymap.own)
        self.animation_level = "none" if self.settings.reduced_motion else TEXTUAL_ANIMATIONS
        plain = self.settings.ascii_only or "utf" not in (getattr(sys.__stdout__, "encoding", "") or "utf").lower()
        if plain != self._ascii.enabled:
            self._ascii.enabled = plain
            if self.is_running:
                self.refresh_css(animate=False)
        self.wear(self.settings.theme)
        if self.workspace and self.workspace.is_mounted:
            self.workspace.editor.set_measure()

    def wear(self, theme: str) -> None:
        if theme != self.theme:
            self.console.pop_theme()
            self.console.push_theme(PALETTES[theme].styles())
            self.theme = theme

    def get_line_filters(self) -> Sequence[LineFilter]:
        return [*super().get_line_filters(), self._harmless, *[self._ascii] * self._ascii.enabled]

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

    async def converse(self, dialog: "Dialog[T]") -> T | None:
        """Show a dialog and wait for its result. If the wait is cancelled, the dialog goes."""
        self.push_screen(dialog)
        try:
            return await asyncio.shield(dialog.outcome)
        finally:
            while self.is_running and dialog in self.screen_stack:
                self.pop_screen()

    async def offer(self, dialog: "Dialog[T]", then: Callable[[T], Awaitable[object]] | None = None) -> None:
        """Open a dialog before the next key is read, so that fast typing lands in it and runs no action."""

        async def carry_on() -> None:
            if (result := await asyncio.shield(dialog.outcome)) is not None and then:
                await then(result)

        await self.push_screen(dialog)
        dialog.take_focus()
        self.attempt(carry_on())

    async def on_event(self, event: events.Event) -> None:
        """An answer's key is acted on before the next is read, since what follows may be text."""
        if isinstance(event, events.Key) and not event.is_forwarded:
            self._last_key, focused = time.monotonic(), self.focused
            if isinstance(focused, Sheet) and isinstance(focused.parent, Answers) and focused.parent.press(event):
                self._last_key = 0
                return
        await super().on_event(event)

    def on_app_blur(self) -> None:
        """The author may be turning to another program that reads the book."""
        if self.workspace:
            self.workspace.editor.save()

    @property
    def typing(self) -> bool:
        focused = self.focused
        editing = bool(self.workspace and self.workspace.editor.sitting)
        return (
            editing
            or (isinstance(focused, Input) and bool(focused.value))
            or (isinstance(focused, TextArea) and not focused.read_only)
        )

    async def at_ease(self, *, bare: bool = True, still: float = 0) -> None:
        """Wait until the author is not typing, has been `still` for some seconds and, with `bare`, has no dialog."""
        while self.typing or (bare and len(self.screen_stack) > 1) or time.monotonic() - self._last_key < still:
            await asyncio.sleep(_GLANCE)

    async def open(self, project: Project) -> Workspace:
        """Show a project's workspace."""
        async with self._moving:
            base, old = self.screen_stack[0], self.workspace
            self.session.switch_to(project)
            if not old or old.project is not project:
                await self.close_workspace()
                self.workspace = Workspace(project)
                self.reconsider()
                await base.mount(self.workspace, before=0)
            assert self.workspace
            if self.home:
                home, self.home = self.home, None
                await home.remove()
                self.workspace.display = True
                self.workspace.take_focus()
            return self.workspace

    async def close_workspace(self) -> None:
        if workspace := self.workspace:
            workspace.editor.action_done()
            self.workspace = None
            await workspace.remove()

    async def go_home(self) -> None:
        from .home import Home

        if self.workspace:
            self.workspace.editor.action_done()
            self.workspace.display = False
        if not self.home:
            self.home = Home()
            await self.screen_stack[0].mount(self.home, before=0)
        self.home.sheet.focus()
        self.attempt(self.home.load(), "home")

    def request(self, action: Action) -> None:
        self.attempt(self.dispatcher.request(action))

    async def new_piece(self) -> None:
        if await self.dispatcher.connected():
            await self.ask_topic()

    async def ask_topic(self) -> None:
        from .asking import QuestionDialog

        async def start(answer: Answer) -> None:
            if answer.text.strip():
                await self.dispatcher.request(Action("New", "new", {"topic": answer.text}))

        question = Question("What is it about? Give a line or a paragraph; a few short questions follow.")
        await self.offer(QuestionDialog(question, "New piece"), start)

    def happened(self, job: Job | None, batch: list[Event]) -> None:
        for event in batch:
            if isinstance(event, Noticed):
                self.tell(event.text, event.tone)
            elif sentence := event.sentence():
                self.notices.kept.append(Item(sentence))
        if any(isinstance(event, FilesChanged) for event in batch):
            self.reconsider()
        if job and job.has_moved():
            self.attempt(self.open(job.session.project))
        elif (shown := self.workspace) and shown.is_mounted and (not job or job.session.project_id == shown.project.id):
            shown.happened(batch)
        elif self.home and job and job.stages:
            self.tell(f"{next(iter(job.stages.values())).capitalize()}…")

    def show_progress(self) -> None:
        if self.workspace and self.workspace.is_mounted and self.is_running:
            self.workspace.show_progress()
        self.refresh_bindings()

    def on_requested(self, event: Requested) -> None:
        self.request(event.action)

    async def on_jumped(self, event: Jumped) -> None:
        with self.reporting():
            (await self.open(self.session.project)).go_to(event.unit, event.quote)

    def scopes(self) -> list[tuple[str, DOMNode]]:
        """Return the scopes of keys around the focus, from the inside out."""
        nodes = (self.focused or self.screen).ancestors_with_self[: -1 if len(self.screen_stack) > 1 else None]
        found = [(vars(kind)["SCOPE"], node) for node in nodes for kind in type(node).__mro__ if "SCOPE" in vars(kind)]
        return sorted(found, key=lambda scope: scope[0] == "list")

    def action_help(self) -> None:
        from .help import Help

        self.push_screen(Help(dict(self.scopes()), self.keymap))

    async def action_palette(self) -> None:
        from .palette import Offered, Palette

        async def run(chosen: Offered) -> None:
            if chosen.command:
                await self.dispatcher.through_form(chosen.command, {})
            else:
                await self.run_action(chosen.name, nodes[chosen.scope])

        nodes = {scope: node for scope, node in self.scopes() if scope != "list"}
        usable = [(s, key.id) for s, node in nodes.items() for key in SCOPES[s].keys if node.check_action(key.id, ())]
        await self.offer(Palette(usable), run)

    async def action_command(self) -> None:
        from .bar import CommandBar

        await self.offer(CommandBar(), self.dispatcher.typed)

    def action_suggested(self) -> None:
        if action := self.notices.take_suggestion():
            self.request(action)

    def action_messages(self) -> None:
        log = tuple(reversed(self.notices.kept))
        self.dispatcher.show(View("Messages, newest first", (Items(log) if log else Note("There are none yet."),)))

    def action_cancel(self) -> None:
        self.dispatcher.cancel()

    def action_help_quit(self) -> None:
        """Ctrl+C, when there is nothing to copy."""
        if not self.dispatcher.cancel():
            self.tell(f"Press {self.keymap.key('quit')} to quit.")

    async def action_settings(self) -> None:
        from .settings import SettingsDialog

        await self.offer(SettingsDialog())

    def action_themes(self) -> None:
        self.attempt(self._themes())

    async def action_leave_app(self) -> None:
        from .asking import QuestionDialog

        async def decided(answer: Answer) -> None:
            if answer.choice == "quit":
                await self.action_quit()

        if not self.dispatcher.working:
            return await self.action_quit()
        choices = Choice("quit", "Quit; next time it carries on from here", "y"), Choice("stay", "Stay", "n")
        await self.offer(QuestionDialog(Question("Work is under way.", choices, "stay"), "Quit"), decided)

    async def action_quit(self) -> None:
        """If typing cannot be saved, the first try says so, and only a second one quits."""
        if not self.workspace or self.workspace.editor.action_done() or self._warned:
            return self.exit(0)
        self._warned = True
        self.tell("Your last typing is not saved in the book. Copy it somewhere (F7, Ctrl+C), or quit again.", "bad")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("command", "palette", "settings"):
            return len(self.screen_stack) == 1
        return action != "cancel" or bool(self.dispatcher.working)

    def copy_to_clipboard(self, text: str) -> None:
        """Some terminals ignore the escape code that Textual sends, so the system's clipboard gets it too."""
        super().copy_to_clipboard(text)
        if not self.is_web:
            self.attempt(asyncio.to_thread(_copy, text))

    def _greet(self) -> None:
        """Returns nothing, because Textual would await the task and stop drawing until it ended."""
        self.attempt(self.dispatcher.greet())

    async def _themes(self) -> None:
        from .settings import Themes

        if theme := await self.converse(Themes()):
            await self.dispatcher.request(Action("Keep", "config", {"key": "theme", "value": theme}))
        self.reconsider()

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


def _copy(text: str) -> None:
    import pyperclip

    with suppress(pyperclip.PyperclipException):
        pyperclip.copy(text)


def launch(session: Session) -> int:
    """Run the cockpit until the author quits, and return the exit status."""
    spare_imports()
    app = Cockpit(session)
    app.run()
    return app.return_code or 0
