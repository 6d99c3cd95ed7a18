"""The records of format 1, as far as they differ from those of format 2."""

from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from ....domain.book import Unit
from ....domain.critique import Hand
from ...steps import Remembered, Swap

T = TypeVar("T")


class OldVersion(Struct, frozen=True):
    """`hands` has one for each paragraph. A finding has a `quote` in place of an anchor."""

    number: int
    digest: str
    by: Hand
    why: str
    at: str
    words: int
    hands: tuple[Hand, ...]
    root: int
    parent: int = 0
    model: str = ""
    usd: float | None = 0.0
    caveats: tuple[dict[str, Any], ...] = ()
    critique: dict[str, Any] | None = None


class OldLog(Struct, frozen=True):
    versions: tuple[OldVersion, ...]
    head: int


class Flag(Struct, frozen=True):
    unit: str
    problem: str
    quote: str = ""


class OldStep(Struct, frozen=True):
    number: int
    what: str
    at: str
    before: tuple[Unit, ...]
    after: tuple[Unit, ...]
    swaps: tuple[Swap, ...]
    sizes: tuple[tuple[int, int], tuple[int, int]]
    moves: tuple[tuple[str, str], ...]
    canon: dict[str, Remembered]
    flags: tuple[Flag, ...]
    undoes: int


def read_record(path: Path, kind: type[T]) -> T | None:
    """Return None for a file that is missing, damaged or converted already, and leave it where it is."""
    with suppress(FileNotFoundError, msgspec.DecodeError, UnicodeDecodeError):
        return msgspec.json.decode(path.read_bytes(), type=kind)
    return None
