"""A typed command, as the shell, line mode and the command bar all read it."""

import argparse
import shlex
from collections.abc import Mapping, Sequence
from typing import Any, NoReturn

from msgspec import Struct

from ..domain.errors import BadInput, did_you_mean
from ..domain.settings import checked
from ..domain.views import Action
from .table import Command, commands


class Invocation(Struct, frozen=True):
    """Required arguments may be missing: a front end can ask for them, and `Command.bind` refuses to go without."""

    command: Command | None
    arguments: dict[str, Any] = {}
    project: str = ""
    settings: dict[str, Any] = {}
    json: bool = False
    yes: bool = False
    demo: bool = False
    line: bool = False
    help: bool = False
    version: bool = False


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise BadInput(f"{message[0].upper()}{message[1:]}. `{self.prog} --help` lists what it takes.")


def shared_options(name: str = "writing-agent") -> argparse.ArgumentParser:
    parser = _Parser(name, add_help=False, allow_abbrev=False)
    options = parser.add_argument_group("options for every command")
    options.add_argument("--project", metavar="ID", default="", help="The project. Default: the one last used.")
    options.add_argument(
        "--set",
        metavar="KEY=VALUE",
        action="append",
        default=[],
        help="A setting for this command. A new project keeps it.",
    )
    options.add_argument("--json", action="store_true", help="Print one JSON document, with progress on stderr.")
    options.add_argument("--yes", action="store_true", help="Take the defaults and ask nothing.")
    options.add_argument("--demo", action="store_true", help="Use the scripted demo, which needs no key or network.")
    options.add_argument("--line", action="store_true", help="Plain sentences, for screen readers and pipes.")
    options.add_argument("--version", action="store_true", help="Show the version.")
    options.add_argument("-h", "--help", action="store_true", help="Show help.")
    return parser


def parser_for(command: Command) -> argparse.ArgumentParser:
    parser = _Parser(command.name, description=command.help, add_help=False, allow_abbrev=False)
    for parameter in command.parameters:
        help = parameter.help + f" One of: {', '.join(parameter.choices)}." * bool(parameter.choices)
        shown: dict[str, Any] = {"help": help.replace("%", "%%"), "default": None}
        name = parameter.name.rstrip("_").upper()
        if parameter.positional:
            parser.add_argument(parameter.name, nargs="*" if parameter.many else "?", metavar=name, **shown)
        elif parameter.kind is bool:
            parser.add_argument(parameter.flag, dest=parameter.name, action="store_true", **shown)
        else:
            parser.add_argument(
                parameter.flag,
                dest=parameter.name,
                action="append" if parameter.many else "store",
                metavar=name,
                **shown,
            )
    return parser


def parse(words: Sequence[str]) -> Invocation:
    shared, rest = shared_options().parse_known_args(words)
    options = vars(shared)
    settings = checked(dict(map(_assignment, options.pop("set"))))
    if not rest:
        return Invocation(None, settings=settings, **options)
    table = commands()
    length = 2 if len(rest) > 1 and " ".join(rest[:2]) in table else 1
    if (name := " ".join(rest[:length]).lower()) not in table:
        raise BadInput(f"There is no command called {name}.{did_you_mean(name, table)} `--help` lists them.")
    given = vars(parser_for(table[name]).parse_intermixed_args(rest[length:]))
    return Invocation(
        table[name], {k: v for k, v in given.items() if v not in (None, [])}, settings=settings, **options
    )


def split(line: str) -> list[str]:
    """Split a typed line. Only double quotes group words, so apostrophes and Windows paths need no care."""
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.escape, lexer.quotes = True, "", "", '"'
    try:
        return list(lexer)
    except ValueError as error:
        raise BadInput("A quotation mark is not closed. Add the closing one.") from error


def spelled(action: Action) -> str:
    """Return the words that run an action."""
    words = [action.command]
    arguments: Mapping[str, Any] = action.arguments
    for parameter in commands()[action.command].parameters:
        value = arguments.get(parameter.name, parameter.name.upper() if parameter.required else None)
        for item in () if value is None or value is False else value if isinstance(value, list | tuple) else [value]:
            words += [parameter.flag] * (not parameter.positional) + [_quoted(str(item))] * (item is not True)
    return " ".join(words)


def _quoted(word: str) -> str:
    return word if word == shlex.quote(word) or word.isalnum() else '"' + word.replace('"', "”") + '"'


def _assignment(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise BadInput(f"--set takes KEY=VALUE, not {text!r}.")
    return key.strip(), value
