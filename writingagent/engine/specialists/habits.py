"""What the critic keeps finding in this book is put to the writer, so that it need not be patched every time."""

from ...domain.assets import prompt
from ...domain.book import Section, Unit
from ...learning.recurrence import habits
from ...text.counting import count_tokens
from .base import Specialist


class Habits(Specialist):
    async def briefing(self, unit: Unit, room: int) -> list[Section]:
        faults = habits(self.project, unit) if self.context.settings.learn else []
        text = "\n- ".join([prompt("habits", noun=self.project.plan.noun), *(fault.problem for fault in faults)])
        section = Section("Faults that keep coming back", text, "the critic found each more than once in this book")
        return [section] if faults and count_tokens(str(section)) <= room else []
