"""Putting facts on the pages that they belong on."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import count
from pathlib import Path

from msgspec.structs import replace

from ..domain.canon import Entity, Fact
from ..text.names import slug
from .names import Names, key
from .pages import FOLDERS, SINGLE_PAGES, fileable, mark_of, plain, rewrite, set_front
from .store import Canon


class Filing:
    """One batch of changes to the pages. The caller holds the project's write lock."""

    def __init__(self, canon: Canon) -> None:
        self._canon = canon
        self._pages = {entity.path: entity for entity in canon.entities()}
        self._names = Names(self._pages.values())
        self.blocked = False

    def page_for(self, name: str, kind: str) -> Entity:
        """Return the page that a name belongs on, which may not be written yet."""
        if kind in SINGLE_PAGES:
            file, title = SINGLE_PAGES[kind]
            path = str(self._canon.folder / file)
            known = next((page for page in self._pages.values() if page.kind == kind), None)
            return known or self._pages.setdefault(path, Entity(title, kind, path))
        entity = self._names.find(name) if kind == "character" else self._names.exact(name)
        if entity and (entity.kind == "thread") != (kind == "thread"):
            # A thread that is named after a person is still not that person.
            return self.page_for(f"{name} ({kind})", kind)
        if entity is None:
            taken = {path.lower() for path in self._pages}
            folder = self._canon.folder / FOLDERS[kind]
            paths = (folder / f"{slug(name)}{f'-{n}' if n > 1 else ''}.md" for n in count(1))
            entity = Entity(name, kind, str(next(path for path in paths if str(path).lower() not in taken)))
            self._pages[entity.path] = entity
            self._names.add(entity)
        if self._names.exact(name) is None:
            entity = self._pages[entity.path] = replace(entity, aliases=(*entity.aliases, name))
            self._names.add(entity)
            set_front(entity, aliases=entity.aliases)
        return entity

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
            changes = {fact: after for fact in page.facts if (after := old(fact, fresh)) is not fact}
            there = {(fact.mark, fact.unit) for fact in page.facts if changes.get(fact, fact)} if fresh else ()
            added = [fact for fact in fresh if (fact.mark, fact.unit) not in there]
            if added or any(after != fact for fact, after in changes.items()):
                self.blocked |= bool(page.problem)
                rewrite(page, lambda fact, changes=changes: changes.get(fact, fact), added, order, self._linked)

    def _linked(self, fact: Fact, _: str) -> str:
        text, done = fact.statement, {fact.entity}
        for found in reversed(list(self._names.mentions(text))):
            if found.entity.name not in done and text[found.start - 1 : found.start] != "[":
                done.add(found.entity.name)
                link = f"[[{Path(found.entity.path).stem}|{text[found.start : found.end]}]]"
                text = text[: found.start] + link + text[found.end :]
        return text if plain(text) == fact.statement else fact.statement


def add_facts(canon: Canon, facts: Iterable[tuple[str, Fact]]) -> None:
    """File facts, each given with its entity's kind. One that a page already has is passed over."""
    with canon.project.writing():
        Filing(canon).file(facts)
