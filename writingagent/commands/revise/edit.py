"""The author's own changes to a chapter, given as commands."""

from pathlib import Path
from typing import Annotated

from ...brain.changes import Landed, submit
from ...brain.saves import save
from ...domain.changes import Change, Instate, Source
from ...domain.errors import BadInput
from ...domain.events import FilesChanged
from ...domain.questions import Choice, Question
from ...domain.views import Action, Changes, Done, Note, Result, View
from ..read.text import heading
from ..session import Session
from ..table import Chapter, command


class Edited(Result, frozen=True):
    """`version` is 0 if nothing changed."""

    unit: int
    version: int
    previous: int
    before: str
    after: str
    step: int = 0

    def view(self) -> View:
        if not self.version:
            return View("", (Note("Nothing changed."),))
        undo = (Action("Undo", "undo", {"step": self.step}),)
        return View("", (Changes(self.before, self.after), Note(f"Saved as version {self.version}.", "good")), undo)


@command("Revise", "changes", once=True)
async def edit(
    session: Session,
    *,
    chapter: Chapter,
    paragraph: Annotated[int | None, "The paragraph to replace."] = None,
    after: Annotated[int | None, "The paragraph to add one after; 0 is the start."] = None,
    find: Annotated[str, "Exact words to replace."] = "",
    occurrence: Annotated[int | None, "Which copy of those words is meant, if they stand more than once."] = None,
    text: Annotated[str | None, "What to put there. An empty text removes."] = None,
    file: Annotated[Path | None, "A file that holds what to put there."] = None,
) -> Edited:
    """Change a chapter in your own words, with no model. The old text stays in its versions.

    With no place given, the whole chapter is replaced. With no text given, you edit it there and then.
    """
    from ...text.decoding import read_text
    from ...text.editing import with_paragraph, with_words
    from ...text.harmless import harmless
    from ...text.paragraphs import paragraphs

    if (paragraph is not None) + (after is not None) + bool(find) > 1 or (file and text is not None):
        raise BadInput("Give one of --paragraph, --after and --find, and one of --text and --file.")
    if occurrence is not None and not find:
        raise BadInput("--occurrence says which copy of some words is meant. Give them with --find.")
    if file and not file.is_file():
        raise BadInput(f"There is no file {file}. Check the path.")
    project = session.project
    unit = project.unit(chapter)
    previous, before = project.manuscript.current(unit), project.manuscript.text(unit)

    def placed(new: str) -> str:
        if paragraph is not None or after is not None:
            return with_paragraph(before, paragraph or after or 0, new, after=after is not None)
        return with_words(before, find, new, occurrence) if find else new

    placed("")
    if file:
        text = read_text(file).strip("\n")
    elif text is None:
        if not session.author.present:
            raise BadInput("Give the new words with --text or --file.")
        old = paragraphs(before)[paragraph - 1] if paragraph else find or (before if after is None else "")
        choice = Choice("edit", "Edit it", "e", asks="Type the new text.", prefill=old, long=True)
        answer = await session.author.ask(
            Question(heading(project, unit), (choice, Choice("leave", "Leave it", "l")), "edit")
        )
        text = answer.text if answer.choice == "edit" and answer.text else old
    changed = placed(harmless(text)).strip("\n")
    if changed == before:
        return Edited(chapter, 0, 0, before, before)
    if not changed.strip():
        raise BadInput("That would leave the chapter empty, so nothing was changed.")
    landed = save(project, unit.id, changed, f"Edit “{unit.title}”", base=before, origin="edit")
    session.emit(FilesChanged((chapter,)))
    if not isinstance(landed, Landed) or not landed.versions:
        return Edited(chapter, 0, 0, before, before)
    version, after_it = next(iter(landed.versions.values())), project.manuscript.text(unit)
    return Edited(chapter, version, previous.number if previous else 0, before, after_it, landed.step)


@command("Revise", "changes", once=True)
def restore(
    session: Session,
    *,
    chapter: Chapter,
    v: Annotated[int, "The version to bring back."],
    hunks: Annotated[
        str, "Bring back only these changes, numbered as in a diff from the current version to that one."
    ] = "",
) -> Done:
    """Bring back an earlier version of a chapter. The present text stays in its history."""
    from ...engine.proposals import hunk_numbers
    from ...text.anchors import edits_between

    project = session.project
    unit = project.unit(chapter)
    change = Change("restore", f"Restore version {v} of “{unit.title}”", steps=(Instate(unit.id, v),))
    with project.writing():
        old = project.history(unit).text(v)
        if hunks:
            edits, taken = edits_between(project.manuscript.text(unit), old, unit.id), hunk_numbers(hunks)
            if unknown := sorted(taken - set(range(1, len(edits) + 1))):
                raise BadInput(f"There is no change {unknown[0]}: that diff has {len(edits)}. Nothing was changed.")
            wanted = tuple(edits[number - 1] for number in sorted(taken))
            reason = f"Restore part of version {v} of “{unit.title}”"
            change = Change("restore", reason, wanted, sources=(Source(unit.id, v),))
        landed = submit(project, change)
    if not isinstance(landed, Landed) or unit.id not in landed.versions:
        return Done("Nothing changed.")
    session.emit(FilesChanged((chapter,)))
    return Done(
        f"{'Part of version' if hunks else 'Version'} {v} is back, as version {landed.versions[unit.id]}.",
        (Action("Undo", "undo", {"step": landed.step}),),
    )
