"""Five judged dimensions, each held to quotes, beside what code can measure."""

import asyncio
from typing import Literal, get_args

from msgspec.structs import replace
from pydantic import BaseModel, Field

from ...domain.anchors import Remark
from ...domain.assets import prompt
from ...domain.errors import Overflow
from ...domain.views import counted
from ...hosts.calls import Call
from ...hosts.replies import upto
from ...publish.assembly import language_of
from ...publish.measures import measures
from ...publish.reports import Report, saved
from ...text.fitting import cut
from ...text.language import language_name
from ...text.paragraphs import joined, one_line
from ..context import Context
from .portions import ANSWER_TOKENS, Portion, pinned, portions

Dimension = Literal["insight", "clarity", "structure", "evidence", "persuasiveness"]
_AT_ONCE = 4


class _Judgement(BaseModel):
    dimension: Dimension
    strength: bool = False
    unit: int = 0
    quote: str = upto(300, default="")
    note: str = upto(300)
    fix: str = upto(300, default="")


class Evaluation(BaseModel):
    judgements: list[_Judgement] = upto(10)
    insight: int = Field(ge=1, le=5)
    clarity: int = Field(ge=1, le=5)
    structure: int = Field(ge=1, le=5)
    evidence: int = Field(ge=1, le=5)
    persuasiveness: int = Field(ge=1, le=5)


async def evaluate(context: Context) -> Report:
    """Judge every part of the piece. A dimension's score is the mean over the parts, weighted by their length."""
    project, plan = context.project, context.project.plan
    rubric = prompt("evaluate_story" if plan.fiction else "evaluate_thesis")
    system = prompt(
        "evaluate", genre=plan.genre or "its kind", rubric=rubric, language=language_name(language_of(project))
    )
    told = [f"{u.number}. {u.title}: {one_line(context.canon.summary(u).text or u.purpose)}" for u in project.units]
    room = min(3000, await context.models.window("critic") // 8)
    shape = joined(
        [
            cut(f"Title: {plan.title}\nAudience: {plan.audience}\nIt sets out to do this: {plan.goal}", room // 3),
            "The whole piece, in outline:\n"
            + cut("\n".join(cut(line, max(12, room // len(told))) for line in told), room),
        ]
    )
    task, turns = prompt("evaluate_task"), asyncio.Semaphore(_AT_ONCE)
    judged: list[tuple[Portion, Evaluation, list[Remark]]] = []

    async def judge(portion: Portion) -> None:
        call = Call("critic", "evaluate", system, (shape, portion.text, task), ANSWER_TOKENS, temperature=0.2)
        try:
            async with turns:
                answer = await context.models.structured(call, Evaluation)
        except Overflow:
            await context.together(*map(judge, portion.halves()))
            return
        points = [
            replace(
                point,
                kind=f"{j.dimension.capitalize()}: {'strong' if j.strength else 'weak'}",
                fix="" if j.strength else j.fix,
            )
            for j, point in zip(answer.judgements, await pinned(context, portion, answer.judgements, call), strict=True)
        ]
        judged.append((portion, answer, points))

    await context.together(*map(judge, await portions(context, system + shape + task)))
    total = sum(portion.tokens + 1 for portion, _, _ in judged)
    scores = {
        name: round(sum(getattr(answer, name) * (portion.tokens + 1) for portion, answer, _ in judged) / total, 1)
        for name in get_args(Dimension)
    }
    # The weakest dimension comes first, since that is where the work is.
    weakness = {
        point: scores[judgement.dimension]
        for _, answer, found in judged
        for judgement, point in zip(answer.judgements, found, strict=True)
    }
    points = sorted(
        (point for _, _, found in judged for point in found), key=lambda p: (weakness[p], p.kind, p.unit, p.text)
    )
    summary = (
        f"Judged against published work, in {counted(len(judged), 'portion')}. These scores are a model's opinion."
    )
    computed = await asyncio.to_thread(measures, context.home, project, context.settings)
    return saved(project, "eval", Report("Evaluation", summary, tuple(points), scores, computed))
