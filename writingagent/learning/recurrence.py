"""The critic's findings. They stay with their book, unless the same one keeps coming up in a similar book too."""

from msgspec import Struct

from ..brain import files
from ..brain.home import Home
from ..brain.project import Project
from ..text.names import digest
from ..text.terms import keywords
from .genres import genre_of, suits

_ALIKE = 0.5
_MOST = 60


class Fault(Struct, frozen=True):
    gate: str
    problem: str


class Faults(Struct, frozen=True):
    genre: str
    faults: tuple[Fault, ...]


def recurring(home: Home, project: Project) -> list[Fault]:
    """Save this book's findings, and return those not yet studied that a similar book also had."""
    plan, versions = project.plan, (v for unit in project.units for v in project.history(unit).versions)
    # A finding with a rule is one that code already catches every time.
    found = dict.fromkeys(
        Fault(f.gate, f.problem) for v in versions if v.critique for f in v.critique.blocking if not f.rule
    )
    own = Faults(genre_of(plan), tuple(found)[-_MOST:])
    files.save(project.run_folder / "faults.json", own)
    others = (
        files.load(path, Faults)
        for path in (home.user_folder / "projects").glob("*/run/faults.json")
        if path.parent != project.run_folder
    )
    elsewhere = [
        (fault.gate, set(keywords(fault.problem)))
        for other in others
        if other and suits(other.genre, own.genre, plan.fiction)
        for fault in other.faults
    ]
    studied = project.recall("faults_studied", [])

    def recurs(fault: Fault) -> bool:
        words = set(keywords(fault.problem))
        return any(
            gate == fault.gate and len(words & theirs) > _ALIKE * len(words | theirs) for gate, theirs in elsewhere
        )

    return [fault for fault in own.faults if digest(fault) not in studied and recurs(fault)]


def mark_studied(project: Project, faults: list[Fault]) -> None:
    project.remember("faults_studied", [*project.recall("faults_studied", []), *map(digest, faults)])
