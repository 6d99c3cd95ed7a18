"""Sources: adding, listing and searching them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from msgspec import Struct

from ...domain.errors import BadInput, did_you_mean
from ...domain.events import FilesChanged, Noticed
from ...domain.questions import Choice, confirm
from ...domain.views import Action, Done, Fields, Item, Items, Note, Result, View, counted
from ..session import Session
from ..table import command

if TYPE_CHECKING:
    from ...research.evidence import Ranked
    from ...research.sources import Source

_ADD = Action("Add a source", "sources add", {"places": ["PLACES"]})


def _source_choices(session: Session) -> list[Choice]:
    from ...research.sources import Library

    return [Choice(name, source.label) for name, source in Library(session.project).all().items()]


SourceId = Annotated[str, "The source's id, as `sources` lists it.", _source_choices]


class Sources(Result, frozen=True):
    sources: "tuple[Ranked, ...]"

    def view(self) -> View:
        groups = {"Your own": "own", "From the web": "web"}
        items = {name: tuple(_item(s) for s in self.sources if s.origin == origin) for name, origin in groups.items()}
        blocks = tuple(Items(found, name) for name, found in items.items() if found)
        following = (_ADD, Action("See the evidence", "evidence")) if blocks else (_ADD,)
        return View("Sources", blocks or (Note("There are no sources yet."),), following)


class Added(Result, frozen=True):
    added: dict[str, str]
    skipped: tuple[str, ...]

    def view(self) -> View:
        items = tuple(Item(label, f"Cite it as [@{name}].") for name, label in self.added.items())
        blocks = (Items(items), *(Note(problem, "warn") for problem in self.skipped))
        return View(f"Read {counted(len(items), 'source')}", blocks, (Action("List the sources", "sources"),))


class Shown(Result, frozen=True):
    source: "Source"
    path: str

    def view(self) -> View:
        source = self.source
        read = counted(source.words, "word") + (", a search snippet only" if source.read == "snippet" else "")
        fields = {"Cite as": f"[@{source.id}]", "From": source.url or source.file, "Read": read, "Page": self.path}
        text = source.text if len(source.text) < 20_000 else f"{source.text[:20_000]} […]"
        return View(source.label, (Fields(tuple(pair for pair in fields.items() if pair[1])), Note(text)))


class Excerpt(Struct, frozen=True):
    source: str
    label: str
    text: str


class Found(Result, frozen=True):
    passages: tuple[Excerpt, ...]
    searched_web: bool

    def view(self) -> View:
        items = tuple(
            Item(p.text, f"[@{p.source}] {p.label}", actions=(Action("Read it", "sources show", {"source": p.source}),))
            for p in self.passages
        )
        offline = () if self.searched_web else (Note("Only the sources here were searched, not the web."),)
        return View("Research", (Items(items) if items else Note("Nothing was found."), *offline))


def check_sources(specs: Sequence[str]) -> None:
    """Refuse, before anything is made or spent, a path with nothing to read."""
    if specs:
        from ...research.intake import files_at, is_address

        for spec in specs:
            if not is_address(spec):
                files_at(spec)


async def add_sources(session: Session, specs: Sequence[str]) -> None:
    """Add what `--source` names to the session's project, and say what was read and what was not."""
    if specs:
        result = await sources_add(session, specs)
        session.emit(Noticed(f"Read {counted(len(result.added), 'source')} of yours."))
        for problem in result.skipped:
            session.emit(Noticed(problem, "warn"))


@command("Research")
def sources(session: Session) -> Sources:
    """List the sources, with their influence on the piece and their authority."""
    from ...research.evidence import ranked_sources

    return Sources(tuple(ranked_sources(session.project)))


@command("Research", "changes", "sources add")
async def sources_add(session: Session, places: Annotated[Sequence[str], "Files, folders or web addresses."]) -> Added:
    """Add your own material: markdown, text, HTML, PDF, DOCX or EPUB. Adding a file again reads it afresh."""
    from ...research.intake import is_address, take_in
    from ...research.services import Services
    from ...research.sources import Library

    project = session.project
    if project.demo and any(map(is_address, places)):
        raise BadInput("The demo never goes online. Add a file, or start a project of your own.")
    found = await take_in(Services(session.home, lambda: session.settings), Library(project), places)
    if not found.added:
        raise BadInput(" ".join(found.skipped))
    session.emit(FilesChanged())
    return Added({source.id: source.label for source in found.added}, found.skipped)


@command("Research", name="sources show")
def sources_show(session: Session, source: SourceId) -> Shown:
    """Show what was read of a source. Its page is a file whose title, author and date you can correct."""
    from ...research.sources import Library

    found = _named(session, source)
    return Shown(found, str(Library(session.project).path(found.id)))


@command("Research", "deletes", "sources remove")
async def sources_remove(session: Session, source: SourceId) -> Done:
    """Stop using a source. Its page moves to sources/removed, and your text is not touched."""
    from ...research.ranking import citation_counts
    from ...research.sources import Library

    project, found = session.project, _named(session, source)
    if cited := citation_counts(chapter.text for _, chapter in project.manuscript.chapters())[found.id]:
        warning = f"[@{found.id}] is cited {counted(cited, 'time')}, and those citations would lead nowhere."
        if not session.yes and not await confirm(session.author, f"{warning} Remove it?"):
            return Done(f"{warning} It is kept; --yes removes it all the same.")
    moved = Library(project).remove(found.id)
    session.emit(FilesChanged())
    return Done(f"Removed {found.label}. Its page is now {moved}.")


@command("Research", "changes")
async def research(session: Session, query: Annotated[str, "What to look up."]) -> Found:
    """Look something up in your sources and, if you allow it, on the web. What is found becomes citable."""
    import asyncio

    from ...research import consent
    from ...research.gathering import gather
    from ...research.services import Services
    from ...research.sources import Library

    project = session.project
    if "research" in consent.undecided(project, session.settings):
        await consent.ask_consent(project, session.settings, session.author)
    library = Library(project)
    depth = consent.depth(project, session.settings)
    new = ()
    if depth != "off":
        found = await gather(
            Services(session.home, lambda: session.settings), library, [query], 5, read=depth == "deep"
        )
        new = found.sources
        for event in (*(Noticed(problem, "warn") for problem in found.problems), FilesChanged()):
            session.emit(event)
    passages = await asyncio.to_thread(library.passages, query, 8, besides=new)
    return Found(tuple(Excerpt(p.source.id, p.source.label, p.text) for p in passages), depth != "off")


def _named(session: Session, name: str) -> "Source":
    from ...research.sources import Library

    known, wanted = Library(session.project).all(), name.strip("[@] ").lower()
    if wanted not in known:
        raise BadInput(f"There is no source called {name}.{did_you_mean(wanted, known)} `sources` lists them.")
    return known[wanted]


def _item(source: "Ranked") -> Item:
    read = counted(source.words, "word") if source.read == "full" else "only a snippet was read"
    scores = f"influence {source.influence}, authority {source.authority}"
    detail = f"[@{source.id}], {read}, {counted(source.citations, 'citation')}, {scores}. {source.place}"
    actions = (
        Action(label, f"sources {verb}", {"source": source.id})
        for label, verb in (("Read", "show"), ("Remove", "remove"))
    )
    return Item(source.label, detail.strip(), tone="warn" if source.read == "snippet" else "", actions=tuple(actions))
