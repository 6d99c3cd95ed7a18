"""The user's brain as a git repository, committed as units land."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from . import files

# Versions are a history already, and the rest is made again on demand.
_LEFT_OUT = ("run", "versions", "exports", "trash")
_SIGNATURE = b"Writing Agent <writing-agent@localhost>"


def commit(user_folder: Path, message: str) -> None:
    """Commit whatever has changed. Raises `OSError` if the repository cannot be written."""
    from dulwich.file import FileLocked
    from dulwich.repo import Repo
    from filelock import FileLock

    try:
        with FileLock(user_folder / ".git.lock"), _clearing_up(user_folder):
            if not (user_folder / ".git").exists():
                files.write(
                    user_folder / ".gitignore", "".join(f"{name}/\n" for name in _LEFT_OUT) + ".*\n!.gitignore\n"
                )
                Repo.init(str(user_folder)).close()
            with Repo(str(user_folder)) as repo:
                index = repo.open_index()
                known = {os.fsdecode(name): getattr(entry, "mtime", None) for name, entry in index.items()}
                present = _modified_times(user_folder)
                if changed := [name for name in known.keys() | present.keys() if known.get(name) != present.get(name)]:
                    tree = repo.get_worktree()
                    tree.stage(changed)
                    tree.commit(message.encode(), committer=_SIGNATURE, author=_SIGNATURE, no_verify=True, sign=False)
    except FileLocked as error:
        raise OSError(f"it is locked. If git is not running, remove {os.fsdecode(error.lockfilename)}") from error
    except OSError:
        raise
    except Exception as error:
        # Dulwich meets damage with errors of every kind, down to AssertionError.
        raise OSError(
            f"{user_folder / '.git'} is damaged. Mend it with git, or move it away and a new history is started."
        ) from error


@contextmanager
def _clearing_up(user_folder: Path) -> Iterator[None]:
    """Mark a commit as under way. A mark that is there already is a killed process's, and so are git's locks."""
    mark = user_folder / ".git.busy"
    for lock in (user_folder / ".git").rglob("*.lock") if mark.exists() else ():
        lock.unlink()
    mark.touch()
    try:
        yield
    finally:
        mark.unlink()


def _modified_times(root: Path) -> dict[str, tuple[int, int]]:
    found = {}
    for folder, folders, names in os.walk(root):
        place = Path(folder).relative_to(root)
        is_project_list = place.parts == ("projects",)
        folders[:] = [name for name in folders if name[0] != "." and (is_project_list or name not in _LEFT_OUT)]
        for name in names:
            if name[0] != "." and (stamp := files.stamp(Path(folder, name))):
                found[(place / name).as_posix()] = divmod(stamp[0], 10**9)
    return found
