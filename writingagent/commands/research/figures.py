"""Browsing and placing figures."""

from typing import Annotated

from msgspec import Struct

from ...brain.saves import save
from ...domain.errors import BadInput, did_you_mean
from ...domain.events import FilesChanged
from ...domain.questions import Choice
from ...domain.views import Action, Done, Item, Items, Note, Result, View
from ..session import Session
from ..table import AnyChapter, command


class Listed(Struct, frozen=True):
    name: str
    path: str
    alt: str
    caption: str
    credit: str
    licence: str
    units: tuple[int, ...]


class Gallery(Result, frozen=True):
    figures: tuple[Listed, ...]

    def view(self) -> View:
        def item(figure: Listed) -> Item:
            detail = " · ".join(
                filter(None, (figure.alt if figure.alt != figure.caption else "", figure.credit, figure.path))
            )
            place = () if figure.units else (Action("Put it in", "figures place", {"figure": figure.name}),)
            unit, quote = (figure.units[0], f"images/{figure.name}") if figure.units else (0, "")
            return Item(figure.caption or figure.name, detail, unit, quote, actions=place)

        groups = {"In the text": True, "Unused": False}
        items = {name: tuple(item(f) for f in self.figures if bool(f.units) == used) for name, used in groups.items()}
        blocks: list[Items | Note] = [Items(found, name) for name, found in items.items() if found]
        if any("via Openverse" in figure.credit for figure in self.figures):
            blocks.append(
                Note("Openverse neither endorses this program nor checks licences: confirm each on its page.")
            )
        return View(
            "Figures", tuple(blocks) or (Note("There are no figures. With images set to on, nonfiction gets them."),)
        )


def _unused(session: Session) -> list[Choice]:
    return [Choice(figure.name, figure.caption or figure.name) for figure in figures(session, unused=True).figures]


@command("Research")
def figures(session: Session, *, unused: Annotated[bool, "Only those that are not in the text."] = False) -> Gallery:
    """List the figures with their credits, both those in the text and those left unused."""
    from ...research.figures import Figures

    store = Figures(session.project)
    places = store.places()
    listed = (
        Listed(f.file, str(store.folder / f.file), f.alt, f.caption, f.credit, f.licence, tuple(places.get(f.path, ())))
        for f in store.all()
    )
    return Gallery(tuple(figure for figure in listed if not (unused and figure.units)))


@command("Research", "changes", "figures place")
def figures_place(
    session: Session, figure: Annotated[str, "The figure's file name.", _unused], *, chapter: AnyChapter = None
) -> Done:
    """Put an unused figure in a chapter: by default, the one that it was made for."""
    from ...research.figures import Figures, with_figure

    project, store = session.project, Figures(session.project)
    known = {found.file: found for found in store.all()}
    if not (chosen := known.get(figure.removeprefix("images/"))):
        raise BadInput(f"There is no figure called {figure}.{did_you_mean(figure, known)} `figures` lists them.")
    if shown := store.places().get(chosen.path):
        raise BadInput(f"That figure is in {project.plan.noun} {shown[0]} already. Delete its line there to move it.")
    if chapter is None and chosen.unit not in [unit.id for unit in project.units]:
        raise BadInput("Say where it goes, with --chapter.")
    unit = project.unit(chosen.unit if chapter is None else chapter)
    if not (text := project.manuscript.text(unit)):
        raise project.no_text(unit)
    save(project, unit.id, with_figure(text, chosen), f"Add a figure to “{unit.title}”", base=text, origin="edit")
    session.emit(FilesChanged((unit.number,)))
    return Done(f"The figure is in {project.name_of(unit)}.", (Action("Read it", "read", {"chapter": unit.number}),))
