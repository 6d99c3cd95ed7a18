"""A sceptical cold read. The reader is shown no plan and no canon: only the text, and their own memory of it."""

from typing import Literal

from msgspec.structs import replace
from pydantic import BaseModel

from ...domain.anchors import Remark
from ...domain.assets import prompt
from ...domain.errors import Overflow
from ...domain.views import Action, counted
from ...hosts.calls import Call
from ...hosts.replies import upto
from ...publish.assembly import language_of
from ...publish.reports import Report, saved
from ...text.fitting import cut
from ...text.language import language_name
from ..context import Context
from .portions import ANSWER_TOKENS, WHOLE, pinned, portions

_TOP_FIX = "The one fix that matters most"
PRAISE = "What held me"
_HEADINGS = {
    "bored": "Where I got bored", "doubted": "Where I stopped believing it", "lost": "Where I was lost",
    "foresaw": "What I saw coming", "missing": "What I wanted and did not get", "gripped": PRAISE,
}  # fmt: skip
_MEMORY_TOKENS = 600


class _Reaction(BaseModel):
    kind: Literal["bored", "doubted", "lost", "foresaw", "missing", "gripped"]
    unit: int = 0
    quote: str = upto(300, default="")
    note: str = upto(400)
    fix: str = upto(400, default="")
    harm: int = 1


class TableRead(BaseModel):
    reactions: list[_Reaction] = upto(8)
    memory: str = upto(1800, default="")
    impression: str = upto(700)


async def table_read(context: Context, persona: str = "") -> Report:
    """Read the piece from its first word to its last, and save the report."""
    project, plan = context.project, context.project.plan
    usual = f"one of its intended readers ({plan.audience})" if plan.audience else "a demanding general reader"
    reader = persona.strip() or usual
    language = language_name(language_of(project))
    system = prompt("tableread", reader=reader, title=plan.title, noun=plan.noun, language=language)
    task = "tableread_story" if plan.fiction else "tableread_task"
    waiting = await portions(context, system + prompt(task, place=""), WHOLE)
    points: list[Remark] = []
    memory = impression = ""
    read = 0
    finished = len(project.manuscript.chapters()) == len(project.units)
    while waiting:
        portion = waiting.pop(0)
        place = "More follows." if waiting else "This is the end." if finished else "The rest is not written yet."
        earlier = f"What you remember of the earlier pages:\n{memory}" if memory else "You are at the beginning."
        call = Call("critic", "tableread", system, (earlier, portion.text, prompt(task, place=place)), ANSWER_TOKENS)
        context.notice(f"Reading from {plan.noun} {portion.passages[0][0].number}.")
        try:
            answer = await context.models.structured(call, TableRead)
        except Overflow:
            waiting[:0] = portion.halves()
            continue
        for reaction, point in zip(
            answer.reactions, await pinned(context, portion, answer.reactions, call), strict=True
        ):
            fix = reaction.fix if reaction.kind != "gripped" else ""
            points.append(replace(point, kind=_HEADINGS[reaction.kind], fix=fix, weight=reaction.harm))
        memory = cut(answer.memory, _MEMORY_TOKENS) or memory
        impression = answer.impression
        read += 1
    points.sort(key=lambda point: list(_HEADINGS.values()).index(point.kind))
    if top := max((p for p in points if p.fix and p.unit), key=_urgency, default=None):
        points = [replace(top, kind=_TOP_FIX), *(point for point in points if point is not top)]
    steps = (Action("Apply the top fix", "tableread", {"as_": persona, "apply": True}),) if top else ()
    notes = (f"Read as {reader.rstrip('.')}, in {counted(read, 'portion')}.",)
    report = Report("Table read", impression, tuple(points), notes=notes, next=steps, top=top)
    return saved(project, "tableread", report)


def _urgency(point: Remark) -> tuple[bool, int, int]:
    """Of two faults that do equal harm, the earlier loses more readers."""
    return point.verified, point.weight, -point.unit
