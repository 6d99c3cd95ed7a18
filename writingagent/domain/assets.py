"""Where shipped data lives."""

from functools import cache
from importlib import import_module
from pathlib import Path


def asset(*parts: str) -> Path:
    """Return the path of a file or folder under `assets/`."""
    return Path(import_module("writingagent.assets").__path__[0], *parts)


@cache
def _template(name: str) -> str:
    return asset("prompts", f"{name}.md").read_text(encoding="utf-8").strip()


def prompt(name: str, /, **values: object) -> str:
    """Fill `assets/prompts/<name>.md`. Values are inserted as they are, never read as templates."""
    return _template(name).format(**values).strip()
