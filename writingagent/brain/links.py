"""Where a write may go when a link is on the way. A link may have come with someone else's project."""

import os
from pathlib import Path

from ..domain.errors import Damaged

TEXT_SUFFIXES = (".md", ".markdown", ".mdown", ".mkd", ".txt", ".text")
_RECORD_FOLDERS = ("run", "versions", "spending", "reviews", "reports")


def destination(path: Path, *, was_read: bool) -> Path:
    """Return the file that a write replaces: a link's target for a page that was read first, else the path itself."""
    parts = _parts_in_project(path)
    is_record = bool(parts) and parts[0] in _RECORD_FOLDERS
    if folder := linked_folder(path):
        if is_record:
            raise Damaged(
                f"{folder} is a link that leads out of its project, and records are never written through one. "
                "Put a real folder in its place, then try again."
            )
        if not was_read and os.path.lexists(path):
            raise Damaged(
                f"{path} is reached through the link {folder}, so it is not replaced unread. "
                "Move the file away, or put a real folder in the link's place, then try again."
            )
    if is_record or not was_read or not path.is_symlink():
        return path
    target = Path(os.path.realpath(path))
    if target.suffix.lower() not in (path.suffix.lower(), *TEXT_SUFFIXES):
        raise Damaged(
            f"{path} is a link to {target}, which is not named as a page is, so it is left as it is. "
            f"If it is the page, end its name in {path.suffix} and link it again. If not, delete the link."
        )
    return target


def detach(path: Path) -> None:
    """Make sure that adding to a project's log changes no other file."""
    if not _parts_in_project(path):
        return
    if linked_folder(path):
        destination(path, was_read=False)
    if path.is_symlink():
        path.unlink()


def linked_folder(path: Path) -> Path | None:
    """Return the link that takes the way from a project's folder to this file out of the project, if any does."""
    folders = path.parents
    depth = len(_parts_in_project(path))
    for folder in (folders[level] for level in range(depth - 1)):
        if folder.is_symlink():
            root = os.path.realpath(folders[depth - 1])
            if not Path(os.path.realpath(folder)).is_relative_to(root):
                return folder
    return None


def refuse_dangling(path: Path) -> None:
    """A file behind a link that leads nowhere is out of reach, which is not the same as not being there."""
    place = path
    while not os.path.lexists(place) and place != place.parent:
        place = place.parent
    if place.is_symlink() and not os.path.exists(place):  # noqa: PTH110
        raise Damaged(
            f"{place} is a link to {place.readlink()}, which is not there. "
            "Bring that back or connect its drive, or else delete the link."
        )


def _parts_in_project(path: Path) -> tuple[str, ...]:
    """Return what follows `users/<user>/projects/<id>` in a path, or nothing."""
    parts = path.parts
    for start in range(len(parts) - 5, -1, -1):
        if parts[start] == "users" and parts[start + 2] == "projects":
            return parts[start + 4 :]
    return ()
