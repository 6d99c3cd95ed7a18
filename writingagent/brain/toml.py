"""TOML files that the author may edit."""

import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..domain.errors import Damaged
from . import files


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(files.read(path))
    except tomllib.TOMLDecodeError as error:
        raise Damaged(f"{path} is not valid TOML: {error}. Mend it; the file is untouched.") from error


def update_toml(path: Path, change: Callable[[dict[str, Any]], dict[str, Any]]) -> None:
    import tomli_w

    files.update(path, lambda _: tomli_w.dumps(change(read_toml(path))))
