"""EPUB 2 and 3."""

import re
from collections.abc import Iterator
from pathlib import Path
from zipfile import ZipFile

from ..domain.errors import BadInput
from ..text.decoding import decode
from .archives import first_text, open_archive, read_xml
from .document import Block, Document, Gallery
from .escaping import escape_inline
from .hypertext import Converter
from .pages import Element, Pages, declared, parse_page, resolved


def read_epub(path: Path, gallery: Gallery) -> Document:
    with open_archive(path) as archive:
        place = read_xml(archive, "META-INF/container.xml").xpath("string(//*[local-name()='rootfile']/@full-path)")
        package = read_xml(archive, place)
        items = {item.get("id"): item for item in package.iterfind(".//{*}item")}
        names = {key: resolved(place, item.get("href", ""))[0] for key, item in items.items()}
        spine = [ref.get("idref") for ref in package.iterfind(".//{*}itemref")]
        reading = [names[key] for key in spine if "html" in items[key].get("media-type", "html")]
        locked = {e.get("URI") for e in read_xml(archive, "META-INF/encryption.xml").iterfind(".//{*}CipherReference")}
        if locked & set(reading):
            raise BadInput(f"{path} is locked with DRM, so its text cannot be read. Use a copy without it.")
        if absent := [name for name in reading or ["list of pages"] if name not in archive.NameToInfo]:
            raise BadInput(f"{path} is damaged: its {absent[0]} is missing. Export or download it again.")

        def picture(page: str, address: str) -> str:
            if (name := resolved(page, address)[0]) in archive.NameToInfo and address:
                return gallery.add(name, archive.read(name))
            gallery.miss(address)
            return ""

        sheets = [decode(archive.read(name), name) for name in archive.namelist() if name.lower().endswith(".css")]
        pages = Pages({name: _page(archive, name) for name in reading}, gallery, sheets)
        titles = {}
        if sum(len(root.xpath("//h1|//h2|//h3|//h4")) for root in pages.roots.values()) < max(2, len(reading) / 3):
            # The pages mark few headings or none, so the book's own contents say where chapters start.
            for (page, fragment), title, depth in _contents(archive, items, names):
                start = pages.ids.get((page, fragment), pages.roots[page].find("body") if page in pages.roots else None)
                if start is not None and not start.xpath("descendant-or-self::*[self::h1|self::h2|self::h3|self::h4]"):
                    titles[start] = Block(escape_inline(" ".join(title.split())), min(depth, 6))
        blocks = Converter(pages, picture, titles).blocks()
    title, author, language = (first_text(package, tag) for tag in ("title", "creator", "language"))
    return Document(tuple(_without_echoes(blocks) if titles else blocks), title, author, language)


def _page(archive: ZipFile, name: str) -> Element:
    return parse_page(decode(archive.read(name), name), name)


def _contents(
    archive: ZipFile, items: dict[str, Element], names: dict[str, str]
) -> Iterator[tuple[tuple[str, str], str, int]]:
    """Yield the place, title and depth of each entry."""
    for key, item in items.items():
        if "nav" in item.get("properties", "").split():
            for nav in _page(archive, names[key]).iter("nav"):
                for link in nav.iter("a") if "toc" in declared(nav) else ():
                    depth = len(link.xpath("ancestor::ol"))
                    yield resolved(names[key], link.get("href", "")), link.text_content(), depth or 1
            return
    for key, item in items.items():
        if item.get("media-type") == "application/x-dtbncx+xml":
            for point in read_xml(archive, names[key]).iterfind(".//{*}navPoint"):
                depth = len(point.xpath("ancestor-or-self::*[local-name()='navPoint']"))
                source = point.xpath("string(*[local-name()='content']/@src)")
                yield resolved(names[key], source), first_text(point, "text"), depth


def _without_echoes(blocks: list[Block]) -> Iterator[Block]:
    """Leave out a page's first lines where they only repeat the title that it has been given."""
    title = ""
    for block in blocks:
        words = re.sub(r"[\W_]", "", block.text[:300]).casefold()
        if block.level or not words or not title.startswith(words):
            title = words if block.level else ""
            yield block
        else:
            title = title[len(words) :]
