"""Markdown pages with YAML front matter."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import yaml

from ..domain.errors import Damaged

T = TypeVar("T")
_FRONT = re.compile(r"\A\s*---[ \t]*\n(.*?)^---[ \t]*(?:\n|\Z)", re.S | re.M)
_HARD_SPACE = re.compile(r"^(\w+:|-)\xa0", re.M)
# Every scalar is read as text, so that a title of "No" or "1984" stays what it is.
_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def split_page(text: str, path: Path) -> tuple[dict[str, Any], str]:
    """Return the front matter, with keys in lower case, and the body. A fault is reported by file and line."""
    found = _FRONT.match(text)
    if not found:
        if re.match(r"\s*---[ \t]*\n\w+:", text):
            raise _broken(path, 1, "it has no closing ---")
        return {}, text
    try:
        front = yaml.load(_HARD_SPACE.sub(r"\1 ", found[1]), _Loader) or {}
    except yaml.YAMLError as error:
        mark = getattr(error, "context_mark", None) or getattr(error, "problem_mark", None)
        raise _broken(path, mark.line + 2 if mark else 1, getattr(error, "problem", "it is not YAML")) from error
    if not isinstance(front, dict):
        raise _broken(path, 2, "it should be lines of the form key: value")
    return {str(key).lower(): value for key, value in front.items()}, text[found.end() :]


def read_fields(front: Mapping[str, Any], kind: type[T], path: Path) -> T:
    """Return the front matter as a typed record. Keys that the record lacks are ignored."""
    try:
        return msgspec.convert({key: value for key, value in front.items() if value != ""}, kind, strict=False)
    except msgspec.ValidationError as error:
        raise Damaged(
            f"{path}: its front matter has a wrong value ({error}). Mend it; the file is untouched."
        ) from error


def render_page(front: Mapping[str, Any], body: str) -> str:
    head = yaml.safe_dump(msgspec.to_builtins(dict(front)), allow_unicode=True, sort_keys=False, width=10_000)
    return f"---\n{head}---\n\n{body.strip()}\n"


def _broken(path: Path, line: int, problem: str) -> Damaged:
    return Damaged(f"{path}, line {line}: the front matter is broken ({problem}). Mend it; the file is untouched.")
