"""Taking in a manuscript of the author's own, and carrying it on."""

from pathlib import Path
from typing import Annotated, Any

from msgspec import Struct
from msgspec.structs import replace

from ...domain.book import MOST_UNITS, MOST_WORDS, Mode, Plan
from ...domain.errors import BadInput, Paused
from ...domain.events import FilesChanged
from ...domain.views import Action, Block, Done, Item, Items, Note, Result, Table, View, counted
from ..read.status import Status, status_of
from ..session import Session
from ..table import command


class Found(Struct, frozen=True):
    number: int
    title: str
    part: str
    unnumbered: bool
    words: int


class Imported(Result, frozen=True):
    """`id` and `path` are empty for a preview. `matter` lists the text that is in no unit, and where it is."""

    id: str
    title: str
    path: str
    words: int
    units: tuple[Found, ...]
    matter: tuple[dict[str, Any], ...]
    notices: tuple[str, ...]
    noun: str
    shown: View | None = None

    def data(self) -> Any:
        return {key: value for key, value in super().data().items() if key != "shown"}

    def view(self) -> View:
        if self.shown:
            return self.shown
        parts = any(unit.part for unit in self.units)
        rows = tuple(
            (
                str(u.number),
                u.title + (" (unnumbered)" if u.unnumbered else ""),
                f"{u.words:,}",
                *([u.part] if parts else []),
            )
            for u in self.units
        )
        blocks: list[Block] = [Table((self.noun.capitalize(), "Title", "Words", *(["Part"] if parts else [])), rows)]
        for printed, heading in ((True, "Front and back matter"), (False, "Kept, but left out of exports")):
            pages = [page for page in self.matter if page["printed"] == printed]
            items = tuple(Item(f"{page['title']}, {counted(page['words'], 'word')}", page["path"]) for page in pages)
            if items:
                blocks.append(Items(items, heading))
        blocks += [Note(notice, "warn") for notice in self.notices]
        size = f"{counted(len(self.units), self.noun)}, {counted(self.words, 'word')}"
        blocks.append(Note(f"Imported as {self.id}: {size}. Your file is untouched.", "good"))
        steps = Action("Build its canon", "sync"), Action("Have the rest written", "continue")
        return View(self.title, tuple(blocks), (*steps, Action("Read it", "read", {"chapter": 1})))


@command("Write", "changes", "import")
async def import_(
    session: Session,
    file: Annotated[Path, "The manuscript: markdown, text, DOCX, EPUB, HTML or PDF, or a folder of chapter files."],
    *,
    title: Annotated[str, "The title. Default: the manuscript's own."] = "",
    mode: Annotated[Mode, "What it is."] = "book",
    nonfiction: Annotated[bool, "The book is not fiction."] = False,
    language: Annotated[str, "Its language. Default: found from the text."] = "",
    level: Annotated[int | None, "Chapters are the headings of this level, 1 to 6."] = None,
    starting: Annotated[str, "Chapters are the short lines that start with these words."] = "",
    preview: Annotated[bool, "Show what is found, and import nothing."] = False,
) -> Result:
    """Make a project from a manuscript of your own. It needs no model, and shows its chapters for correction."""
    import asyncio

    from msgspec import to_builtins

    from ...engine.import_gate import approved, found_view
    from ...engine.importer import Reading, keep

    if level is not None and (starting or not 1 <= level <= 6):
        raise BadInput("Give either --starting, or a --level from 1 to 6.")
    reading = await asyncio.to_thread(Reading, file, mode, level or 0, starting.strip())
    reading.title = " ".join(title.split()) or reading.title
    await asyncio.to_thread(reading.check_size)
    if not preview and not await approved(reading, session.author):
        return Done("Nothing was imported.")
    units = tuple(
        Found(number, reading.title_of(section), section.part, section.mark.kind == "unnumbered", words)
        for number, (section, words) in enumerate(reading.units, 1)
    )
    empty = ", ".join(unit.title for unit in units if not unit.words)
    notices = reading.notices + (
        (f"These have a heading but no text, so `run` would write them: {empty}.",) if empty else ()
    )
    result = Imported(
        id="",
        title=reading.title,
        path="",
        words=sum(unit.words for unit in units),
        units=units,
        matter=(),
        notices=notices,
        noun=Plan(mode=mode).noun,
    )
    if preview:
        return replace(result, shown=found_view(reading))
    fiction = mode == "book" and not nonfiction
    project, filed = await asyncio.to_thread(
        keep, session.home, reading, session.overrides, fiction=fiction, language=language
    )
    session.switch_to(project)
    session.emit(FilesChanged())
    return replace(result, id=project.id, path=str(project.folder), matter=tuple(to_builtins(filed)))


@command("Write", "spends", "continue")
async def continue_(
    session: Session,
    *,
    chapters: Annotated[int, "How many more chapters or sections."],
    words: Annotated[int | None, "Their length in all. Default: as long as those before."] = None,
    direction: Annotated[str, "Where the rest should go. It guides this outline only."] = "",
) -> Status:
    """Outline the rest of an imported or finished piece, for `run` to write. What is written is not changed."""
    from statistics import median

    from ..canon.sync import sync

    project = session.project
    if not (written := project.manuscript.chapters()):
        raise BadInput("Nothing is written yet, so there is nothing to continue. `run` starts the piece.")
    words = round(chapters * median(chapter.words for _, chapter in written)) if words is None else words
    if not 1 <= chapters <= MOST_UNITS - len(project.units) or not chapters <= words <= MOST_WORDS:
        raise BadInput(
            f"Ask for 1 to {MOST_UNITS - len(project.units):,} more, with at least a word for each and at most "
            f"{MOST_WORDS:,} in all."
        )
    try:
        if (await sync(session)).unread:
            raise Paused("The rest cannot be planned until canon has read what is written. Run `continue` again.")
        with project.running():
            async with session.context() as context:
                from ...engine.plan.continuation import plan_the_rest
                from ...engine.plan.outline import extend_outline, outline_gate

                await plan_the_rest(context, chapters, words, direction)
                await extend_outline(context)
                await outline_gate(context)
    except Paused as pause:
        return replace(status_of(project), paused=str(pause))
    return status_of(project)
