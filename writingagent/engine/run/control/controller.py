"""The loop's one decision point: what is legal, what the policy picks, and the trace of it."""

from collections.abc import Awaitable, Callable
from typing import Any

from msgspec.structs import replace

from ....brain import files
from ....brain.history import now
from ....canon.report import open_contradictions
from ....domain.book import Section
from ....domain.fingerprints import digest, digest_of
from ....domain.views import dollars
from ...context import Context
from ...draft.briefing import blueprint
from ...draft.desk import Desk
from ...draft.lookups import use_tool
from ...plan.outline import missing
from ...specialists.lookups import gathered, gathered_path
from . import trace
from .actions import OPTIONS, weakest
from .policies import POLICIES, Move, Situation

_GATHERING = {
    "research": "look something up in the sources; give the query",
    "read_canon": "look something up in canon; give the query",
}
_OFFERED = {"pipeline": (), "llm": tuple(OPTIONS), "trace": ("consolidate",)}
_MOST_GATHERED = 3
_NEARLY_SPENT = 0.8


class Controller:
    def __init__(self, context: Context) -> None:
        self.context, self.project = context, context.project

    async def step(self, usual: str, unit: int, do_usual: Callable[[], Awaitable[None]]) -> str:
        """Take one action between units and return its name. `usual` is the fixed order's: draft or finish."""
        project, done = self.project, len(self.project.manuscript.paths())
        # For each action taken, how many units were committed at the time.
        taken = project.state.actions
        legal = {usual: "write the next unit" if usual == "draft" else "close the book"}
        if (offered := _OFFERED[self.context.settings.controller]) and not self._nearly_spent():
            left = len(project.units) + missing(project) - done
            fresh = {
                name: o
                for name, o in OPTIONS.items()
                if name in offered and done not in taken.get(name, []) and len(taken.get(name, [])) < o.most
            }
            legal |= {name: option.meaning for name, option in fresh.items() if option.legal(self.context, done, left)}

        async def act(move: Move) -> None:
            if move.action == usual:
                return await do_usual()
            await OPTIONS[move.action].do(self.context, move.detail)
            with project.changing_state() as state:
                state.actions.setdefault(move.action, []).append(done)

        return await self._decide(Situation(legal, unit, digest_of((done, taken, legal)), self._report), act)

    async def gather(self, desk: Desk) -> None:
        """Let the policy look things up before a unit is drafted."""
        unit = desk.unit

        async def act(move: Move) -> None:
            if move.action != "draft":
                query = move.detail or f"{unit.purpose} {' '.join(unit.beats)}"
                found = Section(
                    f"Looked up beforehand: {query[:200]}", await use_tool(desk, move.action, query), move.reason
                )
                files.save(gathered_path(self.project, unit), [*gathered(self.project, unit), found])

        def report() -> str:
            found = [str(section) for section in gathered(self.project, unit)]
            return "\n\n".join([f"## About to be drafted\n{blueprint(unit, self.project.plan)}", *found])

        while (
            self.context.settings.controller != "pipeline"
            and (count := len(gathered(self.project, unit))) < _MOST_GATHERED
        ):
            legal = {"draft": "start writing it"} | _GATHERING
            if (
                await self._decide(
                    Situation(
                        legal, unit.number, digest(unit.id, blueprint(unit, self.project.plan), count), report, count
                    ),
                    act,
                )
                == "draft"
            ):
                break

    async def _decide(self, situation: Situation, act: Callable[[Move], Awaitable[Any]]) -> str:
        policy = self.context.settings.controller if len(situation.legal) > 1 else "pipeline"
        meter = self.context.models.meter
        before, move = meter.usd, await POLICIES[policy](self.context, situation)
        if move.action not in situation.legal:
            move = Move(
                situation.default,
                f"The policy picked {move.action[:40]!r}, which is not legal, so the fixed order applies.",
            )
        decided = trace.Decided(now(), policy, move.action, situation.unit, move.reason)
        self.context.emit(decided)
        try:
            await act(move)
        finally:
            usd = None if before is None or meter.usd is None else round(meter.usd - before, 6)
            trace.record(self.project, replace(decided, usd=usd))
        return move.action

    def _nearly_spent(self) -> bool:
        settings, meter = self.context.settings, self.context.models.meter
        caps = (meter.usd or 0, settings.max_usd), (meter.tokens, settings.max_run_tokens)
        return any(cap and used > _NEARLY_SPENT * cap for used, cap in caps)

    def _report(self) -> str:
        project = self.project
        settings = self.context.settings
        meter = self.context.models.meter
        chapters = [unit for unit, _ in project.manuscript.chapters()]
        lines = [
            f"Goal: {project.plan.goal}",
            f"Committed: {len(chapters)} of {len(project.units) + missing(project)}",
            f"Open contradictions: {len(open_contradictions(project))}",
            f"Spent: {dollars(meter.usd)}" + (f" of {dollars(settings.max_usd)}" if settings.max_usd else ""),
            f"Tokens this run: {meter.tokens}" + (f" of {settings.max_run_tokens}" if settings.max_run_tokens else ""),
        ]
        if found := weakest(self.context):
            lines.append(
                f"Weakest: {found[0].number}, scores {found[1].scores}, open findings {len(found[1].blocking)}"
            )
        lines += [f"Last written: {self.context.canon.summary(unit).text}" for unit in chapters[-1:]]
        lines += [f"Planned next: {unit.purpose}" for unit in project.units[len(chapters) : len(chapters) + 2]]
        return "## Where the piece stands\n" + "\n".join(lines)
