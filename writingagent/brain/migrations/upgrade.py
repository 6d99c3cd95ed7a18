"""Carrying out migrations so that a kill at any point is harmless."""

import errno
from hashlib import sha256
from pathlib import Path

from filelock import FileLock
from msgspec import Struct
from msgspec.structs import replace

from ...domain.errors import Conflict, Damaged
from .. import files
from ..formats import BACKUPS, FORMAT, UNDER_WAY, format_of
from ..project import Project
from ..toml import amend_toml, read_toml
from .backup import free_name, originals, write_backup
from .roster import MIGRATIONS, Migration

_HEAD = "project.toml"


class _Attempt(Struct, frozen=True):
    """A migration that has begun. `written` gives the fingerprint of each file as it is to be, in the order written."""

    migration: str
    to: int
    backup: str
    written: dict[str, str]
    done: bool = False


def upgrade(project: Project) -> None:
    """Bring the project to the present format, and leave word of it."""
    try:
        # Two commands that start together take turns, and neither takes the other for a run of an earlier release.
        with FileLock(project.run_folder / "upgrade.lock"):
            if (project.folder / UNDER_WAY).exists() or format_of(project.folder) != FORMAT:
                _upgrade_alone(project)
    except OSError as error:
        if error.errno not in (errno.EACCES, errno.EPERM, errno.EROFS):
            raise
        raise Damaged(
            f"{project.id} is in an earlier format, and cannot be upgraded because {error.filename or project.folder} "
            "cannot be written. Nothing is lost. Make the folder writable, or copy the brain to a place that is."
        ) from error


def _upgrade_alone(project: Project) -> None:
    try:
        with project.running(), project.writing():
            _settle_last_attempt(project)
            for migration in MIGRATIONS:
                if format_of(project.folder) == migration.to - 1:
                    _migrate(project, migration)
    except Conflict as error:
        raise Damaged(
            f"{project.id} must be upgraded to format {FORMAT}, but an earlier release is still writing it. "
            "Nothing is lost. Let that run end, or stop it with Ctrl+C, and then try again."
        ) from error


def _migrate(project: Project, migration: Migration) -> None:
    folder = project.folder
    contents = migration.convert(folder)
    head = folder / _HEAD
    contents[_HEAD] = amend_toml(files.read(head), head, read_toml(head) | {"format": migration.to}).encode()
    written = {name: _fingerprint(content) for name, content in contents.items()}
    attempt = _Attempt(migration.name, migration.to, free_name(folder, migration.to - 1), written)
    files.save(folder / UNDER_WAY, attempt)
    write_backup(folder, folder / BACKUPS / attempt.backup, written)
    project.ledger.save_totals()
    for name, content in contents.items():
        _write(folder, name, content)
    files.save(folder / UNDER_WAY, replace(attempt, done=True))
    _conclude(project, attempt)


def _conclude(project: Project, attempt: _Attempt) -> None:
    project.notice(
        f"{project.id} was upgraded to format {attempt.to}, which earlier releases cannot open. To go back, move its "
        f"folder away and unpack {project.folder / BACKUPS / attempt.backup} into an empty one of the same name."
    )
    (project.folder / UNDER_WAY).unlink()


def _settle_last_attempt(project: Project) -> None:
    """Take back an attempt that was cut short, so that the next converts the originals and never a mixture."""
    folder = project.folder
    if not (attempt := files.load(folder / UNDER_WAY, _Attempt)):
        return
    if attempt.done:
        return _conclude(project, attempt)
    if Path(attempt.backup).name != attempt.backup or not all(map(files.is_inner, attempt.written)):
        raise Damaged(f"{folder / UNDER_WAY} names files outside its project, and is not carried out. Delete it.")
    archive = folder / BACKUPS / attempt.backup
    if archive.exists() and _rolled_back(folder, archive, attempt.written):
        archive.unlink()
    (folder / UNDER_WAY).unlink()


def _rolled_back(folder: Path, archive: Path, written: dict[str, str]) -> bool:
    """Return whether every file is as the backup has it. One that has been changed since stays as it is."""
    before, whole = originals(archive, written), True
    for name, mark in written.items():
        path, original = folder / name, before.get(name)
        now = path.read_bytes() if path.exists() else None
        if now == original:
            continue
        # An earlier release that met a converted file has set it aside.
        aside = path.with_suffix(".damaged")
        found = aside if now is None and aside.exists() else path
        ours = found.exists() and _fingerprint(found.read_bytes()) == mark
        if not ours or not (name == _HEAD or files.within(folder, name)):
            whole = False
            continue
        if original is not None:
            _write(folder, name, original)
        if original is None or found == aside:
            found.unlink()
    return whole


def _write(folder: Path, name: str, content: bytes) -> None:
    """The author may have made the project's head a link, which stays one."""
    path = folder / name
    files.write(path, content, replacing=files.read(path) if name == _HEAD else None)


def _fingerprint(content: bytes) -> str:
    return sha256(content).hexdigest()
