"""The call that judges pairs of facts."""

from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator

from ..domain.assets import prompt
from ..domain.book import Plan
from ..hosts.calls import Call
from ..hosts.models import Models
from ..hosts.replies import upto
from ..text.language import language_name
from ..text.paragraphs import joined, one_line

Verdict = Literal["fine", "contradiction", "duplicate", "change", "revelation"]


class _Check(BaseModel):
    pair: int
    reason: str = upto(200, default="")
    verdict: Annotated[Verdict, BeforeValidator(lambda value: str(value).lower())]
    shown_by: str | None = upto(160, default=None)


class Comparison(BaseModel):
    checks: list[_Check] = upto(48)


async def verdicts(models: Models, plan: Plan, pairs: list[str]) -> dict[int, tuple[Verdict, str, str]]:
    """Return the verdict, its reason and the words that show it for each pair, by number, that is anything but fine."""
    if not pairs:
        return {}
    system = prompt("compare", noun=plan.noun, language=language_name(plan.language) or "the language of the facts")
    found = await models.structured(Call("auditor", "compare", system, (joined(pairs),), temperature=0), Comparison)
    return {
        check.pair: (check.verdict, one_line(check.reason) or "These cannot both be true.", check.shown_by or "")
        for check in found.checks
    }
