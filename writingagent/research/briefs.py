"""The model's part in research: what to search for, and a brief of what was found, kept in `sources/briefs/`."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct, to_builtins
from pydantic import BaseModel

from ..brain import files
from ..brain.copies import regenerate
from ..brain.pages import amend_page, read_fields, split_page
from ..brain.project import Project
from ..domain.assets import prompt
from ..domain.book import Plan, Unit
from ..hosts.calls import Call
from ..hosts.models import Models
from ..hosts.replies import upto
from ..text.language import language_name
from ..text.paragraphs import joined, one_line
from .escaping import fenced
from .sources import Passage
from .specifics import numbers_missing, support_for


class Brief(Struct, frozen=True):
    """`basis` fingerprints the blueprint and the depth that the research was done for."""

    basis: str = ""
    queries: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    text: str = ""


class Queries(BaseModel):
    queries: list[str] = upto(4)


class _Point(BaseModel):
    statement: str = upto(250)
    quote: str = upto(300)


class _Dispute(BaseModel):
    question: str = upto(200)
    sides: list[_Point] = upto(3)


class Digest(BaseModel):
    points: list[_Point] = upto(6)
    disagreements: list[_Dispute] = upto(2, default=[])


def subject_of(unit: Unit) -> str:
    return "\n".join(filter(None, (unit.title, unit.purpose, *(f"- {beat}" for beat in unit.beats), unit.notes)))


def about(plan: Plan, unit: Unit) -> str:
    return f"The piece: {plan.title}. {plan.goal}\n\nThe {plan.noun} to be written: {subject_of(unit)}"


def brief_path(project: Project, unit: Unit) -> Path:
    return project.folder / "sources" / "briefs" / f"{unit.id}.md"


def load_brief(project: Project, unit: Unit) -> Brief:
    path = brief_path(project, unit)
    front, body = split_page(files.read(path), path)
    return read_fields(front | {"text": body.strip()}, Brief, path)


def save_brief(project: Project, unit: Unit, brief: Brief) -> None:
    front = to_builtins(brief)
    text = front.pop("text")
    path = brief_path(project, unit)
    regenerate(project, path, amend_page(files.read(path), path, front, text))


async def queries_for(models: Models, plan: Plan, unit: Unit, *, deep: bool) -> list[str]:
    task = prompt("research_queries", which=prompt("research_viewpoints" if deep else "research_one_query"))
    call = Call("researcher", "queries", task, (about(plan, unit),), 1500, unit.id, temperature=0.3)
    found = (await models.structured(call, Queries)).queries
    return list(dict.fromkeys(filter(None, map(one_line, found))))[: 4 if deep else 1]


async def write_brief(models: Models, plan: Plan, unit: Unit, passages: Sequence[Passage]) -> str:
    """Return the brief as markdown. A point is kept only if code finds its quote, and its numbers in that quote."""
    task = prompt("research_brief", noun=plan.noun, language=language_name(plan.language) or "the piece's language")
    call = Call("researcher", "brief", task, (about(plan, unit), fenced(passages)), 3000, unit.id, temperature=0.2)
    found = await models.structured(call, Digest)

    def lines(points: Sequence[_Point]) -> list[str]:
        backed = ((point, support_for(point.quote, passages)) for point in points)
        return [
            f"- {one_line(point.statement)} [@{support.source}]"
            for point, support in backed
            if support and not numbers_missing(point.statement, support.quote)
        ]

    disputes = ((one_line(dispute.question), lines(dispute.sides)) for dispute in found.disagreements)
    disputed = ["\n".join([f"Sources disagree: {question}", *sides]) for question, sides in disputes if len(sides) > 1]
    return joined(["\n".join(lines(found.points)), *disputed])
