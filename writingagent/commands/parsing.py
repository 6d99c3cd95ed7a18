"""A typed command, as the shell, line mode and the command bar all read it."""

import argparse
import shlex
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from msgspec import field

from ..domain.errors import BadInput, did_you_mean
from ..domain.settings import checked
from ..domain.views import Action
from .session import Options
from .table import Command, commands


class Invocation(Options, frozen=True):
    """Required arguments may be missing: a front end can ask for them, and `Command.bind` refuses to go without."""

    command: Command | None
    arguments: dict[str, Any] = field(default_factory=dict)
    name: str = ""
    json: bool = False
    line: bool = False
    help: bool = False
    version: bool = False


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise BadInput(f"{message[0].upper()}{message[1:]}. `{self.prog} --help` lists what it takes.")


SHARED = (
    ("--project", "ID", "The project, for this command alone. Default: the current one, which `use` sets."),
    ("--set", "KEY=VALUE", "A setting for this command alone. With new, write and import, the project keeps it."),
    ("--json", "", "Print one JSON document, with progress on stderr."),
    ("--yes", "", "Take the defaults and ask nothing."),
    ("--demo", "", "Use the scripted demo, which needs no key or network."),
    ("--line", "", "Plain sentences, for screen readers and pipes."),
    ("--version", "", "Show the version."),
    ("--help", "", "Show help."),
)


def _parser(entry: Command | None) -> argparse.ArgumentParser:
    parser = _Parser(entry.name if entry else "writing-agent", add_help=False, allow_abbrev=False)
    if entry is None:
        for flag, value, _ in SHARED:
            parser.add_argument(flag, *(["-h"] if flag == "--help" else []), action="append" if value else "store_true")
        return parser
    for p in entry.parameters:
        if p.positional:
            parser.add_argument(p.name, nargs="*" if p.many else "?", default=None)
        else:
            action = "store_true" if p.kind is bool else "append" if p.many else "store"
            parser.add_argument(p.flag, dest=p.name, action=action, default=None)
    return parser


def family(word: str) -> list[str]:
    """Return the two-word commands that start with this one."""
    return [name for name in commands() if name.startswith(f"{word} ")]


def unknown_command(name: str) -> BadInput:
    if kin := family(name):
        return BadInput(f"{name} needs a second word. Use one of: {', '.join(kin)}.")
    return BadInput(f"There is no command called {name}.{did_you_mean(name, commands())} `help` lists them.")


def parse(words: Sequence[str]) -> Invocation:
    words = list(words)
    end = words.index("--") if "--" in words else len(words)
    shared, rest = _parser(None).parse_known_args(words[:end])
    options = vars(shared)
    options["settings"] = checked(dict(map(_assignment, options.pop("set") or ())))
    options["project"] = (options["project"] or [""])[-1]
    if not rest:
        return Invocation(None, **options)
    table = commands()
    length = 2 if len(rest) > 1 and " ".join(rest[:2]).lower() in table else 1
    name = " ".join(rest[:length]).lower()
    if options["help"]:
        return Invocation(table.get(name), name=name, **options)
    if name not in table:
        raise unknown_command(name)
    return Invocation(table[name], _arguments(table[name], rest[length:], words[end + 1 :]), name, **options)


def _arguments(entry: Command, words: list[str], literal: list[str]) -> dict[str, Any]:
    parsed, extra = _parser(entry).parse_known_intermixed_args(words)
    given = {name: value for name, value in vars(parsed).items() if value not in (None, [])}
    if flag := next((word.partition("=")[0] for word in extra if word.startswith("--")), ""):
        flags = [p.flag for p in entry.parameters if not p.positional] + [shared[0] for shared in SHARED]
        raise BadInput(
            f"{entry.name} takes no {flag}.{did_you_mean(flag, flags)} `help {entry.name}` lists what it takes."
        )
    extra += literal
    positional = [p for p in entry.parameters if p.positional]
    for p in positional:
        if extra and p.many:
            given[p.name], extra = [*given.get(p.name, ()), *extra], []
        elif extra and p.name not in given:
            given[p.name] = extra.pop(0)
    if extra and len(positional) == 1 and positional[0].kind is str and not family(entry.name):
        given[positional[0].name] = " ".join([given[positional[0].name], *extra])
    elif (
        extra
        and not positional
        and extra[0].isdecimal()
        and len(extra) == 1
        and "chapter" not in given
        and any(p.name == "chapter" for p in entry.parameters)
    ):
        given["chapter"] = extra[0]
    elif extra:
        near = did_you_mean(f"{entry.name} {extra[0]}", family(entry.name))
        raise BadInput(
            f"{entry.name} does not know what to do with {' '.join(extra)}.{near} Put text of several words in double "
            f"quotes; `help {entry.name}` lists what it takes."
        )
    return given


def split(line: str) -> list[str]:
    """Split a typed line. Only double quotes group words, so apostrophes and Windows paths need no care."""
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split = True
    lexer.commenters = ""
    lexer.escape = ""
    lexer.quotes = '"'
    try:
        return list(lexer)
    except ValueError as error:
        raise BadInput("A quotation mark is not closed. Add the closing one.") from error


def _quoted(word: str) -> str:
    return word if word == shlex.quote(word) or word.isalnum() else '"' + word.replace('"', "”") + '"'


def spelled(action: Action, quote: Callable[[str], str] = _quoted) -> str:
    """Return the words that run an action, quoted for `split` unless another way is given."""
    words = [action.command]
    entry = commands().get(action.command)
    for parameter in entry.parameters if entry else ():
        value = action.arguments.get(parameter.name, parameter.label if parameter.required else None)
        if value is None or value is False or value == parameter.default == "":
            continue
        for item in value if isinstance(value, list | tuple) else [value]:
            if not parameter.positional:
                words.append(parameter.flag)
            if item is not True:
                words.append(quote(str(item)))
    if action.project:
        words += ["--project", quote(action.project)]
    return " ".join(words)


def _assignment(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise BadInput(f"--set takes KEY=VALUE, not {text!r}.")
    return key.strip(), value
