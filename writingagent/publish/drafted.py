"""Files that the engine drafts and the author may then edit. One that was edited is never written over."""

from pathlib import Path

from ..brain import files
from ..brain.project import Project
from ..domain.fingerprints import digest


def _key(project: Project, path: Path) -> str:
    return path.relative_to(project.folder).as_posix()


def was_drafted(project: Project, path: Path) -> bool:
    return _key(project, path) in project.state.drafted


def is_authors(project: Project, path: Path) -> bool:
    return path.exists() and project.state.drafted.get(_key(project, path)) != digest(files.read(path))


def refresh(project: Project, path: Path, text: str) -> bool:
    """Write the file unless it is the author's, and return whether it now holds this text."""
    before = files.read(path)
    if before != text:
        if is_authors(project, path):
            return False
        files.write(path, text, replacing=before)
    with project.changing_state() as state:
        state.drafted[_key(project, path)] = digest(text)
    return True
