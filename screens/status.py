"""Where a project stands, as the masthead, the outline and an empty page put it."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from msgspec import Struct

from writingagent.brain.project import Project
from writingagent.commands import Session
from writingagent.domain.book import Unit
from writingagent.domain.errors import WritingAgentError
from writingagent.text.harmless import harmless

from ..widgets.keys import Keymap
from ..widgets.masthead import spend, time_left
from .jobs import Job

if TYPE_CHECKING:
    from writingagent.commands.read.status import Status
    from writingagent.engine.draft.cards.tree import Card
    from writingagent.engine.estimate import Estimate

_PHASES = {
    "done": "finished",
    "finishing": "all written",
    "review": "waiting for you",
    "planning": "not yet planned",
    "outline": "at the outline",
}


class BookStatus(Struct, frozen=True):
    status: "Status"
    cards: "dict[str, Sequence[Card]]"


def read_status(project: Project) -> BookStatus:
    """It reads the whole book, so call it in a thread."""
    from writingagent.commands.read.status import status_of

    status, cards = status_of(project), {}
    if planned := {path.name for path in (project.folder / "cards").glob("*")}:
        from writingagent.engine.draft.cards.tree import cards_of

        cards = {unit.id: cards_of(project, unit) for unit in project.units if unit.id in planned}
    return BookStatus(status, dict(cards))


def read_estimate(session: Session) -> "Estimate | None":
    from writingagent.commands.read.money import estimate_of

    with suppress(WritingAgentError):
        return estimate_of(session)
    return None


def facts_of(status: "Status", unit: Unit | None, estimate: "Estimate | None") -> list[str]:
    left = estimate if status.phase != "done" else None
    noun = "ch" if status.noun == "chapter" else "sec"
    place = [f"{noun} {unit.number} of {len(status.units)}"] if unit else []
    time = [time_left(left.seconds)] if left and left.seconds else []
    return [*place, f"{status.words:,} words", spend(status.usd, left.usd if left else None), *time]


def invitation(unit: Unit | None, keys: Keymap) -> str:
    """Return what stands in place of a text that is not written yet."""
    write, edit = keys.key("run"), keys.key("edit")
    if not unit:
        return f"This page is empty. Press {edit} to write in it."
    start = f"Not written yet. Press {write} to have it written, or {edit} to write it yourself."
    return harmless("\n\n".join(filter(None, (start, unit.purpose, "\n".join(f"• {beat}" for beat in unit.beats)))))


def stage_of(jobs: Sequence[Job], phase: str, asking: bool) -> tuple[str, str]:
    """Return what is going on, in a few words, and its tone."""
    if asking:
        return "! waiting for you", "warn"
    stages = [f"{stage} {unit or ''}".strip() for job in jobs for unit, stage in sorted(job.stages.items())]
    if doing := stages or [f"{job.command.name}…" for job in jobs]:
        return "▶ " + " · ".join(doing), "accent"
    return _PHASES.get(phase, "paused" if phase else ""), "good" if phase == "done" else "muted"
