"""When a unit's text and its blueprint no longer tell the same story, the author says which wins."""

from contextlib import suppress

from msgspec.structs import replace
from pydantic import BaseModel

from ...brain.changes import proposal, submit
from ...domain.assets import prompt
from ...domain.book import Unit
from ...domain.errors import Unreadable
from ...domain.events import FilesChanged
from ...domain.fingerprints import digest
from ...domain.questions import Choice, Question
from ...domain.views import Note, View
from ...hosts.calls import Call
from ...hosts.replies import upto
from .. import proposals
from ..context import Context
from ..draft.briefing import blueprint
from ..revise.chapter import revise_committed
from .outline import keep_outline


class Comparison(BaseModel):
    difference: str | None = upto(300, default=None)
    purpose: str = upto(400, default="")
    beats: list[str] = upto(6, default=[])


async def divergences(context: Context, units: list[Unit]) -> list[tuple[Unit, Comparison]]:
    """Compare each unit's summary with its blueprint. The journal sees to it that a pair is paid for once."""
    project, settled = context.project, context.project.state.divergence_settled

    async def compare(unit: Unit) -> Comparison:
        parts = (
            f"## Blueprint\n{blueprint(unit, project.plan)}",
            f"## What was written\n{context.canon.summary(unit).text}",
        )
        with suppress(Unreadable):
            return await context.models.structured(
                Call("extractor", "diverge", prompt("diverge"), parts, unit=unit.id, temperature=0), Comparison
            )
        context.notice(f"{project.name_of(unit).capitalize()} could not be compared with its blueprint.", "warn")
        return Comparison()

    units = [u for u in units if u.purpose and context.canon.summary(u).text and settled.get(u.id) != _mark(context, u)]
    return [
        pair for pair in zip(units, await context.together(*map(compare, units)), strict=True) if pair[1].difference
    ]


async def ask_which_wins(context: Context, unit: Unit, comparison: Comparison) -> str:
    choices = (
        Choice("text", "The text: change the blueprint to match", "t"),
        Choice("outline", "The outline: revise the text to match", "o"),
        Choice("later", "Decide later", "l"),
    )
    view = View(f"{context.project.name_of(unit).capitalize()}, {unit.title}", (Note(comparison.difference or ""),))
    return (
        await context.author.ask(
            Question("The text and the outline differ. Which wins?", choices, "later", view=view, unit=unit.number)
        )
    ).choice


async def let_win(context: Context, unit: Unit, comparison: Comparison, winner: str) -> None:
    project = context.project
    if winner == "text":
        told = {"purpose": comparison.purpose or context.canon.summary(unit).text, "beats": tuple(comparison.beats)}
        with project.writing():
            keep_outline(project)
            project.change_outline(lambda units: [replace(u, **told) if u.id == unit.id else u for u in units])
        with project.changing_state() as state:
            state.divergence_settled[unit.id] = _mark(context, project.unit(unit.id))
    elif winner == "outline":
        orders = f"Bring the text back to its blueprint. It departs from it here: {comparison.difference}"
        base, revised = await revise_committed(context, unit, orders)
        if revised != base:
            change = proposal(project, unit.id, base.number, revised.number, "You chose the outline over the text.")
            if waiting := submit(project, change, "ask").waiting:
                await proposals.put_to_author(project, waiting, context.author)
    context.emit(FilesChanged((unit.number,)))


def _mark(context: Context, unit: Unit) -> str:
    return digest(unit.purpose, *unit.beats, context.canon.summary(unit).text)
