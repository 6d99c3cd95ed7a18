"""Where the projects stand."""

from typing import Any

from msgspec.structs import replace

from ...brain.project import Project
from ...domain.book import Phase
from ...domain.errors import WritingAgentError
from ...domain.views import (
    Action,
    Block,
    Fields,
    Item,
    Items,
    Note,
    Prose,
    Result,
    Table,
    View,
    counted,
    dollars,
    labelled,
)
from ...engine.status import ReviewStatus, UnitStatus, phase_of, review_statuses, unit_statuses
from ..session import Session
from ..table import command


class Status(Result, frozen=True):
    """`paused` says why a run stopped short, `files` what it exported, and `instructions` those that stand."""

    id: str
    title: str
    phase: Phase
    path: str
    usd: float | None
    words: int
    target: int
    noun: str
    goal: str
    demo: bool
    units: tuple[UnitStatus, ...]
    reviews: tuple[ReviewStatus, ...]
    paused: str = ""
    files: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    instructions: tuple[str, ...] = ()
    continuity: str = ""

    @property
    def exit_status(self) -> int:
        return 3 if self.paused else 0

    @property
    def progress(self) -> str:
        done = sum(unit.state == "committed" for unit in self.units)
        return f"{done} of {counted(len(self.units), self.noun)}, {counted(self.words, 'word')}"

    def _scores(self) -> list[tuple[str, str]]:
        """For a finished piece, the mean of each of the critic's scores over the units that have it."""
        given: dict[str, list[int]] = {}
        for unit in self.units if self.phase == "done" else ():
            for name, score in unit.scores.items():
                given.setdefault(name.replace("_", "-"), []).append(score)
        means = ", ".join(f"{name} {sum(scores) / len(scores):.1f}" for name, scores in given.items())
        return [("Out of 5", means)] if means else []

    def view(self) -> View:
        rows = tuple(
            (str(u.number), u.title, u.state + (", locked" if u.locked else ""), f"{u.words:,}") for u in self.units
        )
        facts = ("Project", self.id), ("Phase", self.phase), ("Written", self.progress), ("Spent", dollars(self.usd))
        blocks: list[Block] = [
            Fields((*facts, *self._scores())),
            *([Table((self.noun.capitalize(), "Title", "State", "Words"), rows)] if rows else []),
        ]
        left = [
            Item(
                text=f.problem,
                detail="",
                unit=u.number,
                quote=f.quote,
                tone="warn",
                actions=(
                    Action("Revise", "revise", {"chapter": u.number, "instruction": f"{f} {f.anchor.which}".rstrip()}),
                ),
                anchor=f.anchor,
            )
            for u in self.units
            for f in u.unresolved
        ]
        if self.instructions:
            standing = counted(len(self.instructions), "standing instruction")
            blocks.append(Note(f"This piece has {standing}, which `steer` lists."))
        if self.continuity:
            blocks.append(Note(self.continuity))
        blocks += [Note(warning, "warn") for warning in self.warnings]
        if left:
            blocks.append(Items(tuple(left), "Unresolved"))
        if waiting := [
            Item(r.reason, "", r.unit, actions=(Action("Answer", "review", {"chapter": r.unit}),)) for r in self.reviews
        ]:
            blocks.append(Items(tuple(waiting), "Waiting for you"))
        if self.phase == "done" and self.target and abs(self.words - self.target) > self.target / 10:
            blocks.append(Note(f"The piece has {self.words:,} words, and {self.target:,} were asked for.", "warn"))
        blocks += [Note(f"Saved {file}", "good") for file in self.files]
        if self.paused:
            blocks.append(Note(self.paused, "warn"))
        return View(labelled(self.title, demo=self.demo), tuple(blocks), self._steps())

    def _steps(self) -> tuple[Action, ...]:
        if self.reviews:
            return (Action("Answer", "review"),)
        if self.files:
            return (Action("Read it", "read"),)
        if self.phase != "done":
            return (Action("Write", "run"),)
        if self.noun == "section":
            return Action("Read it", "read"), Action("Export it", "export", {"formats": ["docx"]})
        submission = Action("Make a manuscript for an editor", "export", {"formats": ["docx"], "layout": "manuscript"})
        return Action("Export it", "export", {"formats": ["epub"]}), submission


def status_of(project: Project) -> Status:
    plan, units = project.plan, unit_statuses(project)
    words = sum(unit.words for unit in units if unit.state == "committed")
    return Status(
        id=project.id,
        title=plan.title,
        phase=phase_of(project, units),
        path=str(project.folder),
        usd=project.ledger.total(),
        words=words,
        target=plan.words,
        noun=plan.noun,
        goal=plan.goal,
        demo=project.demo,
        units=units,
        reviews=review_statuses(project),
        warnings=tuple(project.manuscript.warnings()),
        instructions=tuple(instruction.text for instruction in project.instructions),
    )


@command("Read")
def status(session: Session) -> Status:
    """Show where the piece stands, what it has cost and what waits for you."""
    from ...canon.report import continuity_status

    return replace(status_of(session.project), continuity=continuity_status(session.project))


class Brief(Result, frozen=True):
    title: str
    goal: str
    genre: str
    audience: str
    language: str
    words: int
    plan: str
    instructions: tuple[str, ...]

    def view(self) -> View:
        facts = (
            ("Genre", self.genre),
            ("Audience", self.audience),
            ("Language", self.language),
            ("Length", counted(self.words, "word")),
        )
        told = (Items(tuple(map(Item, self.instructions)), "Your instructions"),) if self.instructions else ()
        return View(self.title, (Fields(tuple(pair for pair in facts if pair[1])), Prose(self.plan), *told))


@command("Read")
def brief(session: Session) -> Brief:
    """Show the goal: premise or thesis, audience, length and your instructions."""
    plan = session.project.plan
    told = tuple(instruction.text for instruction in session.project.instructions)
    return Brief(plan.title, plan.goal, plan.genre, plan.audience, plan.language, plan.words, plan.body, told)


class Projects(Result, frozen=True):
    projects: tuple[Status, ...]
    damaged: tuple[str, ...]
    trash: tuple[str, ...]

    def data(self) -> Any:
        return [{key: value for key, value in project.data().items() if key != "units"} for project in self.projects]

    def view(self) -> View:
        items = tuple(
            Item(
                labelled(p.title, demo=p.demo),
                f"{p.id}: {p.phase}, {p.progress}, {dollars(p.usd)}",
                actions=(Action("Open", "use", {"id": p.id}),),
            )
            for p in self.projects
        )
        trash = tuple(Item(name, actions=(Action("Recover", "recover", {"id": name}),)) for name in self.trash)
        blocks = (
            Items(items) if items else Note("There are no projects yet."),
            *(Note(p, "bad") for p in self.damaged),
        )
        return View(
            "Projects",
            blocks + ((Items(trash, "In the trash"),) if trash else ()),
            () if items else (Action("Start one", "write"),),
        )


@command("Read", name="list")
def list_projects(session: Session) -> Projects:
    """List your projects with their progress and cost."""
    found, damaged = [], []
    for project_id in session.home.project_ids():
        try:
            found.append(status_of(session.home.open(project_id)))
        except WritingAgentError as error:
            damaged.append(str(error))
    return Projects(
        tuple(found), tuple(damaged), tuple(path.name.partition("@")[0] for path in session.home.discarded())
    )
