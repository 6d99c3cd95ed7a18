"""Write the command and settings references from their tables: `python -m docs.generate`."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from pathlib import Path

from writingagent.commands import commands
from writingagent.commands.help import explained, form, usage
from writingagent.commands.parsing import SHARED
from writingagent.commands.setup.settings import shown
from writingagent.domain.settings import described

_MADE = "<!-- Made by `python -m docs.generate`. Change the table in the code, not this page. -->"
_EFFECTS = {"reads": "", "changes": "", "spends": " It can spend money.", "deletes": " It deletes."}


def pages() -> dict[str, str]:
    return {"commands.md": _page("Commands", _commands()), "settings.md": _page("Settings", _settings())}


def _page(title: str, blocks: Iterable[str]) -> str:
    return "\n\n".join([f"# {title}", _MADE, *blocks]) + "\n"


def _text(text: str) -> str:
    """Escape what markdown would take for markup, outside code spans."""
    pieces = re.split(r"(`[^`]*`)", " ".join(text.split()))
    return "".join(piece if n % 2 else re.sub(r"([<*\[$])", r"\\\1", piece) for n, piece in enumerate(pieces))


def _table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = (columns, ["---"] * len(columns), *rows)
    return "\n".join("| " + " | ".join(_text(cell).replace("|", "\\|") for cell in line) + " |" for line in lines)


def _commands() -> Iterable[str]:
    yield "Each command works after `writing-agent` in a shell, in line mode, in the cockpit's command bar, and from"\
        " Python with `do`."  # fmt: skip
    yield "## Options for every command"
    yield _table(("Option", "Meaning"), ((f"`{f'{flag} {value}'.strip()}`", text) for flag, value, text in SHARED))
    for group, members in groupby(commands().values(), lambda entry: entry.group):
        yield f"## {group}"
        for entry in members:
            yield f"### {entry.name}"
            yield "\n\n".join(map(_text, entry.help.split("\n\n"))) + _EFFECTS[entry.effect]
            yield f"```\n{usage(entry)}\n```"
            if entry.parameters:
                yield _table(("Argument", "Meaning"), ((f"`{form(p)}`", explained(p)) for p in entry.parameters))


def _settings() -> Iterable[str]:
    yield (
        "`config KEY VALUE` changes a setting for every project, and with `--here` for the current one. Each of these "
        "overrides the one before: the default, `settings.toml`, the environment, the project's own, and `--set`."
    )
    for group, members in groupby(described(), lambda setting: setting.group):
        yield f"## {group}"
        rows = ((f"`{s.key}`", f"`{shown(s.default)}`", ", ".join(s.choices), s.description) for s in members)
        yield _table(("Setting", "Default", "Values", "Meaning"), rows)


if __name__ == "__main__":
    for name, text in pages().items():
        (Path(__file__).parent / name).write_text(text, encoding="utf-8", newline="\n")
