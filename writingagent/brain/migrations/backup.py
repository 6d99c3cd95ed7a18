"""A project as it was before a migration, in one archive that any system can unpack."""

import os
import tarfile
from collections.abc import Collection, Mapping
from itertools import count
from pathlib import Path

from ...domain.errors import Damaged
from ..formats import BACKUPS

_LEFT_OUT = ("exports", BACKUPS, "run/run.lock", "run/write.lock", "run/upgrade.lock")


def free_name(folder: Path, version: int) -> str:
    """Return a name, in the project's folder of backups, that no earlier backup has."""
    names = (f"format-{version}{f'-{number}' * (number > 1)}.tar.gz" for number in count(1))
    return next(name for name in names if not (folder / BACKUPS / name).exists())


def write_backup(folder: Path, archive: Path, changing: Collection[str]) -> None:
    """Write all or nothing. A link stays a link, unless it is one of the files that are about to change."""
    partial = archive.with_name("partial.tmp")
    partial.unlink(missing_ok=True)

    def wanted(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
        return None if member.name in _LEFT_OUT or member.name in changing else member

    try:
        with partial.open("xb") as file:
            with tarfile.open(fileobj=file, mode="w:gz", compresslevel=1) as tar:
                for path in sorted(folder.iterdir()):
                    tar.add(path, path.name, filter=wanted)
                tar.dereference = True
                for name in changing:
                    if (folder / name).is_file():
                        tar.add(folder / name, name)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(archive)
    finally:
        partial.unlink(missing_ok=True)


def originals(archive: Path, names: Collection[str]) -> Mapping[str, bytes]:
    """Return what each of the named files held, leaving out those that did not exist."""
    found = {}
    try:
        with tarfile.open(archive) as tar:
            for member in tar:
                if member.name in names and member.isfile() and (file := tar.extractfile(member)):
                    found[member.name] = file.read()
    except (tarfile.TarError, EOFError) as error:
        raise Damaged(
            f"An upgrade was cut short, and its backup {archive} cannot be read. Restore that file if you can. "
            "If you delete it, the upgrade carries on from the files as they are."
        ) from error
    return found
