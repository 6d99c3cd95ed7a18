"""Seeing the skills, and overruling what their record says of them."""

from typing import TYPE_CHECKING, Annotated, Any

from msgspec import Struct

from ...brain.traces import what_remains
from ...domain.errors import BadInput
from ...domain.questions import Choice, Question, confirm
from ...domain.views import Action, Done, Fields, Item, Items, Prose, Result, View, counted
from ..session import Session
from ..table import command
from .lessons import correction_items

if TYPE_CHECKING:
    from ...learning.skills import Library


def _library(session: Session) -> "Library":
    from ...learning.skills import Library

    return Library(session.home)


def _skill_choices(session: Session) -> list[Choice]:
    return [Choice(skill.name, skill.name, detail=skill.description) for skill in _library(session).skills()]


SkillName = Annotated[str, "The skill.", _skill_choices]


class Standing(Struct, frozen=True):
    name: str
    description: str
    status: str
    origin: str
    pinned: bool
    genres: str
    record: str


class Skills(Result, frozen=True):
    skills: tuple[Standing, ...]

    def view(self) -> View:
        def item(skill: Standing) -> Item:
            tone = "good" if skill.status == "trusted" else "warn" if skill.status == "retired" else ""
            status = f"{skill.status}, pinned" if skill.pinned else skill.status
            detail = f"{status}; for {skill.genres}; {skill.record}. {skill.description}"
            return Item(
                skill.name,
                detail,
                tone=tone,
                actions=(Action("Open", "skill", {"name": skill.name}), *_controls(skill.name)),
            )

        headings = {
            "author": "From your corrections",
            "house": "Your own",
            "recurrence": "From faults that recurred",
            "starter": "Starters",
        }
        groups = {
            heading: tuple(item(s) for s in self.skills if s.origin == origin) for origin, heading in headings.items()
        }
        return View("Skills", tuple(Items(items, heading) for heading, items in groups.items() if items))


def _controls(name: str) -> tuple[Action, ...]:
    return tuple(
        Action(verb.capitalize(), f"skill {verb}", {"name": name}) for verb in ("edit", "pin", "retire", "forget")
    )


@command("Learn")
def skills(session: Session) -> Skills:
    """List the skills, with how far each is trusted and why."""
    from ...learning.trust import read_record

    record, found = read_record(session.home), []
    for skill in _library(session).skills():
        tally, about = record.tally(skill), skill.about
        told = f"used {counted(tally.uses, 'time')}" + (f", lift {tally.lift:+.0%}" if tally.uses else "")
        if tally.duels:
            told += f", won {tally.wins} of {counted(tally.duels, 'duel')}"
        found.append(
            Standing(skill.name, skill.description, about.status, about.origin, about.pinned, about.genres, told)
        )
    return Skills(tuple(found))


class SkillPage(Result, frozen=True):
    standing: Standing
    technique: str
    why: str
    evidence: tuple[Any, ...]

    def view(self) -> View:
        own = self.standing
        facts = Fields(
            (
                ("When", own.description),
                ("Genres", own.genres),
                ("Status", f"{own.status}. {self.why}"),
                ("Record", own.record),
            )
        )
        return View(
            own.name,
            (
                facts,
                Prose(self.technique),
                *([correction_items(self.evidence, "It came from")] if self.evidence else []),
            ),
            _controls(own.name),
        )


@command("Learn")
def skill(session: Session, name: SkillName) -> SkillPage:
    """Show a skill, with the corrections that it came from."""
    from ...learning.corrections import Log

    found = _library(session)[name]
    evidence = tuple(correction for correction in Log(session.home).all() if correction.id in found.about.evidence)
    return SkillPage(next(s for s in skills(session).skills if s.name == name), found.body, found.about.why, evidence)


@command("Learn", "changes", "skill edit")
async def edit_skill(session: Session, name: SkillName, *, text: Annotated[str, "Its new wording."] = "") -> Done:
    """Reword a skill."""
    library = _library(session)
    found = library[name]
    if not text:
        choices = (
            Choice("edit", "Edit it", "e", asks="Edit the technique.", prefill=found.body, long=True),
            Choice("keep", "Leave it", "l"),
        )
        text = (await session.author.ask(Question(f"Reword {name}?", choices, "keep"))).text
    if not text.strip():
        return Done("It is unchanged.")
    library.reword(found, text)
    return Done(f"Saved {library.path(name)}")


def _mark(session: Session, name: str, **changes: Any) -> None:
    library = _library(session)
    library.mark(library[name], **changes)


@command("Learn", "changes", "skill pin")
def pin_skill(session: Session, name: SkillName, *, off: Annotated[bool, "Unpin it."] = False) -> Done:
    """Always use a skill in its genres, whatever its record. This also brings back a retired one."""
    _mark(session, name, pinned=not off, status="candidate" if off else "trusted", why="" if off else "You pinned it.")
    return Done(f"{name} is {'no longer ' if off else ''}pinned.")


@command("Learn", "changes", "skill retire")
def retire_skill(session: Session, name: SkillName) -> Done:
    """Stop using a skill, but keep its page."""
    _mark(session, name, pinned=False, status="retired", why="You retired it.")
    return Done(f"{name} is retired.", (Action("Bring it back", "skill pin", {"name": name}),))


@command("Learn", "deletes", "skill forget")
async def forget_skill(session: Session, name: SkillName) -> Done:
    """Delete a skill's folder."""
    library = _library(session)
    if library[name].about.origin == "starter":
        raise BadInput(
            f"{name} comes with Writing Agent, so it cannot be deleted. `skill retire {name}` stops its use."
        )
    if not session.yes and not await confirm(session.author, f"Delete the skill {name}? There is no undo."):
        return Done("Nothing was deleted. From a script, add --yes.")
    skill = library[name]
    library.forget(name)
    sentences = (
        f"{name} is forgotten, and its folder is deleted.",
        "The corrections that it came from stay until `corrections forget`." if skill.about.evidence else "",
        what_remains(session.home, skill.description, skill.body),
    )
    return Done(" ".join(filter(None, sentences)))
