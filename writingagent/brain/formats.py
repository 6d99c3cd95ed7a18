"""Which format a project's files are in."""

from contextlib import suppress
from pathlib import Path

from .toml import read_toml

FORMAT = 2
BACKUPS = "versions/backups"
UNDER_WAY = f"{BACKUPS}/upgrading.json"


def format_of(folder: Path) -> object:
    """Return what `project.toml` says, unless git has brought that from a computer that upgraded first.

    Git does not hold `versions/`, so there the histories are still of format 1.
    """
    stated = read_toml(folder / "project.toml").get("format")
    return 1 if stated == FORMAT and _has_first_histories(folder) else stated


def needs_upgrade(folder: Path) -> bool:
    found = format_of(folder)
    return found in range(1, FORMAT) or (found == FORMAT and (folder / UNDER_WAY).exists())


def is_first_history(log: bytes) -> bool:
    return b'"hands":[' in log


def _has_first_histories(folder: Path) -> bool:
    """One history speaks for all, since they are converted together."""
    for path in (folder / "versions").glob("u*/history.json"):
        with suppress(OSError):
            if b'"number":' in (log := path.read_bytes()):
                return is_first_history(log)
    return False
