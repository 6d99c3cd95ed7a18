"""A report on the whole piece. Each point links to its text, and can be turned into a revision."""

from msgspec import field
from msgspec.structs import replace

from ..brain.copies import regenerate
from ..brain.project import Project
from ..domain.anchors import Remark
from ..domain.views import Action, Block, Fields, Item, Items, Note, Result, View
from ..research.escaping import literal


class Report(Result, frozen=True):
    """Points are shown under their `kind`, in the order given. `scores` are out of 5, and never averaged together.

    A point with no `fix` is praise, or only a fact. `top` is the one whose fix matters most, if they were ranked.
    """

    title: str
    summary: str = ""
    points: tuple[Remark, ...] = ()
    scores: dict[str, float] = field(default_factory=dict)
    metrics: dict[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    path: str = ""
    next: tuple[Action, ...] = ()
    top: Remark | None = None

    @property
    def groups(self) -> dict[str, list[Remark]]:
        groups: dict[str, list[Remark]] = {}
        for point in self.points:
            groups.setdefault(point.kind, []).append(point)
        return groups

    def view(self) -> View:
        blocks: list[Block] = [Note(text) for text in (self.summary, *self.notes) if text]
        scores = tuple((name.capitalize(), f"{score:g} of 5") for name, score in self.scores.items())
        blocks += [Fields(scores, "Judged")] if scores else []
        blocks += [Items(tuple(_item(point) for point in points), kind) for kind, points in self.groups.items()]
        blocks += [Fields(tuple(self.metrics.items()), "Computed")] if self.metrics else []
        return View(self.title, (*blocks, *([Note(f"Saved {self.path}")] if self.path else [])), self.next)


def saved(project: Project, name: str, report: Report) -> Report:
    """Write the report to `reports/`, and return it with its path."""
    report = replace(
        report, notes=(*report.notes, *(["This is the scripted demo: no model judged it."] if project.demo else []))
    )
    parts = [f"# {literal(report.title)}", *map(literal, (report.summary, *report.notes))]
    parts.append("\n".join(f"- {name}: {score:g} of 5" for name, score in report.scores.items()))
    for kind, points in report.groups.items():
        parts += [f"## {literal(kind)}", "\n".join(_line(point, project.plan.noun) for point in points)]
    if report.metrics:
        parts += ["## Computed", "\n".join(f"- {name}: {literal(value)}" for name, value in report.metrics.items())]
    regenerate(project, path := project.folder / "reports" / f"{name}.md", "\n\n".join(filter(None, parts)) + "\n")
    return replace(report, path=str(path))


def _item(point: Remark) -> Item:
    revise = Action("Revise", "revise", {"chapter": point.unit, "instruction": point.instruction})
    doubt = f"Unverified: “{point.quote}” is not in the text. " if point.quote and not point.verified else ""
    return Item(
        text=point.text,
        detail=(doubt + point.fix).strip(),
        unit=point.unit,
        quote=point.quote if point.verified else "",
        tone="warn" if point.fix else "",
        actions=(revise,) if point.fix and point.unit else (),
        anchor=point.anchor,
    )


def _line(point: Remark, noun: str) -> str:
    place = f"{noun.capitalize()} {point.unit}: " if point.unit else ""
    quote = f" “{point.quote}”{' (unverified)' if not point.verified else ''}" if point.quote else ""
    return f"- {literal(place + point.text + quote + (f' Fix: {point.fix}' if point.fix else ''))}"
