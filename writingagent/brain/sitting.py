"""A sitting at the editor. Keystrokes go to a scratch file at once, and become a version when the author pauses."""

import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from ..domain.errors import BadInput
from . import files
from .project import Project
from .saves import save

if TYPE_CHECKING:
    from filelock import BaseFileLock


class Page(Struct, frozen=True):
    """Something that can be edited: a unit by its id, or a file by its path from the project's folder."""

    unit: str = ""
    path: str = ""

    def read(self, project: Project) -> str:
        if self.unit:
            return project.manuscript.text(project.unit(self.unit))
        return files.read(project.folder / self.path)

    def save(self, project: Project, text: str, base: str, why: str = "edited") -> str:
        """Save an edit of `base`, rebased on what has changed since. Return the text that now stands."""
        save(project, project.unit(self.unit).id if self.unit else self.path, text, why, base=base)
        return self.read(project)


class _Unsaved(Struct, frozen=True):
    page: Page
    base: str
    text: str


class Sitting:
    """The scratch file is locked while its editor lives, so `recover` takes only what a dead one left."""

    def __init__(self, project: Project, page: Page) -> None:
        self.project = project
        self.page = page
        self.base = page.read(project)
        self._scratch = _folder(project) / f"{os.urandom(6).hex()}.json"
        self._lock = _lock(self._scratch)
        self._lock.acquire()

    def note(self, text: str) -> None:
        """Make the text safe from a crash, without making a version of it."""
        files.save(self._scratch, _Unsaved(self.page, self.base, text))

    def save(self, text: str) -> str:
        """Make the text a version. Return what now stands, which differs if another's edit was merged in."""
        if text.strip("\n") != self.base.strip("\n"):
            self.base = self.page.save(self.project, text, self.base)
        self._scratch.unlink(missing_ok=True)
        return self.base

    def close(self) -> None:
        """Whatever is noted and not saved is left for `recover`."""
        _release(self._lock)


def recover(project: Project) -> list[Page]:
    """Save the typing that a killed editor left behind, and return the pages that got it."""
    pages = []
    for scratch in sorted(_folder(project).glob("*.json")):
        from filelock import Timeout

        lock = _lock(scratch)
        with suppress(Timeout):
            lock.acquire(blocking=False)
            try:
                if unsaved := files.load(scratch, _Unsaved):
                    pages.append(_restored(project, unsaved, scratch.stem))
                    scratch.unlink()
            finally:
                _release(lock)
    return pages


def _restored(project: Project, unsaved: _Unsaved, name: str) -> Page:
    chapter = project.manuscript.paths().get(unsaved.page.unit)
    place = str(chapter or "chapters") if unsaved.page.unit else unsaved.page.path
    # Beyond a link, which may have come with someone else's project, nothing is written unattended.
    if files.within(project.folder, place):
        with suppress(BadInput):
            unsaved.page.save(project, unsaved.text, unsaved.base, "edited, recovered after an interruption")
            return unsaved.page
    # The page is not this project's, has left the outline, or is damaged. The words still need a home.
    page = Page(path=f"recovered-{name}.md")
    files.write(project.folder / page.path, unsaved.text)
    project.notice(
        f"Typing that was cut short could not be put back in its place. It is in {project.folder / page.path}."
    )
    return page


def _folder(project: Project) -> Path:
    return project.run_folder / "typing"


def _lock(scratch: Path) -> "BaseFileLock":
    from filelock import FileLock

    return FileLock(scratch.with_suffix(".lock"), thread_local=False)


def _release(lock: "BaseFileLock") -> None:
    lock.release()
    with suppress(OSError):
        Path(lock.lock_file).unlink()
