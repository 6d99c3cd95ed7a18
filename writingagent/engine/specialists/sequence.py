"""A draft against the units before it: text told over again, and a tense or person that has changed."""

from functools import lru_cache

from ...craft import grammar
from ...craft.prose import Prose
from ...domain.anchors import Anchor
from ...domain.critique import Check, Finding
from ...text.counting import count_words
from ...text.language import base_code
from ...text.paragraphs import paragraphs
from ...text.quotes import normalised
from ..draft.desk import Desk
from .base import Specialist

# A shorter paragraph may be a refrain, or a line that is quoted on purpose.
_FEWEST_WORDS = 25
_AT_THE_JOIN = 3
_LOOKED_BACK = 6


class Sequence(Specialist):
    def check(self, desk: Desk, text: str) -> list[Check]:
        if not (previous := desk.previous):
            return []
        # A committed unit may have been repeating its neighbour on purpose, so only new units are held to this.
        findings = self._repeats(text, self.project.manuscript.text(previous)) if desk.progress.target else []
        evidence = self._changed_narration(desk, text)
        return [Check("continuity", tuple(findings), evidence=evidence)] if findings or evidence else []

    def _repeats(self, text: str, before: str) -> list[Finding]:
        noun, blocks = self.project.plan.noun, paragraphs(text)
        told = [normalised(block) for block in paragraphs(before)]
        again = [b for b in blocks if normalised(b) in told and count_words(b) >= _FEWEST_WORDS]
        if 2 * sum(map(len, again)) > len(text):
            problem = f"Most of this is the previous {noun} over again."
            fix = f"Start from where that one ends, and write the beats of this {noun}'s own blueprint."
            return [Finding("continuity", problem, Anchor(again[0]), fix, structural=True, rule="repeated")]
        return [
            Finding(
                "continuity",
                f"This repeats the end of the previous {noun}.",
                Anchor(block),
                "Delete it.",
                rule="repeated",
            )
            for block in blocks[:_AT_THE_JOIN]
            if block in again and normalised(block) in told[-_AT_THE_JOIN:]
        ]

    def _changed_narration(self, desk: Desk, text: str) -> str:
        """The plan may call for the change, so the critic is told of it and decides."""
        plan, unit = self.project.plan, desk.unit
        earlier = self.project.units[: unit.number - 1][-_LOOKED_BACK:]
        alike = [other for other in earlier if other.viewpoint == unit.viewpoint] or earlier
        if not plan.fiction or base_code(plan.language or "en") != "en":
            return ""
        pairs = zip(_narration(text), _narration(self.project.manuscript.text(alike[-1])), strict=True)
        changes = [
            f"is in the {now}, and {plan.noun} {alike[-1].number} in the {then}"
            for now, then in pairs
            if now and then and now != then
        ]
        return f"the narration {'; it '.join(changes)}: a fault unless the plan calls for it" if changes else ""


@lru_cache(maxsize=16)
def _narration(text: str) -> tuple[str, str]:
    prose = Prose(text)
    return grammar.tense(prose)[0], grammar.viewpoint(prose)[0]
