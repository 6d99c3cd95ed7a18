"""The outline: blueprints saved as they arrive, and the gate at which the author approves them."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path

from msgspec.structs import replace
from pydantic import BaseModel

from ...brain import files
from ...brain.copies import keep_copy
from ...brain.outline import parse_outline
from ...brain.project import Project
from ...brain.saves import save
from ...canon.bible import cast_and_places, story_page
from ...canon.pages import with_planned
from ...canon.promises import promises, tie_to_units, untie_from_units
from ...canon.store import Canon
from ...domain.assets import prompt
from ...domain.book import Unit, named
from ...domain.canon import Entity
from ...domain.errors import Conflict, Unreadable
from ...domain.events import FilesChanged
from ...domain.fingerprints import digest_of
from ...domain.questions import Choice, Question
from ...domain.views import Action, Block, Item, Items, Note, Prose, View, counted
from ...hosts.calls import Call
from ...hosts.replies import upto
from ...text.paragraphs import joined, one_line
from ..context import Context
from ..draft.briefing import outline_notes, the_plan
from .arcs import LONGEST_ARC, arcs_near, forget_arcs, plan_arcs, spans
from .bible import grow_bible
from .titles import skips_ahead, without_number

_RECALLED = 12
_MOST_FRUITLESS = 3


class Blueprint(BaseModel):
    title: str = upto(80, min_length=1)
    purpose: str = upto(400)
    beats: list[str] = upto(6, default=[])
    cast: list[str] = upto(6, default=[])
    viewpoint: str | None = upto(60, default=None)
    setup: str | None = upto(200, default=None)
    payoff: str | None = upto(200, default=None)
    emotion: str | None = upto(30, default=None)
    depends_on: list[int] = upto(4, default=[])
    target_words: int = 0


@cache
def _blueprints(most: int) -> type[BaseModel]:
    """A small model goes on listing until its schema stops it, so the bound is the number asked for."""

    class Blueprints(BaseModel):
        units: list[Blueprint] = upto(most, min_length=1)

    return Blueprints


def missing(project: Project) -> int:
    """Return how many units have no blueprint yet. Once it is whole, the outline alone says how long the piece is."""
    return 0 if project.state.outlined else max(0, project.plan.units - len(project.units))


async def extend_outline(context: Context, on_unit: Callable[[], None] = lambda: None) -> None:
    """Outline to the end of the next arc. Code does the counting, and asks again for whatever a reply left out."""
    project = context.project
    context.began("outlining")
    if not missing(project):
        return
    await plan_arcs(context, _guidance(project))
    last = next(span[-1] for span in spans(project.plan.units) if span[-1] > len(project.units))

    if project.units:
        await grow_bible(context, len(project.units) + 1, last, _about(context, len(project.units) + 1))
    astray, fruitless = False, 0

    def add(found: Blueprint) -> None:
        nonlocal astray
        # What follows a gap belongs to a later place in the book, so the rest of that reply is not used.
        astray = astray or skips_ahead(found.title, project.units)
        if not astray and len(project.units) < last:
            project.change_outline(lambda units: [*units, _unit(project, found, units)])
            with project.changing_state() as state:
                state.as_outlined = [*state.as_outlined[-2 * LONGEST_ARC :], digest_of(project.units[-1])]
            context.emit(FilesChanged())
            on_unit()

    while (first := len(project.units) + 1) <= last:
        astray = False
        call = _call(context, first, last, again=bool(fruitless))
        await context.models.listed(call, _blueprints(last - first + 1), Blueprint, add)
        fruitless = fruitless + 1 if len(project.units) < first else 0
        if fruitless:
            with project.changing_state() as state:
                state.outline_take += 1
        if fruitless == _MOST_FRUITLESS:
            raise Unreadable(
                f"The planner keeps skipping {project.plan.noun} {first}. The outline so far is saved. "
                "`run` tries again, and `models set planner` chooses another model."
            )
    tie_to_units(context.canon)
    with project.changing_state() as state:
        state.outlined = not missing(project)
        state.bible_reaches = max(state.bible_reaches, last)


def untouched_by_author(project: Project) -> bool:
    """Whether every blueprint that is still to be written stands as the engine made it."""
    written, own = project.manuscript.paths(), project.state.as_outlined
    return all(unit.id in written or digest_of(unit) in own for unit in project.units)


def keep_outline(project: Project, text: str | None = None) -> Path:
    """Keep `outline.md` in `versions/outline/` before words in it are replaced, or a text that was meant for it."""
    path = project.folder / "outline.md"
    return keep_copy(project.folder, path, files.read(path) if text is None else text)


def drop_spent_guidance(project: Project) -> None:
    """What was asked of an outline ends when that outline is whole."""
    if not missing(project):
        with project.changing_state() as state:
            state.outline_guidance, state.outline_hint = [], ""


def discard_unwritten(project: Project, guidance: Sequence[str] = (), hint: str = "") -> None:
    """Drop the blueprints after the last unit that has any text, to be made anew. The old outline is kept.

    The author's `guidance` and the controller's `hint` take the place of whatever was asked of the last outline.
    """
    count = len(project.units)
    untie_from_units(Canon(project))

    def written(units: list[Unit]) -> list[Unit]:
        # The copy is made here so that it is made again if the file is saved meanwhile.
        keep_outline(project)
        return units[: max((u.number for u in units if u.locked or project.manuscript.text(u)), default=0)]

    if not missing(project):
        project.change_plan(lambda plan: replace(plan, units=count))
    with project.changing_state() as state:
        state.outline_take, state.outlined = state.outline_take + 1, False
        state.outline_guidance, state.outline_hint = list(filter(None, guidance)), hint
    project.change_outline(written)
    forget_arcs(project, len(project.units))


def outline_view(project: Project) -> View:
    """What is already written is only counted, since the question is about what is to come."""
    plan, written = project.plan, project.manuscript.paths()

    def item(unit: Unit) -> Item:
        name = named(plan.noun.capitalize(), unit.number, unit.title) if written else unit.title
        return Item(f"{name} ({unit.words:,} words)" if unit.words else name, unit.purpose, unit.number)

    items = tuple(item(unit) for unit in project.units if unit.id not in written)
    heading = f"Outline, after the {counted(len(written), plan.noun)} already written" if written else "Outline"
    later = (
        (Note(f"The other {missing(project)} {plan.noun}s are outlined as the writing nears them."),)
        if missing(project)
        else ()
    )
    arcs = (Prose(project.outline.preamble.removeprefix("# Outline").strip()),) if later else ()
    return View(plan.title, (Note(plan.goal), *arcs, Items(items, heading), *later, *_bible_blocks(Canon(project))))


def _bible_blocks(canon: Canon) -> Iterator[Block]:
    def item(page: Entity, detail: str) -> Item:
        return Item(page.name, one_line(detail), actions=(Action("Develop it", "canon develop", {"name": page.name}),))

    if pages := [item(page, page.planned.partition("\n")[0].removeprefix("- ")) for page in cast_and_places(canon)]:
        yield Items(tuple(pages), "People and places")
    if ledger := [item(p.page, f"A {p.kind} for {p.payoff}. {p.page.planned}") for p in promises(canon)]:
        yield Items(tuple(ledger), "Clues, promises and secrets")
    if story := story_page(canon):
        yield Prose(f"## The story bible\n\n{story.planned}")


async def outline_gate(context: Context) -> None:
    """Show the outline until the author accepts it."""
    project, path = context.project, context.project.folder / "outline.md"
    while True:
        if not project.units:
            await extend_outline(context)
        if not context.asks:
            break
        shown = files.read(path)
        choices = (
            Choice("accept", "Accept the outline", "a"),
            Choice("edit", "Edit it", "e", asks="Edit the outline.", prefill=shown, long=True),
            Choice("regenerate", "Regenerate it", "r"),
            Choice("guide", "Regenerate with guidance", "g", asks="What should be different?"),
        )
        if story := story_page(context.canon):
            choices += (
                Choice(
                    "bible", "Edit the story bible", "b", asks="Edit the story bible.", prefill=story.planned, long=True
                ),
            )
        answer = await context.author.ask(
            Question("Is this the outline?", choices, "accept", "outline", outline_view(project))
        )
        if answer.choice == "accept":
            break
        if answer.choice == "bible" and story:
            _save_story(context, story, answer.text)
        elif answer.choice != "edit":
            discard_unwritten(project, [*project.state.outline_guidance, answer.text.strip()])
            await extend_outline(context)
        else:
            _save_edited(context, answer.text, shown)
    with project.changing_state() as state:
        state.outline_accepted = True
    drop_spent_guidance(project)


def _save_story(context: Context, page: Entity, planned: str) -> None:
    path = Path(page.path)
    if planned.strip() not in ("", page.planned):
        text, name = files.read(path), path.relative_to(context.project.folder).as_posix()
        save(context.project, name, with_planned(text, planned), base=with_planned(text, page.planned))
        context.notice("The story bible is saved. Regenerate the outline if it should follow.")


def _save_edited(context: Context, text: str, shown: str) -> None:
    problem = "That outline is empty, so it was not saved. Each part starts with a line like `## Title`."
    if parse_outline(text).units:
        try:
            return files.write(context.project.folder / "outline.md", text, replacing=shown)
        except Conflict:
            problem = "outline.md was saved by something else while you edited, and is left as it is."
    kept = f" What you typed is in {keep_outline(context.project, text)}." if text.strip() else ""
    context.notice(problem + kept, "warn")


def _unit(project: Project, found: Blueprint, before: list[Unit]) -> Unit:
    plan, number = project.plan, len(before) + 1
    share = (
        max(0, plan.words - sum(unit.words for unit in before)) // (plan.units - len(before))
        or plan.words // plan.units
    )
    words = (
        share if number == plan.units else min(max(found.target_words or share, round(0.7 * share)), round(1.3 * share))
    )
    return Unit(
        "",
        without_number(one_line(found.title)),
        purpose=found.purpose,
        beats=tuple(found.beats),
        cast=tuple(found.cast),
        viewpoint=found.viewpoint or "",
        setup=found.setup or "",
        payoff=found.payoff or "",
        emotion=found.emotion or "",
        depends_on=tuple(before[n - 1].id for n in dict.fromkeys(found.depends_on) if 1 <= n < number),
        words=words,
        counterargument=number == _answers_objection(project),
    )


def _answers_objection(project: Project) -> int:
    """The number of the unit that must answer the counterargument, or 0."""
    return max(1, project.plan.units - 1) if project.plan.section("Counterargument") else 0


def _guidance(project: Project) -> str:
    wishes = [*project.state.outline_guidance, *(i.text for i in project.instructions if not i.unit)]
    guidance = "\n- ".join(["## The author's guidance, which outranks the plan", *wishes]) if wishes else ""
    return joined([*map(str, outline_notes(project)), guidance])


def _about(context: Context, first: int) -> tuple[str, ...]:
    """What the planner is told before it plans from that unit on."""
    project, plan = context.project, context.project.plan
    guides = [str(section) for specialist in context.specialists for section in specialist.planning()]
    earlier = [
        f"{u.number}. {u.title}: {context.canon.summary(u).text[:500] or u.purpose}" for u in project.units[-_RECALLED:]
    ]
    arcs, hint = arcs_near(project, first), project.state.outline_hint
    return (
        joined([str(the_plan(plan)), *guides]),
        joined(["## What comes before", "\n".join(earlier)]) if earlier else "",
        f"## This arc and its neighbours\n{arcs}" if arcs else "",
        f"## An editor's note\n{hint}" if hint else "",
        _guidance(project),
    )


def _call(context: Context, first: int, last: int, *, again: bool) -> Call:
    project, plan = context.project, context.project.plan
    objection = _answers_objection(project)
    parts = (
        *_about(context, first),
        prompt("outline_detailed") if context.settings.pace == "fast" else "",
        prompt("outline_again", noun=plan.noun, first=first) if again else "",
        prompt(
            "outline",
            noun=plan.noun,
            total=plan.units,
            share=plan.words // plan.units,
            first=first,
            last=last,
            shape=prompt("outline_story" if plan.fiction else "outline_thesis", noun=plan.noun),
            duty=f"Number {objection} must meet the counterargument head on. " if first <= objection <= last else "",
        ),
    )
    limit, take = 1500 + 450 * (last - first + 1), project.state.outline_take
    return Call("planner", "outline", prompt("planner"), parts, limit, attempt=take, temperature=0.7)
