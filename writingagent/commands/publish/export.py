"""Exporting."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from ...domain.errors import BadInput, WritingAgentError, explain
from ...domain.events import Noticed
from ...domain.questions import Absent, Choice, Question
from ...domain.settings.publishing import Trim
from ...domain.views import Action, Item, Items, Note, Result, View
from ..session import Session
from ..table import command

if TYPE_CHECKING:
    from ...publish.placement import Kept


class Exported(Result, frozen=True):
    """`files` and `failures` are by format. `kept` lists the author's own files that had an export's name."""

    files: dict[str, str]
    failures: dict[str, str]
    notices: tuple[str, ...]
    status: int = 0
    kept: "tuple[Kept, ...]" = ()

    def view(self) -> View:
        saved = [Note(f"Saved {path}", "good") for path in self.files.values()]
        kept = [Note(file.sentence(), "warn") for file in self.kept]
        failed = [Note(f"No {name} was made. {why}", "bad") for name, why in self.failures.items()]
        notices = [Items(tuple(Item(notice, tone="warn") for notice in self.notices), "Before you publish")]
        steps = (Action("Front and back matter", "produce"), Action("Promote it", "promote"))
        return View("", (*saved, *kept, *failed, *(notices if self.notices else ())), steps)

    @property
    def exit_status(self) -> int:
        return self.status


def _formats(session: Session) -> list[Choice]:
    from ...publish.formats import FORMATS

    return [*(Choice(known.name, known.label) for known in FORMATS), Choice("all", "Every format")]


@command("Publish", "changes")
async def export(
    session: Session,
    formats: Annotated[Sequence[str], "pdf, epub, docx, html, md, txt, or all.", _formats],
    *,
    output: Annotated[Path | None, "The file or folder to write to. Default: the export_dir setting."] = None,
    layout: Annotated[
        Literal["book", "article", "manuscript"] | None, "manuscript is the standard form for submissions."
    ] = None,
    trim: Annotated[Trim | None, "The page size. Default: the trim_size setting."] = None,
) -> Exported:
    """Export the piece as it stands, finished or not."""
    import asyncio

    from ...publish import exporting
    from ...publish.formats import formats_named

    chosen = formats_named(formats)
    if not chosen:
        raise BadInput(f"Name a format: {', '.join(choice.id for choice in _formats(session))}.")
    project = session.project
    settings = session.home.settings(project, session.overrides | ({"trim_size": trim} if trim else {}))
    name = project.id + ("-manuscript" if layout == "manuscript" else "")
    targets = exporting.destinations(chosen, output, exporting.export_folder(project, settings), name)
    staying = await _staying(session, targets.values())
    outcome = await asyncio.to_thread(exporting.export, session.home, project, settings, targets, layout, staying)
    if len(chosen) == 1 and outcome.failed:
        raise outcome.failed[chosen[0].name]
    paths, failures = ({k: str(v) for k, v in found.items()} for found in (outcome.made, outcome.failed))
    return Exported(paths, failures, outcome.notices, int(bool(failures)), outcome.kept)


async def _staying(session: Session, paths: Iterable[Path]) -> list[Path]:
    """Return the author's own files that are to keep their names. Unasked, only an imported manuscript does."""
    import asyncio

    from ...publish.exporting import check_writable
    from ...publish.placement import Placement

    placement = Placement(session.home)

    def in_the_way(path: Path) -> bool:
        # A path that cannot be used is reported with its format, and does not stop the rest.
        with suppress(BadInput, OSError):
            check_writable(path, session.home)
            return placement.is_authors(path)
        return False

    theirs = await asyncio.to_thread(lambda: list(filter(in_the_way, paths)))
    if session.yes or not session.author.present:
        return list(filter(placement.was_imported, theirs))
    staying = []
    for path in theirs:
        choices = (
            Choice("leave", "Leave it as it is", "l", f"The export is saved as {placement.beside(path).name}"),
            Choice("rename", "Rename it", "r", f"It becomes {placement.aside(path).name}, and the export has its name"),
            Choice("cancel", "Export nothing", "n"),
        )
        question = Question(f"{path} is not an export of ours, or has been changed since.", choices, "leave")
        choice = (await session.author.ask(question)).choice
        if choice == "leave":
            staying.append(path)
        elif choice != "rename":
            raise BadInput(f"Nothing was exported, and {path} is untouched. --output takes another name.")
    return staying


def check_destination(output: Path) -> None:
    """Refuse, before any money is spent, a file that could not be exported to."""
    from ...publish.exporting import check_writable, format_of

    format_of(output)
    check_writable(output)


def check_delivery(session: Session, output: Path | None) -> None:
    """Check where a new piece will go: `output`, or else the folder in the settings."""
    from ...publish.exporting import check_writable

    folder = Path(session.home.settings(None, session.overrides).export_dir).expanduser()
    if output:
        check_destination(output)
    elif folder.is_absolute():
        check_writable(folder / "book.md", session.home)


async def deliver(session: Session, output: Path | None) -> Exported:
    """End a `write`: export the finished piece, without stopping to ask."""
    promoting = session.settings.auto_promote
    if promoting == "auto":
        # To set a search phrase is to ask for the audit of it.
        promoting = not session.project.plan.fiction or bool(session.settings.keyword)
    if promoting and not session.project.demo:
        await _promote(session)
    usual = ["md", "epub" if session.project.plan.mode == "book" else "html"]
    unattended = session.branch()
    unattended.author = Absent()
    result = await export(unattended, [output.suffix] if output else usual, output=output)
    for notice in (*result.notices, *result.failures.values()):
        session.emit(Noticed(notice, "warn"))
    if not result.files:
        raise WritingAgentError("The piece is written and saved, but could not be exported. `export` tries again.")
    return result


async def _promote(session: Session) -> None:
    """This comes first because exports carry the keywords, and its failure must not cost the export."""
    import asyncio

    from ...engine.run.commits import commit_brain
    from .promotion import promote, seo

    try:
        await seo(session)
        await promote(session)
    except (WritingAgentError, OSError) as error:
        session.emit(Noticed(f"The promotional copy is not finished; `promote` tries again. {explain(error)}", "warn"))
    else:
        session.emit(Noticed(f"The keywords and promotional copy are in {session.project.folder / 'promo'}"))
    for warning in await asyncio.to_thread(commit_brain, session.home, session.project, "Promote"):
        session.emit(Noticed(warning, "warn"))
