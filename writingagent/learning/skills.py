"""Skills: `<name>/SKILL.md` pages in the agentskills.io form. The author's own copy of a starter replaces it."""

import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct, to_builtins
from msgspec.structs import replace

from ..brain import files
from ..brain.copies import keep_copy
from ..brain.home import Home
from ..brain.pages import amend_page, changed_fields, read_fields, split_page
from ..domain.assets import asset
from ..domain.book import Plan, Unit
from ..domain.errors import BadInput, did_you_mean
from ..text.similarity import Embedder
from ..text.terms import keywords
from .genres import genre_of, suits

Status = Literal["candidate", "trusted", "retired"]
# "house" is a skill that the author wrote or installed. It is theirs, so it needs to earn nothing.
Origin = Literal["author", "recurrence", "starter", "house"]
_PAGE = "SKILL.md"


class About(Struct, frozen=True, omit_defaults=True):
    """A page's `metadata`. `genres` and `evidence` are lists with commas, since its values must be text."""

    genres: str = "any"
    origin: Origin = "house"
    status: Status = "candidate"
    pinned: bool = False
    targets: str = ""
    watch: str = ""
    evidence: str = ""
    why: str = ""


class Skill(Struct, frozen=True):
    name: str
    description: str
    body: str
    about: About
    words: frozenset[str] = frozenset()

    @property
    def heading(self) -> str:
        return f"A technique to use where it fits: {self.name}"

    @property
    def undecided(self) -> bool:
        return self.about.status == "candidate" and not self.about.pinned and self.about.origin != "house"

    def suits(self, genre: str, fiction: bool, model: Embedder | None) -> bool:
        return any(suits(tag.strip().lower(), genre, fiction, model) for tag in self.about.genres.split(","))


class Library:
    def __init__(self, home: Home, model: Embedder | None = None) -> None:
        self.folder, self._model = home.user_folder / "skills", model
        self._known: dict[str, tuple[tuple[int, int, int], Skill]] = {}

    def skills(self) -> list[Skill]:
        found: dict[str, Skill] = {}
        for root in (asset("skills"), self.folder):
            # Plain strings, since a thousand Path objects would take longer than the rest of a retrieval.
            for name in sorted(os.listdir(root)) if root.exists() else ():  # noqa: PTH208
                with suppress(FileNotFoundError, NotADirectoryError):
                    path = f"{root}/{name}/{_PAGE}"
                    status = os.stat(path)  # noqa: PTH116
                    stamp = status.st_mtime_ns, status.st_size, status.st_ino
                    if (known := self._known.get(path)) is None or known[0] != stamp:
                        known = self._known[path] = stamp, _read(Path(path))
                    found[name] = known[1]
        return list(found.values())

    def __getitem__(self, name: str) -> Skill:
        skills = {skill.name: skill for skill in self.skills()}
        if name not in skills:
            raise BadInput(f"There is no skill called {name}.{did_you_mean(name, skills)} `skills` lists them.")
        return skills[name]

    def in_force(self, plan: Plan) -> list[Skill]:
        genre = genre_of(plan)
        return [
            skill
            for skill in self.skills()
            if skill.about.status != "retired" and skill.suits(genre, plan.fiction, self._model)
        ]

    def retrieve(self, plan: Plan, unit: Unit, most: int) -> list[Skill]:
        """Return the skills for a unit: the author's own first, and no more than one untried starter."""
        wanted = set(keywords(" ".join([unit.purpose, *unit.beats, unit.emotion])))
        skills = self.in_force(plan)

        def rank(placed: tuple[int, Skill]) -> tuple[object, ...]:
            about = placed[1].about
            taught = about.origin in ("house", "author")
            # Equals take turns, so that each gathers a fair sample.
            return (
                about.pinned,
                taught,
                about.status == "trusted",
                about.origin != "starter",
                len(wanted & placed[1].words),
                (placed[0] - unit.number) % len(skills),
            )

        chosen: list[Skill] = []
        for _, skill in sorted(enumerate(skills), key=rank, reverse=True)[:most]:
            chosen.append(skill)
            if skill.undecided and skill.about.origin == "starter":
                break
        return chosen

    def path(self, name: str) -> Path:
        return self.folder / name / _PAGE

    def save(self, skill: Skill) -> None:
        """Write a new skill's page."""
        metadata = _as_text(to_builtins(skill.about))
        self._amend(skill, {"name": skill.name, "description": skill.description, "metadata": metadata}, skill.body)

    def mark(self, skill: Skill, **changes: Any) -> Skill:
        """Change some of a skill's metadata, and nothing else on its page. Return the skill so changed."""
        about = replace(skill.about, **changes)
        metadata = dict.fromkeys(changed_fields(skill.about, about))
        metadata |= {key: value for key, value in _as_text(to_builtins(about)).items() if key in metadata}
        self._amend(skill, {"metadata": metadata} if metadata else {})
        return replace(skill, about=about)

    def reword(self, skill: Skill, body: str) -> None:
        self._amend(skill, {}, body)

    def _amend(self, skill: Skill, fields: dict[str, Any], body: str | None = None) -> None:
        """A starter's page is copied first. Wording that was saved since the skill was read is kept if it must go."""
        path, starter = self.path(skill.name), asset("skills") / skill.name / _PAGE

        def amended(text: str) -> str:
            if body is not None and split_page(text, path)[1].strip() not in ("", skill.body):
                keep_copy(self.folder.parent, path, text)
            page = text or files.read(starter)
            # A skill that was deleted meanwhile is not brought back as an empty page.
            return amend_page(page, path, fields, body) if page or body else text

        files.update(path, amended)

    def forget(self, name: str) -> None:
        shutil.rmtree(self.path(self[name].name).parent)


def _as_text(metadata: dict[str, Any]) -> dict[str, str]:
    return {key: "true" if value is True else value for key, value in metadata.items()}


def _read(path: Path) -> Skill:
    front, body = split_page(files.read(path), path)
    metadata, description = front.get("metadata"), str(front.get("description", ""))
    about = read_fields(metadata if isinstance(metadata, dict) else {}, About, path)
    return Skill(path.parent.name, description, body.strip(), about, frozenset(keywords(f"{description} {body}")))
