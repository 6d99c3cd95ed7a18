"""`versions/pages/`: earlier texts of pages that are not chapters, kept so that changes to them can be rebased."""

from pathlib import Path

from ..domain.fingerprints import digest
from . import files


class Bases:
    def __init__(self, project_folder: Path) -> None:
        self._folder = project_folder / "versions" / "pages"

    def keep(self, text: str) -> str:
        """Return the digest by which the text is known."""
        mark = digest(text)
        if self.text(mark) is None:
            files.save(self._folder / f"{mark}.json", text)
        return mark

    def text(self, mark: str) -> str | None:
        text = files.load(self._folder / f"{mark}.json", str) if mark.isalnum() else None
        return text if text is not None and digest(text) == mark else None

    def note_move(self, page: str, to: str) -> None:
        """Say where a page is about to go, so that edits to it can follow."""
        files.save(self._folder / "moves.json", self._moves() | {page: to})

    def home(self, page: str) -> str:
        """Return where a page is now, if it has been moved."""
        project_folder, passed = self._folder.parent.parent, {page}
        while not (project_folder / page).exists() and (to := self._moves().get(page, page)) not in passed:
            passed.add(page := to)
        return page

    def _moves(self) -> dict[str, str]:
        return files.load(self._folder / "moves.json", dict[str, str]) or {}
