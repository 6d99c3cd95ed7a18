"""Files that the engine drafts and the author may then edit. One that was edited is never written over."""

from pathlib import Path

from ..brain import files
from ..brain.copies import draft_key, is_edited, note_draft
from ..brain.project import Project


def was_drafted(project: Project, path: Path) -> bool:
    return draft_key(project, path) in project.state.drafted


def refresh(project: Project, path: Path, text: str) -> bool:
    """Write the file unless it is the author's, and return whether it now holds this text."""
    before = files.read(path)
    if before != text:
        if is_edited(project, path):
            return False
        files.write(path, text, replacing=before)
    note_draft(project, path, text)
    return True
