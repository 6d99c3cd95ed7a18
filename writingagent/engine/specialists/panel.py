"""An optional panel of critics, each with one lens. A fault blocks only when most of them fail the draft."""

from contextlib import suppress

from msgspec.structs import replace
from pydantic import BaseModel

from ...domain.anchors import Anchor
from ...domain.assets import prompt
from ...domain.critique import Check, Finding
from ...domain.errors import Unreadable
from ...hosts.calls import Call
from ...hosts.quoting import located
from ...hosts.replies import upto
from ...text.tags import tagged
from ..draft.desk import Desk
from .base import Specialist


class Opinion(BaseModel):
    quote: str = upto(300, default="")
    problem: str = upto(300, default="")
    fix: str = upto(300, default="")
    passes: bool


class Panel(Specialist):
    async def verify(self, desk: Desk, text: str) -> list[Check]:
        if not self.context.settings.critique_panel:
            return []
        lenses, models = prompt("panel_lenses").split("\n"), self.context.models

        async def judge(call: Call) -> Finding | None:
            opinion = await models.structured(call, Opinion)
            if opinion.passes:
                return None
            [(quote, found)] = (
                await located(models, text, [(opinion.problem, opinion.quote)], call) if opinion.quote else [("", True)]
            )
            return Finding("substance", opinion.problem, Anchor(quote), opinion.fix, verified=found)

        async def member(seat: int) -> Finding | None:
            with suppress(Unreadable):
                task = prompt("panel", lens=lenses[seat])
                return await desk.ask(
                    judge, "critic", "panel", tagged("draft", text), task, variant=seat, temperature=0.3
                )
            return Finding("substance", "A member of the panel could not check this draft.", blocking=False)

        found = [finding for finding in await self.context.together(*map(member, range(len(lenses)))) if finding]
        against = sum(finding.blocking for finding in found)
        findings = tuple(replace(finding, blocking=finding.blocking and 2 * against > len(lenses)) for finding in found)
        return [Check("substance", findings, f"panel {len(lenses) - against} to {against}")]
