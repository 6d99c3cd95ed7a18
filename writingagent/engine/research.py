"""The piece's sources, and the search for more."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from ..brain.home import Home
from ..brain.project import Project
from ..domain.assets import prompt
from ..domain.book import Section
from ..domain.events import FilesChanged, Listener, Noticed
from ..domain.settings import Settings
from ..research import consent
from ..research.escaping import fenced
from ..research.sources import Library, Passage, Source
from ..text.paragraphs import joined

if TYPE_CHECKING:
    from ..research.services import Services

_SHOWN_TO_THE_PLANNER = 12


class Research:
    def __init__(self, home: Home, project: Project, settings: Callable[[], Settings], emit: Listener) -> None:
        self.project, self.library = project, Library(project)
        self._home, self._settings, self._emit = home, settings, emit
        self._told: set[str] = set()

    @property
    def depth(self) -> consent.Depth:
        return consent.depth(self.project, self._settings())

    @cached_property
    def services(self) -> "Services":
        from ..research.services import Services

        return Services(self._home, self._settings)

    def overview(self) -> list[Section]:
        """Return what a planner is shown of the author's sources."""
        own = [source for source in self.library.all().values() if source.origin == "own" and source.text]
        if len(own) > _SHOWN_TO_THE_PLANNER:
            nearest = self.library.passages(self.project.plan.goal, 100, [source.id for source in own])
            own = list({source.id: source for source in (*(p.source for p in nearest), *own)}.values())
        shown = fenced(Passage(source, source.text[:400]) for source in own[:_SHOWN_TO_THE_PLANNER])
        return (
            [Section("The author's sources", joined([prompt("research_planning"), shown]), "sources/")] if own else []
        )

    async def search(self, queries: Sequence[str], most: int) -> tuple[Source, ...]:
        """Search the web, if that is allowed, and store what is found. The author hears of each failure once."""
        if (depth := self.depth) == "off":
            return ()
        from ..research.gathering import gather

        found = await gather(self.services, self.library, queries, most, read=depth == "deep")
        for problem in found.problems:
            self.warn(f"Research: {problem}")
        if found.sources:
            self._emit(FilesChanged())
        return found.sources

    def warn(self, text: str) -> None:
        if text not in self._told:
            self._told.add(text)
            self._emit(Noticed(text, "warn"))
