"""From a topic to a plan: three directions, then the premise or thesis of the one chosen."""

from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace
from pydantic import BaseModel

from ...domain.assets import prompt
from ...domain.book import Plan
from ...domain.errors import Unreadable
from ...domain.events import FilesChanged
from ...domain.questions import Choice, Question
from ...domain.views import counted
from ...hosts.calls import Call
from ...hosts.replies import upto
from ...text.language import detect, language_code, language_name
from ...text.paragraphs import joined, one_line
from ...text.tags import tagged
from ..context import Context


class _Direction(BaseModel):
    title: str = upto(80, min_length=1)
    pitch: str = upto(400)


class Directions(BaseModel):
    nonfiction: bool = False
    directions: list[_Direction] = upto(3, min_length=1)


class _Person(BaseModel):
    name: str = upto(60)
    sketch: str = upto(300)


class _Named(BaseModel):
    language: str = upto(12, default="")


class _Planned(_Named):
    genre: str = upto(60)
    audience: str = upto(150)
    tone: str = upto(300)


class StoryPlan(_Planned):
    premise: str = upto(700, min_length=1)
    narration: str = upto(200, default="")
    people: list[_Person] = upto(8, default=[])
    rules: list[str] = upto(5, default=[])
    ending: str = upto(500, default="")


class ThesisPlan(_Planned):
    claim: str = upto(400, min_length=1)
    stakes: str = upto(400)
    arguments: list[str] = upto(6)
    counterargument: str = upto(500)
    rebuttal: str = upto(500)
    non_goals: list[str] = upto(4, default=[])


class Direction(Struct, frozen=True):
    title: str
    pitch: str
    fiction: bool


def is_planned(plan: Plan) -> bool:
    return bool(plan.section("Premise") or plan.section("Claim"))


async def propose_directions(context: Context) -> list[Direction]:
    plan = context.project.plan
    what = f"{context.settings.kind} {plan.mode}".removeprefix("auto ")
    task = prompt("directions", kind=what, language=_language(plan))
    take = context.project.state.directions_take
    found = await context.models.structured(
        _call(context, "directions", task, attempt=take, temperature=1.0), Directions
    )
    kind = context.settings.kind
    fiction = plan.mode == "book" and not found.nonfiction if kind == "auto" else kind == "fiction"
    return [Direction(one_line(item.title), one_line(item.pitch), fiction) for item in found.directions[:3]]


async def make_plan(context: Context) -> None:
    project = context.project
    context.began("planning")
    direction = replace(await _chosen(context), **project.state.given_direction)
    plan = project.plan
    chosen = f"The author chose this direction.\n{direction.title}: {direction.pitch}"
    task = prompt("plan_story" if direction.fiction else "plan_thesis", language=_language(plan))
    found = await context.models.structured(
        _call(context, "plan", chosen, task), StoryPlan if direction.fiction else ThesisPlan
    )
    project.change_plan(
        lambda plan: replace(
            plan,
            title=_own_title(plan) or direction.title,
            fiction=direction.fiction,
            genre=plan.genre or one_line(found.genre),
            language=plan.language or _code(found.language) or detect(plan.section("Topic")) or "en",
            audience=plan.audience or one_line(found.audience),
            body=joined([plan.body, *plan_sections(found)]),
        )
    )
    context.emit(FilesChanged())


def _own_title(plan: Plan) -> str:
    """A piece starts with the opening of its topic for a title. Any other is the author's."""
    return "" if f"Topic {plan.title}" in one_line(plan.body) else plan.title


async def name_language(context: Context) -> None:
    """Settle the language of a piece that has no plan to name it, and a topic too short for code to tell by."""
    project = context.project
    if project.plan.language or not (topic := project.plan.section("Topic")):
        return
    call = Call("extractor", "language", prompt("language"), (tagged("text", topic[:1000]),), 1000, temperature=0)
    with suppress(Unreadable):
        if code := _code((await context.models.structured(call, _Named)).language):
            project.change_plan(lambda plan: replace(plan, language=plan.language or code))


def plan_sections(found: StoryPlan | ThesisPlan) -> list[str]:
    sections = found.model_dump(exclude={"language", "genre", "audience"})
    if isinstance(found, StoryPlan):
        sections["people"] = [f"**{person.name}**: {person.sketch}" for person in found.people]
    return [
        f"## {name.replace('_', '-').capitalize()}\n\n"
        + (value if isinstance(value, str) else "\n".join(f"- {v}" for v in value))
        for name, value in sorted(sections.items(), key=lambda item: item[0] == "tone")
        if value
    ]


async def _chosen(context: Context) -> Direction:
    project = context.project
    while True:
        directions = await propose_directions(context)
        if not project.state.direction and context.asks:
            choices = [Choice(str(n), d.title, str(n), d.pitch) for n, d in enumerate(directions, 1)]
            choices.append(Choice("more", "Propose three others", "r"))
            answer = await context.author.ask(Question("Which direction shall it take?", tuple(choices), "1"))
            if answer.choice == "more":
                with project.changing_state() as state:
                    state.directions_take += 1
                continue
            with project.changing_state() as state:
                state.direction = int(answer.choice)
        return directions[min(project.state.direction or 1, len(directions)) - 1]


def _code(given: str) -> str:
    """Return a model's answer as a language's code, or nothing if it is not one."""
    code = language_code(given)
    return code if code.replace("-", "").isalpha() and len(code.partition("-")[0]) in (2, 3) else ""


def _language(plan: Plan) -> str:
    return language_name(plan.language) or "the language in which the topic is written"


def _call(context: Context, step: str, *parts: str, attempt: int = 0, temperature: float = 0.7) -> Call:
    plan = context.project.plan
    size = f"The whole is about {counted(plan.words, 'word')} long, in {counted(plan.units, plan.noun)}."
    sources = map(str, context.research.overview())
    brief = joined([plan.body, f"Audience: {plan.audience}" if plan.audience else "", size, *sources])
    return Call("planner", step, prompt("planner"), (brief, *parts), 4000, attempt=attempt, temperature=temperature)
