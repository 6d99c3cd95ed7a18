"""What the controller looked up for a unit, and whether the unit then passed first time."""

from pathlib import Path

from ...brain import files
from ...brain.project import Project
from ...domain.book import Section, Unit
from ...text.counting import count_tokens
from ..status import passed_first_time
from .base import Specialist
from .outcomes import Outcome, record_outcome


def gathered_path(project: Project, unit: Unit) -> Path:
    return project.run_folder / "gathered" / f"{unit.id}.json"


def gathered(project: Project, unit: Unit) -> list[Section]:
    return files.load(gathered_path(project, unit), list[Section]) or []


class Lookups(Specialist):
    async def briefing(self, unit: Unit, room: int) -> list[Section]:
        return [section for section in gathered(self.project, unit) if (room := room - count_tokens(str(section))) >= 0]

    async def committed(self, unit: Unit) -> None:
        project = self.project
        if not project.demo:
            outcome = Outcome(
                f"{project.id}/{unit.id}",
                project.plan.fiction,
                bool(gathered(project, unit)),
                passed_first_time(project, unit),
            )
            record_outcome(self.context.home.user_folder, outcome)
