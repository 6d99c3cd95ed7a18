"""Changing a committed unit: the same patch and the same gates, ending in a diff."""

from ..domain.book import Unit
from ..domain.critique import Critique, Version
from ..text.quotes import locate
from . import changes
from .desk import Desk
from .reviewing import review
from .revising import revise
from .studio import Studio


async def revise_committed(studio: Studio, unit: Unit, orders: str, passage: str = "") -> tuple[Version, Version]:
    """Return the unit's present version and the revised one, which is the same if nothing changed.

    The book is not touched: the caller offers or proposes the result.
    """
    project, history = studio.project, studio.project.history(unit)
    base = project.manuscript.current(unit)
    if base is None:
        raise project.no_text(unit)
    # A request that was settled before is a new request, and one that was killed half way is not.
    take = len(list((project.reviews.folder / "answered").glob(f"*-{unit.id}.md")))
    desk = Desk.for_revising(studio, unit, base.number, take)
    original, findings, tried = desk.text, [], list[Version]()
    while desk.progress.revisions <= (0 if passage else studio.settings.max_revisions):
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


async def improve(studio: Studio, unit: Unit, orders: str, reason: str) -> None:
    """Revise on the engine's own motion. The result is offered only if the critic thinks no less of it."""
    base, revised = await revise_committed(studio, unit, orders)
    if revised != base and revised.critique and revised.critique.rank >= (base.critique or Critique()).rank:
        changes.offer(studio.project, unit, base.number, revised.number, reason)
