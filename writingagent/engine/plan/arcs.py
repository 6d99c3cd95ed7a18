"""Arcs: the shape of a book too long to outline at once. They stand at the top of `outline.md`."""

from math import ceil

from pydantic import BaseModel

from ...brain.outline import ARC
from ...brain.project import Project
from ...canon.bible import story_section
from ...domain.assets import prompt
from ...hosts.calls import Call
from ...hosts.replies import upto
from ...text.paragraphs import joined, one_line
from ..context import Context
from ..draft.briefing import the_plan

LONGEST_ARC = 20
_AT_ONCE = 25


class _Arc(BaseModel):
    title: str = upto(80)
    course: str = upto(500)


class Arcs(BaseModel):
    arcs: list[_Arc] = upto(_AT_ONCE, min_length=1)


def spans(total: int) -> list[range]:
    """Return the unit numbers of each arc. Code divides them, so none is skipped or counted twice."""
    count = ceil(total / LONGEST_ARC)
    return [range(n * total // count + 1, (n + 1) * total // count + 1) for n in range(count)]


def arcs_near(project: Project, number: int) -> str:
    """Return the lines for the arc that holds this unit, and for its two neighbours."""
    own = next(n for n, span in enumerate(spans(project.plan.units)) if number in span)
    return "\n".join(_lines(project)[max(0, own - 1) : own + 2])


async def plan_arcs(context: Context, guidance: str) -> None:
    project, plan = context.project, context.project.plan
    ranges = spans(plan.units)

    def add(arc: _Arc) -> None:
        if (done := len(_lines(project))) < len(ranges):
            span = ranges[done]
            title, course = one_line(arc.title).rstrip("."), one_line(arc.course)
            line = f"- Arc {done + 1}, numbers {span[0]} to {span[-1]}: {title}. {course}"
            project.change_preamble(lambda text: text + ("\n" if done else "\n\n") + line)

    while len(ranges) > 1 and (done := len(_lines(project))) < len(ranges):
        task = prompt(
            "arcs",
            noun=plan.noun,
            total=len(ranges),
            size=len(ranges[0]),
            first=done + 1,
            last=min(len(ranges), done + _AT_ONCE),
        )
        parts = (
            joined(list(map(str, (the_plan(plan), *story_section(context.canon))))),
            joined(["## The arcs so far", "\n".join(_lines(project)[-8:])]) if done else "",
            guidance,
            task,
        )
        call = Call(
            "planner",
            "arcs",
            prompt("planner"),
            parts,
            6000,
            attempt=project.state.outline_take,
            temperature=0.7,
        )
        await context.models.listed(call, Arcs, _Arc, add)


def forget_arcs(project: Project, after: int) -> None:
    """Drop the arcs that start after the given unit."""
    begun = sum(span[0] <= after for span in spans(project.plan.units))
    project.change_preamble(lambda text: without_arcs(text, begun))


def without_arcs(preamble: str, kept: int = 0) -> str:
    """Take out all but the first `kept` of the arcs' lines, and leave every other line."""
    lines = preamble.split("\n")
    gone = set([place for place, line in enumerate(lines) if ARC.match(line)][kept:])
    return "\n".join(line for place, line in enumerate(lines) if place not in gone).strip()


def _lines(project: Project) -> list[str]:
    return ARC.findall(project.outline.preamble)
