"""`matter/`: one editable file for each page before and after the chapters.

A file's first heading is the page's title. `{{isbn}}` stands for a fact, and a line whose fact is not known is left
out. Comments are never printed, so a page that holds only a reminder is left out too.
"""

import re
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import asdict

from ..brain import files
from ..brain.pages import split_page
from ..brain.profile import read_profile
from ..brain.project import Project
from ..research.escaping import literal
from ..text.markdown import printable, without_comments
from .book import Place
from .wording import wording

if TYPE_CHECKING:
    from ..brain.home import Home

FRONT = ("title", "copyright", "dedication", "epigraph", "contents", "figures", "foreword", "preface")
BACK = (
    "afterword", "acknowledgments", "appendix", "notes", "glossary", "bibliography", "index", "about-the-author",
    "also-by",
)  # fmt: skip
UNTITLED = FRONT[:4]
COMPUTED = ("title", "contents", "figures", "notes", "bibliography")
BOOK_FACTS = ("subtitle", "author", "publisher", "year", "edition", "isbn", "cover", "description")
_FACT = re.compile(r"\{\{ *(\w+) *\}\}")
_HEADING = re.compile(r"\A\s*# +(.+)\n?")


class Page(Struct, frozen=True):
    """`text` has its facts filled in; `missing` names those that are not known. Not every page has a `file`."""

    kind: str
    place: Place
    title: str
    text: str
    missing: tuple[str, ...]
    included: bool = True
    file: Path | None = None


def page_path(project: Project, kind: str) -> Path:
    return project.folder / "matter" / f"{kind}.md"


def facts_of(home: "Home", project: Project) -> dict[str, str]:
    """Return the known facts: the profile's, and over them this book's own from the top of `matter/title.md`."""
    profile, path = asdict(read_profile(home)), page_path(project, "title")
    given = {"title": project.plan.title, "year": str(date.today().year), "author": profile.pop("name"), **profile}
    for page in (project.folder / "plan.md", path):
        own = split_page(files.read(page), page)[0]
        given |= {key: value for key, value in own.items() if value and (page == path or key in BOOK_FACTS)}
    given["rights"] = given["rights"] or given["author"]
    return {key: printable(value).strip() for key, value in given.items() if isinstance(value, str) and value.strip()}


def usual_text(kind: str, language: str) -> str:
    """Return what a page says until the author changes it."""
    words = wording(language)
    if kind == "copyright":
        lines = (
            "*{{title}}*",
            "© {{year}} {{rights}}",
            words["reserved"],
            "{{edition}}",
            "{{publisher}}",
            "ISBN {{isbn}}",
        )
        return "\n\n".join(filter(None, lines))
    heading = f"# {words[kind]}" if kind in words else ""
    return heading + ("\n\n{{bio}}\n\n{{website}}" if kind == "about-the-author" else "")


def read_pages(project: Project, facts: dict[str, str], language: str) -> list[Page]:
    """Return the pages in the book's order. Those that every piece needs are there without a file."""
    paths = {path.stem.lower(): path for path in files.pages_in(page_path(project, "title").parent)}
    needed = ["title", "bibliography", *(["contents"] if project.plan.mode == "book" else [])]
    texts = {kind: usual_text(kind, language) for kind in needed} | {k: files.read(path) for k, path in paths.items()}
    pages = [_page(kind, text, paths.get(kind), facts, language) for kind, text in texts.items()]
    order = {kind: rank for rank, kind in enumerate(FRONT + BACK)}
    return sorted(pages, key=lambda page: order.get(page.kind, len(order)))


def adopt(project: Project, kind: str, title: str, markdown: str) -> Path:
    """Make a page of the author's own text, such as an imported preface. One that is there already is added to."""
    path, heading = page_path(project, kind), f"# {title}\n\n" if title and kind not in UNTITLED else ""
    files.update(
        path, lambda old: f"{old}\n{'#' if heading else ''}{heading}{markdown}\n" if old else f"{heading}{markdown}\n"
    )
    return path


def _page(kind: str, text: str, path: Path | None, facts: dict[str, str], language: str) -> Page:
    front, body = split_page(text, path or Path())
    body = without_comments(body)
    missing = [name for name in _FACT.findall(body) if name not in facts]
    lines = [line for line in body.split("\n") if all(name in facts for name in _FACT.findall(line))]
    body = _FACT.sub(lambda fact: facts[fact[1]] if fact[1] == "bio" else literal(facts[fact[1]]), "\n".join(lines))
    heading = _HEADING.match(body)
    title = heading[1].strip() if heading else wording(language).get(kind, kind.replace("-", " ").capitalize())
    return Page(
        kind=kind,
        place="front" if kind in FRONT or str(front.get("place")).lower() == "front" else "back",
        title="" if kind in UNTITLED else printable(title),
        text=body[heading.end() if heading else 0 :].strip("\n"),
        missing=tuple(dict.fromkeys(missing)),
        included=str(front.get("include")).lower() not in ("no", "false", "off"),
        file=path,
    )
