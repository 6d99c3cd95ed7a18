"""Every action and every command, found by name."""

from collections.abc import Sequence
from typing import NamedTuple

from rich.text import Text

from writingagent.commands import Command, commands

from ..widgets.frame import frame_of
from ..widgets.keys import SCOPES
from ..widgets.layout import Row, fitted, plain, spread
from .finder import Finder, narrowed


class Offered(NamedTuple):
    """A command, or else the action called `name` of the pane whose scope is `scope`."""

    name: str
    about: str
    command: Command | None = None
    scope: str = ""


def offered_row(name: str, about: str, side: Text, value: object) -> Row:
    def lay(width: int) -> list[Text]:
        return [
            spread(
                Text.assemble(fitted(plain(name, "bold"), max(17, len(name))), " ", plain(about, "muted")), side, width
            )
        ]

    return Row(lay, value)


class Palette(Finder[Offered]):
    def __init__(self, actions: Sequence[tuple[str, str]]) -> None:
        """`actions` are the scope and id of each key that works now."""
        super().__init__("All actions", "What do you want to do?")
        keys = [
            Offered(key.id, key.does, None, scope)
            for scope, name in actions
            for key in SCOPES[scope].keys
            if key.id == name
        ]
        self.entries = keys + [Offered(name, command.summary, command) for name, command in commands().items()]

    def rows(self, query: str) -> list[Row]:
        keymap = frame_of(self).keymap
        return [
            offered_row(
                entry.name.replace("_", " "),
                entry.about,
                plain(entry.command.group, "muted") if entry.command else plain(keymap.key(entry.name), "key"),
                entry,
            )
            for entry in narrowed(query, self.entries, lambda entry: (entry.name.replace("_", " "), entry.about))
        ]
