"""Changing a committed unit: the same patch and the same gates, ending in a diff."""

from ...brain.changes import proposal, submit
from ...brain.locator import Locator
from ...domain.anchors import Anchor
from ...domain.book import Unit
from ...domain.critique import Critique, Finding, Version
from ...text.anchors import anchor_at
from ...text.quotes import locate
from ..context import Context
from ..draft.critic import judge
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
        revised = await revise(desk, findings, orders, passage, done=bool(tried))
        if revised == desk.progress.current:
            break
        desk.progress.current = await judge(desk, [revised])
        desk.progress.revisions += 1
        tried.append(history[revised])
        # Old words that now clash are left for the author to weigh.
        local = [f for f in new_faults(original, base, tried[-1]) if f.quote and not f.structural]
        if not (findings := [finding for finding in local if locate(original, finding.quote) is None]):
            break
    return base, max(reversed(tried), key=lambda version: (version.critique or Critique()).rank, default=base)


def new_faults(original: str, base: Version, revised: Version) -> list[Finding]:
    """Return the blocking findings that a revision must answer for.

    Faults that the text had before are reported, but mending them was not asked for. A clash with the rest of the book
    counts wherever it is quoted, since a change in one place can make another wrong.
    """
    known = {finding.identity for finding in (base.critique or Critique()).blocking if finding.rule != "unchecked"}

    def is_new(finding: Finding) -> bool:
        if finding.identity in known:
            return False
        in_old_words = finding.quote and locate(original, finding.quote)
        return not in_old_words or (finding.gate == "continuity" and not finding.rule)

    return list(filter(is_new, (revised.critique or Critique()).blocking))


async def improve(context: Context, unit: Unit, orders: str, reason: str) -> None:
    """Revise on the engine's own motion. The result is offered only if the critic thinks no less of it."""
    base, revised = await revise_committed(context, unit, orders)
    if revised != base and revised.critique and revised.critique.rank >= (base.critique or Critique()).rank:
        submit(context.project, proposal(context.project, unit.id, base.number, revised.number, reason))
