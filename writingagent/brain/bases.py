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
