"""The cockpit. It only wires home, the workspace, the dialogs and the commands together."""

import asyncio
from pathlib import Path
from typing import TYPE_CHECKING

from textual import events
from textual.app import ComposeResult
from textual.dom import DOMNode

from writingagent.brain.project import Project
from writingagent.commands import Session
from writingagent.domain.events import Event, FilesChanged, Noticed
from writingagent.domain.questions import Answer, Choice, Question
from writingagent.domain.views import Action, Item, Items, Note, View

from ..widgets.answers import Answers
from ..widgets.frame import Frame
from ..widgets.keybar import KeyBar
from ..widgets.keys import SCOPES, bindings
from ..widgets.messages import Jumped, Requested
from ..widgets.sheet import Sheet
from .collector import spare_imports
from .dialog import ViewDialog, converse, offer
from .dispatch import Dispatcher
from .jobs import Job
from .workspace import Workspace

if TYPE_CHECKING:
    from .home import Home


class Cockpit(Frame):
    TITLE = "Writing Agent"
    CSS_PATH = Path(__file__).parent.parent / "themes" / "cockpit.tcss"
    BINDINGS = bindings("app", priority=("command", "palette", "settings", "quit"))
    ENABLE_COMMAND_PALETTE = False
    SCOPE = "app"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.dispatcher = Dispatcher(self, display=self)
        self.workspace: Workspace | None = None
        self.home: Home | None = None
        self._moving, self._warned = asyncio.Lock(), False
        self.reconsider()

    def compose(self) -> ComposeResult:
        with self.reporting():
            if self.session.has_project:
                self.workspace = Workspace(self.session.project, self.dispatcher, self.go_home)
                yield self.workspace
        yield self.notices
        yield KeyBar()

    async def on_mount(self) -> None:
        self.set_keymap(self.keymap.own)
        if not self.workspace:
            await self.go_home()
        self.call_after_refresh(self._greet)

    def reconsider(self) -> None:
        super().reconsider()
        if self.workspace and self.workspace.is_mounted:
            self.workspace.editor.set_measure()

    @property
    def typing(self) -> bool:
        return bool(self.workspace and self.workspace.editor.sitting) or super().typing

    def answer_with(self, key: events.Key) -> bool:
        focused = self.focused
        return isinstance(focused, Sheet) and isinstance(focused.parent, Answers) and focused.parent.press(key)

    def on_app_blur(self) -> None:
        """The author may be turning to another program that reads the book."""
        if self.workspace:
            self.workspace.editor.save()

    async def open(self, project: Project) -> Workspace:
        """Show a project's workspace."""
        async with self._moving:
            base, old = self.screen_stack[0], self.workspace
            self.session.turn_to(project)
            if not old or old.project is not project:
                await self.close_workspace()
                self.workspace = Workspace(project, self.dispatcher, self.go_home)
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
        if self.home:
            self.home.resumable = bool(self.workspace)
        else:
            self.home = Home(self.dispatcher, resumable=bool(self.workspace))
            await self.screen_stack[0].mount(self.home, before=0)
        self.home.sheet.focus()
        self.attempt(self.home.load(), "home")

    @property
    def chapter(self) -> int | None:
        return self.workspace.unit.number if self.workspace and self.workspace.unit else None

    @property
    def selection(self) -> dict[str, str | int]:
        return self.workspace.editor.document.selected if self.workspace else {}

    def finish_editing(self) -> bool:
        return not self.workspace or self.workspace.editor.action_done()

    def follow_run(self) -> None:
        if self.workspace:
            self.workspace.views.clear()
            self.workspace.show_last_view()
            self.workspace.follow()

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
        if self.is_running:
            if self.workspace and self.workspace.is_mounted:
                self.workspace.show_progress()
            self.screen_stack[0].refresh_bindings()

    def show_view(self, view: View, source: Action | None = None) -> None:
        if self.workspace and not self.home:
            self.workspace.show_view(view, source)
        else:
            self.push_screen(ViewDialog(view))

    async def escalate(self, project: Project, question: Question) -> Answer:
        workspace = await self.open(project)
        return await workspace.escalate(question)

    async def catch_up(self, job: Job) -> None:
        if job.command.name == "user" and job.session.home is not self.session.home:
            self.session.home, self.session.project_id = job.session.home, ""
            await self.close_workspace()
            await self.go_home()
        elif self.workspace and not self.workspace.project.folder.exists():
            self.session.project_id = ""
            await self.close_workspace()
            await self.go_home()
        elif job.has_moved() or job.command.name == "use":
            await self.open(job.session.project)
        elif self.home:
            self.attempt(self.home.load(), "home")
        if job.command.effect != "reads":
            self.reconsider()
            if self.workspace:
                self.workspace.reload(views=True)
        self.show_progress()

    def on_home_resumed(self) -> None:
        if self.workspace:
            self.attempt(self.open(self.session.project))

    def on_requested(self, event: Requested) -> None:
        self.dispatcher.start(event.action)

    async def on_jumped(self, event: Jumped) -> None:
        with self.reporting():
            (await self.open(self.session.project)).go_to(event.unit, event.anchor)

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
        await offer(self, Palette(usable), run)

    async def action_command(self) -> None:
        from .bar import CommandBar

        await offer(self, CommandBar(), self.dispatcher.typed)

    def action_suggested(self) -> None:
        if action := self.notices.take_suggestion():
            self.dispatcher.start(action)

    def action_messages(self) -> None:
        log = tuple(reversed(self.notices.kept))
        self.show_view(View("Messages, newest first", (Items(log) if log else Note("There are none yet."),)))

    def action_cancel(self) -> None:
        self.dispatcher.cancel()

    def action_help_quit(self) -> None:
        """Ctrl+C, when there is nothing to copy."""
        if not self.dispatcher.cancel():
            self.tell(f"Press {self.keymap.key('quit')} to quit.")

    async def action_settings(self) -> None:
        from .settings import SettingsDialog

        await offer(self, SettingsDialog())

    def action_themes(self) -> None:
        self.attempt(self._themes())

    async def action_leave_app(self) -> None:
        from .question_dialogs import QuestionDialog

        async def decided(answer: Answer) -> None:
            if answer.choice == "quit":
                await self.action_quit()

        if not self.dispatcher.working:
            return await self.action_quit()
        choices = Choice("quit", "Quit; next time it carries on from here", "y"), Choice("stay", "Stay", "n")
        await offer(self, QuestionDialog(Question("Work is under way.", choices, "stay"), "Quit"), decided)

    async def action_quit(self) -> None:
        # This key overtakes the others, so it joins the queue behind whatever is still being typed.
        (self.focused or self).call_later(self._quit)

    def _quit(self) -> None:
        """If typing cannot be saved, the first try says so, and only a second one quits."""
        if self.finish_editing() or self._warned:
            return self.exit(0)
        self._warned = True
        self.tell("Your last typing is not saved in the book. Copy it somewhere (F7, Ctrl+C), or quit again.", "bad")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("command", "palette", "settings"):
            return len(self.screen_stack) == 1
        return action != "cancel" or bool(self.dispatcher.working)

    def _greet(self) -> None:
        """Returns nothing, because Textual would await the task and stop drawing until it ended."""
        self.attempt(self.dispatcher.greet(self.workspace.project if self.workspace else None))

    async def _themes(self) -> None:
        from .settings import Themes

        if theme := await converse(self, Themes()):
            await self.dispatcher.request(Action("Keep", "config", {"key": "theme", "value": theme}))
        self.reconsider()


def launch(session: Session) -> int:
    """Run the cockpit until the author quits, and return the exit status."""
    spare_imports()
    app = Cockpit(session)
    app.run()
    return app.return_code or 0
