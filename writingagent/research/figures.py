"""`images/`: each figure is a picture with a page beside it that gives its alt text, caption, credit and licence."""

import re
from pathlib import Path
from urllib.parse import unquote

from msgspec import Struct, to_builtins
from msgspec.structs import replace

from ..brain import files
from ..brain.pages import amend_page, read_fields, split_page
from ..brain.project import Project
from ..domain.addresses import without_secrets
from ..domain.fingerprints import digest
from ..text.code import without_code
from ..text.names import slug
from ..text.paragraphs import joined, one_line, paragraphs
from ..text.terms import keywords
from .escaping import literal

_IMAGE = re.compile(r'!\[(?:\\.|[^\]\\\n]){0,1000}\]\(<?([^\s<>)]*)>?(?: +"(?:\\.|[^"\\\n])*")?\)')
_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg")


class Figure(Struct, frozen=True):
    """`unit` is the id of the unit that it was made for. A `spare` is there for the author to choose instead."""

    alt: str = ""
    caption: str = ""
    credit: str = ""
    licence: str = ""
    url: str = ""
    unit: str = ""
    spare: bool = False
    labels: str = ""
    file: str = ""

    @property
    def path(self) -> str:
        return f"images/{self.file}"

    @property
    def markdown(self) -> str:
        parts = (part if re.search(r"[.?!。]$", part) else f"{part}." for part in (self.caption, self.credit) if part)
        title = re.sub(r'["\\&\[\]]', lambda found: "\\" + found[0], one_line(" ".join(parts)))
        target = re.sub(r"[ ()<>%]", lambda found: f"%{ord(found[0]):02X}", self.path)
        return f"![{literal(self.alt)}]({target}" + (f' "{title}"' if title else "") + ")"


def images_in(text: str) -> list[tuple[str, str]]:
    """Return each image of a text, as its markdown and the path that it names."""
    return [(text[slice(*span)], path) for span, path in image_spans(text)]


def image_spans(text: str) -> list[tuple[tuple[int, int], str]]:
    found = _IMAGE.finditer(without_code(text)) if "![" in text else ()
    return [(image.span(), unquote(image[1]).removeprefix("./")) for image in found]


def with_figure(text: str, figure: Figure) -> str:
    """Put the figure after the paragraph that has most to do with it, but not after a lead-in or the close."""
    blocks = paragraphs(text)
    words = set(keywords(f"{figure.caption} {figure.alt} {figure.labels}"))
    places = [n for n, block in enumerate(blocks[:-1]) if block[0] not in "#*-|>`[ " and block[-1] not in ":："]
    after = max(places, key=lambda n: len(words.intersection(keywords(blocks[n]))), default=len(blocks) - 1)
    return joined([*blocks[: after + 1], figure.markdown, *blocks[after + 1 :]])


class Figures:
    def __init__(self, project: Project) -> None:
        self.project, self.folder = project, project.folder / "images"

    def all(self) -> list[Figure]:
        pictures = sorted(path for path in self.folder.glob("*") if path.suffix.lower() in _SUFFIXES)
        return [replace(self.project.parsed.get(p.with_suffix(".md"), _read), file=p.name) for p in pictures]

    def add(self, figure: Figure, content: bytes, suffix: str) -> Figure:
        figure = _public(figure)
        path = self.folder / f"{slug(figure.caption or figure.alt, 36)}-{digest(content.hex())[:6]}{suffix}"
        page, front = path.with_suffix(".md"), {key: value or None for key, value in to_builtins(figure).items()}
        place = {key: front[key] for key in ("unit", "spare")}
        # The page goes first, so that no crash leaves a picture without its licence.
        files.update(page, lambda old: amend_page(old, page, place if old else front))
        files.write(path, content)
        return replace(figure, file=path.name)

    def places(self) -> dict[str, list[int]]:
        """Map each image's path to the units, committed or in hand, that show it."""
        found: dict[str, list[int]] = {}
        for unit in self.project.units:
            for _, path in images_in(self.project.manuscript.text(unit)):
                found.setdefault(path, []).append(unit.number)
        return found


def _public(figure: Figure) -> Figure:
    return replace(figure, credit=without_secrets(figure.credit), url=without_secrets(figure.url))


def _read(path: Path) -> Figure:
    return _public(read_fields(split_page(files.read(path), path)[0], Figure, path))
