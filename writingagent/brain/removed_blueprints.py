"""`versions/outline/`: the lines of units that have left the outline."""

from pathlib import Path

from . import files
from .blueprint import UNIT_ID


class RemovedBlueprints:
    """The lines of units that have left `outline.md`, by id, so that one which returns is laid out as it was typed."""

    def __init__(self, root: Path) -> None:
        self._folder = root / "versions" / "outline"

    def keep(self, unit_id: str, block: str) -> None:
        files.write(self._folder / f"{unit_id}.md", block)

    def block(self, unit_id: str) -> str:
        return files.read(self._folder / f"{unit_id}.md") if UNIT_ID.fullmatch(unit_id) else ""
