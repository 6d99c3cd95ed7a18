"""The user's brain as a git repository, committed as units land. The author may use git in it too."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from . import files

if TYPE_CHECKING:
    from dulwich.repo import Repo

NOT_UPDATED = "Your text is saved, but the git history was not updated"
_SIGNATURE = b"Writing Agent <writing-agent@localhost>"
# What git keeps in its folder for as long as each operation lasts.
_UNDER_WAY = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase or am",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "sequencer": "cherry-pick or revert",
    "BISECT_LOG": "bisect",
}


class _AuthorAtWork(Exception):
    """A commit now would take over something that the author is doing with git."""


def commit(user_folder: Path, message: str) -> list[str]:
    """Commit whatever has changed, and return a warning for whatever was held back.

    Raises `OSError` if the repository cannot be written.
    """
    from dulwich.file import FileLocked
    from dulwich.repo import Repo
    from filelock import FileLock

    from .staging import start_ignoring

    try:
        with FileLock(user_folder / ".git.lock"), _clearing_up(user_folder):
            if not (user_folder / ".git").exists():
                start_ignoring(user_folder)
                Repo.init(str(user_folder)).close()
            with Repo(str(user_folder)) as repo:
                return _commit(repo, message)
    except _AuthorAtWork as reason:
        return [f"{NOT_UPDATED}: in {user_folder}, {reason}. The next commit after that catches up."]
    except FileLocked as error:
        raise OSError(f"it is locked. If git is not running, remove {os.fsdecode(error.lockfilename)}") from error
    except OSError:
        raise
    except Exception as error:
        # Dulwich meets damage with errors of every kind, down to AssertionError.
        raise OSError(
            f"{user_folder / '.git'} is damaged. Mend it with git, or move it away and a new history is started."
        ) from error


def history_note(user_folder: Path) -> str:
    """Say, of something just deleted, what git still has and how to be rid of it. With no repository, say nothing."""
    if not (history := user_folder / ".git").exists():
        return ""
    return (
        "Whatever was committed stays in the git history, and in any clone or backup. "
        f"Deleting {history} erases that history, for all your projects, and leaves their files and versions."
    )


def _commit(repo: "Repo", message: str) -> list[str]:
    from dulwich.objects import Commit, Tree
    from dulwich.refs import HEADREF

    from .staging import stage

    control = Path(repo.controldir())
    for name, operation in _UNDER_WAY.items():
        if (control / name).exists():
            raise _AuthorAtWork(f"your git {operation} is under way. Finish it or abort it")
    branches, head = repo.refs.follow(HEADREF)
    last = repo[head] if head else None
    if last and len(branches) == 1:
        raise _AuthorAtWork("git is on no branch (a detached HEAD). Go back to one with `git switch`")
    index = repo.open_index()
    if index.has_conflicts():
        raise _AuthorAtWork("git has conflicts for you to settle. `git status` lists them")
    committed = last.tree if isinstance(last, Commit) else Tree().id
    # This lists trees that we staged and were stopped from committing, so that none is taken for the author's.
    ours = control / "writing-agent-staged"
    staged = index.commit(repo.object_store)
    if staged != committed and staged.decode() not in files.records(ours, str):
        raise _AuthorAtWork("you have staged changes of your own. Commit them or unstage them")
    warnings = stage(repo, index)
    tree = index.commit(repo.object_store)
    files.append(ours, tree.decode())
    index.write()
    if tree != committed:
        repo.get_worktree().commit(
            message.encode(), committer=_SIGNATURE, author=_SIGNATURE, tree=tree, no_verify=True, sign=False
        )
    ours.unlink()
    return warnings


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
