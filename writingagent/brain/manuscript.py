"""`chapters/`: the committed text, as read. What is saved there from outside becomes a version."""

from itertools import islice
from pathlib import Path

from ..domain.book import Unit
from ..domain.changes import ENGINES, Origin
from ..domain.critique import Version
from ..text.trace import phrases
from . import files
from .authorship import is_all_authors, recorded, write_record
from .chapter_files import Chapter, ChapterFiles
from .history import History, Lender, as_read_back
from .stale import base_of

_RECENT = 12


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

    def adopt(self, unit: Unit, text: str, origin: Origin, why: str) -> None:
        """Give a unit of a project that is still being made its first text."""
        text = as_read_back(text)
        write_record(self.record_path(unit), self._project.history(unit).begin(text, origin, why), text)
        files.write(self.usual_path(unit), text + "\n", durable=False)

    def record_path(self, unit: Unit) -> Path:
        return self._project.folder / "authorship" / f"{unit.id}.jsonl"

    def set_head(self, unit: Unit, number: int, *, stale: tuple[int, int] | None = None) -> None:
        """Note which version the unit's file holds, if it has one."""
        history = self._project.history(unit)
        if number:
            write_record(self.record_path(unit), history[number], history.text(number))
        else:
            self.record_path(unit).unlink(missing_ok=True)
        history.set_head(number, stale=stale)

    def lenders(self, unit: Unit, text: str, known: str) -> list[Lender]:
        """Return the texts from which the author may have pasted whatever is in `text` and not in the known one."""
        if not (fresh := phrases(text) - phrases(known)):
            return []
        found = []
        for other in (*(other for other in self._project.units if other.id != unit.id), unit):
            history = self._project.history(other)
            for number in _likely_lenders(history, own=other is unit):
                if not fresh.isdisjoint(phrases(history.recalled(number))):
                    found.append(history.lender(number))
        return found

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
            same = (v for v in reversed(history.versions) if v.digest == chapter.digest and v.origin != "unknown")
            if known := next(same, None):
                history.secure(known, chapter.text)
            if known and (not head or known.parent == head.number):
                self.set_head(unit, known.number)
                return True
            # An editor that empties a file before it fills it must not make every paragraph look new.
            last = history[head.parent] if head and head.parent and not head.words else head
            base = last and base_of(history, last, chapter.text)
            stale = history.stale or ((base.number, last.number) if base and last and base != last else None)
            # A text that is only an older one again most likely undoes the last change, and so comes from it.
            again = last and base and base.digest == chapter.digest and base in history.lineage(last.number)
            parent = last if again else base
            self.set_head(unit, self._saved(unit, chapter.text, parent, known).number, stale=stale)
        return True

    def _saved(self, unit: Unit, text: str, base: Version | None, twin: Version | None) -> Version:
        """Make a version of a text that was found in the unit's file. A twin is an earlier one with the same words."""
        history, record = self._project.history(unit), self.record_path(unit)
        parent = base.number if base else 0
        before = history.recalled(parent) if parent else ""
        lenders = [*filter(None, [recorded(record, text, before)]), *self.lenders(unit, text, before)]
        was_read = (self._project.folder / "summaries" / f"{unit.id}.md").exists()
        own = base or (is_all_authors(record) if record.exists() else not (was_read or history.versions))
        own = own or (not record.exists() and any(version.origin != "unknown" for version in history.versions))
        return history.add(
            text,
            "outside" if own else "unknown",
            "edited outside the app" if own else "found without its history",
            parent=parent,
            lenders=lenders,
            spans=twin.spans if twin else (),
            critique=twin and twin.critique,
        )


def _likely_lenders(history: History, *, own: bool) -> list[int]:
    """A unit lends its present text, and those from which something was cut of late. To itself it lends its drafts."""
    if not (versions := history.versions):
        return []
    recent = versions[: -_RECENT - 1 : -1]
    numbers = [(history.head or recent[0]).number]
    numbers += [v.parent for v in recent if v.parent and v.words < history[v.parent].words]
    if own:
        numbers += [version.number for version in islice(history.lineage(numbers[0]), _RECENT)]
        numbers += [version.number for version in reversed(versions) if version.origin in ENGINES][:_RECENT]
    return list(dict.fromkeys(numbers))
