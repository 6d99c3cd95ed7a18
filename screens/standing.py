"""Where a project stands, as the masthead and the outline show it."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from msgspec import Struct

from writingagent.brain.project import Project
from writingagent.commands import Session
from writingagent.domain.errors import WritingAgentError

from .jobs import Job

if TYPE_CHECKING:
    from writingagent.commands.standing import Status
    from writingagent.engine.cards.tree import Card
    from writingagent.engine.estimating import Estimate

_PHASES = {
    "done": "finished",
    "finishing": "all written",
    "review": "waiting for you",
    "planning": "not yet planned",
    "outline": "at the outline",
}


class Standing(Struct, frozen=True):
    status: "Status"
    cards: "dict[str, Sequence[Card]]"


def read_standing(project: Project) -> Standing:
    """It reads the whole book, so call it in a thread."""
    from writingagent.commands.standing import status_of

    status, cards = status_of(project), {}
    if planned := {path.name for path in (project.folder / "cards").glob("*")}:
        from writingagent.engine.cards.tree import cards_of

        cards = {unit.id: cards_of(project, unit) for unit in project.units if unit.id in planned}
    return Standing(status, dict(cards))


def read_estimate(session: Session) -> "Estimate | None":
    from writingagent.commands.money import estimate_of

    with suppress(WritingAgentError):
        return estimate_of(session)
    return None


def stage_of(jobs: Sequence[Job], phase: str, asking: bool) -> tuple[str, str]:
    """Return what is going on, in a few words, and its tone."""
    if asking or (phase == "review" and not jobs):
        return "! waiting for you", "warn"
    stages = [f"{stage} {unit or ''}".strip() for job in jobs for unit, stage in sorted(job.stages.items())]
    if doing := stages or [f"{job.command.name}…" for job in jobs]:
        return "▶ " + " · ".join(doing), "accent"
    return _PHASES.get(phase, "paused" * bool(phase)), "good" if phase == "done" else "muted"
