"""Where a piece stands, read from its files."""

from msgspec import Struct

from ..brain.project import Project
from ..domain.book import Phase, Unit, UnitState
from ..domain.critique import Critique, Finding, ReviewKind
from ..domain.fingerprints import digest


class UnitStatus(Struct, frozen=True):
    """`path` is the unit's file in `chapters/`, which exists once it is committed."""

    number: int
    id: str
    title: str
    state: UnitState
    words: int
    target: int
    path: str
    locked: bool
    unresolved: tuple[Finding, ...]
    scores: dict[str, int]


class ReviewStatus(Struct, frozen=True):
    id: str
    unit: int
    kind: ReviewKind
    reason: str
    path: str
    number: int


def book_fingerprint(project: Project) -> str:
    return digest(*(chapter.digest for _, chapter in project.manuscript.chapters()))


def first_critique(project: Project, unit: Unit) -> Critique | None:
    return next((version.critique for version in project.history(unit).versions if version.critique), None)


def passed_first_time(project: Project, unit: Unit) -> bool:
    critique = first_critique(project, unit)
    return critique is not None and critique.verdict == "approve"


def review_statuses(project: Project) -> tuple[ReviewStatus, ...]:
    numbers = {unit.id: unit.number for unit in project.units}
    found = []
    for review in project.reviews.waiting():
        if review.kind == "diff" and review.unit not in numbers:
            from .proposals import units_of

            number = next((unit.number for unit in units_of(project, review)), 0)
        elif not (number := numbers.get(review.unit, 0)):
            continue
        found.append(
            ReviewStatus(
                review.id, number, review.kind, review.reason, str(project.reviews.path(review)), review.number
            )
        )
    return tuple(found)


def unit_statuses(project: Project) -> tuple[UnitStatus, ...]:
    chapters = {unit.id: chapter for unit, chapter in project.manuscript.chapters()}
    waiting = {review.unit for review in project.reviews.waiting()}

    def status(unit: Unit) -> UnitStatus:
        state: UnitState
        left: tuple[Finding, ...] = ()
        scores: dict[str, int] = {}
        if chapter := chapters.get(unit.id):
            head = project.history(unit).head
            known = head if head and head.digest == chapter.digest else None
            state = "committed"
            words = known.words if known else chapter.words
            path = chapter.path
            if known and (critique := known.critique):
                scores = critique.scores
                left = tuple(f for f in critique.findings if f.blocking or f.rule in ("fallback", "confidence"))
                if critique.decision:
                    left += (Finding("substance", critique.decision, rule="decision"),)
        else:
            draft, path = project.manuscript.current(unit), project.manuscript.usual_path(unit)
            state = "review" if unit.id in waiting else "drafted" if draft else "planned"
            words = draft.words if draft else 0
        return UnitStatus(
            number=unit.number,
            id=unit.id,
            title=unit.title,
            state=state,
            words=words,
            target=unit.words,
            path=str(path),
            locked=unit.locked,
            unresolved=left,
            scores=scores,
        )

    return tuple(map(status, project.units))


def phase_of(project: Project, units: tuple[UnitStatus, ...]) -> Phase:
    states = {unit.state for unit in units}
    if not units:
        return "outline" if project.plan.genre else "planning"
    if "review" in states:
        return "review"
    if states != {"committed"} or (len(units) < project.plan.units and not project.state.outlined):
        return "outline" if states == {"planned"} and not project.state.outline_accepted else "writing"
    return "done" if project.state.finished else "finishing"
