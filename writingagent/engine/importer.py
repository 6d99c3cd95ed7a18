"""A manuscript becomes a project. No model is used, and every block of the file is kept somewhere."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from ..brain import files
from ..brain.home import Home
from ..brain.pages import amend_page, render_page
from ..brain.project import Project
from ..documents import read_document
from ..documents.chapters.detection import detect_chapters
from ..documents.chapters.lines import Mark
from ..documents.chapters.matter import OPENING
from ..documents.chapters.sections import Segment, cut
from ..documents.folder import manuscript_files, read_folder
from ..domain.book import MOST_UNITS, MOST_WORDS, Mode, Plan, Unit
from ..domain.errors import BadInput
from ..domain.views import counted
from ..text.counting import count_words
from ..text.language import detect, language_code
from ..text.names import slug
from ..text.paragraphs import joined, one_line
from .status import book_fingerprint

# Exports compute these afresh, so the manuscript's own are kept for reference only.
_SET_ASIDE = ("title-page", "contents", "copyright", "transcription", "index")
_EPIGRAPH_SIZED = 600


class Filed(Struct, frozen=True):
    """Text that is in no unit. `printed` says whether exports include it."""

    title: str
    path: str
    words: int
    printed: bool


class Reading:
    """A manuscript as read and divided. Its `marks` can be corrected until it is kept."""

    def __init__(self, source: Path, mode: Mode = "book", level: int = 0, starting: str = "") -> None:
        self.source = source
        self.mode: Mode = mode
        self.document = document = read_folder(source) if source.is_dir() else read_document(source)
        if not any(character.isalnum() for block in document.blocks for character in block.text):
            raise BadInput(f"{source} holds no text, so there is nothing to import. Check that it is the right file.")
        found = detect_chapters(document, level=level, starting=starting)
        self.title = one_line(document.title or found.title or source.stem.replace("_", " "))[:200]
        self.author = one_line(document.author or found.author)
        self.notices = document.notices + found.notices
        # An article has no front matter, so whatever opens it is its first section.
        opens = [m for m in found.marks if mode == "article" and (m.kind, m.title) == ("other", OPENING)]
        self.marks: Sequence[Mark] = [replace(m, kind="unnumbered") if m in opens else m for m in found.marks]

    @cached_property
    def sections(self) -> list[tuple[Segment, int]]:
        """Each section with its count of words."""
        return [(section, count_words(section.text)) for section in cut(self.document.blocks, self.marks)]

    @property
    def units(self) -> list[tuple[Segment, int]]:
        return [pair for pair in self.sections if pair[0].is_unit]

    def correct(self, marks: Sequence[Mark]) -> None:
        self.marks = marks
        self.__dict__.pop("sections", None)

    def title_of(self, section: Segment) -> str:
        whole = section.is_unit and len(self.units) == 1 if not section.mark.title else False
        return section.mark.title or (
            self.title if whole else OPENING if section.is_unit else _named(section.mark.kind)
        )

    def check_size(self) -> None:
        units, words = self.units, sum(words for _, words in self.sections)
        if len(units) > MOST_UNITS or words > MOST_WORDS:
            raise BadInput(
                f"{self.source} has {counted(len(units), 'chapter')} and {counted(words, 'word')}. The limits are "
                f"{MOST_UNITS:,} and {MOST_WORDS:,}. Import it as several books."
            )


def keep(
    home: Home, reading: Reading, settings: Mapping[str, Any], *, fiction: bool, language: str = ""
) -> tuple[Project, list[Filed]]:
    """Make the project. It is a finished book until the author asks for more, so `run` adds nothing to it."""
    units = reading.units
    document = reading.document
    filed: list[Filed] = []
    if not any(section.text for section, _ in units):
        raise BadInput(
            f"No chapter with any text was found in {reading.source}. Say how its headings begin with --starting, or "
            "give their level with --level."
        )
    longest = max((section.text for section, _ in units), key=len)
    plan = Plan(
        reading.title,
        reading.mode,
        fiction,
        language_code(language) or document.language or detect(longest),
        units=len(units),
        words=sum(words for _, words in units),
    )

    def fill(project: Project) -> None:
        _copy_source(project, reading.source)
        project.change_outline(
            lambda _: [
                Unit("", reading.title_of(s), words=words, part=s.part, unnumbered=s.mark.kind == "unnumbered")
                for s, words in units
            ]
        )
        for unit, (section, _) in zip(project.units, units, strict=True):
            if section.text:
                project.manuscript.adopt(unit, section.text, "import", f"imported from {reading.source.name}")
        for name, content in document.images.items():
            files.write(project.folder / name, content, durable=False)
        filed.extend(_file_matter(project, reading))
        if reading.author:
            path = project.folder / "plan.md"
            files.update(path, lambda text: amend_page(text, path, {"author": reading.author}))
        with project.changing_state() as state:
            state.outlined = state.outline_accepted = True
            state.finished = book_fingerprint(project)

    return home.create(plan, settings, fill=fill), filed


def _named(kind: str) -> str:
    return kind.replace("-", " ").capitalize()


def _copy_source(project: Project, source: Path) -> None:
    root = source if source.is_dir() else source.parent
    for path in manuscript_files(source)[0] if source.is_dir() else [source]:
        files.write(project.folder / "imported" / "original" / path.relative_to(root), path.read_bytes())


def _file_matter(project: Project, reading: Reading) -> list[Filed]:
    from ..publish.matter import adopt, page_path

    aside: dict[str, list[str]] = defaultdict(list)
    filed = []
    for number, (section, words) in enumerate(reading.sections, 1):
        kind, title = section.mark.kind, section.mark.title
        if section.is_unit:
            continue
        if kind in _SET_ASIDE:
            aside[kind] += [f"# {title}" if title else "", section.text]
            continue
        if kind == "other" and title in (OPENING, "") and section.front and len(section.text) < _EPIGRAPH_SIZED:
            path = adopt(project, "epigraph", "", section.text)
        elif kind == "other":
            path = page_path(project, f"{number:02}-{slug(title)}")
            place = {"place": "front" if section.front else "back"}
            files.write(path, render_page(place, f"# {title or OPENING}\n\n{section.text}"))
        else:
            path = adopt(project, kind, title, section.text)
        filed.append(Filed(reading.title_of(section), str(path), words, True))
    aside |= {"wrapper": [reading.document.wrapper]} if reading.document.wrapper else {}
    for kind, texts in aside.items():
        files.write(path := project.folder / "imported" / f"{kind}.md", joined(texts) + "\n", durable=False)
        title = "File header and licence" if kind == "wrapper" else _named(kind)
        filed.append(Filed(title, str(path), count_words(joined(texts)), False))
    return filed
