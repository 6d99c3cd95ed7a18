"""The author's profile, and the front and back matter."""

from collections.abc import Sequence
from typing import Annotated, Literal

from msgspec import Struct

from ...domain.errors import BadInput
from ...domain.events import FilesChanged
from ...domain.questions import Choice, Question
from ...domain.views import Action, Item, Items, Note, Result, View
from ..session import Session
from ..table import command

Fact = Literal["name", "bio", "publisher", "rights", "website", "email", "phone", "address", "notes"]
Kind = Literal[
    "title", "copyright", "dedication", "epigraph", "contents", "figures", "foreword", "preface", "afterword",
    "acknowledgments", "appendix", "notes", "glossary", "bibliography", "index", "about-the-author", "also-by",
]  # fmt: skip


class AuthorProfile(Result, frozen=True):
    facts: dict[str, str]
    path: str

    def view(self) -> View:
        items = tuple(
            Item(fact.capitalize(), value or "Not given", actions=(Action("Change", "profile", {"fact": fact}),))
            for fact, value in self.facts.items()
        )
        note = Note(f"The facts go on your books' pages, and the notes to the writer. The file is {self.path}")
        return View("Your profile", (Items(items), note))


@command("Publish", "changes")
async def profile(
    session: Session,
    fact: Annotated[Fact | None, "The fact to change."] = None,
    value: Annotated[str | None, "What it should be. You are asked if it is left out."] = None,
) -> AuthorProfile:
    """Show or change the facts about you that go into every book."""
    from ...brain.profile import profile_facts, profile_path, update_profile

    if fact:
        if value is None:
            value = await _edited(session, f"Your {fact}", profile_facts(session.home)[fact], f"profile {fact} VALUE")
        update_profile(session.home, {fact: value.strip()})
    return AuthorProfile(profile_facts(session.home), str(profile_path(session.home)))


async def _edited(session: Session, what: str, old: str, instead: str) -> str:
    if not session.author.present:
        raise BadInput(f"Nobody is here to type the text. Use: {instead}")
    choices = (
        Choice("edit", "Edit it", "e", asks="Type the new text.", prefill=old, long=True),
        Choice("leave", "Leave it", "l"),
    )
    answer = await session.author.ask(Question(what, choices, "edit"))
    return answer.text if answer.choice == "edit" else old


class MatterPage(Struct, frozen=True):
    """`needs` is what the author has still to supply."""

    kind: str
    place: str
    path: str
    included: bool
    needs: tuple[str, ...]


class Matter(Result, frozen=True):
    pages: tuple[MatterPage, ...]

    def view(self) -> View:
        def item(page: MatterPage) -> Item:
            state = "left out" if not page.included else f"needs {', '.join(page.needs)}" if page.needs else "ready"
            edit = Action("Edit", "matter", {"page": page.kind})
            name = page.kind.replace("-", " ").capitalize()
            return Item(f"{name}: {state}", page.path, tone="warn" if page.needs else "", actions=(edit,))

        groups = {place: tuple(item(p) for p in self.pages if p.place == place) for place in ("front", "back")}
        blocks = [Items(items, f"{place.capitalize()} matter") for place, items in groups.items() if items]
        note = Note("Whatever is still needed is left out of an export, never made up.")
        return View("Front and back matter", (*blocks, note), (Action("Export", "export", {"formats": ["all"]}),))


def _listed(session: Session) -> Matter:
    from ...publish.assembly import language_of
    from ...publish.matter import COMPUTED, facts_of, page_path, read_pages

    project = session.project
    facts, pages = facts_of(session.home, project), []
    for page in read_pages(project, facts, language_of(project)):
        path = page_path(project, page.kind)
        if page.kind == "bibliography" and not path.exists():
            continue
        needs = page.missing or (("its text",) if not page.text.strip() and page.kind not in COMPUTED else ())
        if page.kind == "title" and "author" not in facts:
            needs += ("author",)
        pages.append(MatterPage(page.kind, page.place, str(path) * path.exists(), page.included, needs))
    return Matter(tuple(pages))


@command("Publish", "spends")
async def produce(
    session: Session, *, add: Annotated[Sequence[Kind], "A page to add, beyond those usual for the genre."] = ()
) -> Matter:
    """Make the front and back matter that the genre calls for, as files that you can edit."""
    from ...engine.finish.matter import ask_for_facts, drafts_of, make_pages, to_draft

    project = session.project
    drafts = {}
    if kinds := to_draft(project, add):
        async with session.context() as context:
            drafts = await drafts_of(context, kinds)
    make_pages(project, add, drafts)
    await ask_for_facts(session.home, project, session.author)
    session.emit(FilesChanged())
    return _listed(session)


def _pages(session: Session) -> list[Choice]:
    return [Choice(page.kind, page.kind) for page in _listed(session).pages]


@command("Publish", "changes")
async def matter(
    session: Session,
    page: Annotated[str, "The page to edit, such as dedication.", _pages] = "",
    text: Annotated[str | None, "Its new text, in markdown. You are asked if it is left out."] = None,
) -> Matter:
    """List the front and back matter, or edit a page of it."""
    from ...brain import files
    from ...brain.copies import keep_copy
    from ...publish.assembly import language_of
    from ...publish.matter import page_path
    from ...publish.selection import first_text
    from ...text.names import slug

    if page:
        project, kind = session.project, slug(page)
        saved = files.read(path := page_path(project, kind))
        old = saved or first_text(project, kind, language_of(project))
        if text is None:
            text = await _edited(session, f"The {kind} page", old, f"matter {kind} TEXT")
        if text.strip() != old.strip():
            if saved:
                keep_copy(project.folder, path, saved)
            files.write(path, text.strip() + "\n", replacing=saved)
            session.emit(FilesChanged())
    return _listed(session)
