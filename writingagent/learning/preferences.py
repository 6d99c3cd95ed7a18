"""`prefs/`: lists that the author keeps. `_global.md` always applies, and any other page to genres like its name."""

import re
from pathlib import Path

from ..brain import files
from ..brain.home import Home
from ..domain.book import Plan
from ..domain.errors import BadInput
from ..text.names import slug
from ..text.paragraphs import one_line
from ..text.similarity import Embedder
from .genres import genre_of, suits

GLOBAL, WATCH = "_global", "watch_list"
_LINE = re.compile(r"^(?!#)(?:[-*+] +)?(\S.*?) *$", re.M)


def page_for(genre: str) -> str:
    return slug(genre) if genre else GLOBAL


class Preferences:
    def __init__(self, home: Home) -> None:
        self.folder = home.user_folder / "prefs"

    def pages(self) -> dict[str, list[str]]:
        return {path.stem: _LINE.findall(files.read(path)) for path in files.pages_in(self.folder)}

    def in_force(self, plan: Plan, model: Embedder | None = None) -> list[str]:
        pages = ((page, lines) for page, lines in self.pages().items() if page != WATCH)
        return [
            line
            for page, lines in pages
            if page == GLOBAL or suits(page.replace("-", " "), genre_of(plan), plan.fiction, model)
            for line in lines
        ]

    def add(self, page: str, text: str) -> None:
        if (text := one_line(text)) not in self.pages().get(page, []):
            files.update(self._path(page), lambda old: f"{old.rstrip()}\n- {text}\n".lstrip())

    def remove(self, text: str) -> None:
        if not (pages := [page for page, lines in self.pages().items() if text in lines]):
            raise BadInput("No preference or watch-list entry has exactly those words. `lessons` lists them.")
        for page in pages:
            files.update(
                self._path(page),
                lambda old: "".join(line for line in old.splitlines(True) if _LINE.findall(line) != [text]),
            )

    def _path(self, page: str) -> Path:
        return self.folder / f"{page}.md"
