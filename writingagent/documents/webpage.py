"""A single HTML file."""

from pathlib import Path
from urllib.parse import unquote

from ..text.decoding import read_text
from .document import Document, Gallery
from .hypertext import Converter
from .marked import local_picture
from .pages import Pages, parse_page


def read_webpage(path: Path, root: Path, gallery: Gallery) -> Document:
    page = parse_page(read_text(path), str(path))
    converter = Converter(
        Pages({path.name: page}, gallery), lambda _, source: local_picture(unquote(source), path.parent, root, gallery)
    )
    title, author = (
        " ".join(page.xpath(f"string({place})").split()) for place in ("//title", "//meta[@name='author']/@content")
    )
    return Document(tuple(converter.blocks()), title, author, page.get("lang", ""))
