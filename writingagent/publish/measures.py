"""What code can measure about a whole piece."""

from collections import Counter
from statistics import median
from typing import TYPE_CHECKING

from ..brain.project import Project
from ..craft.lexicon import lexicon_of
from ..craft.library import Library
from ..craft.lint import Linter
from ..craft.prose import Prose
from ..craft.registers import register_for
from ..domain.settings import Settings
from ..domain.views import counted
from ..research.ranking import citation_counts
from .assembly import language_of
from .cohesion import repeated_phrases

if TYPE_CHECKING:
    from ..brain.home import Home

_WORDS_A_MINUTE = 240


def measures(home: "Home", project: Project, settings: Settings) -> dict[str, str]:
    chapters, noun = project.manuscript.chapters(), project.plan.noun
    lengths = [chapter.words for _, chapter in chapters]
    texts = {u.number: chapter.text for u, chapter in chapters}
    linter = Linter(register_for(project.plan, settings, home), lexicon_of(Library(home)), language_of(project))
    reports = [linter.report(Prose(text)) for text in texts.values()]
    sentences = [length for report in reports for length in report.prose.lengths] or [0]
    found = {
        "Length": f"{counted(sum(lengths), 'word')} in {counted(len(lengths), noun)}",
        "Reading time": counted(max(1, round(sum(lengths) / _WORDS_A_MINUTE)), "minute"),
        f"{noun.capitalize()} length": f"{min(lengths):,} to {max(lengths):,}, median {median(lengths):,.0f}",
        "Sentence length": f"median {median(sentences):.0f}, longest {max(sentences)}",
        "Repeated phrases": str(len(repeated_phrases(texts))),
    }
    if tells := [report.tells for report in reports if report.tells]:
        failing = sum(not told.passed for told in tells)
        found["Machine tells"] = f"{sum(len(t.marks) for t in tells)} marked; {counted(failing, noun)} over the limit"
    faults = Counter(measure.name for report in reports for measure in report.measures if measure.fault)
    listed = [f"{name} in {counted(count, noun)}" for name, count in faults.most_common()]
    found["Outside the register's range"] = ", ".join(listed) or "nothing"
    if cited := citation_counts(texts.values()):
        from ..research.evidence import trace

        claims = trace(project)
        supported = sum(claim.state == "supported" for claim in claims)
        found["Citations"] = f"{cited.total()}, to {counted(len(cited), 'source')}"
        found["Claims supported by a source"] = f"{supported} of {len(claims)}"
    return found
