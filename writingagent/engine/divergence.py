"""When a unit's text and its blueprint no longer tell the same story, the author says which wins."""

from contextlib import suppress

from msgspec.structs import replace
from pydantic import BaseModel

from ..domain.assets import prompt
from ..domain.book import Unit
from ..domain.errors import Unreadable
from ..domain.events import FilesChanged
from ..domain.questions import Choice, Question
from ..domain.views import Note, View
from ..hosts.calls import Call
from ..hosts.replies import upto
from ..text.names import digest
from . import changes
from .briefing import blueprint
from .revision import revise_committed
from .studio import Studio


class Comparison(BaseModel):
    difference: str | None = upto(300, default=None)
    purpose: str = upto(400, default="")
    beats: list[str] = upto(6, default=[])


async def divergences(studio: Studio, units: list[Unit]) -> list[tuple[Unit, Comparison]]:
    """Compare each unit's summary with its blueprint. The journal sees to it that a pair is paid for once."""
    project, settled = studio.project, studio.project.recall("divergence_settled", {})

    async def compare(unit: Unit) -> Comparison:
        parts = (
            f"## Blueprint\n{blueprint(unit, project.plan)}",
            f"## What was written\n{studio.canon.summary(unit).text}",
        )
        with suppress(Unreadable):
            return await studio.models.structured(
                Call("extractor", "diverge", prompt("diverge"), parts, unit=unit.id, temperature=0), Comparison
            )
        studio.notice(f"{project.name_of(unit).capitalize()} could not be compared with its blueprint.", "warn")
        return Comparison()

    units = [u for u in units if u.purpose and studio.canon.summary(u).text and settled.get(u.id) != _mark(studio, u)]
    return [pair for pair in zip(units, await studio.together(*map(compare, units)), strict=True) if pair[1].difference]


async def ask_which_wins(studio: Studio, unit: Unit, comparison: Comparison) -> str:
    choices = (
        Choice("text", "The text: change the blueprint to match", "t"),
        Choice("outline", "The outline: revise the text to match", "o"),
        Choice("later", "Decide later", "l"),
    )
    view = View(f"{studio.project.name_of(unit).capitalize()}, {unit.title}", (Note(comparison.difference or ""),))
    return (
        await studio.author.ask(
            Question("The text and the outline differ. Which wins?", choices, "later", view=view, unit=unit.number)
        )
    ).choice


async def let_win(studio: Studio, unit: Unit, comparison: Comparison, winner: str) -> None:
    project = studio.project
    if winner == "text":
        unit = replace(
            unit, purpose=comparison.purpose or studio.canon.summary(unit).text, beats=tuple(comparison.beats)
        )
        project.change_outline(lambda units: [unit if other.id == unit.id else other for other in units])
        project.remember(
            "divergence_settled", project.recall("divergence_settled", {}) | {unit.id: _mark(studio, unit)}
        )
    elif winner == "outline":
        orders = f"Bring the text back to its blueprint. It departs from it here: {comparison.difference}"
        base, revised = await revise_committed(studio, unit, orders)
        if revised != base:
            proposal = changes.propose(
                project, unit, base.number, revised.number, "You chose the outline over the text."
            )
            await changes.put_to_author(project, proposal, studio.author)
    studio.emit(FilesChanged((unit.number,)))


def _mark(studio: Studio, unit: Unit) -> str:
    return digest(unit.purpose, unit.beats, studio.canon.summary(unit).text)
