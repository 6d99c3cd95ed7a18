"""The critic's findings. They stay with their book, unless the same one keeps coming up in a similar book too."""

from functools import lru_cache

from msgspec import Struct

from ..brain import files
from ..brain.home import Home
from ..brain.project import Project
from ..domain.book import Unit
from ..domain.fingerprints import digest
from ..text.terms import keywords
from .genres import genre_of, suits

_ALIKE = 0.5
_MOST = 60
_LOOKED_BACK, _MOST_HABITS = 12, 3


class Fault(Struct, frozen=True):
    gate: str
    problem: str


class Faults(Struct, frozen=True):
    genre: str
    faults: tuple[Fault, ...]


def recurring(home: Home, project: Project) -> list[Fault]:
    """Save this book's findings, and return those not yet studied that a similar book also had."""
    plan = project.plan
    found = dict.fromkeys(fault for unit in project.units for fault in _faults(project, unit))
    own = Faults(genre_of(plan), tuple(found)[-_MOST:])
    files.save(project.run_folder / "faults.json", own)
    others = (
        files.load(path, Faults)
        for path in (home.user_folder / "projects").glob("*/run/faults.json")
        if path.parent != project.run_folder
    )
    elsewhere = [f for other in others if other and suits(other.genre, own.genre, plan.fiction) for f in other.faults]
    studied = project.state.faults_studied
    return [f for f in own.faults if digest(f.problem) not in studied and any(_alike(f, other) for other in elsewhere)]


def habits(project: Project, unit: Unit) -> list[Fault]:
    """Return the faults of craft that the critic found in several of the units before this one, the latest first."""
    earlier = project.units[: unit.number - 1][-_LOOKED_BACK:]
    by_unit = [[fault for fault in _faults(project, u) if fault.gate in ("substance", "voice")] for u in earlier]
    found: list[Fault] = []
    while by_unit:
        for fault in by_unit.pop():
            again = any(_alike(fault, other) for faults in by_unit for other in faults)
            if again and not any(_alike(fault, other) for other in found):
                found.append(fault)
    return found[:_MOST_HABITS]


def mark_studied(project: Project, faults: list[Fault]) -> None:
    with project.changing_state() as state:
        state.faults_studied += [digest(fault.problem) for fault in faults]


def _faults(project: Project, unit: Unit) -> list[Fault]:
    """A finding with a rule is left out, since code already catches it every time."""
    critiques = (version.critique for version in project.history(unit).versions if version.critique)
    return [Fault(f.gate, f.problem) for critique in critiques for f in critique.blocking if not f.rule]


def _alike(one: Fault, other: Fault) -> bool:
    ours, theirs = _words(one.problem), _words(other.problem)
    return one.gate == other.gate and len(ours & theirs) > _ALIKE * len(ours | theirs)


@lru_cache(maxsize=4096)
def _words(problem: str) -> frozenset[str]:
    return frozenset(keywords(problem))
