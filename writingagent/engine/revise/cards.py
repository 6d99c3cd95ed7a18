"""Carrying changes to a committed unit's cards into its text."""

from msgspec.structs import replace

from ...brain.bases import Bases
from ...brain.changes import proposal, submit
from ...brain.locator import Locator
from ...brain.project import Project
from ...domain.book import Unit
from ...text.anchors import edits_between
from ...text.trace import disjoint, spliced
from ..context import Context
from ..draft.cards.scheduler import Scheduler
from ..draft.cards.tree import ROOT, Tree
from ..draft.critic import judge
from ..draft.desk import Desk


def grown(project: Project) -> list[Unit]:
    """Return the committed units whose cards have changed since their text was made."""
    with_cards = {path.name for path in (project.folder / "cards").glob("u*")} & project.manuscript.paths().keys()
    trees = ((unit, Tree(project, unit)) for unit in project.units if unit.id in with_cards)
    pending = project.state.following
    return [u for u, tree in trees if u.id in pending or (len(tree.cards) > 1 and not tree.is_done(tree[ROOT]))]


async def follow_up(context: Context, unit: Unit) -> None:
    """Work the new cards and merge the difference into the unit, keeping the patches and edits made since."""
    project = context.project
    pending = project.state.following
    before = pending.get(unit.id, Tree(project, unit)[ROOT].result)
    with project.changing_state() as state:
        state.following[unit.id] = before
    base = project.manuscript.current(unit)
    assert base is not None
    desk = Desk.for_revising(context, unit, base.number, take=base.number)
    context.began("revising", unit.number)
    written = await Scheduler(desk).compose()
    Bases(project.folder).keep(before)
    placed = Locator(project, {unit.id: base.number}).placed(edits_between(before, written.text, unit.id))
    if (text := spliced(desk.text, disjoint(each.splice for each in placed if each.page == unit.id))) != desk.text:
        version = desk.keep(replace(written, text=text), "its cards changed", "cards", parent=base.number)
        desk.progress.current = await judge(desk, [version.number])
        critique = desk.history[version.number].critique
        sound = critique and not critique.blocking and all(each.state in ("fits", "gone") for each in placed)
        reason = "This follows your change to its cards." + ("" if sound else " It needs your eye before it lands.")
        submit(project, proposal(project, unit.id, base.number, version.number, reason), "" if sound else "ask")
    with project.changing_state() as state:
        del state.following[unit.id]
