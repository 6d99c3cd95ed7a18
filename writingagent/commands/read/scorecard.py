"""A chapter's scorecard, for front ends that have no pane for it."""

from msgspec.structs import replace

from ...domain.critique import Critique
from ...domain.views import Action, Item, Items, Note, Result, Table, View
from ..session import Session
from ..table import Chapter, command
from .text import current_version, heading


class Scorecard(Result, frozen=True):
    """`critique` is of `version`, the latest that was judged, which need not be the current one."""

    unit: int
    version: int
    critique: Critique | None
    shown: View

    def view(self) -> View:
        return self.shown


@command("Read")
def scorecard(session: Session, *, chapter: Chapter) -> Scorecard:
    """Show a chapter's gates, scores and findings with their quotes, and the trend across attempts."""
    from ...engine.run.escalation import critique_blocks

    project = session.project
    unit = project.unit(chapter)
    current, title = current_version(project, unit), heading(project, unit)
    judged = {version.number: version.critique for version in project.history(unit).versions if version.critique}
    if not judged:
        return Scorecard(chapter, 0, None, View(title, (Note("The critic has not read it."),)))
    number = current.number if current.critique else max(judged)
    critique = judged[number]
    since = f" The text has changed since, and is now version {current.number}." if number != current.number else ""
    verdict = Note(f"The verdict on version {number} is: {critique.verdict}. {critique.decision}".strip() + since)
    blocks = [
        replace(block, items=tuple(map(_mendable, block.items))) if isinstance(block, Items) else block
        for block in critique_blocks(unit, critique)
    ]
    rows = tuple(
        (str(n), c.verdict, str(len(c.blocking)), *(str(c.scores.get(name, "")) for name in critique.scores))
        for n, c in judged.items()
    )
    trend = Table(("Version", "Verdict", "Blocking", *map(str.capitalize, critique.scores)), rows, "Attempts")
    return Scorecard(chapter, number, critique, View(title, (verdict, *blocks, *([trend] if len(rows) > 1 else []))))


def _mendable(finding: Item) -> Item:
    instruction = f"{finding.text} “{finding.quote}” {finding.target.which}".rstrip() if finding.quote else finding.text
    mend = Action("Have it mended", "revise", {"chapter": finding.unit, "instruction": instruction})
    return replace(finding, actions=(mend,))
