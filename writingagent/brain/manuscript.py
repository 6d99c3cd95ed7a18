"""`chapters/`: the committed text. Every change to it passes through here, and is a version first."""

import re
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ..domain.book import Plan, Unit
from ..domain.critique import Hand, Version
from ..domain.errors import Conflict, Damaged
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


class Manuscript:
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

    def text(self, unit: Unit) -> str:
        """Return the committed text, else the draft in hand, else nothing."""
        if chapter := self.chapter(unit):
            return chapter.text
        version = self.current(unit)
        return self._project.history(unit).text(version.number) if version else ""

    def current(self, unit: Unit) -> Version | None:
        """Return the version that is committed or in hand, after taking in any outside edit."""
        history = self._project.history(unit)
        if chapter := self.chapter(unit):
            self._take_in(unit, chapter)
            return history.head
        progress = self._project.progress(unit)
        number = progress and (progress.current or next(iter(progress.drafts), 0))
        return history[number] if number else None

    def take_in_edits(self) -> list[Unit]:
        """Make a version of each chapter that was changed outside the app, and return those units."""
        return [unit for unit, chapter in self.chapters() if self._take_in(unit, chapter)]

    def land(self, unit: Unit, version: int, *, over: int = 0) -> None:
        """Put a version in the book in place of version `over`. Refuses if the file holds anything else."""
        history = self._project.history(unit)
        with self._project.writing():
            chapter = self.chapter(unit)
            if chapter and chapter.digest not in (history[version].digest, over and history[over].digest):
                self._take_in(unit, chapter)
                raise Conflict(f"{chapter.path} changed meanwhile, and is left as it is. Both texts are in `versions`.")
            if chapter and over and chapter.digest == history[over].digest:
                history.secure(history[over], chapter.text)
            files.write(self.path(unit), history.text(version) + "\n", replacing=chapter.saved if chapter else "")
            history.set_head(version)

    def adopt(self, unit: Unit, text: str, by: Hand, why: str) -> None:
        """Give a unit of a project that is still being made its first text."""
        text = text.strip("\n")
        self._project.history(unit).begin(text, by, why)
        files.write(self.usual_path(unit), text + "\n", durable=False)

    def put(self, unit: Unit, version: int, *, over: int = 0) -> None:
        """Make a version the unit's text: the draft in hand if it has one, else its text in the book."""
        with self._project.writing():
            progress = self._project.progress(unit)
            if self.chapter(unit) or self._project.history(unit).head or not progress or not progress.drafts:
                return self.land(unit, version, over=over)
            progress.current, progress.accepted = version, False
            self._project.save_progress(unit, progress)

    def save(
        self, unit: Unit, text: str, why: str = "edited", *, base: str | None = None, by: Hand = "author"
    ) -> Version:
        """Save the author's text. If the unit has moved on from `base`, the two are merged; clashes go their way."""
        from ..text.merge import Merged, merge

        history, text = self._project.history(unit), text.strip("\n")
        with self._project.writing():
            current = self.current(unit)
            parent = current.number if current else 0
            merged = (
                merge(base.strip("\n"), text, history.text(parent))
                if current and base is not None
                else Merged(text, text)
            )
            same = current if current and current.digest == digest(merged.text) else None
            version = same or history.add(merged.text, by, why, parent=parent)
            if current and not merged.clean:
                theirs = history.add(merged.theirs, current.by, "the other side of a merge", parent=parent)
                reason = "This text was changed elsewhere while you edited it. Your words stand; these are the others."
                self._project.reviews.open(unit.id, "diff", reason, theirs.number, reason, base=version.number)
            if same:
                return same
            self.put(unit, version.number, over=parent)
            return version

    def _take_in(self, unit: Unit, chapter: Chapter) -> bool:
        history = self._project.history(unit)
        if (head := history.head) and head.digest == chapter.digest:
            history.secure(head, chapter.text)
            return False
        with self._project.writing():
            # Another thread may have landed a text since the file was read.
            chapter, head = self._project.parsed.get(chapter.path, Chapter), history.head
            if head and head.digest == chapter.digest:
                return False
            known = next((v for v in reversed(history.versions) if v.digest == chapter.digest), None)
            # An editor that empties a file before it fills it must not make every paragraph look new.
            parent = (head.number if head.words else head.parent) if head else 0
            if known:
                history.secure(known, chapter.text)
            history.set_head(
                (known or history.add(chapter.text, "author", "edited outside the app", parent=parent)).number
            )
        return True
