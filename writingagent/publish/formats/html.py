"""One web page that needs no other file and can run no script."""

from base64 import b64encode
from collections.abc import Callable

from ...domain.assets import asset
from ..book import Book
from ..options import Options
from .markup import Markup, direction, escape, quoted

_LONGEST_DESCRIPTION = 300
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def render(book: Book, options: Options) -> bytes:
    markup = Markup(book, inlined(book))
    styles = "".join(asset("styles", name).read_text(encoding="utf-8") for name in ("book.css", "screen.css"))
    return page(book, "".join(map(markup.section, book.sections)), styles).encode()


def inlined(book: Book) -> Callable[[str], str]:
    return lambda name: f"data:{book.pictures[name].media_type};base64,{b64encode(book.pictures[name].data).decode()}"


def page(book: Book, body: str, styles: str) -> str:
    description = book.description
    if len(description) > _LONGEST_DESCRIPTION:
        description = description[:_LONGEST_DESCRIPTION].rsplit(" ", 1)[0] + "…"
    tags = {
        "viewport": "width=device-width, initial-scale=1",
        "author": book.author,
        "description": description,
        "keywords": ", ".join(book.keywords),
        "og:title": book.title,
        "og:description": description,
        "og:type": "article" if book.layout == "article" else "book",
        "twitter:card": "summary",
    }
    meta = "".join(
        f'<meta {"property" if name.startswith("og:") else "name"}="{name}" content={quoted(value)}/>\n'
        for name, value in tags.items()
        if value
    )
    return (
        f'<!DOCTYPE html>\n<html lang="{book.language}" dir="{direction(book.language)}">\n<head>\n'
        f'<meta charset="utf-8"/>\n<meta http-equiv="Content-Security-Policy" content="{_POLICY}"/>\n'
        f"<title>{escape(book.title)}</title>\n{meta}<style>\n{styles}</style>\n</head>\n"
        f'<body class="{body_class(book)}">\n<main>\n{body}</main>\n</body>\n</html>\n'
    )


def body_class(book: Book) -> str:
    return "spaced" if book.layout == "article" else "indented"
