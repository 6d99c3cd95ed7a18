"""Turning corrections into lessons that hold nothing of the book they came from."""

import re
from collections.abc import Sequence
from itertools import count
from typing import Literal

from pydantic import BaseModel

from ..canon.store import Canon
from ..domain.assets import prompt
from ..hosts.calls import Call
from ..hosts.models import Models
from ..hosts.replies import upto
from ..text.counting import UNSPACED
from ..text.names import slug
from ..text.paragraphs import joined, one_line
from ..text.tags import tagged
from ..text.terms import keywords, terms
from .genres import genre_of
from .skills import About, Library, Origin, Skill

_BORROWED = 6
_MID_SENTENCE = re.compile(r"(?<=[\w,;] )[^\W\d_]{2,}")


class Lesson(BaseModel):
    name: str = upto(50)
    when: str = upto(200)
    technique: str = upto(500)
    watch_for: str | None = upto(160, default=None)
    targets: Literal["substance", "continuity", "voice", "grounding", "mechanics"] = "substance"
    drawn_from: list[int] = upto(12, default=[])


class Lessons(BaseModel):
    lessons: list[Lesson] = upto(3)


class Particulars:
    """What belongs to one book: its names, and the wording of its facts and its text."""

    def __init__(self, canon: Canon, notes: Sequence[str]) -> None:
        project = canon.project
        names = [
            name for entity in canon.entities() if entity.kind != "rule" for name in (entity.name, *entity.aliases)
        ]
        names += [name for unit in project.units for name in (*unit.cast, unit.viewpoint)]
        words = [word for name in names for word in re.findall(r"\w+", name)]
        prose = joined([chapter.text for _, chapter in project.manuscript.chapters()])
        words += _MID_SENTENCE.findall(joined([*notes, prose]))
        self._names = {
            word for word in set(words) if (word[0].isupper() or re.match(f"[{UNSPACED}]", word)) and keywords(word)
        }
        self._wording = f" {' '.join(terms(joined([prose, *(fact.statement for _, fact in canon.facts())])))} "

    def found_in(self, text: str) -> list[str]:
        words = terms(text)
        named = [
            name
            for name in self._names
            if re.search(rf"(?<![^\W{UNSPACED}]){re.escape(name)}(?![^\W{UNSPACED}])", text)
        ]
        runs = (" ".join(words[start : start + _BORROWED]) for start in range(len(words) - _BORROWED + 1))
        return sorted(named) + [run for run in runs if len(keywords(run)) > 2 and f" {run} " in self._wording][:1]

    def unnamed(self, name: str) -> str:
        """Return a skill's name without any of the book's, which lower case would hide."""
        ours = {term for known in self._names for term in terms(known)}
        return slug(" ".join(word for word in terms(name) if word not in ours) or "lesson")


async def draw_lessons(
    models: Models, canon: Canon, library: Library, notes: dict[str, str], origin: Origin
) -> list[Skill]:
    """Study notes, given by the ids of their evidence, and save a skill for each general lesson in them."""
    plan, particulars = canon.project.plan, Particulars(canon, list(notes.values()))
    listed = joined([tagged("note", note[:1500], n) for n, note in enumerate(notes.values(), 1)])
    again, clean = "", list[Lesson]()
    for attempt in range(2):
        call = Call(
            "learner",
            "learn",
            prompt("learn"),
            (f"Genre: {genre_of(plan)}", listed, again),
            attempt=attempt,
            temperature=0.2,
        )
        lessons = [lesson for lesson in (await models.structured(call, Lessons)).lessons if lesson.technique.strip()]
        leaks = [
            particulars.found_in(f"{lesson.when} {lesson.technique} {lesson.watch_for or ''}") for lesson in lessons
        ]
        clean = max(clean, [lesson for lesson, leak in zip(lessons, leaks, strict=True) if not leak], key=len)
        if not any(leaks):
            break
        again = prompt("learn_again", leaks="; ".join(word for leak in leaks for word in leak))
    saved, ids = [], list(notes)
    for lesson in clean:
        evidence = [ids[n - 1] for n in lesson.drawn_from if 1 <= n <= len(ids)] or ids
        about = About(
            genre_of(plan).replace(",", ""),
            origin,
            targets=lesson.targets,
            watch=one_line(lesson.watch_for or ""),
            evidence=", ".join(evidence),
        )
        known = {skill.name: skill for skill in library.skills()}
        name = particulars.unnamed(lesson.name)
        if not any(
            skill.body == lesson.technique.strip() and skill.about.evidence == about.evidence
            for skill in known.values()
        ):
            name = next(free for n in count(1) if (free := name + (f"-{n}" if n > 1 else "")) not in known)
            saved.append(Skill(name, one_line(lesson.when), lesson.technique.strip(), about))
            library.save(saved[-1])
    return saved
