"""A manuscript kept as a folder: a file for each chapter, and perhaps a subfolder for each part."""

import os
import re
from pathlib import Path

from msgspec.structs import replace

from ..domain.errors import BadInput
from ..text.decoding import MOST_BYTES
from . import SUFFIXES, read_document
from .chapters.detection import detect_chapters
from .chapters.labels import looks_like_title, read_label, section_name
from .chapters.lines import UNITS
from .document import NEW_PAGE, Block, Document, Gallery
from .escaping import escape_inline, unmarked

MOST_FILES = 5_000
_CHAPTER_FILES = (".md", ".markdown", ".txt", ".docx")
_NOT_CHAPTERS = ("readme", "license", "licence", "summary", "changelog")
_ORDER = re.compile(r"\d+[a-z]?[-_. ]+(?=\S)")
_OPENS = re.compile(r"(?i)prolog|intro|pr[ée]face|foreword|dedica|epigraph|пролог|楔子|序")


def manuscript_files(folder: Path) -> tuple[list[Path], list[Path]]:
    """Return the files to read, in a person's order (2 before 10), and the other files that hold text."""
    found: list[Path] = []
    for seen, (place, folders, names) in enumerate(os.walk(folder)):
        folders[:] = [name for name in folders if name[0] != "."]
        found += [Path(place, name) for name in names if name[0] not in ".~#"]
        if len(found) + seen > 4 * MOST_FILES:
            raise BadInput(f"{folder} holds over {4 * MOST_FILES:,} files. Name the folder that has just the chapters.")
    texts = [path for path in found if path.suffix.lower() in (*SUFFIXES, ".doc", ".odt", ".rtf")]
    wanted = [p for p in texts if p.suffix.lower() in _CHAPTER_FILES and p.stem.lower() not in _NOT_CHAPTERS]
    if not wanted:
        raise BadInput(f"{folder} holds no markdown, text or DOCX files. Name the manuscript's file or folder.")
    if len(wanted) > MOST_FILES or sum(path.stat().st_size for path in wanted) > MOST_BYTES:
        raise BadInput(
            f"{folder} is past the limit of {MOST_FILES:,} files or {MOST_BYTES >> 20} MB. Import it in parts."
        )
    return sorted(wanted, key=lambda path: _place(path.relative_to(folder))), sorted(set(texts) - set(wanted))


def read_folder(folder: Path) -> Document:
    paths, others = manuscript_files(folder)
    gallery = Gallery()
    documents = [read_document(path, folder, gallery) for path in paths]
    if len(paths) == 1 and not others:
        return documents[0]
    blocks: list[Block] = []
    has_parts, place = len({path.parent for path in paths} - {folder}) > 1, folder
    for path, document in zip(paths, documents, strict=True):
        if has_parts and path.parent not in (place, folder):
            blocks.append(Block(escape_inline(_title(path.parent.name)), 1, NEW_PAGE, role="part"))
        place = path.parent
        blocks += _declared(document, _title(path.stem))
    left = ", ".join(str(path.relative_to(folder)) for path in others[:20])
    notices = [n for document in documents for n in document.notices] + (
        [f"Not taken as chapters: {left}."] if left else []
    )
    author, language = (next(filter(None, (getattr(d, key) for d in documents)), "") for key in ("author", "language"))
    wrapper = "\n\n".join(filter(None, (document.wrapper for document in documents)))
    return Document(
        blocks=tuple(blocks),
        title=_title(folder.name),
        author=author,
        language=language,
        images=gallery.images,
        notices=tuple(dict.fromkeys(notices)),
        wrapper=wrapper,
    )


def _declared(document: Document, name: str) -> list[Block]:
    """Give a file's blocks the role of a chapter, under one heading or under several if it holds several chapters."""
    blocks = list(document.blocks)
    numbered = sum(bool((label := read_label(unmarked(b.text[:300]))) and label.rank == "chapter") for b in blocks)
    if numbered > 1:
        starts = {mark.at for mark in detect_chapters(document).marks if mark.taken and mark.kind in UNITS}
    else:
        starts = {at for at, block in enumerate(blocks) if block.level == 1}
    first = unmarked(blocks[0].text[:300]) if blocks else ""
    typed = len(blocks) > 1 and looks_like_title(first) and (section_name(first) or read_label(first))
    if not blocks or not (blocks[0].level or 0 in starts or typed):
        blocks.insert(0, Block(escape_inline(document.title or name)))
        starts = {at + 1 for at in starts}
    kind = section_name(unmarked(blocks[0].text[:300])) if not starts - {0} else ""
    kind = "title-page" if name.lower() in ("title", "title page", "cover") else kind
    return [
        replace(block, level=1, gap=NEW_PAGE, role=kind or "chapter")
        if at == 0 or at in starts
        else replace(block, level=block.level and max(2, block.level), gap=1, role=kind or "chapter")
        for at, block in enumerate(blocks)
    ]


def _title(name: str) -> str:
    """Make a title of a file's name: "03-the_toll-bridge" gives "The toll bridge"."""
    name = name[found.end() :] if (found := _ORDER.match(name)) else name
    name = name if " " in name else re.sub(r"[-_]+|(?<=[^\W\d])(?=\d)", " ", name)
    return name[:1].upper() + name[1:]


def _place(path: Path) -> list[tuple[int, list[tuple[int, str]]]]:
    """Sort by the numbers in names. A prologue with no number goes first, and an epilogue last."""
    places = []
    for name in (*path.parts[:-1], path.stem):
        label = read_label(_title(name)) if not any(map(str.isdigit, name)) else None
        name = f"{label.style} {label.number}" if label and label.number else name
        apart = not name[:1].isdigit() and section_name(_title(name))
        pieces = [
            (int(piece), "") if piece.isdecimal() else (10**9, piece)
            for piece in re.findall(r"\d+|[^\W\d_]+", name.casefold())
        ]
        places.append((0 if not apart else -1 if _OPENS.match(name) else 1, pieces))
    return places
