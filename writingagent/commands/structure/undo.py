"""Going back on a change."""

from typing import Annotated

from msgspec import Struct

from ...brain.steps import Steps
from ...domain.errors import BadInput
from ...domain.views import Action, Done, Item, Items, Note, Result, View, counted
from ..session import Session
from ..table import command
from .chapters import Mine, carry_out, may_remove, restructured, to_write


class Undoable(Struct, frozen=True):
    step: int
    what: str
    at: str


class Undoables(Result, frozen=True):
    """The latest comes first."""

    steps: tuple[Undoable, ...]

    def view(self) -> View:
        items = tuple(
            Item(
                each.what,
                f"step {each.step}, {each.at[:16].replace('T', ' ')} UTC",
                actions=(Action("Undo", "undo", {"step": each.step}),),
            )
            for each in self.steps
        )
        return View("What can be undone", (Items(items) if items else Note("No change is left to undo."),))


@command("Structure", "changes", once=True)
async def undo(
    session: Session,
    step: Annotated[int | None, "The step to take back. Default: the last."] = None,
    *,
    list_: Annotated[bool, "List the steps that can be taken back."] = False,
    reverse: Annotated[bool, "Take back the last undo."] = False,
    including_mine: Mine = False,
) -> Result:
    """Take back a change: an edit, a revision, a rename or a restructuring. What was done since is kept."""
    import asyncio

    from ...brain.undo import inverse, steps_to_undo

    project = session.project
    if (step is not None) + list_ + reverse > 1:
        raise BadInput("Give only one of a step, --list and --reverse.")
    if list_:
        standing = reversed(Steps(project.folder).in_force())
        return Undoables(tuple(Undoable(each.number, each.what, each.at) for each in standing))
    parts = steps_to_undo(project, step, reverse=reverse)
    if not await may_remove(session, inverse(project, parts), parts[0].swaps, allowed=including_mine):
        return Done("Nothing was changed.")
    reordered = [unit.id for unit in parts[0].before] != [unit.id for unit in parts[0].after]
    made, landed, flags = await asyncio.to_thread(
        carry_out,
        session,
        lambda project: inverse(project, parts),
        beside_a_run=parts[0].shape == "edits" and not reordered,
        flagged=reverse,
    )
    said = [f"{'Done' if reverse else 'Undone'}: {made.reason.removeprefix('Undo: ').rstrip('.')}."]
    steps = [Action("Take that back", "undo", {"step": landed.step} if reverse else {"reverse": True})]
    if landed.lost:
        said.append(f"{counted(landed.lost, 'edit')} had nothing left to undo.")
    if landed.waiting:
        said.append("Where the text has changed since, it was left as it is, and `review` asks you about it.")
        steps.insert(0, Action("Go through those", "review"))
    return restructured(project, landed.step, " ".join(said), flags, (*steps, *to_write(project)))
