"""The record of the controller's decisions, and of how gathering first has paid off."""

from pathlib import Path

from msgspec import Struct

from ...brain import files
from ...brain.project import Project
from ...domain.events import Event

_ENOUGH = 8
_WORTH_IT = 0.1


class Decided(Event, frozen=True):
    """`usd` is what the decision and its action cost, with whatever ran beside them."""

    at: str
    policy: str
    action: str
    unit: int
    reason: str
    usd: float | None = 0.0

    def sentence(self) -> str:
        return (
            ""
            if self.policy == "pipeline"
            else f"The controller chose to {self.action.replace('_', ' ')}: {self.reason}"
        )


class Outcome(Struct, frozen=True):
    unit: str
    fiction: bool
    gathered: bool
    first_pass: bool


def decisions(project: Project) -> list[Decided]:
    return list(files.records(project.run_folder / "trace.jsonl", Decided))


def record(project: Project, decided: Decided) -> None:
    files.append(project.run_folder / "trace.jsonl", decided)


def record_outcome(user_folder: Path, outcome: Outcome) -> None:
    files.append(user_folder / "run" / "outcomes.jsonl", outcome)


def gathering_helps(user_folder: Path, fiction: bool) -> bool | None:
    """Whether units pass first time more often after gathering, or None while the data is thin."""
    first = {o.unit: o for o in reversed(list(files.records(user_folder / "run" / "outcomes.jsonl", Outcome)))}
    arms = [
        [o.first_pass for o in first.values() if (o.fiction, o.gathered) == (fiction, arm)] for arm in (True, False)
    ]
    if min(map(len, arms)) < _ENOUGH:
        return None
    with_it, without = ((sum(arm) + 1) / (len(arm) + 2) for arm in arms)
    return with_it - without >= _WORTH_IT
