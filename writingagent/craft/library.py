"""Shipped craft data, with the author's own laid over it."""

import re
from pathlib import Path
from typing import Any, TypeVar

from ..brain import files
from ..brain.home import Home
from ..brain.pages import read_fields, split_page
from ..domain.assets import asset
from ..domain.errors import BadInput, did_you_mean
from ..text.names import slug
from .layers import Layer

L = TypeVar("L", bound=Layer)


class Library:
    """A page in the author's `craft/` folder adds a layer, or replaces the shipped one of that name."""

    def __init__(self, home: Home | None = None) -> None:
        self.own = home.user_folder / "craft" if home else None
        self.folders = [asset("craft"), *([self.own] if self.own else [])]
        self._parsed = home.parsed if home else files.Parsed()
        self._stamps = tuple((path, files.stamp(path)) for path in sorted(self.own.rglob("*"))) if self.own else ()

    def __eq__(self, other: object) -> bool:
        """Libraries are equal if the author's pages were the same when each was opened, so one can key a cache."""
        return isinstance(other, Library) and self._stamps == other._stamps

    def __hash__(self) -> int:
        return hash(self._stamps)

    def paths(self, kind: type[Layer]) -> dict[str, Path]:
        pages = (page for folder in self.folders for page in files.pages_in(folder / f"{kind.noun}s"))
        return dict(sorted({slug(page.stem): page for page in pages}.items()))

    def all(self, kind: type[L]) -> list[L]:
        return [self._read(kind, name, path) for name, path in self.paths(kind).items()]

    def get(self, kind: type[L], name: str) -> L:
        paths, wanted = self.paths(kind), slug(name)
        if wanted not in paths:
            raise BadInput(
                f"There is no {kind.noun} called {name}.{did_you_mean(wanted, paths)} `styles {kind.noun}` lists them."
            )
        return self._read(kind, wanted, paths[wanted])

    def _read(self, kind: type[L], name: str, path: Path) -> L:
        return read_fields(self._parsed.get(path, _fields) | {"id": name}, kind, path)


def _fields(path: Path) -> dict[str, Any]:
    front, body = split_page(files.read(path), path)
    parts = sections(body, "exemplar")
    return front | {"guidance": parts[""], "exemplar": parts["exemplar"]}


def sections(body: str, *headings: str) -> dict[str, str]:
    """Split a page at the given headings, in any case. What comes before them all has the empty name."""
    pieces = re.split(rf"^#+ *({'|'.join(headings)}) *$", body, flags=re.M | re.I)
    found = zip(["", *pieces[1::2]], pieces[::2], strict=True)
    return dict.fromkeys(headings, "") | {heading.lower(): text.strip() for heading, text in found}
