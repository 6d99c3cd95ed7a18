"""Changing the book's structure."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from typing import Annotated, Any

from msgspec.structs import replace

from ...brain.changes import Landed, submit
from ...brain.project import Project
from ...brain.requests import restructuring
from ...brain.steps import Swap
from ...domain.anchors import Remark
from ...domain.changes import Change, Instate
from ...domain.errors import BadInput
from ...domain.events import FilesChanged
from ...domain.questions import confirm
from ...domain.views import Action, Done, Item, Items, Note, Result, View
from ..session import Session
from ..table import Chapter, command

Mine = Annotated[bool, "Go ahead though words of your own leave the book. They stay in its history."]


class Restructured(Result, frozen=True):
    """`step` is 0 where nothing was changed, and only `flags` are reported."""

    step: int
    message: str
    titles: tuple[str, ...]
    flags: tuple[Remark, ...]
    next: tuple[Action, ...] = ()

    def data(self) -> Any:
        flags = [{"unit": flag.unit, "problem": flag.text, "quote": flag.quote} for flag in self.flags]
        return super().data() | {"flags": flags}

    def view(self) -> View:
        items = tuple(
            Item(
                text=f.text,
                detail=self.titles[f.unit - 1],
                unit=f.unit,
                quote=f.quote,
                tone="warn",
                actions=(Action("Revise", "revise", {"chapter": f.unit, "instruction": f"Mend this. {f.text}"}),)
                if f.quote
                else (),
                anchor=f.anchor,
            )
            for f in self.flags
        )
        return View("", (Note(self.message), *([Items(items, "To check")] if items else [])), self.next)


@command("Structure", "changes", "chapter insert", once=True)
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


@command("Structure", "changes", "chapter move", once=True)
def move(session: Session, *, chapter: Chapter, to: Annotated[int, "The number that it is to have."]) -> Restructured:
    """Move a chapter. Its history and its facts move with it."""
    from ...engine.revise.structure import operations

    return _made(session, lambda project: operations.move(project, project.unit(chapter), to))


@command("Structure", "changes", "chapter split", once=True)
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


@command("Structure", "changes", "chapter merge", once=True)
def merge(
    session: Session,
    *,
    chapter: Chapter,
    keep_title: Annotated[bool, "Keep the second's title as a subheading, in place of a scene break."] = False,
) -> Restructured:
    """Join the next chapter to this one."""
    from ...engine.revise.structure import operations

    return _made(session, lambda project: operations.merge(project, project.unit(chapter), keep_title=keep_title))


@command("Structure", "changes", "chapter retitle", once=True)
def retitle(session: Session, *, chapter: Chapter, title: Annotated[str, "The new title."]) -> Restructured:
    """Give a chapter another title."""
    if not (title := " ".join(title.split())):
        raise BadInput("Give it a title.")
    return _amended(session, chapter, "Retitle “{}”", title=title)


@command("Structure", "changes", "chapter lock", once=True)
def lock(session: Session, *, chapter: Chapter) -> Restructured:
    """Keep the engine from changing a chapter. Only you, or a diff that you accept, can change it."""
    return _amended(session, chapter, "Lock “{}”", locked=True)


@command("Structure", "changes", "chapter unlock", once=True)
def unlock(session: Session, *, chapter: Chapter) -> Restructured:
    """Let the engine change its own words in a chapter again."""
    return _amended(session, chapter, "Unlock “{}”", locked=False)


@command("Structure", "deletes", "chapter delete", once=True)
async def delete(session: Session, *, chapter: Chapter, including_mine: Mine = False) -> Result:
    """Take a chapter out of the outline, the book and canon. `undo` brings it back."""
    from ...engine.revise.structure import operations

    unit = session.project.unit(chapter)
    return await _removed(
        session,
        lambda project: operations.delete(project, [project.unit(unit.id)], f"Delete “{unit.title}”"),
        including_mine,
    )


@command("Structure", "deletes", "chapter redo", once=True)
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

    def change(project: Project) -> Change:
        planned = operations.unwrite(project, [project.unit(unit.id)], f"Redo “{unit.title}”")
        return replace(planned, instruction=" ".join(instruction.split()))

    return await _removed(session, change, including_mine)


@command("Structure", "deletes", once=True)
async def rewind(
    session: Session,
    to: Annotated[int, "The last chapter to keep, or 0 for none."],
    *,
    drop: Annotated[bool, "Drop the later blueprints too, so that the book ends here until you `continue` it."] = False,
    including_mine: Mine = False,
) -> Result:
    """Take the book and its canon back to the end of a chapter. `run` writes the later ones afresh."""
    from ...engine.revise.structure import operations

    def change(project: Project) -> Change:
        what = f"Rewind to the end of “{project.unit(to).title}”" if to else "Rewind to the start"
        if not (later := project.units[to:]):
            raise BadInput(f"Nothing comes after {project.plan.noun} {to}, so there is nothing to rewind.")
        return (operations.delete if drop else operations.unwrite)(project, later, what)

    return await _removed(session, change, including_mine)


@command("Structure")
def dependencies(session: Session) -> Restructured:
    """List what moving, deleting or redoing chapters has left without its footing."""
    from ...engine.revise.structure.flags import open_flags

    flags = open_flags(session.project)
    return restructured(session.project, 0, "These need your eye." if flags else "No dependency is broken.", flags)


def _amended(session: Session, chapter: int, what: str, **fields: object) -> Restructured:
    from ...engine.revise.structure.operations import amend

    unit = session.project.unit(chapter)
    if all(getattr(unit, key) == value for key, value in fields.items()):
        return restructured(session.project, 0, "That is so already.", ())
    return _made(session, lambda project: amend(project, unit, what.format(unit.title), **fields), beside_a_run=True)


async def _removed(session: Session, change: Callable[[Project], Change], allowed: bool) -> Result:
    import asyncio

    if not await may_remove(session, change(session.project), allowed=allowed):
        return Done("Nothing was changed.")
    return await asyncio.to_thread(_made, session, change)


async def may_remove(session: Session, change: Change, spared: Sequence[Swap] = (), *, allowed: bool) -> bool:
    """The author's own words leave the book only on their own yes: `--yes` is not it."""
    from ...engine.revise.structure.operations import own_words_lost

    if allowed or not (units := own_words_lost(session.project, change, spared)):
        return True
    own = ", ".join(f"“{unit.title}”" for unit in units[:3]) + (f" and {len(units) - 3} more" * (len(units) > 3))
    if session.author.present:
        question = f"This takes words of your own out of the book, in {own}. They stay in its history. Go ahead?"
        return await confirm(session.author, question)
    raise BadInput(
        f"Nothing was changed, since this takes words of your own out of the book, in {own}. Add "
        "--including-mine to go ahead; they stay in its history."
    )


def _made(session: Session, change: Callable[[Project], Change], *, beside_a_run: bool = False) -> Restructured:
    made, landed, flags = carry_out(session, change, beside_a_run=beside_a_run)
    undo = Action("Take that back", "undo", {"step": landed.step})
    return restructured(
        session.project, landed.step, f"Done: {made.reason}.", flags, (undo, *to_write(session.project))
    )


def carry_out(
    session: Session, change: Callable[[Project], Change], *, beside_a_run: bool = False, flagged: bool = True
) -> tuple[Change, Landed, list[Remark]]:
    """Work a change out and submit it, with nothing in between. Return it with what there now is to check."""
    from ...canon.store import Canon
    from ...engine.intake import take_in_edits
    from ...engine.revise.structure.flags import broken_links, flags_for

    project = session.project
    with nullcontext() if beside_a_run else project.running(), project.writing():
        take_in_edits(project, session.emit)
        known, made = broken_links(project), change(project)
        made = replace(made, remarks=flags_for(Canon(project), made) if flagged else ())
        redos = {step.unit: made.instruction for step in made.steps if isinstance(step, Instate) and made.instruction}
        with restructuring(project, redos):
            landed = submit(project, made)
        take_in_edits(project, session.emit)
    assert isinstance(landed, Landed)
    session.emit(FilesChanged(tuple(unit.number for unit in project.units)))
    return made, landed, [*(flag for flag in broken_links(project) if flag not in known), *made.remarks]


def to_write(project: Project) -> tuple[Action, ...]:
    return (Action("Write", "run"),) if {unit.id for unit in project.units} - project.manuscript.paths().keys() else ()


def restructured(
    project: Project, step: int, message: str, flags: Iterable[Remark], steps: tuple[Action, ...] = ()
) -> Restructured:
    numbers = {unit.id: unit.number for unit in project.units}
    shown = [replace(flag, unit=numbers[flag.anchor.page]) for flag in flags if flag.anchor.page in numbers]
    titles = tuple(unit.title for unit in project.units)
    return Restructured(step, message, titles, tuple(sorted(shown, key=lambda flag: flag.unit)), steps)
