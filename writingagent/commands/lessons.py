"""The memory workspace: what the engine has learned of the author, with the evidence, and the author in charge."""

from collections import Counter
from typing import TYPE_CHECKING, Annotated, Any

from msgspec import Struct
from msgspec.structs import replace

from ..brain import files
from ..domain.errors import BadInput
from ..domain.questions import Choice, Question, confirm
from ..domain.views import Action, Bars, Block, Done, Fields, Item, Items, Note, Prose, Result, View, counted
from ..text.names import slug
from .session import Session
from .table import command

if TYPE_CHECKING:
    from ..learning.skills import Library


def _library(session: Session) -> "Library":
    from ..learning.skills import Library

    return Library(session.home)


def _skill_choices(session: Session) -> list[Choice]:
    return [Choice(skill.name, skill.name, detail=skill.description) for skill in _library(session).skills()]


SkillName = Annotated[str, "The skill.", _skill_choices]


class Workspace(Result, frozen=True):
    """`per_10000_words` gives the corrections in each book, oldest first."""

    user: str
    preferences: dict[str, list[str]]
    watch_list: list[str]
    skills: dict[str, int]
    per_10000_words: dict[str, float]

    def view(self) -> View:
        def line(text: str, where: str) -> Item:
            return Item(text, where, actions=(Action("Forget", "unprefer", {"text": text}),))

        kept = [
            line(text, "always" if page == "_global" else f"for {page}")
            for page, lines in self.preferences.items()
            for text in lines
        ]
        parts = (
            Item("Profile", "Who you are; it always applies.", actions=(Action("Open", "profile"),)),
            Item(
                "Skills",
                ", ".join(f"{n} {status}" for status, n in self.skills.items()),
                actions=(Action("Open", "skills"),),
            ),
            Item(
                "Corrections", "Everything that you corrected, word for word.", actions=(Action("Open", "corrections"),)
            ),
            Item("Voice samples", "Your own prose, which drafts are matched to.", actions=(Action("Open", "voice"),)),
        )
        blocks: list[Block] = [Items(parts)]
        if kept:
            blocks.append(Items(tuple(kept), "Preferences"))
        if self.watch_list:
            blocks.append(Items(tuple(line(text, "") for text in self.watch_list), "Watch-list"))
        bars = tuple((book, rate, f"{rate:.1f}") for book, rate in self.per_10000_words.items())
        if bars:
            blocks.append(Bars(bars, "Corrections per 10,000 words, book by book"))
        return View(
            f"What is remembered for {self.user}",
            tuple(blocks),
            (Action("Add a preference", "prefer"), Action("Watch for a fault", "watch")),
        )


@command("Learn")
def lessons(session: Session) -> Workspace:
    """Open the memory workspace: profile, preferences, skills, watch-list, and corrections book by book."""
    from ..learning.corrections import Log
    from ..learning.preferences import WATCH, Preferences

    home, log = session.home, Log(session.home)
    projects = sorted(
        (project for project in home.readable_projects() if not project.demo), key=lambda project: project.created
    )
    for project in projects if session.settings.learn else ():
        log.gather(project)
    counts = Counter(correction.project for correction in log.all() if correction.kind != "praise")
    sizes = {project.id: sum(chapter.words for _, chapter in project.manuscript.chapters()) for project in projects}
    rates = {book: round(counts[book] * 10_000 / words, 2) for book, words in sizes.items() if words}
    pages = Preferences(home).pages()
    watched = pages.pop(WATCH, [])
    return Workspace(
        home.user, pages, watched, dict(Counter(skill.about.status for skill in _library(session).skills())), rates
    )


class Corrections(Result, frozen=True):
    corrections: tuple[Any, ...]

    def view(self) -> View:
        return View(
            "Corrections",
            (_evidence(self.corrections, "") if self.corrections else Note("You have corrected nothing yet."),),
        )


def _evidence(corrections: tuple[Any, ...], heading: str) -> Items:
    forget = [Action("Forget", "corrections forget", {"id": c.id}) for c in corrections]
    return Items(
        tuple(
            Item(c.words, f"{c.kind} in {c.project}, {c.at[:10]}", actions=(a,))
            for c, a in zip(corrections, forget, strict=True)
        ),
        heading,
    )


@command("Learn")
def corrections(session: Session) -> Corrections:
    """List your corrections, word for word."""
    from ..learning.corrections import Log

    log = Log(session.home)
    if session.has_project and session.settings.learn:
        log.gather(session.project)
    return Corrections(tuple(log.all()))


@command("Learn", "deletes", "corrections forget")
def forget_correction(session: Session, id: Annotated[str, "The correction."]) -> Done:
    """Erase a correction from your log."""
    from ..learning.corrections import Log

    Log(session.home).forget(id)
    return Done("It is erased. Any skill drawn from it stays until you forget that too.")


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
    from ..learning.trust import read_record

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
            (facts, Prose(self.technique), *([_evidence(self.evidence, "It came from")] if self.evidence else [])),
            _controls(own.name),
        )


@command("Learn")
def skill(session: Session, name: SkillName) -> SkillPage:
    """Show a skill, with the corrections that it came from."""
    from ..learning.corrections import Log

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
    library.save(replace(found, body=text))
    return Done(f"Saved {library.path(name)}")


def _mark(session: Session, name: str, **changes: Any) -> None:
    library = _library(session)
    library.save(replace(library[name], about=replace(library[name].about, **changes)))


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
    if not session.yes and not await confirm(session.author, f"Delete the skill {name} for good?"):
        return Done("Nothing was deleted. From a script, add --yes.")
    library.forget(name)
    return Done(f"{name} is forgotten.")


@command("Learn", "changes")
def prefer(
    session: Session,
    text: Annotated[str, "The preference, such as: No em-dashes."],
    *,
    genre: Annotated[str, "Keep it to genres like this one."] = "",
) -> Done:
    """Add a standing preference. A mechanical one is enforced by code."""
    from ..learning.preferences import Preferences, page_for
    from ..learning.rules import rules_in

    Preferences(session.home).add(page_for(genre), text)
    return Done(f"It now holds for {genre or 'every piece'}." + (" Code will enforce it." if rules_in([text]) else ""))


@command("Learn", "changes")
def watch(session: Session, text: Annotated[str, "The fault."]) -> Done:
    """Have the critic watch for a fault in every draft."""
    from ..learning.preferences import WATCH, Preferences

    Preferences(session.home).add(WATCH, text)
    return Done("It is on the watch-list.")


@command("Learn", "deletes")
def unprefer(session: Session, text: Annotated[str, "Its exact words."]) -> Done:
    """Remove a preference or a watch-list entry."""
    from ..learning.preferences import Preferences

    Preferences(session.home).remove(text)
    return Done("It is removed.")


@command("Learn", "spends")
async def learn(session: Session) -> Done:
    """Draw lessons now from what you have corrected in this piece. A run does this by itself."""
    async with session.studio() as studio:
        from ..engine.learning import learn

        learned = await learn(studio)
    return Done(f"Learned {counted(len(learned), 'skill')}.", (Action("See them", "skills"),))


@command("Set up", "changes")
def user(
    session: Session, name: Annotated[str, "The user to switch to. A new name starts an empty brain."] = ""
) -> Done:
    """Show or switch the user. Users share no projects, skills or preferences."""
    home = session.home
    if name:
        files.write(home.config / "user", slug(name))
        session.leave_project(type(home)(home.environment, name))
    others = sorted({path.name for path in (home.brain / "users").glob("*")} - {session.home.user})
    return Done(f"You are {session.home.user}." + (f" Also here: {', '.join(others)}." if others else ""))
