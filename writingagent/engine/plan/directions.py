"""From a topic to a plan: three directions, the story worked out from one, and the plan and bible drawn from it."""

from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace
from pydantic import BaseModel

from ...canon.bible import authors_notes, plan_page, story_page
from ...domain.assets import prompt
from ...domain.book import Plan
from ...domain.errors import Unreadable
from ...domain.events import FilesChanged
from ...domain.questions import Choice, Question
from ...domain.views import counted
from ...hosts.calls import Call
from ...hosts.replies import upto
from ...text.language import detect, language_code
from ...text.paragraphs import joined, one_line
from ...text.tags import tagged
from ..context import Context
from .bible import draw_bible, file_bible
from .story import language_of, thought_through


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
    title: str | None = upto(80, default=None)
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
    task = prompt("directions", kind=what, language=language_of(plan))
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
    free = not (project.state.direction or project.state.given_direction.get("pitch") or project.demo)
    chosen = f"The author chose this direction.\n{direction.title}: {direction.pitch}"
    if free:
        chosen = f"A first thought, which you are free to better or to drop.\n{direction.title}: {direction.pitch}"
    if not project.demo and not story_page(context.canon):
        story = await thought_through(context, (_brief(context), chosen), fiction=direction.fiction)
        plan_page(context.canon, "Story bible", "bible", story)
    page = story_page(context.canon)
    about = tagged("plan", page.planned) if page else chosen
    task = prompt("plan_story" if direction.fiction else "plan_thesis", language=language_of(project.plan))
    naming = prompt("plan_title", title=direction.title) if page else ""
    shape = StoryPlan if direction.fiction else ThesisPlan
    # The two are drawn from the same story, so neither waits for the other.
    drawing = context.beside(draw_bible(context, (_brief(context), about))) if page and direction.fiction else None
    found = await context.models.structured(_call(context, "plan", about, f"{task}\n{naming}".strip()), shape)
    if drawing:
        file_bible(context, await drawing)
    own = project.state.given_direction.get("title") or not free
    title = direction.title if own else one_line(found.title or "") or direction.title
    project.change_plan(
        lambda plan: replace(
            plan,
            title=_own_title(plan) or title,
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
    sections = found.model_dump(exclude={"title", "language", "genre", "audience"})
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


def _brief(context: Context) -> str:
    plan = context.project.plan
    size = f"The whole is about {counted(plan.words, 'word')} long, in {counted(plan.units, plan.noun)}."
    material = map(str, (*context.research.overview(), *authors_notes(context.canon)))
    return joined([plan.body, f"Audience: {plan.audience}" if plan.audience else "", size, *material])


def _call(context: Context, step: str, *parts: str, attempt: int = 0, temperature: float = 0.7) -> Call:
    parts = _brief(context), *parts
    return Call("planner", step, prompt("planner"), parts, 4000, attempt=attempt, temperature=temperature)
