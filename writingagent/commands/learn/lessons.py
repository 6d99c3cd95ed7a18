"""The memory workspace: what the engine has learned of the author, with the evidence, and the author in charge."""

from collections import Counter
from typing import Annotated, Any

from ...brain.traces import what_remains
from ...domain.views import Action, Bars, Block, Done, Item, Items, Note, Result, View, counted
from ..session import Session
from ..table import command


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
    from ...learning.corrections import Log
    from ...learning.preferences import WATCH, Preferences
    from ...learning.skills import Library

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
    statuses = Counter(skill.about.status for skill in Library(home).skills())
    return Workspace(home.user, pages, watched, dict(statuses), rates)


class Corrections(Result, frozen=True):
    corrections: tuple[Any, ...]

    def view(self) -> View:
        return View(
            "Corrections",
            (correction_items(self.corrections) if self.corrections else Note("You have corrected nothing yet."),),
        )


def correction_items(corrections: tuple[Any, ...], heading: str = "") -> Items:
    def item(correction: Any) -> Item:
        forget = Action("Forget", "corrections forget", {"id": correction.id})
        where = f"{correction.kind} in {correction.project}, {correction.at[:10]}"
        return Item(correction.words, where, actions=(forget,))

    return Items(tuple(map(item, corrections)), heading)


@command("Learn")
def corrections(session: Session) -> Corrections:
    """List your corrections, word for word."""
    from ...learning.corrections import Log

    log = Log(session.home)
    if session.has_project and session.settings.learn:
        log.gather(session.project)
    return Corrections(tuple(log.all()))


@command("Learn", "deletes", "corrections forget")
def forget_correction(session: Session, id: Annotated[str, "The correction."]) -> Done:
    """Erase a correction from your log."""
    from ...learning.corrections import Log

    forgotten = Log(session.home).forget(id)
    stays = (
        "The project that it came from, even in the trash, still has the words in its text, versions, instructions or "
        "reviews. Any skill drawn from it stays until `skill forget`."
    )
    return Done(f"It is erased from your log. {stays} {what_remains(session.home, forgotten.words)}".strip())


@command("Learn", "changes")
def prefer(
    session: Session,
    text: Annotated[str, "The preference, such as: No em-dashes."],
    *,
    genre: Annotated[str, "Keep it to genres like this one."] = "",
) -> Done:
    """Add a standing preference. A mechanical one is enforced by code."""
    from ...learning.preferences import Preferences, page_for
    from ...learning.rules import rules_in

    Preferences(session.home).add(page_for(genre), text)
    return Done(f"It now holds for {genre or 'every piece'}." + (" Code will enforce it." if rules_in([text]) else ""))


@command("Learn", "changes")
def watch(session: Session, text: Annotated[str, "The fault."]) -> Done:
    """Have the critic watch for a fault in every draft."""
    from ...learning.preferences import WATCH, Preferences

    Preferences(session.home).add(WATCH, text)
    return Done("It is on the watch-list.")


@command("Learn", "deletes")
def unprefer(session: Session, text: Annotated[str, "Its exact words."]) -> Done:
    """Remove a preference or a watch-list entry."""
    from ...learning.preferences import Preferences

    Preferences(session.home).remove(text)
    return Done(f"It is removed, and no longer applies. {what_remains(session.home, text)}".strip())


@command("Learn", "spends")
async def learn(session: Session) -> Done:
    """Draw lessons now from what you have corrected in this piece. A run does this by itself."""
    async with session.context() as context:
        from ...engine.lessons import learn

        learned = await learn(context)
    return Done(f"Learned {counted(len(learned), 'skill')}.", (Action("See them", "skills"),))
