"""What has been paid for: each finished call's reply, and the ledger of what every call cost."""

from pathlib import Path
from typing import TypeVar

from msgspec import Struct

from ..text.names import digest
from . import files

T = TypeVar("T")


class Journal:
    """One file for each record, so that a look-up costs the same in any size of book and damage stays local."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def recall(self, key: str, kind: type[T]) -> T | None:
        return files.load(self.folder / f"{digest(key)}.json", kind)

    def record(self, key: str, value: object) -> None:
        files.save(self.folder / f"{digest(key)}.json", value)


class Charge(Struct, frozen=True):
    """One request to a host. `usd` is None when its price is unknown."""

    at: str
    run: str
    role: str
    step: str
    unit: str
    model: str
    seconds: float
    attempt: int
    prompt_tokens: int = 0
    cached_tokens: int = 0
    completion_tokens: int = 0
    usd: float | None = 0.0
    error: str = ""


class Ledger:
    def __init__(self, path: Path) -> None:
        self.path = path

    def add(self, charge: Charge) -> None:
        files.append(self.path, charge)

    def charges(self) -> list[Charge]:
        return list(files.records(self.path, Charge))

    def total(self) -> float | None:
        """The lifetime spend, or None if any call's price is unknown."""
        return add_up(*(charge.usd for charge in self.charges()))


def add_up(*amounts: float | None) -> float | None:
    """Sum dollars. An unknown amount makes the sum unknown, never smaller."""
    return None if None in amounts else round(sum(amount or 0.0 for amount in amounts), 8)
