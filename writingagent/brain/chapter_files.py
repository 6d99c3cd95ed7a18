"""Which file in `chapters/` is which unit's."""

import re
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ..domain.book import Plan, Unit
from ..domain.errors import Damaged
from ..domain.fingerprints import digest
from ..text.counting import count_words
from ..text.names import slug
from . import files

if TYPE_CHECKING:
    from .project import Project

_NAME = re.compile(r"(u\d+)(?:-.*)?")


class Chapter:
    """A chapter's file as last read."""

    def __init__(self, path: Path) -> None:
        try:
            self.path, self.saved = path, files.read(path)
        except Damaged as error:
            versions = path.parent.parent / "versions" / path.stem.partition("-")[0]
            raise Damaged(f"{error} Its earlier texts are in {versions}, and any can be copied over it.") from error
        self.text = self.saved.strip("\n")
        self.digest = digest(self.text)

    @cached_property
    def words(self) -> int:
        return count_words(self.text)


class ChapterFiles:
    def __init__(self, project: "Project") -> None:
        self._project, self.folder = project, project.folder / "chapters"
        self._listed: tuple[list[Path], dict[str, Path]] = [], {}
        self._listed_at: files.Stamp | None = None

    def paths(self) -> Mapping[str, Path]:
        """Map unit ids to their files. Only the id at the start of a file's name matters."""
        stamp = files.stamp(self.folder)
        pages = files.pages_in(self.folder)
        known = self._listed
        if pages != known[0]:
            named = ((_NAME.fullmatch(path.name[:-3]), path) for path in sorted(pages, key=lambda p: -len(p.name)))
            known = self._listed = pages, {found[1]: path for found, path in named if found}
        self._listed_at = stamp
        return known[1]

    def path(self, unit: Unit) -> Path:
        """Where the unit's text is, or will be."""
        # Listing the folder for each unit would make every walk through the book quadratic.
        if (known := self._listed[1].get(unit.id)) and self._listed_at == files.stamp(self.folder) and known.exists():
            return known
        return self.paths().get(unit.id) or self.usual_path(unit)

    def usual_path(self, unit: Unit) -> Path:
        return self.folder / f"{unit.id}-{slug(unit.title)}.md"

    def chapter(self, unit: Unit) -> Chapter | None:
        path = self.path(unit)
        return self._project.parsed.get(path, Chapter) if path.exists() else None

    def chapters(self) -> list[tuple[Unit, Chapter]]:
        """Return the committed units in the outline's order."""
        paths, parsed = self.paths(), self._project.parsed
        return [(unit, parsed.get(paths[unit.id], Chapter)) for unit in self._project.units if unit.id in paths]

    def warnings(self) -> list[str]:
        """Say what is missing from the piece that may have gone by accident."""
        noun = self._project.plan.noun
        emptied = [
            f"The file of {noun} {unit.number} is empty. `versions --chapter {unit.number}` has what it held."
            for unit, chapter in self.chapters()
            if not chapter.text and any(version.words for version in self._project.history(unit).versions)
        ]
        plan = self._project.folder / "plan.md"
        unplanned = f"{plan} is missing or empty, so the piece has no title, and drafts have no plan to follow."
        return [*filter(None, [self.strays(), unplanned * (self._project.plan == Plan())]), *emptied]

    def strays(self) -> str:
        """Return a warning about any chapter files that the outline does not list, or nothing."""
        listed = {unit.id for unit in self._project.units}
        stray = sorted(item for item in self.paths().items() if item[0] not in listed)
        if not stray:
            return ""
        (first, path), more = stray[0], f" and {len(stray) - 1} more" if len(stray) > 1 else ""
        return (
            f"The piece leaves out {path}{more}, which outline.md does not list. To put one back, give it a ## heading "
            f"there, and below that a line such as “- id: {first}”. To drop one, move its file out of that folder."
        )
