"""One book's canon, as of any unit."""

import os
import re
from collections.abc import Callable
from functools import lru_cache
from itertools import chain
from pathlib import Path

from msgspec.structs import replace

from ..brain import files
from ..brain.manuscript import Chapter
from ..brain.project import Project
from ..domain.book import Unit
from ..domain.canon import Entity, Fact, Summary
from ..domain.errors import BadInput, Damaged, did_you_mean
from ..domain.fingerprints import digest
from .names import Names
from .pages import SINGLE_PAGES, read_page, rewrite
from .quotations import Quotations
from .summaries import read_summary

Numbered = tuple[int, Fact]
_RECENT_FOR, _MOST_EDITS = 2, 8
_PASSING = frozenset(("whereabouts", "location", "place", "condition", "health", "mood", "clothing"))


class Canon:
    def __init__(self, project: Project) -> None:
        self.project, self.folder = project, project.folder / "canon"

    def entities(self) -> tuple[Entity, ...]:
        folders = []
        for folder, below, names in os.walk(self.folder):
            below[:] = sorted(name for name in below if not name.startswith("."))
            folders.append(files.pages_among(Path(folder), tuple(names)))
        # A loose note must not take a name from the page of that name, so the top folder comes last.
        paths = chain(*folders[1:], *folders[:1])
        return tuple(self.project.parsed.get(path, read_page) for path in paths)

    def names(self) -> Names:
        return _names(self.entities())

    def find(self, name: str) -> Entity | None:
        return self.names().find(name)

    def page(self, name: str, *, to_change: bool = False) -> Entity:
        """Return the page that the author means, or say that there is none."""
        if not (entity := self.find(name)):
            known = (known for entity in self.entities() for known in entity.names)
            raise BadInput(f"No one page of canon is called {name}.{did_you_mean(name, known)} `canon` lists them.")
        if to_change and entity.problem:
            raise Damaged(entity.problem)
        return entity

    def problems(self) -> list[str]:
        """Say, by file and line, which pages are broken."""
        pages = [*self.entities(), *map(self.summary, self.project.units)]
        return [page.problem for page in pages if page.problem]

    def numbers(self, as_of: int | None = None) -> dict[str, int]:
        """Map the ids of the committed units, up to `as_of`, to their numbers."""
        written = self.project.manuscript.paths()
        return {unit.id: unit.number for unit in self.project.units[:as_of] if unit.id in written}

    def facts(self, as_of: int | None = None) -> list[Numbered]:
        """Return what holds at the end of unit `as_of`, each fact with its unit's number, or 0 if it has none.

        A fact that has been revealed false by then is given as a belief.
        """
        return list(_holding(self.entities(), tuple(self.numbers(as_of).items()), self._noun()))

    def _noun(self) -> str:
        """Canon can be looked at while the plan is broken."""
        try:
            return self.project.plan.noun
        except Damaged:
            return "chapter"

    def planned(self) -> list[Fact]:
        """Return the plan's people and rules. Prompts get the plan whole, so these are not copied to the pages."""
        plan = self.project.plan
        people = re.findall(r"^[-*] +\*\*(.+?)\*\*: *(\S.*)", plan.section("People"), re.M)
        rules = re.findall(r"^[-*] +(\S.*)", plan.section("Rules"), re.M)
        return [Fact(*person) for person in people] + [Fact(SINGLE_PAGES["rules"][1], rule, "rule") for rule in rules]

    def established(self, as_of: int | None = None) -> list[Numbered]:
        """Return everything that has been true by the end of unit `as_of`, whether or not it still is."""
        return _established(self.entities(), self.numbers(as_of))

    def fingerprint(self, as_of: int) -> str:
        """Changes when the author edits what holds as of that unit, but not for the engine's later work on canon."""
        stated = sorted(f"{f.statement}{'' if f.ending else f.ended}" for _, f in self.established(as_of))
        notes = [note.statement for entity in self.entities() for note in entity.noted]
        return digest(*stated, *notes, *(chapter.digest for _, _, chapter in self.recent_edits(as_of)))

    def summary(self, unit: Unit) -> Summary:
        return self.project.parsed.get(self.summary_path(unit), read_summary)

    def summary_path(self, unit: Unit) -> Path:
        return _summary_path(self.project.folder, unit.id)

    def reading_path(self, unit: str) -> Path:
        return self.project.run_folder / "readings" / f"{unit}.json"

    def narrators(self) -> dict[str, str]:
        """Map the ids of the units that are told in the first person to their narrators."""
        return files.load(self.project.run_folder / "narrators.json", dict[str, str]) or {}

    def note_narrator(self, unit: Unit, name: str) -> None:
        known = self.narrators()
        if name and known.get(unit.id) != name:
            files.save(self.project.run_folder / "narrators.json", known | {unit.id: name})

    def unread(self) -> list[Unit]:
        """Return the committed units whose present text canon has not seen."""
        found = ((unit, chapter, self.summary(unit)) for unit, chapter in self.project.manuscript.chapters())
        return [unit for unit, chapter, s in found if chapter.digest not in (s.read, s.renamed) and not s.problem]

    def edited(self, as_of: int | None = None) -> list[tuple[Unit, Chapter]]:
        """Return the units up to `as_of` that have changed since canon read them."""
        found = ((unit, chapter, self.summary(unit)) for unit, chapter in self.project.manuscript.chapters())
        changed = [(u, c) for u, c, s in found if s.read and c.digest not in (s.read, s.renamed)]
        return [(unit, chapter) for unit, chapter in changed if as_of is None or unit.number <= as_of]

    def text_read(self, unit: Unit) -> str:
        """Return the unit's text as it was when canon last read it."""
        summary = self.summary(unit)
        return self._text_with(unit, summary.read, summary.renamed)

    def recent_edits(self, as_of: int) -> list[tuple[Unit, str, Chapter]]:
        """Return the units up to `as_of` that changed lately, each with its text from before.

        An edit stays recent for a few units after it is read, so that it reaches the next prompt whatever the reader
        made of it.
        """
        units = {unit.id: (unit, self.text_read(unit), chapter) for unit, chapter in self.edited(as_of)[-_MOST_EDITS:]}
        for name, (before, written) in self.project.state.edits_read.items():
            for unit in (u for u in self.project.units[:as_of] if u.id == name and as_of <= written + _RECENT_FOR):
                if chapter := self.project.manuscript.chapter(unit):
                    units[name] = unit, self._text_with(unit, before), chapter
        return sorted(units.values(), key=lambda found: found[0].number)

    def note_edit_read(self, unit: Unit) -> None:
        """Call this before the summary of an edited unit is replaced."""
        written, known = len(self.numbers()), dict(self.project.state.edits_read)
        before, when = known.pop(unit.id, ("", -_RECENT_FOR - 1))
        if written > when + _RECENT_FOR:
            before = digest(self.text_read(unit))
        with self.project.changing_state() as state:
            state.edits_read = dict([*known.items(), (unit.id, (before, written))][-_MOST_EDITS:])

    def _text_with(self, unit: Unit, *digests: str) -> str:
        history = self.project.history(unit)
        found = [version for version in history.versions if version.digest in digests]
        return history.recalled(found[-1].number) if found else ""

    def change(self, change: Callable[[Fact], Fact | None]) -> None:
        """Rewrite each fact that `change` alters, on whichever page it is."""
        for entity in self.entities():
            if any(change(fact) is not fact for fact in entity.facts):
                with self.project.writing():
                    rewrite(entity, change)

    def follow_edits(self) -> None:
        """Move facts with their quotes. Withdraw those whose quotes are gone, and bring them back if they return."""
        entities = self.entities()
        summaries = {unit.id: self.summary(unit) for unit, _ in self.project.manuscript.chapters()}
        quotations = Quotations(self.project, summaries, self.text_read)
        found = ((fact, quotations.checked(fact)) for entity in entities for fact in entity.facts)
        if changes := {fact: now for fact, now in found if now is not fact}:
            with self.project.writing():
                self.change(lambda fact: changes.get(fact, fact))
                for fact, now in changes.items():
                    if now.unit != fact.unit:
                        self._refile(fact, now)
        # A page keeps no trace of what a line of the author's said before, and `impact` needs it.
        seen = self.project.state.authors_lines
        own = {f.statement: f.entity for e in entities for f in e.facts if f.by_author and not f.withdrawn}
        if own.keys() - seen.keys():
            with self.project.changing_state() as state:
                state.authors_lines = seen | own

    def _refile(self, fact: Fact, moved: Fact) -> None:
        """A line that is missing from the unit whose reading gave it would pass for one that the author deleted."""
        for unit, gained in ((fact.unit, []), (moved.unit, [moved])):
            filed = files.load(path := self.reading_path(unit), list[Fact]) or []
            files.save(path, [other for other in filed if other.mark != fact.mark] + gained)


def gives_way(fact: Fact) -> bool:
    """Whether the next status of its sort replaces a fact, with no need for the text to show a change."""
    is_alive = fact.attribute == "life" and fact.value.lower() == "alive"
    return fact.kind == "status" and (fact.attribute in _PASSING or is_alive)


@lru_cache(maxsize=1 << 13)
def _summary_path(folder: Path, unit: str) -> Path:
    return folder / "summaries" / f"{unit}.md"


@lru_cache(maxsize=2)
def _names(entities: tuple[Entity, ...]) -> Names:
    return Names(entities)


def _established(entities: tuple[Entity, ...], numbers: dict[str, int]) -> list[Numbered]:
    found = [
        (numbers.get(fact.unit, 0), fact)
        for entity in entities
        for fact in entity.facts
        if not fact.withdrawn and (not fact.unit or fact.unit in numbers)
    ]
    return sorted(found, key=lambda pair: pair[0])


@lru_cache(maxsize=4)
def _holding(entities: tuple[Entity, ...], units: tuple[tuple[str, int], ...], noun: str) -> list[Numbered]:
    numbers = dict(units)
    found = []
    for number, fact in _established(entities, numbers):
        if fact.is_false and fact.ended in numbers:
            found.append((number, _as_belief(fact, f"{noun} {numbers[fact.ended]}")))
        elif fact.lapsed or numbers.get(fact.ended, -1) < number:
            found.append((number, fact))
    latest = {(f.entity, f.attribute): f for _, f in found if f.kind == "status" and f.attribute}
    found = [(n, f) for n, f in found if not gives_way(f) or latest[f.entity, f.attribute] is f]
    originals = {fact.mark for _, fact in found if not fact.repeats}
    return [(number, fact) for number, fact in found if fact.repeats not in originals or not fact.repeats]


def _as_belief(fact: Fact, until: str) -> Fact:
    statement = f"Believed until {until}, but never true: {fact.statement}"
    return replace(fact, statement=statement, kind="knowledge", attribute="", value="")
