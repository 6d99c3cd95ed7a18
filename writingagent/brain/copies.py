"""Pages that the engine writes over. What the author may have typed in one is first copied to `versions/`."""

from pathlib import Path

from ..domain.fingerprints import digest
from . import files
from .project import Project


def keep_copy(root: Path, path: Path, text: str) -> Path:
    """Keep a text of the page at `path`, which lies under `root`, and return where. The same text is kept once."""
    page = path.relative_to(root)
    folder = page.parent if page.parent.parts else page.stem
    copy = root / "versions" / folder / f"{page.stem}-{digest(text)}{page.suffix}"
    if files.read(copy) != text:
        files.write(copy, text)
    return copy


def draft_key(project: Project, path: Path) -> str:
    return path.relative_to(project.folder).as_posix()


def is_edited(project: Project, path: Path) -> bool:
    """Whether the page holds anything but what the engine last drafted there."""
    return path.exists() and not _is_draft(project, path, files.read(path))


def note_draft(project: Project, path: Path, text: str) -> None:
    with project.changing_state() as state:
        state.drafted[draft_key(project, path)] = digest(text)


def write_over(project: Project, path: Path, text: str) -> None:
    """Replace a page. Unless it stood as the engine drafted it, it is kept, and the author is told where."""

    def replaced(old: str) -> str:
        if old.strip() and old != text and not _is_draft(project, path, old):
            copy = keep_copy(project.folder, path, old)
            project.notice(f"{path} was written afresh. What it held before is in {copy}.")
        return text

    files.update(path, replaced)


def regenerate(project: Project, path: Path, text: str) -> None:
    """Write a page that is the engine's to make again, such as a report."""
    with project.writing():
        write_over(project, path, text)
        note_draft(project, path, text)


def _is_draft(project: Project, path: Path, text: str) -> bool:
    return project.state.drafted.get(draft_key(project, path)) == digest(text)
