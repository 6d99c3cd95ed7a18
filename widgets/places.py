"""Where the author was in each page of a project."""

from contextlib import suppress

from msgspec import Struct

from writingagent.brain import files
from writingagent.brain.project import Project
from writingagent.brain.sitting import Page

Spot = tuple[int, int]


class _Kept(Struct):
    last: str = ""
    places: dict[str, tuple[Spot, Spot]] = {}


class Places:
    def __init__(self, project: Project) -> None:
        self._path = project.cache / "places.json"
        self._kept = files.load(self._path, _Kept) or _Kept()
        self._changed = False

    @property
    def last(self) -> str:
        """The id of the unit last read."""
        return self._kept.last

    def of(self, page: Page) -> tuple[Spot, Spot]:
        """Return the line and column of the cursor, and of the first words in view."""
        return self._kept.places.get(page.unit or page.path, ((0, 0), (0, 0)))

    def keep(self, page: Page, cursor: Spot, top: Spot) -> None:
        last = page.unit or self.last
        if (self.of(page), self.last) != ((cursor, top), last):
            self._kept.places[page.unit or page.path], self._kept.last, self._changed = (cursor, top), last, True

    def store(self) -> None:
        if self._changed:
            self._changed = False
            # A place is not worth an error message.
            with suppress(OSError):
                files.save(self._path, self._kept)
