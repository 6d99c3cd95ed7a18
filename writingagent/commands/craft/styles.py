"""Choosing a register, field, persona and emotion, and adding your own."""

from typing import TYPE_CHECKING, Annotated, Literal

from ...domain.errors import BadInput
from ...domain.events import FilesChanged
from ...domain.questions import Choice, Question
from ...domain.views import Action, Block, Done, Item, Items, Note, Prose, Result, View
from ..session import Session
from ..table import Offer, command

if TYPE_CHECKING:
    from ...craft.layers import Layer

Kind = Literal["register", "field", "persona", "emotion"]
NONE = "none"
_UNSET = {
    "register": "Chosen from the genre", "field": "The register's own", "persona": "Your own voice",
    "emotion": "Each blueprint's own",
}  # fmt: skip


def _offer(noun: str) -> Offer:
    def choices(session: Session) -> list[Choice]:
        found = [
            Choice(e.name, e.name, detail=f"{e.summary} {e.suits}\n\n{e.exemplar or e.guidance}")
            for e in _entries(session, noun)
        ]
        return [*found, Choice(NONE, NONE, detail=f"{_UNSET[noun]}.")]

    return choices


RegisterOption = Annotated[str, "The kind of prose; `styles register` lists them.", _offer("register")]
FieldOption = Annotated[str, "The structure to outline in.", _offer("field")]
PersonaOption = Annotated[str, "The manner to write in; `styles persona` lists them.", _offer("persona")]
EmotionOption = Annotated[str, "One feeling for every chapter.", _offer("emotion")]


class Entry(Result, frozen=True):
    kind: str
    name: str
    summary: str
    suits: str
    guidance: str
    exemplar: str

    @property
    def use(self) -> Action:
        return Action("Use it", "style", {self.kind: self.name})

    def view(self) -> View:
        blocks: list[Block] = [Note(f"{self.summary} {self.suits}".strip()), Prose(self.guidance)]
        return View(self.name, (*blocks, *([Prose(self.exemplar)] if self.exemplar else [])), (self.use,))


class Styles(Result, frozen=True):
    styles: tuple[Entry, ...]

    def view(self) -> View:
        groups: dict[str, list[Item]] = {}
        for entry in self.styles:
            preview = Action("Preview", "styles", {"kind": entry.kind, "name": entry.name})
            groups.setdefault(entry.kind, []).append(Item(entry.name, entry.summary, actions=(preview, entry.use)))
        return View("Styles", tuple(Items(tuple(items), f"{kind.capitalize()}s") for kind, items in groups.items()))


class Cascade(Result, frozen=True):
    """The layers in force. A layer that is not set is empty."""

    register: str
    field: str
    persona: str
    emotion: str
    dropped: tuple[str, ...]

    def view(self) -> View:
        items = tuple(
            Item(
                f"{noun.capitalize()}: {getattr(self, noun) or unset.lower()}",
                actions=(Action("Choose", "style", {"pick": noun}),),
            )
            for noun, unset in _UNSET.items()
        )
        conflicts = (Note(conflict, "warn") for conflict in self.dropped)
        return View(
            "Style", (Items(items, "Each layer outranks those after it"), *conflicts), (Action("See all", "styles"),)
        )


@command("Craft")
def styles(
    session: Session,
    kind: Annotated[Kind | None, "Which layer to list."] = None,
    name: Annotated[str, "One to preview."] = "",
) -> Result:
    """List the registers, fields, personas and emotions, or preview one."""
    from ...craft.compositor import KINDS, named
    from ...craft.library import Library

    if kind and name:
        return _entry(named(Library(session.home), KINDS[kind], name))
    return Styles(tuple(entry for noun in ([kind] if kind else KINDS) for entry in _entries(session, noun)))


@command("Craft", "changes")
async def style(
    session: Session,
    pick: Annotated[Kind | None, "A layer to pick from a list, with previews."] = None,
    *,
    register: RegisterOption = "",
    field: FieldOption = "",
    persona: PersonaOption = "",
    emotion: EmotionOption = "",
) -> Cascade:
    """Show or choose this project's register, field, persona and emotion. `none` clears one."""
    from ...craft.compositor import compose

    project = session.project
    names = {"register": register, "field": field, "persona": persona, "emotion": emotion}
    if pick and not session.author.present:
        raise BadInput(f"Nobody is there to pick. Give --{pick} NAME; `styles {pick}` lists them.")
    if pick:
        question = Question(f"Which {pick}?", tuple(_offer(pick)(session)), getattr(session.settings, pick) or NONE)
        names[pick] = (await session.author.ask(question)).choice
    if chosen := layers_chosen(session, **names):
        project.store_settings(chosen)
        session.emit(FilesChanged())
    found = compose(project.plan, session.settings, session.home)
    field, persona, emotion = (layer.id if layer else "" for layer in (found.field, found.persona, found.emotion))
    return Cascade(found.register.id, field, persona, emotion, found.dropped)


@command("Craft", "changes", "styles add")
def add_style(
    session: Session,
    kind: Annotated[Kind, "Which layer to add."],
    name: Annotated[str, "Its name."],
    *,
    like: Annotated[str, "The one to start from."] = "",
) -> Done:
    """Start a register, field, persona or emotion of your own, as a page to edit."""
    from ...brain import files
    from ...craft.compositor import KINDS
    from ...craft.library import Library
    from ...text.names import slug

    library = Library(session.home)
    path = library.folders[-1] / f"{kind}s" / f"{slug(name)}.md"
    known = library.paths(KINDS[kind])
    if known.get(slug(name), path.parent).parent == path.parent:
        raise BadInput(f"You have a {kind} called {name} already. Edit {known[slug(name)]}.")
    model = like or (name if slug(name) in known else "")
    blank = "---\nsummary: One line about it.\n---\n\nWhat the writer should do.\n" + (
        "\n## Exemplar\n" if kind in ("register", "persona") else ""
    )
    files.write(path, files.read(known[library.get(KINDS[kind], model).id]) if model else blank)
    return Done(f"Edit {path} to make it yours.", (Action("Use it", "style", {kind: slug(name)}),))


def layers_chosen(session: Session, **names: str) -> dict[str, str]:
    """Return the settings for the layers that were named, having checked that they exist."""
    from ...craft.compositor import check_names

    chosen = {noun: "" if name.lower() == NONE else name for noun, name in names.items() if name}
    check_names(session.home, chosen)
    return chosen


def _entries(session: Session, noun: str) -> list[Entry]:
    from ...craft.compositor import KINDS
    from ...craft.library import Library

    return list(map(_entry, Library(session.home).all(KINDS[noun])))


def _entry(layer: "Layer") -> Entry:
    registers = ", ".join(getattr(layer, "registers", ()))
    return Entry(
        kind=layer.noun,
        name=layer.id,
        summary=layer.summary,
        suits=f"Suits {registers}." if registers else "",
        guidance=layer.guidance,
        exemplar=layer.exemplar,
    )
