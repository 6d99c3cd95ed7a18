"""Home: the wordmark, the ways to start, and the projects with their progress and cost."""

import asyncio

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.geometry import Size
from textual.message import Message
from textual.widget import Widget

from writingagent.commands.read.status import Projects, Status, list_projects
from writingagent.domain.views import Action, dollars

from ..themes.palettes import PALETTES
from ..widgets.frame import frame_of
from ..widgets.keys import bindings
from ..widgets.layout import BLANK, Row, fitted, heading, paragraph, plain, spread
from ..widgets.sheet import Sheet
from .dispatch import Dispatcher

_PHASES = {"review": ("waiting for you", "warn"), "done": ("finished", "good"), "outline": ("outlining", "muted")}
_STARTS = {
    "new": ("New piece", "A book or a long article, from a topic"),
    "import": ("Import", "A manuscript that you already have"),
    "demo": ("Demo", "A short scripted story; needs no key or network"),
    "setup": ("Connect a model", "A key, or a server on this machine"),
}
_BAR = 12


class Wordmark(Widget):
    ALLOW_SELECT = False

    def lines(self, width: int) -> list[Text]:
        from ..themes.wordmark import wordmark

        return wordmark(PALETTES[self.app.theme], width, max(1, self.app.size.height - 17))

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self._redraw())

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self.lines(width))

    def render(self) -> Text:
        lines = self.lines(self.size.width)
        return Text("\n").join(Text(" " * ((self.size.width - line.cell_len) // 2)) + line for line in lines)

    def _redraw(self) -> None:
        self.clear_cached_dimensions()
        self.refresh(layout=True)


class Home(Vertical):
    BINDINGS = bindings("home", priority=("new",))
    SCOPE = "home"

    class Resumed(Message):
        """The author would go back to the project that they left."""

    def __init__(self, dispatcher: Dispatcher, *, resumable: bool) -> None:
        super().__init__()
        self.dispatcher = dispatcher
        self.resumable = resumable
        self.sheet, self.projects = Sheet(), Projects((), (), ())
        self._ready = False

    def compose(self) -> ComposeResult:
        yield Wordmark()
        yield Vertical(self.sheet, id="shelf")

    async def load(self) -> None:
        session = frame_of(self).session
        self.projects, self._ready = await asyncio.to_thread(lambda: (list_projects(session), session.is_ready()))
        rows: list[Row] = []
        if self.projects.projects or self.projects.damaged:
            damaged = (paragraph(plain(problem, "bad")) for problem in self.projects.damaged)
            rows = [heading("Projects"), *map(_project, self.projects.projects), *damaged, BLANK]
        rows += [heading("Start"), *map(self._start, _STARTS)]
        if not self._ready:
            rows += [
                BLANK,
                paragraph(plain("No model is connected yet. Reading, editing and the demo need none.", "warn")),
            ]
        self.sheet.show(rows, keep=True)

    async def on_sheet_chosen(self, event: Sheet.Chosen) -> None:
        if isinstance(event.value, Status):
            self.dispatcher.start(Action("Open", "use", {"id": event.value.id}))
        elif event.value:
            await self.run_action(event.value)

    async def action_new(self) -> None:
        """With a model connected, the topic's field opens before the next key is read."""
        if self._ready:
            await self.dispatcher.ask_topic()
        else:
            frame_of(self).attempt(self.dispatcher.new_piece())

    def action_import(self) -> None:
        self.dispatcher.start(Action("Import", "import"))

    def action_demo(self) -> None:
        self.dispatcher.start(Action("Demo", "demo"))

    def action_setup(self) -> None:
        self.dispatcher.start(Action("Connect a model", "setup"))

    def action_delete(self) -> None:
        if isinstance(project := self.sheet.value, Status):
            self.dispatcher.start(Action("Delete", "delete", {"id": project.id}))

    def action_resume(self) -> None:
        self.post_message(self.Resumed())

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "resume" or self.resumable

    def _start(self, action: str) -> Row:
        (label, about), key = _STARTS[action], frame_of(self).keymap.key(action)
        line = Text.assemble((f"{key}  ", "key"), (label.ljust(17), "bold"), (about, "muted"))
        return Row(lambda width: [fitted(line, width)], action)


def _project(status: Status) -> Row:
    done = _BAR * sum(unit.state == "committed" for unit in status.units) // max(1, len(status.units))
    title = Text.assemble(plain(status.title, "bold"), (" (scripted demo)" if status.demo else "", "muted"))
    progress = Text.assemble(("━" * done, "primary"), ("─" * (_BAR - done), "rule"), (f"  {status.progress}", "muted"))
    phase = plain(*_PHASES.get(status.phase, (status.phase, "accent")))
    return Row(lambda w: [spread(title, phase, w), spread(progress, plain(dollars(status.usd), "muted"), w)], status)
