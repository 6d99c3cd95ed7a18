"""Planning the rest of a book that is partly written, from what it already says."""

from msgspec.structs import replace

from ...brain.outline import ARC
from ...domain.assets import prompt
from ...domain.events import FilesChanged
from ...hosts.calls import Call
from ...text.counting import count_tokens
from ...text.language import language_name
from ...text.paragraphs import ending, joined, one_line
from ...text.tags import tagged
from ..context import Context
from .arcs import spans, without_arcs
from .directions import StoryPlan, ThesisPlan, is_planned, plan_sections
from .outline import keep_outline

_REPLY = 4000
_SAMPLE = 3000


async def plan_the_rest(context: Context, more: int, words: int, direction: str) -> None:
    """Lengthen the plan by `more` units and `words` in all, first inferring it from the text if there is none.

    `direction` guides this planning and the outlining that follows, and no more.
    """
    project = context.project
    guidance = [one_line(direction)] if direction.strip() else []
    if not is_planned(project.plan):
        await _infer_plan(context, more, guidance)
    total = len(project.units) + more
    written = {unit.id: chapter.words for unit, chapter in project.manuscript.chapters()}
    with project.writing():
        # What is written counts as it stands, so that new units share only the new words.
        project.change_outline(lambda units: [replace(u, words=written.get(u.id, u.words)) for u in units])
        _describe_written_arcs(context, total)
        with project.changing_state() as state:
            state.outlined = state.outline_accepted = False
            state.outline_guidance, state.outline_hint = guidance, ""
        length = sum(unit.words for unit in project.units) + words
        project.change_plan(lambda plan: replace(plan, units=total, words=length))
    context.emit(FilesChanged())


async def _infer_plan(context: Context, more: int, guidance: list[str]) -> None:
    project, plan = context.project, context.project.plan
    context.began("planning")
    room = await context.models.window("planner") - _REPLY - 1200
    last = ending(project.manuscript.chapters()[-1][1].text, min(_SAMPLE, max(300, room // 2)))
    standing = [instruction.text for instruction in project.instructions if not instruction.unit]
    wishes = [f"- {wish}" for wish in (*guidance, *standing)]
    language = language_name(plan.language) or "the language of the manuscript"
    parts = (
        joined([f"Title: {plan.title}", plan.body]),
        f"## What is written, by {plan.noun}\n{_story_so_far(context, min(room - count_tokens(last), 12_000))}",
        "## Its last lines\n" + tagged("text", last),
        joined(["## The author's wishes for the rest", "\n".join(wishes)]) if wishes else "",
        prompt("plan_written", noun=plan.noun, more=more),
        prompt("plan_story" if plan.fiction else "plan_thesis", language=language),
    )
    call = Call("planner", "plan", prompt("planner"), parts, _REPLY, temperature=0.4)
    found = await context.models.structured(call, StoryPlan if plan.fiction else ThesisPlan)
    project.change_plan(
        lambda plan: replace(
            plan,
            genre=plan.genre or one_line(found.genre),
            audience=plan.audience or one_line(found.audience),
            body=joined([plan.body, *plan_sections(found)]),
        )
    )


def _story_so_far(context: Context, tokens: int) -> str:
    """Every unit's summary, cut evenly to fit. If they are too many for that, an even sample that keeps both ends."""
    lines = [f"{u.number}. {u.title}: {context.canon.summary(u).text or u.purpose}" for u in context.project.units]
    most = max(2, tokens // 40)
    if len(lines) > most:
        lines = [lines[round(n * (len(lines) - 1) / (most - 1))] for n in range(most)]
    share = min(1, max(tokens, 100) / max(1, count_tokens("\n".join(lines))))
    return "\n".join(line[: max(60, int(len(line) * share))] for line in lines)


def _describe_written_arcs(context: Context, total: int) -> None:
    """Arcs that have begun are described from their summaries, so that the planner invents nothing about them."""
    units = context.project.units
    ranges = spans(total)
    arcs: list[str] = []
    for number, span in enumerate(ranges, 1):
        if len(ranges) > 1 and span[0] <= len(units):
            last = units[min(span[-1], len(units)) - 1]
            latest = one_line(context.canon.summary(last).text or last.purpose or last.title)[:500]
            arcs.append(
                f"- Arc {number}, numbers {span[0]} to {span[-1]}: Fixed as far as {last.number}, where: {latest}"
            )
    if arcs or ARC.search(context.project.outline.preamble):
        keep_outline(context.project)
        context.project.change_preamble(lambda text: joined([without_arcs(text), "\n".join(arcs)]))
