"""The mechanics gate: length, language and format."""

import re

from ...domain.critique import Check, Finding
from ...text.anchors import anchor_at
from ...text.counting import count_words
from ...text.language import language_name, strays_from
from ..draft.desk import Desk
from .base import Specialist

_SHORTEST, _LONGEST = 0.6, 1.7
_SEAM = (
    "This was drafted without sight of the text before it. An opening that jolts against that text, repeats it or "
    "introduces someone again is a blocking continuity fault, to be mended by a local edit."
)
_A_NOTE = "This line is a note to the reader of the prompt, not prose."
_NOT_PROSE = re.compile(
    r"^(?:\[(?:insert|continue|to be continued|rest of|scene continues)[^\]\n]*\]|\(?word count:[^\n]*|"
    r"let me know if you(?:'d| would) like[^\n]*|as an ai\b[^\n]*)$",
    re.I | re.M,
)


class Mechanics(Specialist):
    def check(self, desk: Desk, text: str) -> list[Check]:
        words = count_words(text)
        target = desk.progress.target
        language = self.project.plan.language
        findings = [
            Finding("mechanics", _A_NOTE, anchor_at(text, line.span()), "Delete it.")
            for line in _NOT_PROSE.finditer(text)
        ]
        if target and not _SHORTEST <= words / target <= _LONGEST:
            problem = f"The length is {words:,}, against a target of {target:,}."
            fix = (
                "Dramatise what is only summarised." if words < target else "Cut whatever the blueprint does not need."
            )
            findings.append(Finding("mechanics", problem, fix=fix, structural=True, rule="length"))
        if other := strays_from(text, language):
            problem = f"The text is in {language_name(other)}, and the piece is in {language_name(language)}."
            findings.append(Finding("mechanics", problem, fix="Write it in the piece's language.", structural=True))
        blind = target and desk.previous and not desk.progress.previous_version
        return [Check("mechanics", tuple(findings), f"{words:,} words", _SEAM if blind else "")]
