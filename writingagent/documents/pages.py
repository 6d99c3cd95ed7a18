"""HTML pages taken together: what their elements declare, and which links are footnotes."""

import posixpath
import re
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import unquote

from lxml import html

from ..domain.errors import BadInput
from .document import Gallery

Element = Any
# The EPUB structural vocabulary and its ARIA twins, mapped to our roles.
_ROLES = {
    "chapter": "chapter", "part": "part", "volume": "part", "division": "part", "unnumbered": "unnumbered",
    "prologue": "unnumbered", "epilogue": "unnumbered", "introduction": "unnumbered", "conclusion": "unnumbered",
    "cover": "title-page", "titlepage": "title-page", "halftitlepage": "title-page", "toc": "contents",
    "loi": "contents", "landmarks": "contents", "copyright-page": "copyright", "imprint": "copyright",
    "colophon": "copyright", "dedication": "dedication", "epigraph": "epigraph", "preface": "preface",
    "foreword": "preface", "afterword": "afterword", "acknowledgments": "acknowledgments", "glossary": "glossary",
    "appendix": "appendix", "endnotes": "notes", "rearnotes": "notes", "bibliography": "bibliography",
    "index": "index", "matter": "matter", "frontmatter": "matter", "backmatter": "matter",
}  # fmt: skip
_EMPTY_TAG = re.compile(r"<(?!(?:br|hr|img|meta|link|col|wbr)\b)([a-zA-Z][\w:-]*)([^<>]*)/>")
_NOTE_MARK = re.compile(r"[\[({]?(?:\d{1,4}|[*†‡§]{1,3}|[a-zA-Z])[\])}]?\.?")
_NOTE_HOLDERS = ("p", "li", "aside", "div", "dd")


def parse_page(text: str, name: str) -> Element:
    """Parse HTML or XHTML. A page that the parser gives up on is refused, since text would go missing."""
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, no_network=True)
    text = _EMPTY_TAG.sub(r"<\1\2></\1>", re.sub(r"\A\s*<\?xml[^>]*>", "", text))
    root = html.document_fromstring(text.encode() if text.strip() else b"<p></p>", parser)
    if fatal := [error for error in parser.error_log if error.level_name == "FATAL"]:
        raise BadInput(f"{name} cannot be read to its end ({fatal[0].message.strip()}). Save it again as DOCX or text.")
    return root


def declared(element: Element) -> list[str]:
    return f"{element.get('epub:type', '')} {element.get('role', '')}".replace("doc-", "").split()


def classes(element: Element) -> list[str]:
    return element.get("class", "").lower().split()


def role_of(element: Element) -> str:
    kinds = (["unnumbered"] if "unnumbered" in classes(element) else []) + declared(element)
    return min((_ROLES[kind] for kind in kinds if kind in _ROLES), key=lambda role: role == "matter", default="")


def resolved(page: str, address: str) -> tuple[str, str]:
    """Return the page and the id that a link points to."""
    path, _, fragment = address.partition("#")
    target = posixpath.normpath(posixpath.join(posixpath.dirname(page), unquote(path))) if path else page
    return target, unquote(fragment)


def _id(element: Element) -> str | None:
    return element.get("id") or element.get("name")


class Pages:
    """`notes` maps each footnote's link to its page and body. `styles` maps class names to their declarations."""

    def __init__(self, roots: Mapping[str, Element], gallery: Gallery, sheets: Iterable[str] = ()) -> None:
        self.roots, self.gallery = roots, gallery
        self.ids = {(name, _id(e)): e for name, root in roots.items() for e in root.xpath("//*[@id]|//a[@name]")}
        self.styles: dict[str, str] = {}
        for sheet in [*sheets, *(style.text or "" for root in roots.values() for style in root.iter("style"))]:
            for rule in re.sub(r"(?s)/\*.*?(?:\*/|\Z)", "", sheet).split("}"):
                selectors, _, body = rule.rpartition("{")
                for selector in selectors.split(","):
                    if found := re.fullmatch(r"\w*\.([\w-]+)", selector.strip()):
                        self.styles[found[1].lower()] = f"{self.styles.get(found[1].lower(), '')};{body}"[-2000:]
        self.notes: dict[Element, tuple[str, Element]] = {}
        self.bodies: set[Element] = set()
        for name, root in roots.items():
            for link in root.iter("a"):
                if "#" in link.get("href", "") and not any(above in self.bodies for above in link.iterancestors()):
                    self._consider(name, link)

    def style(self, element: Element) -> str:
        """Return the CSS that applies to an element through its classes and its own attribute, without spaces."""
        found = "".join(self.styles.get(name, "") for name in classes(element)) + element.get("style", "")
        return found.lower().replace(" ", "")

    def _consider(self, name: str, link: Element) -> None:
        page, fragment = resolved(name, link.get("href"))
        if (target := self.ids.get((page, fragment))) is None:
            return
        body = next((e for e in (target, *target.iterancestors()) if e.tag in _NOTE_HOLDERS), None)
        if body is None or body in link.iterancestors():
            return
        if "noteref" not in declared(link):
            # With nothing declared, a note is what a mark in running text points to, and which points back.
            own = {(name, _id(e)) for e in (link, link.getparent(), link.getprevious()) if e is not None}
            if not _NOTE_MARK.fullmatch(mark := link.text_content().strip()) or body.xpath(".//h1|.//h2|.//h3"):
                return
            line = next(link.iterancestors("p", "div", "li", "td", "h1", "h2", "h3", "h4", "blockquote"), link)
            if line.text_content().lstrip().startswith(mark):
                return
            if not any(resolved(page, back.get("href", "")) in own for back in body.iter("a")):
                return
        self.notes[link] = page, body
        self.bodies.add(body)
