"""The author's corrections, word for word, in their own log. They are gathered from what a project has on disk."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from msgspec import Struct, to_builtins

from ..brain import files
from ..brain.history import now
from ..brain.home import Home
from ..brain.pages import amend_page, read_fields, render_page, split_page
from ..brain.project import Project
from ..domain.changes import ENGINES
from ..domain.errors import BadInput
from ..domain.fingerprints import digest
from ..text.diff import hunks

Kind = Literal["instruction", "edit", "rejection", "dismissal", "praise"]


class Correction(Struct, frozen=True):
    """`state` becomes "studied" once the learner has read it. A forgotten one keeps only its id, so it stays gone."""

    id: str
    kind: Kind = "instruction"
    project: str = ""
    at: str = ""
    state: Literal["new", "studied", "forgotten"] = "new"
    words: str = ""


def _read(path: Path) -> Correction:
    front, body = split_page(files.read(path), path)
    return read_fields(front | {"id": path.stem, "words": body.strip()}, Correction, path)


class Log:
    def __init__(self, home: Home) -> None:
        self.folder, self._parsed = home.user_folder / "corrections", home.parsed

    def all(self) -> list[Correction]:
        found = (self._parsed.get(path, _read) for path in files.pages_in(self.folder))
        return sorted((c for c in found if c.state != "forgotten"), key=lambda correction: correction.at)

    def add(self, project: Project, kind: Kind, words: str) -> None:
        name = digest(project.id, kind, words)[:12]
        if not project.demo and not (self.folder / f"{name}.md").exists():
            front = to_builtins(Correction(name, kind, project.id, now()))
            files.write(self.folder / f"{name}.md", render_page(front | {"id": None, "words": None}, words))

    def mark_studied(self, correction: Correction) -> None:
        """One that was deleted or forgotten while it was being studied stays so."""
        path = self.folder / f"{correction.id}.md"
        if path.exists() and _read(path).state == "new":
            files.update(path, lambda text: amend_page(text, path, {"state": "studied"}))

    def forget(self, name: str) -> Correction:
        """Erase a correction's words from the log, and return it as it was."""
        if not (found := [correction for correction in self.all() if correction.id == name]):
            raise BadInput(f"There is no correction {name}. `corrections` lists them.")
        path = self.folder / f"{name}.md"
        files.update(path, lambda text: amend_page(text, path, {"state": "forgotten"}, ""))
        return found[0]

    def gather(self, project: Project) -> None:
        """Log whatever the author has corrected in the project, wherever they did it. Nothing is logged twice."""
        for kind, words in _signals(project):
            self.add(project, kind, words)


def _signals(project: Project) -> Iterator[tuple[Kind, str]]:
    for instruction in project.instructions:
        yield "instruction", instruction.text
    for unit in project.units:
        history = project.history(unit)
        for version in history.versions:
            if (
                version.origin in ("typing", "outside", "edit")
                and version.parent
                and all(map(history.intact, (version.parent, version.number)))
                and any(hand == "engine" for hand, _ in history[version.parent].spans)
            ):
                hands = dict(history.by_paragraph(version.parent))
                for hunk in hunks(history.text(version.parent), history.text(version.number)):
                    if hands.get(hunk.before) == "engine":
                        yield (
                            "edit",
                            f"The engine wrote:\n{hunk.before}\n\nThe author made it:\n{hunk.after or '(cut)'}",
                        )
    for review in project.reviews.answered():
        if review.answer == "dismiss":
            yield "dismissal", review.words
        elif (refused := project.reviews.change(review)) and refused.origin in ENGINES:
            for edit in refused.edits:
                before, after = edit.anchor.before, edit.anchor.after
                kept, offered = (f"{before}{words}{after}".strip() for words in (edit.anchor.quote, edit.text))
                yield "rejection", f"The author kept:\n{kept}\n\nAnd refused:\n{offered}"
