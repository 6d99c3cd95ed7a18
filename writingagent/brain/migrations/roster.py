"""Every migration, oldest first."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from .format_2 import conversion


class Migration(NamedTuple):
    """`convert` reads a project's folder and returns the new content of each file, by its path from there.

    It writes nothing, and passes over whatever is already in the format that it leads `to`.
    """

    name: str
    to: int
    convert: Callable[[Path], dict[str, bytes]]


MIGRATIONS = (Migration("anchors-and-changes", 2, conversion.converted),)
