"""`spending/`: what each run cost. Git holds it, so that a lifetime total outlives the ledger in `run/`."""

from collections.abc import Iterable
from operator import add, sub
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import astuple, replace

from . import files


class Balance(Struct, frozen=True, omit_defaults=True):
    """What some calls add up to. `usd` leaves out the `unpriced` ones, whose tokens are kept to price them later."""

    usd: float = 0.0
    doubt: float = 0.0
    calls: int = 0
    prompt_tokens: int = 0
    cached_tokens: int = 0
    completion_tokens: int = 0
    unpriced: int = 0
    unpriced_prompt: int = 0
    unpriced_cached: int = 0
    unpriced_completion: int = 0

    def __add__(self, other: "Balance") -> "Balance":
        return Balance(*map(add, astuple(self), astuple(other)))

    def __sub__(self, other: "Balance") -> "Balance":
        return Balance(*map(sub, astuple(self), astuple(other)))

    @property
    def total(self) -> float | None:
        """The dollars spent, or None if any call's price is unknown."""
        return None if self.unpriced > 0 else abs(round(self.usd, 8))

    def priced(self, usd: float) -> "Balance":
        """Return the balance once its unpriced calls are known to have cost this much."""
        return replace(
            self, usd=self.usd + usd, unpriced=0, unpriced_prompt=0, unpriced_cached=0, unpriced_completion=0
        )


class Subtotal(Struct, frozen=True):
    """One run's calls to one model. `revision` only grows, so that the latest of several copies can be told."""

    run: str
    model: str
    revision: int = 0
    balance: Balance = Balance()

    @property
    def key(self) -> tuple[str, str]:
        return self.run, self.model


Subtotals = dict[tuple[str, str], Subtotal]


def latest(subtotals: Iterable[Subtotal]) -> Subtotals:
    """Keep one copy of each, so that a run counts once however many files and ledgers know of it."""
    return {subtotal.key: subtotal for subtotal in sorted(subtotals, key=lambda subtotal: subtotal.revision)}


class SpendingFolder:
    """Each computer writes a file of its own, so that git never has two changes to one file to merge."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._parsed = files.Parsed()

    def read(self) -> list[Subtotal]:
        return [subtotal for path in self.folder.glob("*.jsonl") for subtotal in self._parsed.get(path, _read)]

    def add(self, name: str, subtotals: Iterable[Subtotal]) -> None:
        """Write to the named file those that are later than any in the folder."""
        known = latest(self.read())
        new = [each for each in subtotals if each.key not in known or known[each.key].revision < each.revision]
        path = self.folder / f"{name}.jsonl"

        def text(_: str) -> str:
            kept = latest([*_read(path), *new])
            return "".join(f"{msgspec.json.encode(kept[key]).decode()}\n" for key in sorted(kept))

        if new:
            files.update(path, text)


def _read(path: Path) -> list[Subtotal]:
    return list(files.records(path, Subtotal))
