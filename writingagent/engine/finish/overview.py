"""A piece of any length, told briefly enough for one prompt."""

from math import ceil

from msgspec.structs import replace

from ...hosts.routes import Role
from ...research.marks import without_marks
from ...text.counting import count_tokens
from ...text.fitting import cut
from ...text.paragraphs import joined, one_line
from ...text.tags import tagged
from ..context import Context
from ..draft.briefing import the_plan

_MOST_TOKENS = 12_000


async def overview(context: Context, role: Role, *, planned: bool = False, public: bool = False) -> str:
    """Return the plan, then the text itself if it fits, else each unit's summary cut to an equal share.

    With `planned`, each unit is told by its blueprint, so that the answer is the same before and after it is written.
    With `public`, the plan's body is withheld, since the answer is published as it comes.
    """
    project = context.project
    room = min(_MOST_TOKENS, await context.models.window(role) // 2)
    plan = cut(str(the_plan(replace(project.plan, body="") if public else project.plan)), room // 3)
    room -= count_tokens(plan)
    if planned:
        told = [
            (unit, unit.purpose or context.canon.summary(unit).text or project.manuscript.text(unit))
            for unit in project.units
        ]
    else:
        told = [(unit, chapter.text) for unit, chapter in project.manuscript.chapters()]
        if sum(count_tokens(text) for _, text in told) > room:
            told = [(unit, context.canon.summary(unit).text or text) for unit, text in told]
    # With more units than there is room for, an even spread of them stands for the rest.
    told = told[:: ceil(len(told) * 40 / max(40, room)) or 1]
    told = [(unit, without_marks(text)) for unit, text in told]
    lines = [cut(f"{unit.number}. {unit.title}: {one_line(text)}", room // len(told)) for unit, text in told]
    total = sum(count_tokens(text) for _, text in told)
    whole = [f"{unit.number}. {unit.title}\n{text}" for unit, text in told]
    return joined([plan, tagged("piece", joined(whole if total <= room else lines))])
