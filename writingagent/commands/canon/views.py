"""The book seen whole: its timeline, threads, cast and links, and what the writer was shown of it."""

from typing import Annotated

from msgspec import Struct
from msgspec.structs import astuple, replace

from ...domain.anchors import Anchor, Quoting
from ...domain.errors import BadInput
from ...domain.views import Action, Block, Item, Items, Note, Result, Table, View, counted
from ...text.paragraphs import one_line
from ..session import Session
from ..table import Chapter, command
from .pages import AsOf, Remembered, canon_of, ranges, remembered

_COLUMNS = 12


class Event(Remembered, frozen=True):
    """`date` is as 1891-03-14, with ???? for an unknown year, and `when` says all that is known in words."""

    date: str = ""
    when: str = ""


class Timeline(Result, frozen=True):
    events: tuple[Event, ...]

    def view(self) -> View:
        items = tuple(
            Item(e.statement, e.when or ("" if e.unit else "yours"), e.unit, e.quote, anchor=e.anchor)
            for e in self.events
        )
        block = Items(items) if items else Note("The timeline is empty. It fills as the chapters of a story are read.")
        return View("Timeline", (block,), (Action("Add an event", "canon add", {"name": "Timeline"}),))


@command("Canon")
def timeline(session: Session, *, as_of: AsOf = None) -> Timeline:
    """Show the main events in the order in which the book tells them, with when they happen."""
    from ...canon.dates import label, moments

    events = (
        Event(*astuple(remembered(moment.number, moment.fact)), date=moment.date.written, when=label(moment))
        for moment in moments(canon_of(session, as_of), as_of)
    )
    return Timeline(tuple(events))


class ThreadStatus(Struct, Quoting, frozen=True):
    """`loose` says that it is open and has gone quiet, that the book has ended, or that it has a `fault`.

    One that is in the ledger has a `kind`, the units that are to `plant` it and give its `payoff`, and its `planned`
    detail. `known` gives the unit from which each person knows a secret, or 0 for all along.
    """

    name: str
    state: str
    units: tuple[int, ...]
    loose: bool
    latest: str
    anchor: Anchor
    kind: str = ""
    plant: int = 0
    payoff: int = 0
    planned: str = ""
    known: dict[str, int] = {}
    fault: str = ""

    @property
    def detail(self) -> str:
        text = f"in {ranges(self.units)}. {self.latest}" if self.units else "not begun"
        if not self.kind:
            return f"{self.fault} {text}".strip()
        due = [f"planted in {self.plant}" * bool(self.plant), f"pays off in {self.payoff}" * bool(self.payoff)]
        who = ", ".join(f"{name} from {since}" if since else name for name, since in self.known.items())
        parts = [self.fault, f"A {', '.join(filter(None, (self.kind, *due)))}.", self.planned]
        parts += [f"Known to {who}." * bool(who), f"Found {text}" * bool(self.units)]
        return " ".join(filter(None, parts))


class Threads(Result, frozen=True):
    threads: tuple[ThreadStatus, ...]

    def view(self) -> View:
        groups: dict[str, list[Item]] = {
            "Not as planned": [],
            "With no payoff": [],
            "Open": [],
            "Paid off": [],
            "Closed by you": [],
        }
        for thread in self.threads:
            opening = (Action("Open its page", "canon show", {"name": thread.name}),)
            item = Item(
                text=thread.name,
                detail=thread.detail,
                unit=max(thread.units, default=0),
                quote=thread.quote,
                tone="warn" if thread.loose else "",
                actions=opening,
                anchor=thread.anchor,
            )
            groups[
                "Not as planned" if thread.fault else "With no payoff" if thread.loose else thread.state.capitalize()
            ].append(item)
        blocks = tuple(Items(tuple(items), heading) for heading, items in groups.items() if items)
        return View("Threads", blocks or (Note("There are no threads yet. They are found as a story is read."),))


@command("Canon")
def threads(session: Session, *, as_of: AsOf = None) -> Threads:
    """Show each thread of the story: the planned clues, promises and secrets too, and whether it has paid off."""
    from ...canon import threads

    canon = canon_of(session, as_of)
    loose = {thread.entity for thread in threads.without_payoff(canon)} if as_of is None else set()
    found = []
    for thread in threads.threads(canon, as_of):
        units = tuple(sorted({n for n, _ in thread.steps if n}))
        last = [fact for _, fact in thread.steps[-1:]]
        latest = (last[0].statement, last[0].anchor) if last else ("", Anchor())
        status = ThreadStatus(thread.entity.name, thread.state, units, thread.entity in loose, *latest)
        status = replace(status, fault=thread.fault)
        if promise := thread.promise:
            status = replace(status, kind=promise.kind, plant=promise.plant, payoff=promise.payoff)
            status = replace(status, planned=one_line(thread.entity.planned), known=dict(promise.known))
        found.append(status)
    return Threads(tuple(found))


class CastMap(Result, frozen=True):
    """For each character, how often each unit names them."""

    characters: dict[str, dict[int, int]]
    first: int
    last: int

    def view(self) -> View:
        if not self.characters:
            return View("Who is where", (Note("Canon knows no characters here yet. `sync` reads the text."),))
        size = -(-(self.last - self.first + 1) // _COLUMNS)
        spans = [range(start, min(start + size, self.last + 1)) for start in range(self.first, self.last + 1, size)]
        rows = tuple(
            (name, *(str(sum(counts.get(number, 0) for number in span) or "") for span in spans))
            for name, counts in self.characters.items()
        )
        table = Table(("Character", *(f"{s[0]}-{s[-1]}" if len(s) > 1 else str(s[0]) for s in spans)), rows)
        closer = (Action("Look closer", "canon map", {"first": "FIRST", "last": "LAST"}),) if size > 1 else ()
        return View("Who is where", (Note("How often each is named, from the start of the book on."), table), closer)


@command("Canon", name="canon map")
def cast_map(
    session: Session,
    *,
    first: Annotated[int, "The first chapter to show."] = 1,
    last: Annotated[int | None, "The last chapter to show."] = None,
) -> CastMap:
    """Show which characters appear in which chapters."""
    from ...canon.graph import appearances

    canon = canon_of(session)
    last = min(max(canon.numbers().values(), default=0), len(session.project.units) if last is None else last)
    seen = appearances(canon, last)
    counts = {
        entity.name: found
        for entity in canon.entities()
        if entity.kind == "character" and (found := {n: c for n, c in seen.get(entity.name, {}).items() if n >= first})
    }
    return CastMap(dict(sorted(counts.items(), key=lambda item: -sum(item[1].values()))), max(1, first), last)


class Link(Struct, Quoting, frozen=True):
    source: str
    relation: str
    target: str
    unit: int
    anchor: Anchor


class Graph(Result, frozen=True):
    edges: tuple[Link, ...]

    def view(self) -> View:
        groups: dict[str, list[Item]] = {}
        units: dict[str, list[int]] = {}
        for edge in self.edges:
            if edge.relation == "appears in":
                units.setdefault(edge.source, []).append(edge.unit)
            else:
                item = Item(
                    f"{edge.source} {edge.relation} {edge.target}", "", edge.unit, edge.quote, anchor=edge.anchor
                )
                groups.setdefault(edge.relation.capitalize(), []).append(item)
        groups["Appears in"] = [Item(name, ranges(tuple(numbers))) for name, numbers in units.items()]
        blocks = tuple(Items(tuple(items), heading) for heading, items in groups.items() if items)
        return View("Links", blocks or (Note("Nothing is linked yet."),))


@command("Canon", name="canon graph")
def graph(session: Session, name: Annotated[str, "Show only this page's links."] = "", *, as_of: AsOf = None) -> Graph:
    """Show who knows whom, who has what, what causes what, and where each thread is set up and advanced."""
    from ...canon.graph import edges

    canon = canon_of(session, as_of)
    page = canon.page(name).name if name else ""
    found = (edge for edge in edges(canon, as_of) if not page or page in (edge.source, edge.target))
    return Graph(tuple(Link(e.source, e.relation, e.target, e.unit, e.anchor) for e in found))


class Part(Struct, frozen=True):
    """`why` is one reason, or a reason for each line of the text."""

    heading: str
    text: str
    why: tuple[str, ...]
    tokens: int


class Shown(Result, frozen=True):
    unit: int
    title: str
    sections: tuple[Part, ...]

    def view(self) -> View:
        rows = tuple(
            (s.heading, f"{s.tokens:,}", s.why[0] if len(s.why) == 1 else "by line, below") for s in self.sections
        )
        blocks: list[Block] = [Table(("Part", "Tokens", "Why"), rows)]
        for part in self.sections:
            lines = part.text.split("\n")
            pairs = zip(lines, part.why, strict=True) if len(lines) == len(part.why) else [(part.text, "")]
            blocks.append(Items(tuple(Item(text.removeprefix("- "), why) for text, why in pairs), part.heading))
        total = counted(sum(part.tokens for part in self.sections), "token")
        return View(f"What the writer was shown for {self.title}: about {total}", tuple(blocks))


@command("Canon")
def shown(session: Session, *, chapter: Chapter) -> Shown:
    """Show exactly what the writer was last given for a chapter, and why each part was there."""
    from ...brain import files
    from ...engine.draft.briefing import Briefing
    from ...text.counting import count_tokens

    project = session.project
    unit, name = project.unit(chapter), f"{project.plan.noun} {chapter}"
    if not (briefing := files.load(project.run_folder / "briefings" / f"{unit.id}.json", Briefing)):
        raise BadInput(f"The writer has not been shown {name} yet. `run` or `revise` does that.")
    sections = (*briefing.standing, *briefing.sections)
    return Shown(
        chapter, name, tuple(Part(s.heading, s.text, s.reasons or (s.why,), count_tokens(str(s))) for s in sections)
    )
