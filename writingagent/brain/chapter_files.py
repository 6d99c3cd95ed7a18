"""Which file in `chapters/` is which unit's, and what to say of the files that are nobody's."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import msgspec

from ..domain.book import Plan, Unit
from ..domain.errors import Damaged
from ..domain.fingerprints import digest
from ..text.counting import count_words
from . import files, links
from .chapter_matching import LooseFile, Matching, Names, is_text, leading_id, usual_name
from .holder import Holder

_NOT_PROSE = re.compile(
    r"""
    \.(?!.*\.(?:md|icloud)$).* | \.[_\#].* | ~\$.* | \#.*\# | .*~ | thumbs\.db | desktop\.ini | icon\r
    | .*\.(?:tmp|sw[a-p]|lock|part|crswap|json|canvas|css|png|jpe?g|gif|webp|svg|bmp|tiff?|heic|mp[34]|m4a|wav|ogg)
    """,
    re.VERBOSE | re.IGNORECASE,
)
_ID = re.compile(r"[\w-]+")
_PAGE_FOLDERS = ("canon", "matter", "summaries", "cards", "sources", "reviews")
_TOLD_SINGLY = 8


class Chapter:
    """A chapter's file as last read."""

    def __init__(self, path: Path) -> None:
        try:
            self.path, self.saved = path, files.read(path)
        except Damaged as error:
            versions = path.parent.parent / "versions" / leading_id(path.name)
            raise Damaged(f"{error} Its earlier texts are in {versions}, and any can be copied over it.") from error
        self.text = self.saved.strip("\n")
        self.digest = digest(self.text)

    @cached_property
    def words(self) -> int:
        return count_words(self.text)


@dataclass(frozen=True, slots=True)
class _Survey:
    """The folder as last seen. `grounds` changes with anything, besides the listing, that the outcome rests on."""

    listing: dict[str, int] = field(default_factory=dict)
    grounds: tuple[files.Stamp | None, ...] = ()
    names: Names = field(default_factory=Names)
    paths: dict[str, Path] = field(default_factory=dict)
    loose: tuple[LooseFile, ...] = ()


class ChapterFiles:
    def __init__(self, project: Holder) -> None:
        self._project, self.folder = project, project.folder / "chapters"
        self._record = project.folder / "chapter-files.json"
        self._seen: tuple[files.Stamp | None, _Survey] = None, _Survey()

    def paths(self) -> Mapping[str, Path]:
        """Map unit ids to their files."""
        return self._survey().paths

    def path(self, unit: Unit) -> Path:
        """Where the unit's text is, or will be. A name that the author gave it is kept."""
        # Listing the folder for each unit would make every walk through the book quadratic.
        stamp, survey = self._seen
        known = survey.paths.get(unit.id)
        if known and stamp == files.stamp(self.folder) and known.exists():
            return known
        survey = self._survey()
        return survey.paths.get(unit.id) or self.folder / (survey.names.chapters.get(unit.id) or usual_name(unit))

    def usual_path(self, unit: Unit) -> Path:
        return self.folder / usual_name(unit)

    def chapter(self, unit: Unit) -> Chapter | None:
        path = self.path(unit)
        return self._project.parsed.get(path, Chapter) if os.path.lexists(path) else None

    def chapters(self) -> list[tuple[Unit, Chapter]]:
        """Return the committed units in the outline's order."""
        paths, parsed = self.paths(), self._project.parsed
        return [(unit, parsed.get(paths[unit.id], Chapter)) for unit in self._project.units if unit.id in paths]

    def warnings(self) -> list[str]:
        """Say what is missing from the piece that may have gone by accident."""
        noun = self._project.plan.noun
        emptied = [
            f"The file of {noun} {unit.number} is empty. `versions --chapter {unit.number}` has what it held."
            for unit, chapter in self.chapters()
            if not chapter.text and any(version.words for version in self._project.history(unit).versions)
        ]
        plan = self._project.folder / "plan.md"
        unplanned = f"{plan} is missing or empty, so the piece has no title, and drafts have no plan to follow."
        found = [self.strays(), *self._left_out(), unplanned * (self._project.plan == Plan()), *emptied]
        return list(filter(None, [*found, *self._unread_pages(), self._hard_links()]))

    def strays(self) -> str:
        """Return a warning about any chapter files that the outline does not list, or nothing."""
        listed = {unit.id for unit in self._project.units}
        stray = sorted(item for item in self.paths().items() if item[0] not in listed)
        if not stray:
            return ""
        first, path = stray[0]
        named = ", ".join([str(path), *(other.name for _, other in stray[1:])])
        return (
            f"The piece leaves out {named}, which outline.md does not list. To put one back, give it a ## heading "
            f"there, and below that a line such as “- id: {first}”. To drop one, move its file out of that folder."
        )

    def doubt(self, unit: Unit) -> str:
        """Say which files may be the text of a unit that has no file, and what to do. Return nothing if none may."""
        survey = self._survey()
        if not survey.loose or unit.id in survey.paths:
            return ""
        names = [file.name for file in survey.loose if file.unit == unit.id]
        if unit.id in survey.names.chapters or self._project.history(unit).head:
            others = (file.name for file in survey.loose if file.unit != unit.id)
            names += [name for name in others if leading_id(name) not in survey.paths]
        if not names:
            return ""
        name = self._project.name_of(unit)
        return (
            f"{name.capitalize()} has no file, and is not written while {' or '.join(names)} in {self.folder} may be "
            f"its text. Save the right one there as {self.path(unit).name}, or move them out of that folder. "
            "Then `run`."
        )

    def _left_out(self) -> Iterator[str]:
        """Name every file of prose in the folder that is no unit's."""
        survey = self._survey()
        units = {unit.id: unit for unit in self._project.units}
        noun = self._project.plan.noun
        add = f"add a {noun} to outline.md, and save the text in {self.folder} under its id, as a .md file"
        for file in survey.loose[:_TOLD_SINGLY]:
            opening = f"The piece leaves out {self.folder / file.name}"
            unit = units.get(file.unit)
            if file.name.endswith(".icloud"):
                yield f"{opening}, which stands for a file that is only in iCloud. Download it."
            elif unit and unit.id in survey.paths:
                kind = "a copy of" if file.is_copy else "a second file for"
                yield (
                    f"{opening}, {kind} {noun} {unit.number}. Move what you want from it into "
                    f"{survey.paths[unit.id].name}, then move it out of that folder."
                )
            elif unit:
                yield (
                    f"{opening}, which may be {noun} {unit.number} or an old copy of it. To use it, save it as "
                    f"{self.path(unit)}. Otherwise move it out of that folder."
                )
            else:
                yield f"{opening}, which is no {noun}'s file. {self._to_replace(survey)}To put it in, {add}."
        if rest := [file.name for file in survey.loose[_TOLD_SINGLY:]]:
            yield f"It also leaves out {', '.join(rest)}. Move each out of that folder, or {add}."

    def _to_replace(self, survey: _Survey) -> str:
        for unit in self._project.units:
            if unit.id in survey.names.chapters and unit.id not in survey.paths:
                return f"If it is {self._project.name_of(unit)}, whose file is gone, save it as {self.path(unit)}. "
        return "To leave it out, move it out of that folder. "

    def _unread_pages(self) -> Iterator[str]:
        root = self._project.folder
        folders = [root]
        for top in _PAGE_FOLDERS:
            for folder, below, _ in os.walk(root / top):
                below[:] = [name for name in below if not name.startswith(".")]
                folders.append(Path(folder))
                for link in filter(Path.is_symlink, map(Path(folder).joinpath, below if top == "canon" else ())):
                    yield f"{link} is a link to a folder, so its pages are not read. Link to each page instead."
        for folder in folders:
            for path in files.copies_in(folder):
                yield (
                    f"{path} is named as a copy of another page, so it is not read. Move what you want from it into "
                    "that page and delete it, or give it a name of its own."
                )

    def _hard_links(self) -> str:
        names = [path.name for path in self.paths().values() if files.is_hard_link(path)]
        if not names:
            return ""
        return (
            f"The next save will part {', '.join(names)} in {self.folder} from a hard link elsewhere. If you write "
            "in that other file, put a symbolic link to it here instead."
        )

    def _survey(self) -> _Survey:
        stamp = files.stamp(self.folder)
        listing = _prose_in(self.folder)
        survey = self._seen[1]
        if listing != survey.listing or self._grounds(survey.loose) != survey.grounds:
            survey = self._surveyed(listing, survey)
        self._seen = stamp, survey
        return survey

    def _surveyed(self, listing: dict[str, int], last: _Survey) -> _Survey:
        project = self._project
        known = project.parsed.get(self._record, _read_names)
        matching = Matching(self.folder, listing, known, lambda: project.units, project.history)
        unchanged = {name for name, inode in listing.items() if last.listing.get(name) == inode}
        matching.settle(unchanged if known == last.names else ())
        names = matching.names()
        if names != known:
            # A brain that cannot be written can still be read, and the same files give the same answer next time.
            with suppress(OSError):
                files.write(self._record, msgspec.json.format(msgspec.json.encode(names)) + b"\n", durable=False)
        made = {path.name: path for path in last.paths.values()}
        paths = {unit: made.get(name) or self.folder / name for unit, name in matching.held.items()}
        loose = matching.loose()
        return _Survey(listing, self._grounds(loose), names, paths, loose)

    def _grounds(self, loose: tuple[LooseFile, ...]) -> tuple[files.Stamp | None, ...]:
        paths = [self._record, *(self.folder / file.name for file in loose)]
        if loose:
            paths.append(self._project.folder / "outline.md")
        return tuple(map(files.stamp, paths))


def _prose_in(folder: Path, prefix: str = "") -> dict[str, int]:
    """Map the names of the files that may hold prose, in subfolders too, to their inodes."""
    found: dict[str, int] = {}
    try:
        with os.scandir(folder) as entries:
            for entry in entries:
                name = entry.name
                if entry.is_dir(follow_symlinks=False):
                    if not name.startswith("."):
                        found |= _prose_in(folder / name, f"{prefix}{name}/")
                elif (name[0] == "u" and name.endswith(".md")) or not _NOT_PROSE.fullmatch(name):
                    found[prefix + name] = entry.inode()
    except FileNotFoundError:
        links.refuse_dangling(folder)
    return found


def _read_names(path: Path) -> Names:
    """A record that is missing or damaged is made again. A name that leads out of the folder is not believed."""
    try:
        names = msgspec.json.decode(path.read_bytes(), type=Names)
    except (OSError, msgspec.DecodeError, UnicodeDecodeError):
        return Names()
    units = {name: unit for unit, name in names.chapters.items() if is_text(name) and _ID.fullmatch(unit)}
    return Names({unit: name for name, unit in units.items()}, names.others)
