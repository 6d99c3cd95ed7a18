"""What a check of the whole canon found, and `reports/continuity.md`."""

from heapq import nlargest

from msgspec import Struct

from ..brain.copies import regenerate
from ..brain.project import Project
from ..domain.canon import Contradiction, Fact
from ..domain.views import counted
from ..text.paragraphs import joined, one_line
from .audit import Comparisons, provenance
from .clashes import plain_clashes
from .coverage import Coverage, coverage
from .graph import salience
from .search import wording
from .store import Canon
from .threads import Thread, without_payoff


class Report(Struct, frozen=True):
    contradictions: tuple[Contradiction, ...]
    duplicates: tuple[Fact, ...]
    loose_threads: tuple[Thread, ...]
    salience: tuple[tuple[str, float], ...]
    coverage: Coverage


def open_contradictions(project: Project) -> list[Contradiction]:
    """Return the contradictions that code sees now or a model found before, as far as they still stand. It is free."""
    canon = Canon(project)
    ledger = Comparisons(project)
    found = {clash.id: clash for clash in (*ledger.contradictions(canon), *plain_clashes(canon))}
    return [clash for clash in found.values() if clash.id not in ledger.dismissed]


def continuity_status(project: Project) -> str:
    """Say what is open, what was compared and what was not. It is free, and empty while nothing is written."""
    seen = coverage(Canon(project))
    if not seen.units:
        return ""
    found = open_contradictions(project)
    verdict = f"{counted(len(found), 'contradiction')} open: see `contradictions`." if found else all_clear(seen)
    return f"{verdict} {seen}" if seen.facts else verdict


def report(canon: Canon, contradictions: list[Contradiction]) -> Report:
    weights = {e.name: 0.0 for e in canon.entities() if e.kind not in ("timeline", "rules")}
    weights |= {name: weight for name, weight in salience(canon).items() if name in weights}
    return Report(
        tuple(contradictions),
        tuple(fact for _, fact in canon.established() if fact.repeats),
        tuple(without_payoff(canon)),
        tuple(nlargest(12, weights.items(), key=lambda item: item[1])),
        coverage(canon),
    )


def all_clear(seen: Coverage) -> str:
    """Return what may be said when no contradiction is open."""
    if not seen.facts:
        return "Nothing has been checked for contradictions."
    return "No contradiction is open in what was checked." + ("" if seen.is_current else " The check is not finished.")


def write_report(project: Project, found: Report) -> None:
    def side(fact: Fact) -> str:
        return f"  - {provenance(project, fact)}: “{one_line(fact.quote or fact.statement)}”"

    noun = project.plan.noun
    sections = {
        "Contradictions": [f"- {c.reason}\n{side(c.first)}\n{side(c.second)}" for c in found.contradictions],
        "Threads with no payoff, or not as planned": [
            f"- {t.entity.name}" + (f", last in {noun} {t.last}" if t.last else "") for t in found.loose_threads
        ],
        "Facts that repeat earlier ones": [f"- {wording(f)} ({provenance(project, f)})" for f in found.duplicates],
        "What matters most now": [f"- {name}: {weight:.2f}" for name, weight in found.salience],
    }
    sections["Contradictions"] = sections["Contradictions"] or [all_clear(found.coverage)]
    scope = f"Checked: {found.coverage.checked}", f"Not checked: {found.coverage.unchecked}"
    blocks = [f"## {heading}\n\n" + "\n".join(lines) for heading, lines in sections.items() if lines]
    text = joined(["# Continuity", "Each check of canon writes this page afresh.", *scope, *blocks]) + "\n"
    regenerate(project, project.folder / "reports" / "continuity.md", text)
