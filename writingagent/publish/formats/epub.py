"""EPUB 3, with one file for each section."""

from datetime import UTC, datetime
from io import BytesIO
from typing import Any

from ebooklib import epub

from ...domain.assets import asset
from ...text.blocks import Figure, Heading, Paragraph, leaves, plain
from ..book import Book, Division
from ..cover import typographic_cover
from ..options import Options
from ..pictures import Picture
from ..wording import wording
from .html import body_class
from .markup import Markup, direction, escape, quoted

_XHTML = "application/xhtml+xml"
_LANDMARKS = {"title": "titlepage", "contents": "toc", "bibliography": "bibliography", "index": "index"}


def render(book: Book, options: Options) -> bytes:
    package = epub.EpubBook()
    _describe(package, book)
    files = {anchor: _file(section) for section in book.sections for anchor in _anchors(section)}
    markup = Markup(book, "images/{}".format, lambda anchor: f"{files[anchor]}#{anchor}", top=1, epub=True)
    package.add_item(epub.EpubItem("style", "book.css", "text/css", asset("styles", "book.css").read_bytes()))
    for name, picture in book.pictures.items():
        package.add_item(epub.EpubItem(f"picture-{name}", f"images/{name}", picture.media_type, picture.data))
    if cover := book.cover or typographic_cover(book, options.font):
        _add_cover(package, book, cover)
    for section in book.sections:
        document = _document(book, section.title or book.title, f"{section.place}matter", markup.section(section))
        package.spine.append(package.add_item(epub.EpubItem(section.anchor, _file(section), _XHTML, document)))
    _add_navigation(package, book)
    settings = {"mtime": datetime.now(UTC), "epub3_pages": False, "epub2_guide": False, "raise_exceptions": True}
    epub.write_epub(data := BytesIO(), package, settings | {"compresslevel": 3})
    return data.getvalue()


def _file(section: Division) -> str:
    return f"{section.anchor}.xhtml"


def _anchors(section: Division) -> list[str]:
    blocks = leaves([*section.blocks, *(block for note in section.notes for block in note)])
    return [section.anchor, *(b.anchor for b in blocks if isinstance(b, Paragraph | Heading | Figure) and b.anchor)]


def _document(book: Book, title: str, kind: str, body: str) -> bytes:
    return (
        '<?xml version="1.0" encoding="utf-8"?>\n<!DOCTYPE html>\n'
        '<html xmlns="http://www.w3.org/1999/xhtml" xmlns:epub="http://www.idpf.org/2007/ops" '
        f'lang="{book.language}" xml:lang="{book.language}" dir="{direction(book.language)}">\n'
        f'<head><title>{escape(title)}</title><link rel="stylesheet" type="text/css" href="book.css"/></head>\n'
        f'<body class="{body_class(book)}" epub:type="{kind}">\n{body}</body>\n</html>\n'
    ).encode()


def _describe(package: epub.EpubBook, book: Book) -> None:
    package.set_identifier(book.identifier)
    package.set_title(book.title)
    package.set_language(book.language)
    package.set_direction(direction(book.language))
    if book.author:
        package.add_author(book.author, role="aut")
    claimed = "rights" in book.facts and any(section.kind == "copyright" for section in book.sections)
    rights = f"© {book.facts['year']} {book.facts['rights']}" if claimed else ""
    described = [("description", book.description), ("publisher", book.facts.get("publisher")), ("rights", rights)]
    for name, value in [*described, *(("subject", keyword) for keyword in book.keywords)]:
        if value:
            package.add_metadata("DC", name, value)
    figures = [block for s in book.sections for block in leaves(s.blocks) if isinstance(block, Figure)]
    worded = all(figure.alt for figure in figures)
    summary = "Reflowable text with headings, a table of contents and linked notes."
    access = {
        "accessMode": ["textual", *(["visual"] if figures else [])],
        "accessModeSufficient": ["textual" if worded else "textual,visual"],
        "accessibilityFeature": ["structuralNavigation", "tableOfContents", "readingOrder", "displayTransformability"]
        + (["alternativeText"] if figures and worded else []),
        "accessibilityHazard": ["none"],
        "accessibilitySummary": [summary + ("" if worded else " Some pictures have no description.")],
    }
    for name, values in access.items():
        for value in values:
            package.add_metadata(None, "meta", value, {"property": f"schema:{name}"})


def _add_cover(package: epub.EpubBook, book: Book, cover: Picture) -> None:
    name = f"images/cover.{cover.suffix}"
    package.set_cover(name, cover.data, create_page=False)
    picture = f'<section class="cover-page" epub:type="cover"><img src="{name}" alt={quoted(book.title)}/></section>'
    document = _document(book, book.title, "frontmatter", picture)
    package.spine.append(package.add_item(epub.EpubItem("cover-page", "cover.xhtml", _XHTML, document)))


def _add_navigation(package: epub.EpubBook, book: Book) -> None:
    entries: list[Any] = []
    under = entries
    for section in book.sections:
        under = under if section.kind == "chapter" else entries
        name = section.name or (book.title if section.kind == "title" else "")
        subheads = [
            epub.Link(f"{_file(section)}#{block.anchor}", plain(block.runs), f"to-{block.anchor}")
            for block in section.blocks
            if isinstance(block, Heading) and block.level == 1
        ]
        if section.kind == "part":
            entries.append((epub.Section(name, _file(section)), under := []))
        elif name:
            link = epub.Link(_file(section), name, f"to-{section.anchor}")
            under.append((epub.Section(name, link.href), subheads) if subheads else link)
    package.toc = entries
    marks = [(_LANDMARKS[s.kind], s) for s in book.sections if s.kind in _LANDMARKS] + [
        ("bodymatter", book.chapters[0])
    ]
    package.guide = [{"type": kind, "href": _file(s), "title": s.title or book.title} for kind, s in marks]
    package.add_item(epub.EpubNcx())
    package.add_item(epub.EpubNav(title=wording(book.language)["contents"]))
