"""Starting a piece, and running the engine on it."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from msgspec.structs import replace

from ...brain import files
from ...domain.book import Mode
from ...domain.errors import BadInput, Conflict, Paused
from ...domain.events import Noticed
from ...domain.views import Action, Done
from ..demo_project import new_demo
from ..read.status import Status, status_of
from ..session import Session
from ..table import command, commands
from .interview import Wishes, interview

if TYPE_CHECKING:
    from ...brain.project import Project

Topic = Annotated[str, "What the piece is about, in a line or a page."]
ModeOption = Annotated[Mode | None, "What to write. Default: a book."]
Chapters = Annotated[int | None, "How many chapters or sections."]
Words = Annotated[int | None, "The length of the whole piece; characters, for Chinese and Japanese."]
Language = Annotated[str, "The language to write in. Default: the topic's."]
Audience = Annotated[str, "Who it is for."]
Requirements = Annotated[str, "Anything that it must include or avoid."]
Sources = Annotated[Sequence[str], "A file, folder or URL of your own material. Repeat it for more."]
Notes = Annotated[Path | None, "A file of your own notes on the people, world or plot, for the bible to build on."]
Pick = Annotated[int | None, "Take direction 1, 2 or 3 without asking."]
Title = Annotated[str, "Your own title. Default: the chosen direction's."]
Pitch = Annotated[str, "A direction of your own, or one from `directions`, in place of the three proposed."]

_LONGEST_NOTES = 60_000
_OWN_STORY = Noticed("The demo has one story of its own, so your topic is not used.", "warn")


@command("Write", "spends", writes=True)
async def write(
    session: Session,
    topic: Topic,
    *,
    mode: ModeOption = None,
    chapters: Chapters = None,
    words: Words = None,
    language: Language = "",
    audience: Audience = "",
    requirements: Requirements = "",
    source: Sources = (),
    notes: Notes = None,
    pick: Pick = None,
    title: Title = "",
    pitch: Pitch = "",
    output: Annotated[Path | None, "The file to write. Its suffix gives the format."] = None,
) -> Status:
    """Interview, write the whole piece without stopping, and export it."""
    from ..publish.export import check_delivery

    if session.demo:
        session.emit(_OWN_STORY)
        return await commands()["demo"].function(session, output=output)
    check_delivery(session, output)
    session = session.branch()
    wishes = Wishes(topic, mode, chapters, words, language, audience, requirements, title, pitch)
    await start(session, wishes, source, pick, notes, deliver=str(output or ""))
    return await run(session)


@command("Write", "spends", writes=True)
async def new(
    session: Session,
    topic: Topic,
    *,
    mode: ModeOption = None,
    chapters: Chapters = None,
    words: Words = None,
    language: Language = "",
    audience: Audience = "",
    requirements: Requirements = "",
    source: Sources = (),
    notes: Notes = None,
    pick: Pick = None,
    title: Title = "",
    pitch: Pitch = "",
) -> Status:
    """Plan and outline a piece, for `run` to write."""
    session = session.branch()
    wishes = Wishes(topic, mode, chapters, words, language, audience, requirements, title, pitch)
    project = await start(session, wishes, source, pick, notes)
    try:
        with project.running():
            async with session.context() as context:
                from ...engine.run.pipeline import Run

                await Run(context).prepare()
    except Paused as pause:
        return replace(status_of(project), paused=str(pause))
    return status_of(project)


@command("Write", "spends", writes=True)
async def run(
    session: Session,
    *,
    autonomous: Annotated[bool, "From now on, never stop to ask."] = False,
    manual: Annotated[bool, "From now on, ask whenever the engine is unsure."] = False,
) -> Status:
    """Write the piece, or carry on from wherever it stopped."""
    from ..publish.export import deliver

    if autonomous and manual:
        raise BadInput("Choose --autonomous or --manual, not both.")
    project = session.project
    session = session.branch()
    with project.running():
        if autonomous or manual:
            project.store_settings({"autonomous": autonomous})
            session.overrides = {key: value for key, value in session.overrides.items() if key != "autonomous"}
        try:
            async with session.context() as context:
                from ...engine.run.pipeline import Run

                await Run(context).to_the_end()
        except Paused as pause:
            return replace(status_of(project), paused=str(pause))
    if (output := project.state.deliver) is None:
        return status_of(project)
    exported = await deliver(session, Path(output) if output else None)
    with project.changing_state() as state:
        state.deliver = None
    status = status_of(project)
    warnings = (*status.warnings, *(file.sentence() for file in exported.kept))
    return replace(status, files=tuple(exported.files.values()), warnings=warnings)


@command("Write", "changes")
def pause(session: Session) -> Done:
    """Stop the run once the chapter in hand is committed. This reaches a run in another terminal too."""
    with suppress(Conflict), session.project.running():
        return Done("Nothing is running.", (Action("Write", "run"),))
    with session.project.changing_state() as state:
        state.pause = True
    return Done("The run will pause when the work in hand is saved.", (Action("Carry on", "run"),))


async def start(
    session: Session,
    wishes: Wishes,
    sources: Sequence[str],
    pick: int | None,
    notes: Path | None = None,
    *,
    deliver: str | None = None,
) -> "Project":
    """Interview the author and make the project. Nothing is made if the host is not set up or a source is missing.

    With `deliver`, its runs are autonomous, and the one that finishes exports there.
    """
    from ...craft.compositor import check_names
    from ...text.decoding import read_text
    from ..research.sources import add_sources, check_sources

    if pick not in (None, 1, 2, 3):
        raise BadInput(f"There is no direction {pick}. Pick 1, 2 or 3.")
    if session.demo:
        session.emit(_OWN_STORY)
        session.turn_to(new_demo(session.home))
        return session.project
    check_sources(sources)
    if notes and not notes.is_file():
        raise BadInput(f"There is no file {notes}. Check the path.")
    noted = read_text(notes) if notes else ""
    if len(noted) > _LONGEST_NOTES:
        raise BadInput(f"{notes} has over {_LONGEST_NOTES:,} characters. Give so much with --source instead.")
    check_names(session.home, session.overrides)
    await session.check_host()
    plan = await interview(session.author, wishes)
    project = session.home.create(plan, ({} if deliver is None else {"autonomous": True}) | session.overrides)
    # The project has them now, so a change made to them during the run must win.
    session.overrides = {}
    session.switch_to(project)
    with project.changing_state() as state:
        state.deliver, state.given_direction = deliver, wishes.direction
        state.direction = pick or int(bool(wishes.pitch))
    if noted.strip():
        files.write(project.folder / "canon" / "your-notes.md", f"# Your notes\n\n{noted.strip()}\n")
    await add_sources(session, sources)
    return project
