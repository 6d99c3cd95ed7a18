"""The settings, each with its plain description, and the themes."""

from typing import Any

from rich.text import Text
from textual.app import ComposeResult

from writingagent.commands import commands
from writingagent.commands.setup.settings import shown
from writingagent.domain.questions import Choice, Question
from writingagent.domain.settings import Described, described

from ..themes.palettes import PALETTES
from ..widgets.frame import frame_of
from ..widgets.keys import bindings
from ..widgets.layout import BLANK, Row, heading, plain, spread, wrapped
from ..widgets.sheet import Sheet
from .dialog import Dialog, converse
from .finder import Finder, narrowed
from .home import Wordmark
from .jobs import offstage
from .question_dialogs import QuestionDialog


class SettingsDialog(Finder[None]):
    BINDINGS = bindings("settings")
    SCOPE = "settings"
    HINTS = (("enter", "change"),)

    def __init__(self) -> None:
        super().__init__("Settings for every project", "Type to filter", "-large")
        self.here = False

    def rows(self, query: str) -> list[Row]:
        session, groups = frame_of(self).session, dict[str, list[Row]]()
        settings = frame_of(self).settings
        own = session.project.own_settings if session.has_project else {}
        for setting in narrowed(query, described(), lambda s: (s.key, f"{s.group} {s.description}")):
            row = _row(setting, getattr(settings, setting.key), setting.key in own)
            groups.setdefault(setting.group, []).append(row)
        return [row for group, rows in groups.items() for row in (heading(group), *rows, BLANK)]

    def chosen(self, value: Described) -> None:
        frame_of(self).attempt(self._ask(value))

    def action_reach(self) -> None:
        self.here = not self.here and frame_of(self).session.has_project
        self.name_it("Settings for this project alone" if self.here else "Settings for every project")

    def action_default(self) -> None:
        if setting := self.sheet.value:
            frame_of(self).attempt(self._change({"key": setting.key, "reset": True}))

    async def _ask(self, setting: Described) -> None:
        app = frame_of(self)
        now = getattr(app.settings, setting.key)
        if isinstance(now, bool):
            return await self._change({"key": setting.key, "value": shown(not now)})
        question = Question(setting.description, tuple(Choice(word, word) for word in setting.choices), str(now))
        if answer := await converse(self, QuestionDialog(question, setting.key)):
            await self._change({"key": setting.key, "value": answer.choice or answer.text})

    async def _change(self, arguments: dict[str, Any]) -> None:
        app = frame_of(self)
        result = await offstage(commands()["config"].invoke(app.session, arguments | {"here": self.here}))
        app.reconsider()
        self.frame.border_subtitle = plain(result.data()["message"])
        self.narrow(keep=True)


def _row(setting: Described, value: Any, own: bool) -> Row:
    def lay(width: int) -> list[Text]:
        now = plain(shown(value)[: width // 2], "muted" if value == setting.default else "key")
        head = spread(plain(setting.key, "bold"), plain("this project: " if own else "", "muted") + now, width)
        return [head, *wrapped(plain(setting.description, "muted"), width, "  ")]

    return Row(lay, setting)


class Themes(Dialog[str]):
    """Moving through the list tries each theme on."""

    HINTS = (("enter", "keep"),)

    def __init__(self) -> None:
        super().__init__("Themes", "-tall")
        self.sheet = Sheet(_swatch(name) for name in PALETTES)

    def body(self) -> ComposeResult:
        yield Wordmark()
        yield self.sheet

    def on_mount(self) -> None:
        self.sheet.select(self.app.theme)

    def on_sheet_highlighted(self, event: Sheet.Highlighted) -> None:
        frame_of(self).wear(event.value)

    def on_sheet_chosen(self, event: Sheet.Chosen) -> None:
        self.finish(event.value)


def _swatch(name: str) -> Row:
    palette = PALETTES[name]
    inks = (palette.text, palette.primary, palette.accent, palette.good, palette.bad)
    swatch = Text.assemble(*((" ●", ink) for ink in inks), " ", style=f"on {palette.page}")
    return Row(
        lambda width: [spread(Text.assemble((name.ljust(14), "bold"), (palette.about, "muted")), swatch, width)], name
    )
