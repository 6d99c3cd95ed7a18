"""Drawing the bible's pages from the story, adding to them arc by arc, and developing one."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator

from ...brain import files
from ...canon.bible import authors_notes, cast_and_places, pages_section, plan_page, story_page, story_section
from ...canon.pages import with_planned
from ...canon.promises import promises
from ...canon.search import wording
from ...domain.assets import prompt
from ...domain.canon import Entity
from ...domain.changes import Change
from ...domain.errors import Overflow, Unreadable
from ...domain.events import FilesChanged
from ...domain.views import counted
from ...hosts.calls import Call
from ...hosts.replies import upto
from ...text.anchors import edits_between
from ...text.paragraphs import joined, one_line
from ...text.tags import tagged
from ..context import Context
from ..draft.briefing import the_plan
from .story import language_of

_KINDS = ("clue", "promise", "secret")
_MOST_FACTS = 80


class _Person(BaseModel):
    name: str = upto(60)
    aliases: list[str] = upto(3, default=[])
    look: str = upto(400, default="")
    voice: str = upto(400, default="")
    lines: list[str] = upto(2, default=[])
    want: str | None = upto(400, default=None)
    wound: str | None = upto(400, default=None)
    arc: str | None = upto(400, default=None)
    hides: str | None = upto(400, default=None)


class _Place(BaseModel):
    name: str = upto(60)
    description: str = upto(600, default="")


class _Knower(BaseModel):
    name: str = upto(60)
    since: int = 0


class _Entry(BaseModel):
    name: str = upto(60)
    kind: Annotated[
        Literal["clue", "promise", "secret"],
        BeforeValidator(lambda kind: str(kind).lower() if str(kind).lower() in _KINDS else "promise"),
    ] = "promise"
    detail: str = upto(500)
    passes_as: str | None = upto(300, default=None)
    plant: int | None = None
    payoff: int
    meaning: str | None = upto(400, default=None)
    known_by: list[_Knower] | None = upto(6, default=None)


class Bible(BaseModel):
    people: list[_Person] = upto(12, default=[])
    places: list[_Place] = upto(8, default=[])
    calendar: list[str] = upto(16, default=[])
    ledger: list[_Entry] = upto(20, default=[])


async def draw_bible(context: Context, brief: Sequence[str]) -> Bible:
    plan = context.project.plan
    size = f"{counted(plan.words, 'word')} in {counted(plan.units, plan.noun)}"
    return await _asked(context, brief, prompt("bible_first", size=size))


async def grow_bible(context: Context, first: int, last: int, about: Sequence[str]) -> None:
    """Add whatever a later arc needs, before it is outlined. `about` is what the outliner is to be told."""
    project = context.project
    if project.plan.fiction and story_page(context.canon) and project.state.bible_reaches < last:
        file_bible(context, await _asked(context, about, prompt("bible_more", first=first, last=last)), first)
        with project.changing_state() as state:
            state.bible_reaches = last


def file_bible(context: Context, bible: Bible, first: int = 1) -> None:
    """Put it on the pages. Nothing can be planted before unit `first`, or pay off after the last."""
    canon, total = context.canon, context.project.planned_units
    for person in (person for person in bible.people if person.name.strip()):
        fields = person.model_dump(exclude={"name", "aliases", "lines"})
        lines = [f"- {label.capitalize()}: {one_line(text)}" for label, text in fields.items() if text]
        lines[2:2] = [f"- Might say: {one_line(line)}" for line in person.lines]
        known = canon.find(person.name)
        aliases = [one_line(alias) for alias in person.aliases if alias.strip() and not canon.names().exact(alias)]
        plan_page(
            canon,
            person.name,
            "character",
            "\n".join(lines),
            {"aliases": [*(known.aliases if known else ()), *aliases]},
        )
    for place in (place for place in bible.places if place.name.strip()):
        plan_page(canon, place.name, "location", place.description)
    for entry in (entry for entry in bible.ledger if entry.name.strip()):
        payoff = min(max(entry.payoff, first), total)
        front = {"ledger": entry.kind, "plant": entry.plant and min(max(entry.plant, first), payoff), "payoff": payoff}
        known = [{"who": one_line(knower.name), "since": max(0, knower.since)} for knower in entry.known_by or ()]
        labelled = {"Detail": entry.detail, "Passes as": entry.passes_as, "Means": entry.meaning}
        text = joined([f"{label}: {one_line(words)}" for label, words in labelled.items() if words])
        plan_page(canon, entry.name, "thread", text, {k: v for k, v in (front | {"known": known}).items() if v})
    if page := story_page(canon):
        dates = [line for date in bible.calendar if (line := f"- {one_line(date)}") not in page.planned]
        if dates and not page.problem:
            calendar = "\n".join(["### Calendar" if first == 1 else f"### Calendar, from {first}", *dates])
            files.update(Path(page.path), lambda text: with_planned(text, joined([page.planned, calendar])))
    context.emit(FilesChanged())


async def developed(context: Context, page: Entity, instruction: str) -> Change:
    """Return the change that develops a page's part of the bible."""
    canon, project = context.canon, context.project
    facts = [f"- {wording(fact)}" for _, fact in canon.facts() if page.kind == "bible" or fact.entity == page.name]
    others = [other for other in (*cast_and_places(canon), *(p.page for p in promises(canon))) if other is not page]
    sections = [the_plan(project.plan), *(story_section(canon) if page.kind != "bible" else ())]
    sections += [*pages_section(others), *authors_notes(canon)]
    request = f"The author asks: {instruction}" if instruction else ""
    parts = (
        joined(list(map(str, sections))),
        "\n".join(["## What the book has established", *facts[-_MOST_FACTS:]]) if facts else "",
        tagged("page", page.planned or "(It has nothing yet.)"),
        prompt("develop", name=page.name, request=request, language=language_of(project.plan)),
    )
    # A request that was settled before is a new request.
    take = len(project.reviews.answered())
    written = await context.models.prose(Call("planner", "develop", prompt("planner"), parts, 8000, attempt=take))
    path = Path(page.path)
    text, new = files.read(path), written.text.removeprefix("<page>").removesuffix("</page>")
    edits = edits_between(text, with_planned(text, new), path.relative_to(project.folder).as_posix())
    return Change("revision", f"Develop {page.name}. {request}".strip(), edits, model=written.model, usd=written.usd)


async def _asked(context: Context, about: Sequence[str], scope: str) -> Bible:
    plan = context.project.plan
    task = prompt("bible", noun=plan.noun, scope=scope, language=language_of(plan))
    try:
        return await context.models.structured(
            Call("planner", "bible", prompt("planner"), (*about, task), 10_000), Bible
        )
    except (Unreadable, Overflow) as error:
        context.notice(f"The bible has no new pages for people, places or clues. {error}", "warn")
        return Bible()
