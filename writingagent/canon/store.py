"""One book's canon, as of any unit."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import count
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from ..brain import files
from ..brain.pages import render_page, split_page
from ..brain.project import Project
from ..domain.book import Unit
from ..domain.canon import Entity, Fact
from ..text.names import digest, slug
from ..text.quotes import locate
from ..text.terms import terms
from .pages import FOLDERS, RULES_PAGE, add_facts, change_facts, read_page


class Summary(Struct, frozen=True):
    """`read` fingerprints the text that was summarised."""

    text: str
    read: str


class Reading(Struct, frozen=True):
    """Each fact comes with the kind of its entity."""

    summary: str
    facts: tuple[tuple[str, Fact], ...]


class Canon:
    def __init__(self, project: Project) -> None:
        self.project, self.folder = project, project.folder / "canon"

    def entities(self) -> list[Entity]:
        paths = [path for folder in FOLDERS.values() for path in files.pages_in(self.folder / folder)]
        paths += [rules] if (rules := self.folder / RULES_PAGE).exists() else []
        return [self.project.parsed.get(path, read_page) for path in paths]

    def find(self, name: str, among: Iterable[Entity] | None = None) -> Entity | None:
        wanted = terms(name)
        entities = self.entities() if among is None else among
        return next((e for e in entities if any(terms(known) == wanted for known in (e.name, *e.aliases))), None)

    def facts(self, as_of: int | None = None) -> list[tuple[int, Fact]]:
        """Return what holds at the end of unit `as_of`, each fact with its unit's number, or 0 if it has none."""
        numbers = {u.id: u.number for u, _ in self.project.manuscript.chapters() if as_of is None or u.number <= as_of}
        found = [
            (numbers.get(fact.unit, 0), fact)
            for entity in self.entities()
            for fact in entity.facts
            if not fact.withdrawn and (not fact.unit or fact.unit in numbers) and fact.ended not in numbers
        ]
        return sorted(found, key=lambda pair: pair[0])

    def fingerprint(self, as_of: int) -> str:
        """Changes when the author edits what holds as of that unit, but not when a later unit commits."""
        statements = [(fact.entity, fact.statement) for _, fact in self.facts(as_of)]
        return digest(statements, [entity.notes for entity in self.entities() if entity.notes])

    def summary(self, unit: Unit) -> Summary:
        return self.project.parsed.get(self._summary_path(unit), _read_summary)

    def unread(self) -> list[Unit]:
        """Return the committed units whose present text canon has not seen."""
        return [
            unit for unit, chapter in self.project.manuscript.chapters() if self.summary(unit).read != chapter.digest
        ]

    def add(self, facts: Iterable[tuple[str, Fact]]) -> None:
        """File facts, each given with its entity's kind. One that a page already has is passed over."""
        with self.project.writing():
            entities, by_page = self.entities(), defaultdict(dict)
            for kind, fact in facts:
                entity = self.find(fact.entity, entities)
                if entity is None:
                    entities.append(
                        entity := Entity(fact.entity, kind, str(self._new_path(fact.entity, kind, entities)))
                    )
                if not any((known.statement, known.unit) == (fact.statement, fact.unit) for known in entity.facts):
                    by_page[entity.path, entity.name, entity.kind][fact.statement] = fact
            for (path, name, kind), new in by_page.items():
                add_facts(Path(path), name, kind, new.values())

    def record_reading(self, unit: Unit, text: str, reading: Reading) -> None:
        """Replace what was extracted from a unit. The summary goes last, since it marks the unit as read."""
        with self.project.writing():
            for entity in self.entities():
                if any(fact.unit == unit.id for fact in entity.facts):
                    change_facts(entity, lambda fact: None if fact.unit == unit.id else fact)
            self.add(reading.facts)
            files.write(self._summary_path(unit), render_page({"unit": unit.id, "read": digest(text)}, reading.summary))

    def follow_edits(self) -> None:
        """Withdraw the facts whose quotes are gone from the text, and bring back those whose quotes have returned."""
        texts = {unit.id: chapter.text for unit, chapter in self.project.manuscript.chapters()}
        edited = {unit.id for unit in self.unread()}

        def checked(fact: Fact) -> Fact:
            if not (fact.quote and fact.verified and fact.unit in texts and (fact.withdrawn or fact.unit in edited)):
                return fact
            return replace(fact, withdrawn=locate(texts[fact.unit], fact.quote) is None)

        for entity in self.entities():
            if any(checked(fact) != fact for fact in entity.facts):
                with self.project.writing():
                    change_facts(entity, checked)

    def _summary_path(self, unit: Unit) -> Path:
        return self.project.folder / "summaries" / f"{unit.id}.md"

    def _new_path(self, name: str, kind: str, entities: list[Entity]) -> Path:
        taken = {entity.path for entity in entities}
        paths = (self.folder / FOLDERS[kind] / f"{slug(name)}{f'-{n}' * (n > 1)}.md" for n in count(1))
        return next(path for path in paths if str(path) not in taken)


def _read_summary(path: Path) -> Summary:
    front, body = split_page(files.read(path), path)
    return Summary(body.strip(), str(front.get("read", "")))
