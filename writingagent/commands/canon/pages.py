"""Looking into canon, and changing its pages."""

from typing import TYPE_CHECKING, Annotated, Literal

from msgspec import Struct

from ...domain.anchors import Anchor, Quoting
from ...domain.canon import Fact
from ...domain.errors import BadInput, Damaged
from ...domain.events import FilesChanged
from ...domain.questions import Choice
from ...domain.views import Action, Block, Done, Fields, Item, Items, Note, Prose, Result, View, counted
from ..session import Session
from ..table import Chapter, command

if TYPE_CHECKING:
    from ...canon.store import Canon


def _pages(session: Session) -> list[Choice]:
    return [Choice(entity.name, entity.name, detail=entity.kind) for entity in canon_of(session).entities()]


AsOf = Annotated[int | None, "Show canon as it stood after this chapter."]
Name = Annotated[str, "The name on a page of canon, or an alias.", _pages]
_HEADINGS = {
    "character": "Characters", "location": "Locations", "object": "Objects", "faction": "Factions",
    "thread": "Threads", "event": "Events",
}  # fmt: skip
_VIEWS = (
    Action("Timeline", "timeline"), Action("Threads", "threads"), Action("Who is where", "canon map"),
    Action("Contradictions", "contradictions"),
)  # fmt: skip


def canon_of(session: Session, as_of: int | None = None) -> "Canon":
    """Return the project's canon, caught up with any edits."""
    from ...canon.store import Canon

    if as_of is not None and as_of < 0:
        raise BadInput("--as-of takes the number of a chapter, or 0 for canon before the first.")
    canon = Canon(session.project)
    canon.follow_edits()
    return canon


class Remembered(Struct, Quoting, frozen=True):
    """`unit` is 0 for the plan's facts and the author's own."""

    entity: str
    statement: str
    anchor: Anchor
    unit: int
    kind: str
    verified: bool

    def item(self, *, named: bool = False, tone: Literal["", "warn"] = "") -> Item:
        detail = "yours, or the plan's" if not self.unit else self.kind if self.verified else f"{self.kind}, unverified"
        actions = (Action("Open its page", "canon show", {"name": self.entity}),) if named else ()
        text = f"{self.entity}: {self.statement}" if named else self.statement
        return Item(text, detail, self.unit, self.quote, tone, actions, anchor=self.anchor)


def remembered(number: int, fact: Fact) -> Remembered:
    return Remembered(
        entity=fact.entity,
        statement=fact.statement,
        anchor=fact.anchor,
        unit=0 if fact.by_author else number,
        kind=fact.kind,
        verified=fact.verified,
    )


def _warnings(problems: tuple[str, ...]) -> list[Block]:
    return [Note(problem, "warn") for problem in problems]


class Memory(Result, frozen=True):
    facts: tuple[Remembered, ...]
    problems: tuple[str, ...]

    def view(self) -> View:
        by_entity: dict[str, list[Item]] = {}
        for fact in self.facts:
            by_entity.setdefault(fact.entity, []).append(fact.item())
        blocks = [Items(tuple(items), name) for name, items in by_entity.items()] or [Note("Canon is empty.")]
        return View("Canon", (*_warnings(self.problems), *blocks))


@command("Canon")
def memory(session: Session, *, as_of: AsOf = None) -> Memory:
    """Show what the book has established, each fact with its chapter and quote."""
    canon = canon_of(session, as_of)
    notes = [(0, note) for entity in canon.entities() for note in entity.noted]
    problems = canon.problems()
    try:
        notes = [(0, fact) for fact in canon.planned()] + notes
    except Damaged as error:
        problems.append(str(error))
    return Memory(tuple(remembered(*pair) for pair in notes + canon.facts(as_of)), tuple(problems))


class Listed(Struct, frozen=True):
    name: str
    kind: str
    aliases: tuple[str, ...]
    facts: int
    salience: float
    path: str


class Pages(Result, frozen=True):
    pages: tuple[Listed, ...]
    problems: tuple[str, ...]
    unread: int

    def view(self) -> View:
        groups: dict[str, list[Item]] = {heading: [] for heading in (*_HEADINGS.values(), "Other pages")}
        for page in self.pages:
            detail = counted(page.facts, "fact") + (f"; also {', '.join(page.aliases)}" if page.aliases else "")
            opening = Action("Open", "canon show", {"name": page.name})
            groups[_HEADINGS.get(page.kind, "Other pages")].append(Item(page.name, detail, actions=(opening,)))
        blocks = [Items(tuple(items), name) for name, items in groups.items() if items]
        empty = Note("Canon is empty. It fills as chapters are read, and `canon add` writes a line of your own.")
        steps = ((Action("Read what is new", "sync"),) if self.unread else ()) + (_VIEWS if blocks else ())
        return View("Canon", (*_warnings(self.problems), *(blocks or [empty])), steps)


@command("Canon", name="canon")
def browse(session: Session, *, as_of: AsOf = None) -> Pages:
    """List the pages of canon, those that matter most first."""
    from collections import Counter

    from ...canon.graph import salience

    canon = canon_of(session, as_of)
    weights = salience(canon, as_of)
    sizes = Counter(fact.entity for _, fact in canon.facts(as_of))
    pages = [
        Listed(e.name, e.kind, e.aliases, sizes[e.name] + len(e.noted), weights.get(e.name, 0), e.path)
        for e in canon.entities()
        if as_of is None or sizes[e.name] or e.noted or e.planned
    ]
    return Pages(tuple(sorted(pages, key=lambda page: -page.salience)), tuple(canon.problems()), len(canon.unread()))


class Page(Result, frozen=True):
    """`over` are the facts that have ended, and `backlinks` those on other pages that name this one."""

    name: str
    kind: str
    aliases: tuple[str, ...]
    path: str
    appears_in: tuple[int, ...]
    facts: tuple[Remembered, ...]
    over: tuple[Remembered, ...]
    backlinks: tuple[Remembered, ...]
    problem: str
    planned: str = ""

    def view(self) -> View:
        fields = {"Kind": self.kind, "Also called": ", ".join(self.aliases), "Appears in": ranges(self.appears_in)}
        lists = {
            "Facts": [fact.item() for fact in self.facts if fact.kind != "voice"],
            "Voice": [fact.item() for fact in self.facts if fact.kind == "voice"],
            "No longer so": [fact.item(tone="warn") for fact in self.over],
            "Linked from": [fact.item(named=True) for fact in self.backlinks],
        }
        blocks = [
            *_warnings((self.problem,) if self.problem else ()),
            Fields((*((name, value) for name, value in fields.items() if value), ("File", self.path))),
            *([Prose(self.planned)] if self.planned else []),
            *(Items(tuple(items), heading) for heading, items in lists.items() if items),
        ]
        steps = (
            Action("Add a fact", "canon add", {"name": self.name}),
            Action("Develop it", "canon develop", {"name": self.name}),
            Action("Its links", "canon graph", {"name": self.name}),
            Action("Rename", "rename", {"old": self.name}),
            Action("Merge another page into it", "canon merge", {"name": self.name}),
            Action("Split someone off", "canon split", {"name": self.name}),
        )
        return View(self.name, tuple(blocks), steps if self.kind in _HEADINGS else steps[:2])


def ranges(numbers: tuple[int, ...]) -> str:
    """Word ascending numbers as "1 to 3, 7"."""
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][-1] == number - 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    return ", ".join(f"{run[0]} to {run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


@command("Canon", name="canon show")
def show(session: Session, name: Name, *, as_of: AsOf = None) -> Page:
    """Show one page: its facts with their quotes, what has ended, where it appears and what links to it."""
    from ...canon.graph import appearances, named_in

    canon = canon_of(session, as_of)
    page = canon.page(name)
    names = canon.names()
    holding = canon.facts(as_of)
    holding += [(0, note) for entity in canon.entities() for note in entity.noted]
    own = {pair: None for pair in holding if pair[1].entity == page.name}
    gone = [(n, f) for n, f in canon.established(as_of) if f.entity == page.name and (n, f) not in own]
    over = [(n, f) for n, f in gone if not f.repeats and not f.is_false]
    backlinks = [pair for pair in holding if page in named_in(pair[1], names)]
    facts, ended, linking = (tuple(remembered(*pair) for pair in found) for found in (own, over, backlinks))
    units = tuple(sorted(appearances(canon, as_of).get(page.name, ())))
    return Page(page.name, page.kind, page.aliases, page.path, units, facts, ended, linking, page.problem, page.planned)


def _changed(session: Session, message: str, name: str) -> Done:
    canon_of(session)
    session.emit(FilesChanged())
    return Done(message, (Action("See the page", "canon show", {"name": name}),))


@command("Canon", "changes", name="canon add")
def add(
    session: Session,
    name: Annotated[str, "Who or what it is about. A new name makes a page."],
    statement: Annotated[str, "What is so."],
    *,
    kind: Annotated[
        Literal["character", "location", "object", "faction", "thread", "event"], "What a new page is for."
    ] = "character",
    voice: Annotated[bool, "It is a note on how they speak."] = False,
) -> Done:
    """Add a fact of your own, which outranks what was read. The names "World rules" and "Timeline" are those pages."""
    from ...canon.merging import add_line

    page = add_line(canon_of(session), name, kind, statement, "Voice" if voice else "Notes")
    return _changed(session, f"That is on the page of {page.name}, and governs the next prompt.", page.name)


@command("Canon", "changes", name="canon end")
def end(
    session: Session, name: Name, words: Annotated[str, "Words that are in that fact alone."], *, chapter: Chapter
) -> Done:
    """Say that a fact stops being true in a chapter. It still holds for the chapters before."""
    from msgspec.structs import replace

    from ...canon.pages import rewrite

    canon, unit = canon_of(session), session.project.unit(chapter)
    page, numbers = canon.page(name, to_change=True), canon.numbers()
    found = [fact for fact in page.facts if words.casefold() in fact.statement.casefold() and not fact.withdrawn]
    if len(found) != 1:
        raise BadInput(f"{counted(len(found), 'fact')} of {page.name} hold those words. Give words that only one has.")
    if (since := numbers.get(found[0].unit, 0)) > chapter:
        raise BadInput(f"That fact begins in {session.project.plan.noun} {since}, so it cannot end before then.")
    with session.project.writing():
        rewrite(
            page, lambda f: replace(f, ended=unit.id, ending="", lapsed=False, revealed=False) if f == found[0] else f
        )
    return _changed(session, f"This ends in {session.project.plan.noun} {chapter}: {found[0].statement}", page.name)


@command("Canon", "changes", name="canon merge")
def merge(session: Session, name: Name, other: Annotated[str, "The page that is the same one.", _pages]) -> Done:
    """Make two pages one. The other's lines move to the first, and its names become aliases."""
    from ...canon.merging import merge_pages

    canon = canon_of(session)
    kept, gone = canon.page(name, to_change=True), canon.page(other, to_change=True)
    merge_pages(canon, kept, gone)
    return _changed(session, f"{gone.name} is now another name for {kept.name}. `canon split` parts them.", kept.name)


@command("Canon", "changes", name="canon split")
def split(session: Session, name: Name, other: Annotated[str, "The name on that page that is someone else."]) -> Done:
    """Give a name a page of its own, with the facts that were found under it. The two are never merged again."""
    from ...canon.merging import split_page_off

    canon = canon_of(session)
    new = split_page_off(canon, canon.page(name, to_change=True), other)
    return _changed(session, f"{new.name} has a page, with {counted(len(new.facts), 'fact')}.", new.name)
