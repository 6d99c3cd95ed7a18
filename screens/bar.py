"""The command bar, with completion and history."""

from contextlib import suppress

from rich.text import Text
from textual.binding import Binding
from textual.widgets import Input

from writingagent.brain import files
from writingagent.commands import Command, Parameter, commands
from writingagent.commands.parsing import Invocation, parse, split
from writingagent.domain.errors import WritingAgentError

from ..widgets.layout import Row, paragraph, plain
from ..widgets.messages import cockpit
from .finder import Finder
from .form import options_of
from .palette import offered_row

_REMEMBERED = 200


class CommandBar(Finder[Invocation]):
    """Each row's value is the whole line as it would be once completed."""

    BINDINGS = (Binding("tab", "complete"),)
    HINTS = (("enter", "run"), ("tab", "complete"), ("up", "history"))

    def __init__(self) -> None:
        super().__init__("Command", "A command, such as: revise 3 --instruction \"Cut the ending\"", "-finder -low")
        self._back, self._history = 0, list[str]()

    def on_mount(self) -> None:
        self._path = cockpit(self).session.home.cache / cockpit(self).session.home.user / "commands.txt"
        self._history = files.read(self._path).splitlines()

    def rows(self, query: str) -> list[Row]:
        table, typed = commands(), query.lstrip()
        found = [(f"{name} ", name, command.summary) for name, command in table.items() if name.startswith(typed)]
        if name := max((name for name in table if typed.startswith(f"{name} ")), key=len, default=""):
            found += self._arguments(table[name], typed)
        rows = [offered_row(label, about, Text(), line) for line, label, about in found]
        return rows or [paragraph(plain(table[name].help if name else "No command starts like that.", "muted"))]

    def action_complete(self) -> None:
        if self.sheet.value:
            self.chosen(self.sheet.value)

    def chosen(self, value: str) -> None:
        self.field.value = value
        self.field.action_end()

    def action_steer(self, key: str) -> None:
        """Up from the first completion goes back through the history."""
        first = self.sheet.cursor <= 0
        if (key == "up" and first and self._back < len(self._history)) or (key == "down" and self._back):
            self._back += 1 if key == "up" else -1
            self.chosen(self._history[-self._back] if self._back else "")
        else:
            super().action_steer(key)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.prevent_default()
        if self.sheet.cursor > 0:
            return self.action_complete()
        try:
            invocation = parse(split(line := event.value.strip().lstrip("/:")))
        except WritingAgentError as error:
            return self.sheet.show([paragraph(plain(str(error), "bad"))])
        if invocation.command and invocation.command.name != "setup":
            with suppress(OSError):
                files.write(self._path, "\n".join([*(h for h in self._history if h != line), line][-_REMEMBERED:]))
        self.finish(invocation)

    def _arguments(self, command: Command, typed: str) -> list[tuple[str, str, str]]:
        head, _, word = typed.rpartition(" ")
        given = head[len(command.name) :].split()
        flags = {p.flag: p for p in command.parameters if not p.positional}
        positional = [p for p in command.parameters if p.positional]
        wanted: Parameter | None = flags.get(given[-1]) if given else None
        if wanted and wanted.kind is not bool:
            flags = {}
        else:
            wanted = next((p for index, p in enumerate(positional) if index == len(given) or p.many), None)
        values = [(c.id, c.detail or c.label) for c in options_of(cockpit(self), wanted)] if wanted else []
        values += [(flag, parameter.help) for flag, parameter in flags.items() if flag not in given or parameter.many]
        return [
            (f'{head} "{value}" ' if " " in value else f"{head} {value} ", value, about)
            for value, about in values
            if value.startswith(word)
        ]
