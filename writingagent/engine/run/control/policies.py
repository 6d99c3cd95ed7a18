"""Policies. Each picks one of the legal actions, the first of which is always the fixed order's."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from msgspec import Struct
from pydantic import BaseModel, Field

from ....domain.assets import prompt
from ....domain.errors import Overflow, Unreadable
from ....hosts.calls import Call
from ....hosts.replies import upto
from ...context import Context
from ...specialists.outcomes import gathering_helps
from ...status import first_critique

_EXPLORE_EVERY = 3


class Situation(Struct, frozen=True):
    """`legal` maps actions to what they do. `basis` names this moment for the journal, and `report` describes it."""

    legal: dict[str, str]
    unit: int
    basis: str
    report: Callable[[], str]
    gathered: int = 0

    @property
    def default(self) -> str:
        return next(iter(self.legal))


class Move(Struct, frozen=True):
    action: str
    reason: str
    detail: str = ""


async def fixed_order(context: Context, situation: Situation) -> Move:
    return Move(situation.default, "It is next in the fixed order.")


async def by_model(context: Context, situation: Situation) -> Move:
    class Chosen(BaseModel):
        reason: str = upto(200, default="")
        # Any word is accepted here, so that an illegal pick falls back at once rather than being asked again.
        action: str = Field(json_schema_extra={"enum": list[Any](situation.legal)})
        detail: str | None = upto(300, default=None)

    legal = "\n".join(f"- {action}: {meaning}" for action, meaning in situation.legal.items())
    parts = situation.report(), f"## Legal actions, the usual one first\n{legal}"
    with suppress(Unreadable, Overflow):
        call = Call("controller", "control", prompt("control"), parts, 1500, basis=situation.basis, temperature=0.2)
        chosen = await context.models.structured(call, Chosen)
        return Move(chosen.action, chosen.reason, chosen.detail or "")
    return Move(situation.default, "The policy's answer could not be read, so the fixed order applies.")


async def by_past_outcomes(context: Context, situation: Situation) -> Move:
    if "consolidate" in situation.legal and _last_went_against_canon(context):
        return Move("consolidate", "The last draft went against canon, so the whole is checked early.")
    fiction = context.project.plan.fiction
    gather = "read_canon" if fiction else "research"
    if gather not in situation.legal or situation.gathered:
        return await fixed_order(context, situation)
    helps = gathering_helps(context.home.user_folder, fiction)
    if helps is None:
        trying = situation.unit % _EXPLORE_EVERY == 0
        return Move(
            gather if trying else situation.default,
            "Undecided on so few outcomes" + (", so this one tries it." if trying else "."),
        )
    return Move(
        gather if helps else situation.default, f"Gathering first has {'' if helps else 'not '}helped drafts pass."
    )


def _last_went_against_canon(context: Context) -> bool:
    critique = first_critique(context.project, context.project.manuscript.chapters()[-1][0])
    return critique is not None and any(finding.contradicts for finding in critique.blocking)


POLICIES: dict[str, Callable[[Context, Situation], Awaitable[Move]]] = {
    "pipeline": fixed_order,
    "llm": by_model,
    "trace": by_past_outcomes,
}
