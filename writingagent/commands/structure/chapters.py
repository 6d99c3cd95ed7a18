"""Changing the book's structure, and going back."""

from collections.abc import Callable
from contextlib import nullcontext
from typing import TYPE_CHECKING, Annotated

from msgspec import Struct

from ...brain.project import Project
from ...domain.errors import BadInput
from ...domain.events import FilesChanged
from ...domain.questions import confirm
from ...domain.views import Action, Done, Item, Items, Note, Result, View
from ..session import Session
from ..table import Chapter, command

if TYPE_CHECKING:
    from collections.abc import Iterable

    from ...brain.steps import Flag, Step
    from ...engine.revise.structure.stepping import Change

Mine = Annotated[bool, "Go ahead though words of your own leave the book. They stay in its history."]


class Flagged(Struct, frozen=True):
    unit: int
    problem: str
    quote: str


class Restructured(Result, frozen=True):
    """`step` is 0 where nothing was changed, and only `flags` are reported."""

    step: int
    message: str
    titles: tuple[str, ...]
    flags: tuple[Flagged, ...]
    next: tuple[Action, ...] = ()

    def view(self) -> View:
        items = tuple(
            Item(
                text=f.problem,
                detail=self.titles[f.unit - 1],
                unit=f.unit,
                quote=f.quote,
                tone="warn",
                actions=(Action("Revise", "revise", {"chapter": f.unit, "instruction": f"Mend this. {f.problem}"}),)
                if f.quote
                else (),
            )
            for f in self.flags
        )
        return View("", (Note(self.message), *([Items(items, "To check")] if items else [])), self.next)


@command("Structure", "changes", "chapter insert")
def insert(
    session: Session,
    title: Annotated[str, "Its title."],
    *,
    after: Annotated[int, "The chapter that it follows, or 0 to put it first."],
    purpose: Annotated[str, "What it should do."] = "",
    words: Annotated[int | None, "Its length. Default: like the others."] = None,
) -> Restructured:
    """Add a chapter to the outline, for you or `run` to write."""
    from ...domain.book import MOST_WORDS
    from ...engine.revise.structure import operations

    if words is not None and not 1 <= words <= MOST_WORDS:
        raise BadInput(f"words must be from 1 to {MOST_WORDS:,}.")
    return _made(session, lambda project: operations.insert(project, after, title, purpose, words))


@command("Structure", "changes", "chapter move")
def move(session: Session, *, chapter: Chapter, to: Annotated[int, "The number that it is to have."]) -> Restructured:
    """Move a chapter. Its history and its facts move with it."""
    from ...engine.revise.structure import operations

    return _made(session, lambda project: operations.move(project, project.unit(chapter), to))


@command("Structure", "changes", "chapter split")
def split(
    session: Session,
    *,
    chapter: Chapter,
    at: Annotated[str, "Words from the paragraph that starts the second half, or that paragraph's number."],
    title: Annotated[str, "The second half's title. Default: the subheading there, if it is one."] = "",
) -> Restructured:
    """Split a chapter in two at a paragraph."""
    from ...engine.revise.structure import operations

    return _made(session, lambda project: operations.split(project, project.unit(chapter), at, title))


@command("Structure", "changes", "chapter merge")
def merge(
    session: Session,
    *,
    chapter: Chapter,
    keep_title: Annotated[bool, "Keep the second's title as a subheading, in place of a scene break."] = False,
) -> Restructured:
    """Join the next chapter to this one."""
    from ...engine.revise.structure import operations

    return _made(session, lambda project: operations.merge(project, project.unit(chapter), keep_title=keep_title))


@command("Structure", "changes", "chapter retitle")
def retitle(session: Session, *, chapter: Chapter, title: Annotated[str, "The new title."]) -> Restructured:
    """Give a chapter another title."""
    if not (title := " ".join(title.split())):
        raise BadInput("Give it a title.")
    return _amended(session, chapter, "Retitle “{}”", title=title)


@command("Structure", "changes", "chapter lock")
def lock(session: Session, *, chapter: Chapter) -> Restructured:
    """Keep the engine from changing a chapter. Only you, or a diff that you accept, can change it."""
    return _amended(session, chapter, "Lock “{}”", locked=True)


@command("Structure", "changes", "chapter unlock")
def unlock(session: Session, *, chapter: Chapter) -> Restructured:
    """Let the engine change its own words in a chapter again."""
    return _amended(session, chapter, "Unlock “{}”", locked=False)


@command("Structure", "deletes", "chapter delete")
async def delete(session: Session, *, chapter: Chapter, including_mine: Mine = False) -> Result:
    """Take a chapter out of the outline, the book and canon. `undo` brings it back."""
    from ...engine.revise.structure import operations

    unit = session.project.unit(chapter)
    return await _removed(
        session,
        lambda project: operations.delete(project, [project.unit(unit.id)], f"Delete “{unit.title}”"),
        including_mine,
    )


@command("Structure", "deletes", "chapter redo")
async def redo(
    session: Session,
    *,
    chapter: Chapter,
    instruction: Annotated[str, "What should be different this time."] = "",
    including_mine: Mine = False,
) -> Result:
    """Take a chapter's text out of the book and canon, for `run` to write afresh from its blueprint."""
    from ...engine.revise.structure import operations

    unit = session.project.unit(chapter)

    def change(project: Project) -> "Change":
        return operations.unwrite(project, [project.unit(unit.id)], f"Redo “{unit.title}”")

    return await _removed(session, change, including_mine, redos={unit.id: " ".join(instruction.split())})


@command("Structure", "deletes")
async def rewind(
    session: Session,
    to: Annotated[int, "The last chapter to keep, or 0 for none."],
    *,
    drop: Annotated[bool, "Drop the later blueprints too, so that the book ends here until you `continue` it."] = False,
    including_mine: Mine = False,
) -> Result:
    """Take the book and its canon back to the end of a chapter. `run` writes the later ones afresh."""
    from ...engine.revise.structure import operations

    def change(project: Project) -> "Change":
        what = f"Rewind to the end of “{project.unit(to).title}”" if to else "Rewind to the start"
        if not (later := project.units[to:]):
            raise BadInput(f"Nothing comes after {project.plan.noun} {to}, so there is nothing to rewind.")
        return (operations.delete if drop else operations.unwrite)(project, later, what)

    return await _removed(session, change, including_mine)


@command("Structure", "changes")
async def undo(
    session: Session, *, reverse: Annotated[bool, "Take back the last undo."] = False, including_mine: Mine = False
) -> Result:
    """Take back the last change of structure. Repeat it to go further back."""
    from ...engine.revise.structure.stepping import inverse, step_to_undo

    step = step_to_undo(session.project, reverse=reverse)
    return await _removed(session, lambda project: inverse(project, step), including_mine, step)


@command("Structure")
def dependencies(session: Session) -> Restructured:
    """List what moving, deleting or redoing chapters has left without its footing."""
    from ...engine.revise.structure.flags import open_flags

    flags = open_flags(session.project)
    return _result(session.project, 0, "These need your eye." if flags else "No dependency is broken.", flags)


def _amended(session: Session, chapter: int, what: str, **fields: object) -> Restructured:
    from ...engine.revise.structure.operations import amend

    unit = session.project.unit(chapter)
    if all(getattr(unit, key) == value for key, value in fields.items()):
        return _result(session.project, 0, "That is so already.", ())
    return _made(session, lambda project: amend(project, unit, what.format(unit.title), **fields), beside_a_run=True)


async def _removed(
    session: Session,
    change: "Callable[[Project], Change]",
    allowed: bool,
    undoing: "Step | None" = None,
    redos: dict[str, str] | None = None,
) -> Result:
    """Make a change that takes text out of the book. The author's own words need their own yes: `--yes` is not it."""
    import asyncio

    from ...engine.revise.structure.stepping import own_words_lost

    def at_risk(project: Project, planned: "Change") -> str:
        titles = [f"“{unit.title}”" for unit in own_words_lost(project, planned, undoing.swaps if undoing else ())]
        return ", ".join(titles[:3]) + (f" and {len(titles) - 3} more" if len(titles) > 3 else "")

    if not allowed and session.author.present and (own := at_risk(session.project, change(session.project))):
        question = f"This takes words of your own out of the book, in {own}. They stay in its history. Go ahead?"
        if not (allowed := await confirm(session.author, question)):
            return Done("Nothing was changed.")

    def checked(project: Project) -> "Change":
        planned = change(project)
        if not allowed and (own := at_risk(project, planned)):
            raise BadInput(
                f"Nothing was changed, since this takes words of your own out of the book, in {own}. Add "
                "--including-mine to go ahead; they stay in its history."
            )
        return planned

    return await asyncio.to_thread(_made, session, checked, undoing, redos=redos)


def _made(
    session: Session,
    change: "Callable[[Project], Change]",
    undoing: "Step | None" = None,
    *,
    beside_a_run: bool = False,
    redos: dict[str, str] | None = None,
) -> Restructured:
    from ...brain.requests import restructuring
    from ...brain.steps import Steps
    from ...engine.intake import take_in_edits
    from ...engine.revise.structure.flags import broken_links
    from ...engine.revise.structure.stepping import take

    project = session.project
    with nullcontext() if beside_a_run else project.running(), project.writing():
        Steps(project).finish()
        take_in_edits(project, session.emit)
        known = broken_links(project)
        planned = change(project)
        with restructuring(project, redos or {}):
            step = take(project, planned, undoing)
    session.emit(FilesChanged(tuple(unit.number for unit in project.units)))
    unwritten = {unit.id for unit in project.units} - project.manuscript.paths().keys()
    undone = undoing is not None and step.number not in [s.number for s in Steps(project).in_force()]
    steps = (
        Action("Take that back", "undo", {"reverse": True} if undone else {}),
        *([Action("Write", "run")] if unwritten else []),
    )
    flags = [*(flag for flag in broken_links(project) if flag not in known), *step.flags]
    return _result(
        project, step.number, f"{'Undone' if undone else 'Done'}: {step.what.replace('Undo: ', '')}.", flags, steps
    )


def _result(
    project: Project, step: int, message: str, flags: "Iterable[Flag]", steps: tuple[Action, ...] = ()
) -> Restructured:
    numbers = {unit.id: unit.number for unit in project.units}
    shown = sorted(
        (Flagged(numbers[f.unit], f.problem, f.quote) for f in flags if f.unit in numbers), key=lambda f: f.unit
    )
    return Restructured(step, message, tuple(unit.title for unit in project.units), tuple(shown), steps)
