"""Putting a reading on the pages, without losing what the author or a later unit did to them."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import count
from pathlib import Path

from msgspec.structs import replace

from ..brain import files
from ..domain.book import Unit
from ..domain.canon import Entity, Fact, Reading, Summary
from ..text.names import digest, slug
from ..text.paragraphs import one_line, paragraphs
from ..text.quotes import locate, normalised
from .names import Names, clash, key
from .pages import FOLDERS, SINGLE_PAGES, blank_page, fileable, mark_of, rewrite, set_front
from .store import Canon
from .summaries import write_summary


class Filing:
    """One batch of changes to the pages. The caller holds the project's write lock."""

    def __init__(self, canon: Canon) -> None:
        self._canon, self._pages = canon, {entity.path: entity for entity in canon.entities()}
        self._names = Names(self._pages.values())
        self.blocked = False

    def page_for(self, name: str, kind: str) -> Entity:
        """Return the page that a name belongs on, which may not be written yet."""
        if kind in SINGLE_PAGES:
            file, title = SINGLE_PAGES[kind]
            path = str(self._canon.folder / file)
            return self._pages.setdefault(path, Entity(title, kind, path))
        entity = self._names.find(name) if kind == "character" else self._names.exact(name)
        if entity and (entity.kind == "thread") != (kind == "thread"):
            # A thread that is named after a person is still not that person.
            return self.page_for(f"{name} ({kind})", kind)
        if entity is None:
            taken, folder = {path.lower() for path in self._pages}, self._canon.folder / FOLDERS[kind]
            paths = (folder / f"{slug(name)}{f'-{n}' * (n > 1)}.md" for n in count(1))
            entity = Entity(name, kind, str(next(path for path in paths if str(path).lower() not in taken)))
            self._pages[entity.path] = entity
            self._names.add(entity)
        return self.alias(entity, name)

    def alias(self, entity: Entity, name: str) -> Entity:
        if self._names.exact(name) is None:
            entity = self._pages[entity.path] = replace(entity, aliases=(*entity.aliases, name))
            self._names.add(entity)
            set_front(entity, aliases=entity.aliases)
        return entity

    def learn_alias(self, name: str, other: str) -> tuple[Entity, Entity] | None:
        """Record that two names are one. If each has a page, return the two for merging."""
        entity, twin = self._names.find(name) or self.page_for(name, "character"), self._names.exact(other)
        theirs = twin.names if twin else (other,)
        apart = {*map(key, entity.distinct)} & {*map(key, theirs)} or any(
            clash(a, b) for a in entity.names for b in theirs
        )
        if apart or (twin and (twin.path == entity.path or twin.kind != entity.kind)):
            return None
        if twin is None:
            self.alias(entity, other)
            return None
        untouched = not (twin.noted or twin.problem or entity.problem or any(f.by_author for f in twin.facts))
        return (entity, twin) if untouched else None

    def file(
        self, facts: Iterable[tuple[str, Fact]], old: Callable[[Fact, list[Fact]], Fact | None] = lambda fact, _: fact
    ) -> None:
        """Add facts. `old` says what becomes of a line that is there, and may take from its page's new facts."""
        new: dict[str, list[Fact]] = defaultdict(list)
        for kind, fact in facts:
            name, statement = fileable(fact.entity), fileable(fact.statement)
            if name and statement:
                page = self.page_for(name, "rules" if fact.kind == "rule" else kind)
                named = name if page.kind not in SINGLE_PAGES and key(name) != key(page.name) else ""
                fact = replace(
                    fact, entity=page.name, statement=statement, mark=mark_of(statement), named=fact.named or named
                )
                new[page.path].append(fact)
        order = {unit.id: unit.number for unit in self._canon.project.units}
        for path, page in self._pages.items():
            fresh = list({fact.mark: fact for fact in new.get(path, ())}.values())
            changes = {_place(f): after for f in page.facts if (after := old(f, fresh)) is not f}
            there = {(f.mark, f.unit) for f in page.facts if _place(f) not in changes} if fresh else ()
            added = [(fact, self._linked(fact, page)) for fact in fresh if (fact.mark, fact.unit) not in there]
            if added or changes:
                self.blocked |= bool(page.problem)
                rewrite(page, lambda f, changes=changes: f if f.by_author else changes.get(_place(f), f), added, order)

    def _linked(self, fact: Fact, page: Entity) -> str:
        text, done = fact.statement, {page.path}
        for found in reversed(list(self._names.mentions(text))):
            if found.entity.path not in done and text[found.start - 1 : found.start] != "[":
                done.add(found.entity.path)
                link = f"[[{Path(found.entity.path).stem}|{text[found.start : found.end]}]]"
                text = text[: found.start] + link + text[found.end :]
        return text


def filed(canon: Canon, unit: str) -> list[Fact]:
    """Return the facts as readings of the unit gave them, before the author changed or deleted any."""
    return files.load(filed_path(canon, unit), list[Fact]) or []


def filed_path(canon: Canon, unit: str) -> Path:
    return canon.project.run_folder / "readings" / f"{unit}.json"


def record_reading(canon: Canon, unit: Unit, text: str, reading: Reading) -> None:
    """The summary goes last, since it marks the unit as read."""
    from .merging import merge_pages

    filing, summary = Filing(canon), canon.summary(unit)
    for kind, fact in reading.facts if reading.aliases else ():
        filing.page_for(fileable(fact.entity) or "?", "rules" if fact.kind == "rule" else kind)
    for name, other in reading.aliases:
        if (pair := filing.learn_alias(name, other)) and all(Path(page.path).exists() for page in pair):
            merge_pages(canon, *pair)
            filing = Filing(canon)
    committed = canon.project.manuscript.chapter(unit) is not None
    before = {f.mark: f for entity in canon.entities() for f in entity.facts if f.unit == unit.id}
    overruled = [f for f in filed(canon, unit.id) if committed and (f.mark not in before or before[f.mark].by_author)]
    facts = [(kind, fact) for kind, fact in reading.facts if not any(_same(old, fact) for old in overruled)]
    unchanged = set(paragraphs(canon.text_read(unit))) & set(paragraphs(text)) if committed and before else set()

    def old(fact: Fact, new: list[Fact]) -> Fact | None:
        if fact.unit != unit.id or fact.by_author:
            return fact
        if twin := next((f for f in new if f.mark == fact.mark), None) or next(
            (f for f in new if _same(fact, f)), None
        ):
            new.remove(twin)
            return replace(twin, ended=fact.ended, ending=fact.ending, lapsed=fact.lapsed, repeats=fact.repeats)
        if not committed or not fact.verified:
            return None
        if not locate(text, fact.quote):
            # The author changed the detail, which does not undo what a later unit did to it.
            for index, heir in enumerate(new):
                if fact.attribute and heir.attribute == fact.attribute:
                    new[index] = replace(heir, ended=fact.ended, ending=fact.ending, lapsed=fact.lapsed)
            return fact if fact.withdrawn else replace(fact, withdrawn=True)
        return fact if fact.ended or any(locate(paragraph, fact.quote) for paragraph in unchanged) else None

    filing.file(facts, old)
    _record_endings(canon, unit, text, dict(reading.endings))
    now = [f for entity in canon.entities() for f in entity.facts if f.unit == unit.id and not f.by_author]
    files.save(filed_path(canon, unit.id), overruled + now)
    if not summary.problem:
        kept = summary.by_author and committed
        # Facts that a broken page could not take are filed from the journal, for nothing, once it is mended.
        read = "" if filing.blocked else digest(text)
        write_summary(
            canon.summary_path(unit), Summary(summary.text if kept else one_line(reading.summary), read, "", kept)
        )


def reading_of(canon: Canon, unit: Unit) -> Reading:
    lines = [(entity.kind, fact) for entity in canon.entities() for fact in entity.facts]
    facts = tuple((kind, fact) for kind, fact in lines if fact.unit == unit.id and not fact.by_author)
    endings = tuple((fact.mark, fact.ending) for _, fact in lines if fact.ended == unit.id and not fact.lapsed)
    return Reading(canon.summary(unit).text, facts, (), endings)


def forget(canon: Canon, unit: Unit) -> None:
    def without(fact: Fact) -> Fact | None:
        if fact.unit == unit.id:
            return replace(fact, unit="") if fact.by_author else None
        return replace(fact, ended="", ending="", lapsed=False) if fact.ended == unit.id else fact

    touched = {entity.path for entity in canon.entities() if any(fact.unit == unit.id for fact in entity.facts)}
    canon.summary_path(unit).unlink(missing_ok=True)
    filed_path(canon, unit.id).unlink(missing_ok=True)
    canon.change(without)
    for page in canon.entities():
        if page.path in touched and files.read(Path(page.path)).split() == blank_page(page).split():
            Path(page.path).unlink()


def _record_endings(canon: Canon, unit: Unit, text: str, endings: dict[str, str]) -> None:
    earlier = {"", *canon.numbers(unit.number - 1)}

    def ended(fact: Fact) -> Fact:
        if fact.ended == unit.id and fact.ending and fact.lapsed == bool(locate(text, fact.ending)):
            fact = replace(fact, lapsed=not fact.lapsed)
        if fact.mark in endings and fact.unit in earlier and (not fact.ended or fact.lapsed):
            return replace(fact, ended=unit.id, ending=endings[fact.mark], lapsed=False)
        return fact

    canon.change(ended)


def _place(fact: Fact) -> tuple[str, str]:
    return fact.unit, fact.mark


def _same(old: Fact, new: Fact) -> bool:
    """Whether two readings of a unit found the same fact, in whatever words."""
    if old.statement == fileable(new.statement):
        return True
    alike = (old.kind, old.attribute, old.value) == (new.kind, new.attribute, new.value)
    return alike and bool(old.quote) and normalised(old.quote) == normalised(new.quote)
