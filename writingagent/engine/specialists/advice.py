"""What the critic advised about the latest units is put to the writer of the next."""

from ...domain.assets import prompt
from ...domain.book import Section, Unit
from ...text.counting import count_tokens
from ...text.paragraphs import one_line
from ...text.terms import overlap, stems
from .base import Specialist

_LOOKED_BACK, _MOST = 3, 5
_ALIKE = 0.5


class Advice(Specialist):
    async def briefing(self, unit: Unit, room: int) -> list[Section]:
        advice = self._advice(unit)
        while advice:
            text = "\n- ".join([prompt("review_advice", noun=self.project.plan.noun), *advice])
            section = Section("The editor's advice", text, "the critic's nits on the latest units")
            if count_tokens(str(section)) <= room:
                return [section]
            advice.pop()
        return []

    def _advice(self, unit: Unit) -> list[str]:
        """Return it latest first. Only units committed when this one was begun count, so a resumed run asks alike."""
        progress = self.project.progress(unit)
        settled = self.project.units[: progress.as_of if progress else unit.number - 1]
        kept: list[str] = []
        for earlier in reversed(settled[-_LOOKED_BACK:]):
            for line in self._given(earlier):
                if not any(overlap(stems(line), stems(other)) > _ALIKE for other in kept):
                    kept.append(line)
        return kept[:_MOST]

    def _given(self, unit: Unit) -> list[str]:
        """A patch mends only what blocks, so the nits on the text before it still hold."""
        history = self.project.history(unit)
        versions = history.lineage(history.head.number) if history.head else ()
        findings = (finding for version in versions if version.critique for finding in version.critique.findings)
        return [one_line(f.fix) for f in findings if f.fix.strip() and f.verified and not f.blocking and not f.rule]
