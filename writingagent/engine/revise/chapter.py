"""Changing a committed unit: the same patch and the same gates, ending in a diff."""

from ...brain.changes import proposal, submit
from ...brain.locator import Locator
from ...domain.anchors import Anchor
from ...domain.book import Unit
from ...domain.critique import Critique, Version
from ...text.anchors import anchor_at
from ...text.quotes import locate
from ..context import Context
from ..draft.critic import review
from ..draft.desk import Desk
from ..draft.patches import revise


async def revise_committed(
    context: Context, unit: Unit, orders: str, passage: Anchor | None = None
) -> tuple[Version, Version]:
    """Return the unit's present version and the revised one, which is the same if nothing changed.

    The book is not touched: the caller submits the result.
    """
    project, history = context.project, context.project.history(unit)
    base = project.manuscript.current(unit)
    if base is None:
        raise project.no_text(unit)
    # A request that was settled before is a new request, and one that was killed half way is not.
    answered = list((project.reviews.folder / "answered").glob(f"*-{unit.id}.md"))
    take = len(answered) + sum(version.origin == "undo" for version in history.lineage(base.number))
    desk = Desk.for_revising(context, unit, base.number, take)
    desk.request, desk.passage = orders, passage.quote if passage else ""
    original, findings, tried = desk.text, [], list[Version]()
    if passage and (place := Locator(project).find(passage)) and place.page == unit.id:
        passage = anchor_at(original, place[1:], unit.id)
    while desk.progress.revisions <= (0 if passage else context.settings.max_revisions):
        standing = f"Keep to this, which is already done: {orders}" if tried else orders
        revised = await revise(desk, findings, standing, passage)
        if revised == desk.progress.current:
            break
        desk.progress.current = await review(desk, [revised])
        desk.progress.revisions += 1
        tried.append(history[revised])
        # Faults that the text had before are reported, but mending them was not asked for.
        blocking = (tried[-1].critique or Critique()).blocking
        if not (
            findings := [f for f in blocking if f.quote and not f.structural and locate(original, f.quote) is None]
        ):
            break
    return base, max(reversed(tried), key=lambda version: (version.critique or Critique()).rank, default=base)


async def improve(context: Context, unit: Unit, orders: str, reason: str) -> None:
    """Revise on the engine's own motion. The result is offered only if the critic thinks no less of it."""
    base, revised = await revise_committed(context, unit, orders)
    if revised != base and revised.critique and revised.critique.rank >= (base.critique or Critique()).rank:
        submit(context.project, proposal(context.project, unit.id, base.number, revised.number, reason))
