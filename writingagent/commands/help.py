"""Help, made from the table."""

from collections.abc import Sequence
from itertools import groupby
from typing import Annotated, Any

from ..domain.questions import Choice
from ..domain.views import Block, Fields, Note, Result, View
from .parsing import SHARED, family, unknown_command
from .session import Session
from .table import Command, Parameter, command, commands


class Help(Result, frozen=True):
    """`names` are the commands that it covers."""

    names: tuple[str, ...]
    shown: View

    def view(self) -> View:
        return self.shown

    def data(self) -> Any:
        return [
            {"name": c.name, "group": c.group, "effect": c.effect, "usage": usage(c), "help": c.help}
            for c in map(commands().__getitem__, self.names)
        ]


def usage(entry: Command) -> str:
    forms = ((parameter.required, form(parameter)) for parameter in entry.parameters)
    return " ".join([entry.name, *(shown if required else f"[{shown}]" for required, shown in forms)])


def form(parameter: Parameter) -> str:
    if parameter.positional:
        return parameter.label + ("..." if parameter.many else "")
    return parameter.flag if parameter.kind is bool else f"{parameter.flag} {parameter.label}"


def explained(parameter: Parameter) -> str:
    return parameter.help + (f" One of: {', '.join(parameter.choices)}." if parameter.choices else "")


def overview(group: str = "") -> Help:
    entries = [entry for entry in commands().values() if group in ("", entry.group)]
    blocks: list[Block] = [
        Fields(tuple((entry.name, entry.summary) for entry in members), name)
        for name, members in groupby(entries, lambda entry: entry.group)
    ]
    if not group:
        start = (
            ("writing-agent", "Open the cockpit."),
            ("writing-agent demo", "Watch a scripted story being written. It needs no key or network."),
            ('writing-agent write "a topic"', "Go from a topic to a finished file."),
            ("writing-agent COMMAND --help", "See what a command takes."),
        )
        blocks = [Fields(start, "Usage"), *blocks, _shared()]
    title = "" if group else "Writing Agent: write whole books and long articles with an engine."
    return Help(tuple(entry.name for entry in entries), View(title, tuple(blocks)))


def help_on(name: str, *, shared: bool = False) -> Help:
    table, kin = commands(), family(name)
    if name not in table and not kin:
        raise unknown_command(name)
    blocks: list[Block] = []
    if entry := table.get(name):
        paragraphs = (" ".join(paragraph.split()) for paragraph in entry.help.split("\n\n"))
        blocks = [*map(Note, paragraphs), Fields((("Usage", usage(entry)),))]
        if entry.parameters:
            blocks.append(Fields(tuple((form(p), explained(p)) for p in entry.parameters)))
    if kin:
        blocks.append(Fields(tuple((other, table[other].summary) for other in kin), "Commands"))
    return Help(((name,) if entry else ()) + tuple(kin), View("", (*blocks, *([_shared()] if shared else []))))


def _shared() -> Fields:
    return Fields(tuple((f"{flag} {value}".strip(), text) for flag, value, text in SHARED), "Options for every command")


def _names(session: Session) -> list[Choice]:
    return [Choice(name, name, detail=entry.summary) for name, entry in commands().items()]


@command("Set up", name="help")
def show_help(
    session: Session, name: Annotated[Sequence[str], "A command, or a group, as in: read commands.", _names] = ()
) -> Help:
    """List the commands, or say what one of them takes."""
    wanted = " ".join(name).lower()
    groups = {entry.group.lower(): entry.group for entry in commands().values()}
    if wanted not in commands() and not family(wanted) and (group := groups.get(wanted.removesuffix(" commands"))):
        return overview(group)
    return help_on(wanted) if wanted else overview()
