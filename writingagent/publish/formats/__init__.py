"""The formats. To add one, write a module here with `render(book, options) -> bytes` and list it in `FORMATS`."""

from collections.abc import Iterable
from importlib import import_module
from typing import TYPE_CHECKING

from msgspec import Struct

from ...domain.errors import BadInput, did_you_mean
from ..options import Options

if TYPE_CHECKING:
    from ..book import Book


class Format(Struct, frozen=True):
    """A `plain` format keeps English quotation marks as they were typed."""

    name: str
    label: str
    module: str
    aliases: tuple[str, ...] = ()
    plain: bool = False
    pictures_beside: bool = False

    def render(self, book: "Book", options: Options) -> bytes:
        return import_module(self.module, __name__).render(book, options)


FORMATS = (
    Format("pdf", "PDF, for a printer", "..pdf"),
    Format("epub", "EPUB, for shops and e-readers", ".epub"),
    Format("docx", "Word, for an editor or an agent", ".docx", ("word",)),
    Format("html", "One web page", ".html", ("htm",)),
    Format("md", "Markdown", ".markdown", ("markdown",), plain=True, pictures_beside=True),
    Format("txt", "Plain text", ".text", ("text",), plain=True),
)


def find_format(name: str) -> Format | None:
    """Return the format with this name or file suffix."""
    name = name.strip().lower().lstrip(".")
    return next((known for known in FORMATS if name in (known.name, *known.aliases)), None)


def formats_named(names: Iterable[str]) -> list[Format]:
    found: list[Format] = []
    for name in " ".join(names).replace(",", " ").split():
        if name.lower() == "all":
            found += FORMATS
        elif known := find_format(name):
            found.append(known)
        else:
            listed = [known.name for known in FORMATS]
            raise BadInput(
                f"There is no format called {name}.{did_you_mean(name, listed)} Use {', '.join(listed)} or all."
            )
    return list(dict.fromkeys(found))
