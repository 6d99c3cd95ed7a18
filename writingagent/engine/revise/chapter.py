"""Changing a committed unit: the same patch and the same gates, ending in a diff."""

from ...domain.book import Unit
from ...domain.critique import Critique, Version
from ...text.quotes import locate
from .. import proposals
from ..context import Context
from ..draft.critic import review
from ..draft.desk import Desk
from ..draft.patches import revise


async def revise_committed(context: Context, unit: Unit, orders: str, passage: str = "") -> tuple[Version, Version]:
    """Return the unit's present version and the revised one, which is the same if nothing changed.

    The book is not touched: the caller offers or proposes the result.
    """
    project, history = context.project, context.project.history(unit)
    base = project.manuscript.current(unit)
    if base is None:
        raise project.no_text(unit)
    # A request that was settled before is a new request, and one that was killed half way is not.
    take = len(list((project.reviews.folder / "answered").glob(f"*-{unit.id}.md")))
    desk = Desk.for_revising(context, unit, base.number, take)
    desk.request, desk.passage = orders, passage
    original, findings, tried = desk.text, [], list[Version]()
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
        proposals.offer(context.project, unit, base.number, revised.number, reason)
