"""A draft against the units before it: text told over again, and a tense or person that has changed."""

from functools import lru_cache

from ...craft import grammar
from ...craft.prose import Prose
from ...domain.critique import Check, Finding
from ...text.anchors import anchor_at
from ...text.counting import count_words
from ...text.language import base_code
from ...text.paragraphs import paragraph_spans, paragraphs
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
        noun = self.project.plan.noun
        blocks = {span: text[slice(*span)] for span in paragraph_spans(text)}
        told = [normalised(block) for block in paragraphs(before)]
        again = [span for span, b in blocks.items() if normalised(b) in told and count_words(b) >= _FEWEST_WORDS]
        if 2 * sum(end - start for start, end in again) > len(text):
            problem = f"Most of this is the previous {noun} over again."
            fix = f"Start from where that one ends, and write the beats of this {noun}'s own blueprint."
            return [Finding("continuity", problem, anchor_at(text, again[0]), fix, structural=True, rule="repeated")]
        return [
            Finding(
                "continuity",
                f"This repeats the end of the previous {noun}.",
                anchor_at(text, span),
                "Delete it.",
                rule="repeated",
            )
            for span in list(blocks)[:_AT_THE_JOIN]
            if span in again and normalised(blocks[span]) in told[-_AT_THE_JOIN:]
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
