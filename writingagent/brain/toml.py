"""TOML files that the author may edit."""

import re
import tomllib
from collections.abc import Callable, MutableMapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..domain.errors import Damaged
from . import files

_STRING_OR_COMMENT = re.compile(
    r""" "{3}(?:\\.|[^\\])*?"{3,5} | '{3}.*?'{3,5} | "(?:\\.|[^"\\])*" | '[^']*' | (\#[^\n]*) """, re.S | re.X
)


def read_toml(path: Path) -> dict[str, Any]:
    return _parse(files.read(path), path)


def update_toml(path: Path, change: Callable[[dict[str, Any]], dict[str, Any]]) -> None:
    files.update(path, lambda text: amend_toml(text, path, change(_parse(text, path))))


def amend_toml(text: str, path: Path, values: dict[str, Any]) -> str:
    """Return the text changed to hold just these values, with its comments and layout."""
    import tomli_w

    old, plain = _parse(text, path), tomli_w.dumps(values)
    if text == tomli_w.dumps(old):
        return plain

    import tomlkit
    from tomlkit.exceptions import TOMLKitError

    new = tomllib.loads(plain)
    with suppress(TOMLKitError, tomllib.TOMLDecodeError):
        document = tomlkit.parse(text)
        _amend(document, old, new)
        if tomllib.loads(amended := _with_comments(text, tomlkit.dumps(document))) == new:
            return amended
    # Where the layout cannot take the change, the comments at least stay.
    return "".join(f"{comment}\n" for _, comment in _comments(text)) + plain


def _parse(text: str, path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise Damaged(f"{path} is not valid TOML: {error}. Mend it; the file is untouched.") from error


def _amend(table: MutableMapping[str, Any], old: dict[str, Any], new: dict[str, Any]) -> None:
    for key in old.keys() - new.keys():
        del table[key]
    for key, value in new.items():
        if isinstance(value, dict) and isinstance(old.get(key), dict):
            _amend(table[key], old[key], value)
        elif value != old.get(key):
            table[key] = value


def _comments(text: str) -> list[tuple[int, str]]:
    """Return each comment with the index of its line."""
    found = (match for match in _STRING_OR_COMMENT.finditer(text) if match[1])
    return [(text.count("\n", 0, match.start()), match[1]) for match in found]


def _with_comments(before: str, after: str) -> str:
    """Put back, where they stood, the comments that went with a key, a table or a list."""
    from difflib import SequenceMatcher

    old, new, comments, lines = before.split("\n"), after.split("\n"), _comments(before), []
    for _, start, end, first, last in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        now = new[first:last]
        lines += [said for line, said in comments if start <= line < end and not any(s.endswith(said) for s in now)]
        lines += now
    return "\n".join(lines)
