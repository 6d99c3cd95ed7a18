"""Writing a book to files: where they go, and what went wrong with any of them."""

import os
from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from ..brain.project import Project
from ..domain.errors import BadInput, WritingAgentError, explain
from ..domain.settings import Settings
from ..text.language import base_code
from .formats import FORMATS, Format, find_format
from .options import Options
from .placement import Kept, Placement

if TYPE_CHECKING:
    from ..brain.home import Home
    from .book import Layout


class Outcome(Struct, frozen=True):
    made: dict[str, Path]
    failed: dict[str, WritingAgentError]
    notices: tuple[str, ...]
    kept: tuple[Kept, ...]


def export_folder(project: Project, settings: Settings) -> Path:
    """A relative `export_dir` is inside the project's `exports`, so that it does not depend on where you are."""
    return project.folder / "exports" / Path(settings.export_dir).expanduser()


def format_of(output: Path) -> Format:
    if known := find_format(output.suffix):
        return known
    listed = ", ".join(f".{known.name}" for known in FORMATS)
    raise BadInput(f"{output.name} does not end in a format that can be exported. Use one of {listed}.")


def destinations(formats: Sequence[Format], output: Path | None, folder: Path, name: str) -> dict[Format, Path]:
    """`output` is a folder, the file itself, or with several formats the name that their files share."""
    if output is None or output.is_dir():
        return {known: (output or folder) / f"{name}.{known.name}" for known in formats}
    given = find_format(output.suffix)
    if len(formats) > 1:
        if not output.suffix:
            return {known: output / f"{name}.{known.name}" for known in formats}
        return {known: output.parent / f"{output.stem if given else output.name}.{known.name}" for known in formats}
    if given and given != formats[0]:
        raise BadInput(f"{output.name} is not a name for a {formats[0].name} file. End it in .{formats[0].name}.")
    return {formats[0]: output}


def _page_linked_to(real: Path, home: "Home") -> Path | None:
    projects = home.user_folder / "projects"
    patterns = "*/*.md", "*/chapters/*", "*/matter/*", "*/canon/**/*.md"
    pages = (page for pattern in patterns for page in projects.glob(pattern))
    linked = (page for page in pages if page.is_symlink() or page.parent.is_symlink())
    return next((page for page in linked if page.exists() and page.samefile(real)), None)


def check_writable(path: Path, home: "Home | None" = None) -> None:
    """Refuse a file that is one of the brain's own, or that could not be written. Nothing is left behind."""
    real = path.resolve()
    for folder in real.parents:
        if folder.name == "exports" and (folder.parent / "project.toml").exists():
            break
        own = home and folder in (home.brain.resolve(), home.config.resolve())
        if own or (folder.name.lower(), folder.parent.name.lower()) == ("users", "brain"):
            raise BadInput(
                f"{path} is among Writing Agent's own files, which an export never replaces. "
                "Choose a place outside them, or the project's exports folder."
            )
    if home and real.is_file() and (page := _page_linked_to(real, home)):
        raise BadInput(f"{path} holds the text of {page}, which is a link to it. Choose another name for the export.")
    if real.is_dir():
        raise BadInput(f"{path} is a folder. Give the name of a file.")
    if real.exists() and not real.is_file():
        raise BadInput(f"{path} is not an ordinary file. Give the name of one.")
    probe = next(folder for folder in real.parents if folder.exists()) / f".{os.urandom(6).hex()}.tmp"
    try:
        probe.touch()
        probe.unlink()
    except OSError as error:
        raise BadInput(
            f"Nothing can be saved in {path.parent} ({error.strerror}). Choose another folder, or mend that one."
        ) from error


def export(
    home: "Home",
    project: Project,
    settings: Settings,
    targets: dict[Format, Path],
    layout: "Layout | None" = None,
    staying: Collection[Path] = (),
) -> Outcome:
    """Write each format to its path. One that fails does not stop the rest.

    A file of the author's at that path is renamed, unless it is among `staying`: then the export goes beside it.
    """
    from .assembly import assemble, typeset

    typed = assemble(home, project, settings, layout)
    finished = cache(lambda: typeset(typed))
    placement = Placement(home)
    made, failed, untouched = {}, {}, []
    for known, wanted in targets.items():
        try:
            path = placement.beside(wanted) if wanted in staying else wanted
            check_writable(path, home)
            as_typed = not settings.smart_quotes or (known.plain and base_code(typed.language) == "en")
            beside = path.with_name(f"{path.stem}-images")
            data = known.render(
                typed if as_typed else finished(), Options(settings.trim_size, settings.pdf_font, beside.name)
            )
            for name, picture in typed.pictures.items() if known.pictures_beside else ():
                check_writable(beside / name, home)
                placement.write(beside / name, picture.data)
            placement.write(path, data)
            made[known.name] = path
            if path != wanted:
                untouched.append(Kept(str(wanted), str(wanted)))
        except Exception as error:  # Each format is a run of its own, and its fault is reported with the result.
            if home.environment.get("WRITINGAGENT_DEBUG"):
                raise
            failed[known.name] = explain(error)
    return Outcome(made, failed, typed.notices, (*untouched, *placement.kept))
