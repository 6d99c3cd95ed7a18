"""`chapters/`: the committed text. Every change to it passes through here, and is a version first."""

from ..domain.book import Unit
from ..domain.critique import Hand, Version
from ..domain.errors import Conflict
from ..domain.fingerprints import digest
from . import files
from .chapter_files import Chapter, ChapterFiles


class Manuscript(ChapterFiles):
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
