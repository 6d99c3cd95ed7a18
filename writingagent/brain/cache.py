"""Clearing what the cache knows of a project."""

import shutil
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .home import Home
    from .project import Project


def web_cache(home: "Home") -> Path:
    return home.cache / "web"


def command_history(home: "Home") -> Path:
    return home.cache / home.user / "commands.txt"


def clear_cache(home: "Home", project: "Project") -> list[Path]:
    """Return whatever could not be removed. Fetched pages and typed commands are not kept by project, so all go."""
    folders = project.cache, web_cache(home)
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):
        command_history(home).unlink()
    return [path for path in (*folders, command_history(home)) if path.exists()]
