"""The record of the controller's decisions."""

from ....brain import files
from ....brain.project import Project
from ....domain.events import Event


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


def decisions(project: Project) -> list[Decided]:
    return list(files.records(project.run_folder / "trace.jsonl", Decided))


def record(project: Project, decided: Decided) -> None:
    files.append(project.run_folder / "trace.jsonl", decided)
