"""Thinking the whole piece through in free prose, before anything is fitted to a form."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Literal

from msgspec.structs import replace
from pydantic import BaseModel

from ...domain.assets import prompt
from ...domain.book import Plan
from ...domain.errors import Overflow, Unreadable
from ...domain.views import counted
from ...hosts.calls import Call
from ...hosts.replies import upto
from ...text.counting import count_tokens, count_words
from ...text.language import language_name
from ...text.tags import tagged
from ..context import Context
from ..draft.briefer import TOKENS_PER_WORD
from .arcs import LONGEST_ARC, spans

_SETTLED = re.compile(r"<settled>(.*?)(?:</settled>|\Z)", re.S)
_FEWEST_WORDS, _MOST_WORDS = 300, 4000
_ROOM_TO_REASON = 4000


class _Fault(BaseModel):
    problem: str = upto(700)
    fix: str = upto(700, default="")


class PlanJudgement(BaseModel):
    findings: list[_Fault] = upto(6)
    verdict: Literal["approve", "revise"] = "approve"


async def thought_through(context: Context, brief: Sequence[str], *, fiction: bool) -> str:
    """Return the story or argument as it is settled, once a critic has read it and it has been mended."""
    plan, kind = context.project.plan, "story" if fiction else "thesis"
    words, language = await _length(context, brief), language_of(plan)
    grain = f"what happens in each {plan.noun}"
    if plan.units > LONGEST_ARC:
        grain = "what happens in each of these stretches, " + ", ".join(f"{s[0]}–{s[-1]}" for s in spans(plan.units))
    settle = prompt(f"settle_{kind}", count=counted(plan.units, plan.noun), grain=grain)
    task = prompt(f"think_{kind}", noun=plan.noun, language=language, settle=settle)
    story = await _settled(context, "think", (*brief, task), words, 1.0)
    shown = *brief, tagged("plan", story)
    with suppress(Unreadable, Overflow):
        task = prompt("plan_review", lens=prompt(f"plan_review_{kind}"), language=language)
        call = Call("critic", "plan_review", prompt("planner"), (*shown, task), _ROOM_TO_REASON, temperature=0.3)
        if faults := (await context.models.structured(call, PlanJudgement)).findings:
            notes = "\n".join(["## The editor's notes", *(f"- {fault.problem} {fault.fix}" for fault in faults)])
            length = max(_FEWEST_WORDS, round(count_words(story), -2))
            story = await _settled(context, "plan_mend", (*shown, notes, prompt("plan_mend")), length, 0.7)
        return story
    context.notice("The plan could not be put to a critic, so it stands as it was first made.", "warn")
    return story


def language_of(plan: Plan) -> str:
    return language_name(plan.language) or "the language in which the topic is written"


async def _settled(context: Context, step: str, parts: tuple[str, ...], words: int, temperature: float) -> str:
    limit = round(2 * words * TOKENS_PER_WORD) + _ROOM_TO_REASON
    call = Call("planner", step, prompt("planner"), (*parts, f"Take about {words} words."), limit)
    text = (await context.models.prose(replace(call, temperature=temperature), most_words=3 * words)).text
    return (_SETTLED.findall(text) or [text])[-1].strip() or text


async def _length(context: Context, brief: Sequence[str]) -> int:
    """It grows as the root of the piece's length. What is settled goes into every prompt, so a small window caps it."""
    words, settings = context.project.plan.words, context.settings
    hurried = settings.cost_mode == "budget" or settings.pace == "fast"
    wanted = min(400 + 12 * words**0.5, words, _MOST_WORDS) / (2 if hurried else 1)
    window = min(await context.models.window("planner"), await context.models.window("writer"))
    room = (window - sum(map(count_tokens, brief))) / 10 / TOKENS_PER_WORD
    return max(_FEWEST_WORDS, int(round(min(wanted, room), -2)))
