"""The rest of the interview, for a run that will not stop: what only this topic raises, and the byline."""

from contextlib import suppress
from functools import partial

from msgspec.structs import replace
from pydantic import BaseModel

from ...domain.assets import prompt
from ...domain.book import Plan
from ...domain.errors import Unreadable
from ...domain.fingerprints import digest
from ...domain.questions import Question
from ...hosts.calls import Call
from ...hosts.replies import upto
from ...text.harmless import harmless
from ...text.paragraphs import one_line
from ..context import Context
from ..draft.briefing import the_plan
from ..finish.matter import ask_for_facts

_MOST = 4
_BRIEF = "The author's brief"


class _Asked(BaseModel):
    question: str = upto(200, min_length=1)
    default: str = upto(200, default="")


class Interview(BaseModel):
    questions: list[_Asked] = upto(_MOST)


async def finish_interview(context: Context) -> None:
    """Put the planner's questions to the author. Each answer joins the brief in `plan.md` as it is given."""
    project = context.project
    if not context.author.present or project.demo or project.state.deliver is None:
        return
    for asked in await _questions(context):
        question = one_line(harmless(asked.question))
        if question in project.plan.body:
            continue
        default = one_line(harmless(asked.default))
        if answer := one_line((await context.author.ask(Question(question, default=default))).text) or default:
            project.change_plan(partial(_with_answer, f"- {question} Answer: {harmless(answer)}"))
    await ask_for_facts(context.home, project, context.author)


def _with_answer(line: str, plan: Plan) -> Plan:
    gap = "\n" if plan.section(_BRIEF) else f"\n\n## {_BRIEF}\n\n"
    return replace(plan, body=f"{plan.body.rstrip()}{gap}{line}")


async def _questions(context: Context) -> list[_Asked]:
    plan = context.project.plan
    task = prompt("interview", kind=plan.mode, most=_MOST)
    # The answers change the plan, and a resumed interview must still get the same questions.
    basis = digest(plan.section("Topic"))
    call = Call("planner", "interview", prompt("planner"), (str(the_plan(plan)), task), basis=basis)
    with suppress(Unreadable):
        return (await context.models.structured(call, Interview)).questions[:_MOST]
    context.notice("The planner's questions could not be read, so it goes on from what you have said.", "warn")
    return []
