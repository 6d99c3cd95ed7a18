"""What has been paid for: each finished call's reply, and the ledger of what every call cost."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from ..domain.fingerprints import digest
from . import files
from .spending import Balance, SpendingFolder, Subtotal, Subtotals, latest

T = TypeVar("T")


class Journal:
    """One file for each record, so that a look-up costs the same in any size of book and damage stays local."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def recall(self, key: str, kind: type[T]) -> T | None:
        return files.load(self._path(key, "json"), kind)

    def record(self, key: str, value: object) -> None:
        """In place first and on the disk second, since a kill is likelier than a power cut."""
        files.save(path := self._path(key, "json"), value, durable=False)
        with path.open("ab") as file:
            os.fsync(file.fileno())
        with suppress(OSError):
            self._path(key, "part").unlink()

    @contextmanager
    def arriving(self, key: str, model: str) -> Iterator[Callable[[str], object]]:
        """Give a function that keeps each piece of a reply as it comes, until the whole is recorded."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            file = None
            # Of two calls with one key, only the first keeps its pieces, so that they never mix.
            with suppress(FileExistsError):
                file = stack.enter_context(self._path(key, "part").open("xb", buffering=0))
                file.write(f"{model}\n".encode())
            yield lambda piece: file and file.write(piece.encode())

    def take_arrived(self, key: str) -> tuple[str, str]:
        """Return the model and the text so far of a reply that was never recorded. One with no text is dropped."""
        path, kept = self._path(key, "part"), b""
        with suppress(FileNotFoundError):
            kept = path.read_bytes()
        # A power cut can leave zeros where text had not reached the disk.
        model, _, text = kept.partition(b"\0")[0].decode(errors="ignore").partition("\n")
        if not text:
            with suppress(OSError):
                path.unlink()
        return model, text

    def _path(self, key: str, suffix: str) -> Path:
        return self.folder / f"{digest(key)}.{suffix}"


class Charge(Struct, frozen=True, omit_defaults=True):
    """One request to a host. `usd` is None when its price is unknown.

    A charge is written before its request is sent, and again under the same `id` as more is known, so that a call
    which dies with the process still counts. `estimated` means that the host gave no figures, and `doubt` is how
    much more it may have charged.
    """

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
    id: str = ""
    estimated: bool = False
    doubt: float = 0.0

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.completion_tokens

    @property
    def balance(self) -> Balance:
        tokens = self.prompt_tokens, self.cached_tokens, self.completion_tokens
        if self.usd is None:
            return Balance(0.0, self.doubt, 1, *tokens, 1, *tokens)
        return Balance(self.usd, self.doubt, 1, *tokens)


_CHARGE = msgspec.json.Decoder(Charge)


class Ledger:
    """The calls made here, and in `totals` the sums of those made anywhere.

    Each look reads only what has been added since the last, by this process or another.
    """

    def __init__(self, path: Path, totals: Path | None = None) -> None:
        self.path = path
        self._totals = SpendingFolder(totals or path.with_name("spending"))
        self._reading = threading.Lock()
        self._forget()

    def add(self, charge: Charge) -> None:
        files.append(self.path, charge)

    def charges(self) -> list[Charge]:
        with self._reading:
            self._catch_up()
            return list(self._charges.values())

    def balance(self) -> Balance:
        """The lifetime's calls, counting those of other computers and of a ledger that was lost."""
        return sum((subtotal.balance for subtotal in self._lifetime()), Balance())

    def total(self) -> float | None:
        """The lifetime spend, or None if any call's price is unknown."""
        return self.balance().total

    def save_totals(self) -> None:
        """Bring the totals up to date with this ledger. Doing it again, or on a copy, counts nothing twice."""
        self._totals.add(self._name(), self._own())

    def price(self, model: str, cost: Callable[[int, int, int], float]) -> int:
        """Price a model's calls of unknown cost by their prompt, cached and completion tokens. Return how many."""
        unpriced = sum(subtotal.balance.unpriced for subtotal in self._lifetime() if subtotal.model == model)
        for charge in self.charges():
            if charge.usd is None and charge.model == model:
                self.add(
                    replace(charge, usd=cost(charge.prompt_tokens, charge.cached_tokens, charge.completion_tokens))
                )
        self.save_totals()
        for subtotal in self._lifetime():
            if subtotal.model == model and (owed := subtotal.balance).unpriced:
                usd = cost(owed.unpriced_prompt, owed.unpriced_cached, owed.unpriced_completion)
                self._totals.add(self._name(), [Subtotal(subtotal.run, model, subtotal.revision + 1, owed.priced(usd))])
        return unpriced

    def _own(self) -> list[Subtotal]:
        with self._reading:
            self._catch_up()
            return list(self._subtotals.values())

    def _lifetime(self) -> list[Subtotal]:
        return list(latest([*self._totals.read(), *self._own()]).values())

    def _name(self) -> str:
        """Differs between computers, and between copies of a brain on one."""
        from platform import node

        first_run = next((subtotal.run for subtotal in self._own()), "")
        return digest(node(), str(self.path), first_run)

    def _forget(self) -> None:
        self._charges: dict[str | int, Charge] = {}
        self._subtotals: Subtotals = {}
        self._offset, self._last = 0, b""

    def _catch_up(self) -> None:
        if not self.path.exists():
            return self._forget()
        with self.path.open("rb") as file:
            # The last line is read again: it may have been half written, and it shows that this is the same file.
            file.seek(self._offset)
            if file.read(len(self._last)) != self._last:
                self._forget()
            file.seek(position := self._offset)
            for line in file:
                self._offset, self._last, position = position, line, position + len(line)
                with suppress(msgspec.DecodeError, UnicodeDecodeError):
                    self._enter(_CHARGE.decode(line))

    def _enter(self, charge: Charge) -> None:
        earlier = self._charges.get(key := charge.id or self._offset)
        if charge == earlier:
            return
        self._charges[key] = charge
        before = self._subtotals.get((charge.run, charge.model)) or Subtotal(charge.run, charge.model)
        change = charge.balance - earlier.balance if earlier else charge.balance
        self._subtotals[before.key] = replace(before, revision=before.revision + 1, balance=before.balance + change)


def add_up(*amounts: float | None) -> float | None:
    """Sum dollars. An unknown amount makes the sum unknown, never smaller."""
    return None if None in amounts else round(sum(amount or 0.0 for amount in amounts), 8)
