"""The command bar, with completion and history."""

from contextlib import suppress

from rich.text import Text
from textual.binding import Binding
from textual.widgets import Input

from writingagent.brain import files
from writingagent.brain.cache import command_history
from writingagent.commands import commands
from writingagent.commands.parsing import Invocation, parse, split
from writingagent.commands.setup.completion import candidates
from writingagent.domain.addresses import masked
from writingagent.domain.errors import WritingAgentError

from ..widgets.frame import frame_of
from ..widgets.layout import Row, paragraph, plain
from .finder import Finder
from .palette import offered_row

_REMEMBERED = 200


class CommandBar(Finder[Invocation]):
    """Each row's value is the whole line as it would be once completed."""

    BINDINGS = (Binding("tab", "complete"),)
    HINTS = (("enter", "run"), ("tab", "complete"), ("up", "history"))

    def __init__(self) -> None:
        super().__init__("Command", 'A command, such as: revise 3 --instruction "Cut the ending"', "-finder -low")
        self._back, self._history = 0, list[str]()

    def on_mount(self) -> None:
        self._path = command_history(frame_of(self).session.home)
        self._history = files.read(self._path).splitlines()

    def rows(self, query: str) -> list[Row]:
        table, (*before, word) = commands(), query.lstrip().split(" ")
        command = table.get(" ".join(before[:2])) or table.get(" ".join(before[:1]))
        about = {p.flag: p.help for p in command.parameters if not p.positional} if command else {}

        def row(candidate: str) -> Row:
            line = " ".join([*before, f'"{candidate}"' if " " in candidate else candidate])
            return offered_row(
                candidate, table[line].summary if line in table else about.get(candidate, ""), Text(), f"{line} "
            )

        found = candidates(frame_of(self).session, [*filter(None, before), word])
        if not word and before and before[-1] not in about:
            found += [flag for flag in about if flag not in before]
        return list(map(row, found)) or [
            paragraph(plain(command.help if command else "No command starts like that.", "muted"))
        ]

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
        if invocation.command and invocation.command.name != "setup" and masked(line) == line:
            with suppress(OSError):
                files.write(self._path, "\n".join([*(h for h in self._history if h != line), line][-_REMEMBERED:]))
        self.finish(invocation)
