"""Putting an export in its place, so that a file of the author's is never lost to it."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from hashlib import sha256
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from ..brain import files

if TYPE_CHECKING:
    from ..brain.home import Home


class Kept(Struct, frozen=True):
    """A file of the author's that had an export's name: where it `was`, and where it is `now`."""

    was: str
    now: str

    def sentence(self) -> str:
        found = f"{self.was} was not an export of ours, or had been changed since"
        if self.now == self.was:
            return f"{found}. It is untouched, and the export has another name."
        return f"{found}. It is kept as {self.now}, and the export has its old name."


class Placement:
    """Knows earlier exports by their contents. The record is outside the brain, which may be read-only."""

    def __init__(self, home: "Home") -> None:
        self._record = home.config / "exported.jsonl"
        self._projects = home.user_folder / "projects"
        self.kept: list[Kept] = []

    def is_authors(self, path: Path) -> bool:
        """Whether the file holds anything but an earlier export, byte for byte."""
        if not path.is_file() or not (content := path.read_bytes()):
            return False
        return _fingerprint(content) not in self._exported

    def was_imported(self, path: Path) -> bool:
        """Whether a project was imported from a file of this name, which the author may still be writing in."""
        imported = {original.name.casefold() for original in self._projects.glob("*/imported/original/**/*")}
        return not imported.isdisjoint({path.name.casefold(), path.resolve().name.casefold()})

    def beside(self, path: Path) -> Path:
        """Return the name for an export that leaves the author's file where it is."""
        return next(name for name in _siblings(path, "export") if not name.is_dir() and not self.is_authors(name))

    def aside(self, path: Path) -> Path:
        """Return the name for an author's file that makes way for an export."""
        return next(name for name in _siblings(path.resolve(), "yours") if not os.path.lexists(name))

    def write(self, path: Path, content: bytes) -> None:
        """Write an export. A file of the author's is renamed first, and only once the export is whole on the disk."""
        real = path.resolve()
        ready = real.with_name(f".{os.urandom(6).hex()}.tmp")
        self._remember(content)
        try:
            files.write(ready, content)
            with suppress(OSError):
                shutil.copymode(real, ready)
            if self.is_authors(real):
                self.kept.append(Kept(str(path), str(real.rename(self.aside(real)))))
            ready.replace(real)
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(path)) from error
        finally:
            ready.unlink(missing_ok=True)

    @cached_property
    def _exported(self) -> set[str]:
        return set(files.records(self._record, str))

    def _remember(self, content: bytes) -> None:
        if (fingerprint := _fingerprint(content)) not in self._exported:
            self._exported.add(fingerprint)
            # An export that could not be recorded is later taken for the author's, which loses nothing.
            with suppress(OSError):
                files.append(self._record, fingerprint)


def _fingerprint(content: bytes) -> str:
    return sha256(content).hexdigest()


def _siblings(path: Path, word: str) -> Iterator[Path]:
    yield path.with_stem(f"{path.stem}-{word}")
    for number in count(2):
        yield path.with_stem(f"{path.stem}-{word}-{number}")
