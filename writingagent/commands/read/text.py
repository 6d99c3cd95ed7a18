"""Reading the text and its history."""

from typing import Annotated, Any

from msgspec import to_builtins

from ...brain.project import Project
from ...domain.book import Unit, named
from ...domain.critique import Hand, Version
from ...domain.errors import BadInput
from ...domain.views import (
    Action,
    Changes,
    Item,
    Items,
    Note,
    Prose,
    Result,
    View,
    counted,
    dollars,
    labelled,
    with_quotes,
)
from ..session import Session
from ..table import AnyChapter, Chapter, command


class Text(Result, frozen=True):
    title: str
    unit: int
    text: str

    def view(self) -> View:
        return View(self.title, (Prose(self.text),))


def heading(project: Project, unit: Unit) -> str:
    name = named(project.plan.noun.capitalize(), unit.number, unit.title, ": ")
    return f"{name} (scripted demo)" if project.demo else name


def current_version(project: Project, unit: Unit) -> Version:
    if version := project.manuscript.current(unit):
        return version
    raise project.no_text(unit)


@command("Read")
def read(
    session: Session,
    *,
    chapter: AnyChapter = None,
    v: Annotated[int | None, "An earlier version's number."] = None,
    summary: Annotated[bool, "Show its summary instead."] = False,
) -> Text:
    """Show a chapter's text, or with no chapter the whole piece so far."""
    from ...canon.store import Canon

    project = session.project
    if chapter is None:
        if v is not None:
            raise BadInput("Say which chapter's version you mean, with --chapter.")
        parts = [
            f"## {u.title}\n\n{Canon(project).summary(u).text if summary else c.text}"
            for u, c in project.manuscript.chapters()
        ]
        return Text(
            labelled(project.plan.title, demo=project.demo),
            0,
            "\n\n".join(parts) or "Nothing is written yet.",
        )
    unit = project.unit(chapter)
    if summary:
        return Text(heading(project, unit), chapter, Canon(project).summary(unit).text or "It has no summary yet.")
    return Text(
        heading(project, unit),
        chapter,
        project.history(unit).text(current_version(project, unit).number if v is None else v),
    )


class UnitVersions(Result, frozen=True):
    unit: int
    title: str
    current: int
    versions: tuple[Version, ...]
    hands: dict[int, list[Hand]]

    def data(self) -> Any:
        documents = with_quotes(to_builtins(self.versions))
        return [
            {key: value for key, value in document.items() if key not in ("spans", "borrowed")}
            | {"hands": self.hands[v.number], "unit": self.unit, "current": v.number == self.current}
            for v, document in zip(self.versions, documents, strict=True)
        ]

    def view(self) -> View:
        return View(
            self.title,
            (Items(tuple(map(self._item, self.versions))) if self.versions else Note("It has no versions yet."),),
        )

    def _item(self, version: Version) -> Item:
        facts = [
            version.by if version.by in ("imported", "unknown") else f"by {version.model or 'the ' + version.by}",
            counted(version.words, "word"),
        ]
        if critique := version.critique:
            facts += [
                counted(len(critique.blocking), "blocking finding"),
                *(f"{k} {n}" for k, n in critique.scores.items()),
            ]
        if version.model:
            facts.append(dollars(version.usd))
        facts += [version.at[:16].replace("T", " ") + " UTC"]
        where = {"chapter": self.unit}
        actions = (
            Action("Read", "read", where | {"v": version.number}),
            Action("Compare with the current text", "diff", where | {"old": version.number}),
            Action("Restore", "restore", where | {"v": version.number}),
        )
        current = version.number == self.current
        return Item(
            f"Version {version.number}{' (current)' if current else ''}: {version.why}",
            ", ".join(facts),
            tone="good" if current else "",
            actions=actions,
        )


@command("Read")
def versions(session: Session, *, chapter: Chapter) -> UnitVersions:
    """List every text that a chapter has had: who wrote it, why, its scores and its cost."""
    project = session.project
    unit = project.unit(chapter)
    current = project.manuscript.current(unit)
    history = project.history(unit)
    hands: dict[int, list[Hand]] = {
        v.number: [hand for _, hand in history.by_paragraph(v.number)] if history.intact(v.number) else []
        for v in history.versions
    }
    return UnitVersions(chapter, heading(project, unit), current.number if current else 0, history.versions, hands)


class Diff(Result, frozen=True):
    title: str
    unit: int
    old: int
    new: int
    summary: str
    before: str
    after: str

    def view(self) -> View:
        return View(
            self.title,
            (Note(f"From version {self.old} to version {self.new}: {self.summary}"), Changes(self.before, self.after)),
        )


@command("Read")
def diff(
    session: Session,
    old: Annotated[int | None, "The earlier version. Default: the one that the later came from."] = None,
    new: Annotated[int | None, "The later version. Default: the current one."] = None,
    *,
    chapter: Chapter,
) -> Diff:
    """Compare two versions of a chapter, word by word."""
    from ...text.excerpts import summary

    project = session.project
    unit = project.unit(chapter)
    history = project.history(unit)
    later = current_version(project, unit) if new is None else history[new]
    old = later.parent or max(1, later.number - 1) if old is None else old
    before, after = history.text(old), history.text(later.number)
    return Diff(heading(project, unit), chapter, old, later.number, summary(before, after), before, after)
