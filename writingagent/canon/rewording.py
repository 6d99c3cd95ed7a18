"""`versions/renames/`: what a rename changes in canon, worked out and written down before any of it is done."""

from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from ..brain import files
from ..brain.pages import amend_page
from ..brain.project import Project
from ..brain.steps import Step, Steps
from ..domain.canon import Entity
from ..domain.changes import ENGINES, Change
from ..text.language import base_code
from .merging import free_path
from .names import key
from .namings import Namings
from .pages import FOLDERS, parts
from .recording import filed
from .respelling import pattern
from .store import Canon


class Face(Struct, frozen=True):
    """How a page is known. `head` is its front matter as it is written."""

    page: str
    name: str
    aliases: tuple[str, ...] = ()
    formerly: tuple[str, ...] = ()
    distinct: tuple[str, ...] = ()
    head: str = ""

    def fields_unlike(self, other: "Face") -> dict[str, object]:
        fields = {"name": self.name, "aliases": self.aliases, "formerly": self.formerly, "distinct": self.distinct}
        return {field: value or None for field, value in fields.items() if value != getattr(other, field)}


class Rewording(Struct, frozen=True, omit_defaults=True):
    """Each of `words` is a unit's or review's id, a text of the engine's there, and what it becomes.

    One that stays the same had the new name already, and `shared` are the words of that name which the book had.
    An undo takes `withdrawn` changes out of review, and taking it back has them `restored`.
    """

    words: tuple[tuple[str, str, str], ...] = ()
    pages: tuple[tuple[Face, Face], ...] = ()
    shared: tuple[str, ...] = ()
    withdrawn: tuple[Change, ...] = ()
    restored: tuple[Change, ...] = ()

    @staticmethod
    def of(project: Project, step: int) -> "Rewording":
        return files.load(_path(project, step), Rewording) or Rewording()

    def table(self) -> dict[tuple[str, str], str]:
        return {(where, before): after for where, before, after in self.words if before != after}


def namings_for(canon: Canon, old: str, new: str, book: list[str]) -> Namings:
    project, entity = canon.project, canon.find(old)
    # A page that only used to have this name is someone else by now.
    if entity and not {*key(old)} & {word for name in entity.names for word in key(name)}:
        entity = None
    shared = [word for step in renames_to(project, old) for word in Rewording.of(project, step.number).shared]
    others = [other for other in canon.entities() if other is not entity]
    english = base_code(project.plan.language) in ("en", "")
    return Namings(old, new, book, entity=entity, others=others, shared=shared, english=english)


def renames_to(project: Project, name: str) -> list[Step]:
    """Return the renames in force that gave someone this name."""
    return [step for step in Steps(project.folder).in_force() if name in step.names.values()]


def rewording_for(canon: Canon, step: Step) -> Rewording:
    """Return what canon is to do about a step. It is worked out once, so that a kill cannot change it."""
    path = _path(canon.project, step.number)
    if (rewording := files.load(path, Rewording)) is None:
        files.save(path, rewording := _worked_out(canon, step))
    return rewording


def _path(project: Project, step: int) -> Path:
    return project.folder / "versions" / "renames" / f"{step:04}.json"


def _worked_out(canon: Canon, step: Step) -> Rewording:
    """An undo, or a rename back, first of all reverses what was written down for the rename."""
    project, (old, new) = canon.project, next(iter(step.names.items()))
    steps = Steps(project.folder)
    undone = [part for number in step.undoes if (part := steps.get(number))]
    there = [s for s in undone or renames_to(project, old) if s.names == {new: old} and s.number < step.number]
    earlier = Rewording.of(project, there[-1].number) if there else Rewording()
    was = {swap.unit: project.history(swap.unit).recalled(swap.before) for swap in step.swaps if swap.before}
    book = [was.get(unit.id) or project.manuscript.text(unit) for unit in project.units]
    namings, entity = namings_for(canon, old, new, book), canon.find(old)
    gained = pattern(tuple(word for word in new.split() if word not in old.split()))
    back = {(where, after): before for where, before, after in earlier.words}
    words = {}
    for where, text, page in _wordings(canon):
        rename = namings.renamed_fact if entity and page == entity.name else namings.renamed
        after = back.get((where, text)) or rename(text)
        if after != text or gained.search(text):
            words.setdefault((where, text), after)
    if undone and there and _path(project, there[-1].number).exists():
        pages = tuple((after, before) for before, after in earlier.pages)
    else:
        names = {after.page: before for before, after in earlier.pages}
        pages = tuple(_pages(canon, namings, entity, names))
    ids = {part.change for part in undone}
    waiting = (project.reviews.change(review) for review in project.reviews.waiting())
    return Rewording(
        words=tuple((where, before, after) for (where, before), after in words.items()),
        pages=pages,
        shared=tuple(sorted({word for text in book for word in gained.findall(text)})),
        withdrawn=tuple(change for change in waiting if change and change.origin == "rename" and change.id in ids),
        restored=tuple(replace(change, id=step.change) for change in earlier.withdrawn) if undone else (),
    )


def _wordings(canon: Canon) -> Iterator[tuple[str, str, str]]:
    """Yield each text that follows a rename unasked, after the id of where it is and before the name of its page."""
    project = canon.project
    facts = [fact for entity in canon.entities() for fact in entity.facts if not fact.by_author]
    for fact in (*facts, *(fact for unit in project.units for fact in filed(canon, unit.id))):
        yield from ((fact.unit, text, fact.entity) for text in (fact.statement, fact.named, fact.value) if text)
    for unit in project.units:
        if not (summary := canon.summary(unit)).by_author:
            yield unit.id, summary.text, ""
    state = project.state
    yield from (("", text, "") for text in (*state.redo_requests.values(), *state.outline_guidance, state.outline_hint))
    for review in project.reviews.waiting():
        if (change := project.reviews.change(review)) and change.origin in ENGINES:
            yield from ((review.id, edit.text, "") for edit in change.edits)


def _pages(canon: Canon, namings: Namings, own: Entity | None, earlier: dict[str, Face]) -> Iterator[tuple[Face, Face]]:
    """A page keeps its old names as `formerly`, since places that wait for the author still use them."""
    folder = canon.project.folder
    for entity in (entity for entity in canon.entities() if entity.kind in FOLDERS and not entity.problem):
        path = Path(entity.path)
        text, page = files.read(path), path.relative_to(folder).as_posix()
        before = Face(page, entity.name, entity.aliases, entity.formerly, entity.distinct, parts(text)[0])
        names = [namings.renamed(name, is_own=entity is own) for name in entity.names]
        formerly = tuple(name for name in dict.fromkeys((*entity.formerly, *entity.names)) if name not in names)
        after = Face(page, names[0], tuple(names[1:]), formerly, tuple(map(namings.renamed, entity.distinct)))
        if fields := after.fields_unlike(before):
            home = earlier[page].page if page in earlier and earlier[page].name == after.name else ""
            if key(after.name) != key(before.name):
                is_free = home and not (folder / home).exists()
                page = home if is_free else free_path(path, after.name).relative_to(folder).as_posix()
            yield before, replace(after, page=page, head=parts(amend_page(text, path, fields))[0])
