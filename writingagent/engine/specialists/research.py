"""Research for each unit, done ahead of its draft, and the passages that its prompts get."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from ...domain.assets import prompt
from ...domain.book import Section, Unit
from ...domain.errors import Overflow, Unreadable
from ...domain.events import FilesChanged
from ...research import consent
from ...research.briefs import Brief, load_brief, queries_for, save_brief, subject_of, write_brief
from ...research.escaping import fence, fenced
from ...research.sources import Library, Passage, Source
from ...text.counting import count_tokens
from ...text.names import digest
from ...text.paragraphs import joined
from ..studio import Studio
from . import Specialist

if TYPE_CHECKING:
    from ...research.services import Services

_MOST_TOKENS = 3_000
_SHOWN_TO_THE_PLANNER = 12


class Researcher(Specialist):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self.library = Library(self.project)
        self._work: dict[tuple[str, str], asyncio.Task[None]] = {}
        self._told: set[str] = set()

    @property
    def depth(self) -> consent.Depth:
        return consent.depth(self.project, self.studio.settings)

    @cached_property
    def services(self) -> "Services":
        from ...research.services import Services

        return Services(self.studio.home, lambda: self.studio.settings)

    async def begin(self) -> None:
        studio, project = self.studio, self.project
        written = len(project.manuscript.paths())
        if project.plan.fiction or written >= project.planned_units:
            return
        await consent.ask_consent(project, studio.settings, studio.author)
        if "research" in consent.undecided(project, studio.settings):
            studio.notice("The web is not searched, since you have not agreed to it. `config research deep` allows it.")

    def planning(self) -> list[Section]:
        own = [source for source in self.library.all().values() if source.origin == "own" and source.text]
        if len(own) > _SHOWN_TO_THE_PLANNER:
            nearest = self.library.passages(self.project.plan.goal, 100, [source.id for source in own])
            own = list({source.id: source for source in (*(p.source for p in nearest), *own)}.values())
        shown = fenced(Passage(source, source.text[:400]) for source in own[:_SHOWN_TO_THE_PLANNER])
        return (
            [Section("The author's sources", joined([prompt("research_planning"), shown]), "sources/")] if own else []
        )

    def foresee(self, unit: Unit) -> None:
        self._started(unit)

    async def briefing(self, unit: Unit, room: int) -> list[Section]:
        plan, material = self.project.plan, await self.material(unit, room)
        if not material:
            sought = self.depth != "off" and not plan.fiction and not self.project.manuscript.chapter(unit)
            return (
                [Section("Sources", prompt("research_nothing", noun=plan.noun), "research found nothing")]
                if sought
                else []
            )
        rules = prompt("research_background") if plan.fiction else prompt("research_cite", noun=plan.noun)
        return [Section("Sources", joined([rules, material]), "the passages that best match the blueprint")]

    async def material(self, unit: Unit, room: int = _MOST_TOKENS) -> str:
        """Return the unit's brief and best passages, fenced, once its research is done."""
        if not self.project.manuscript.chapter(unit) and (work := self._started(unit)):
            # Others wait for the same research, so one waiter's cancellation must not end it.
            await asyncio.shield(work)
        if not self.library.folder.exists():
            return ""
        brief, room = load_brief(self.project, unit), min(room - 300, _MOST_TOKENS)
        summary = fence("brief", brief.text) if 0 < count_tokens(brief.text) < room // 2 else ""
        passages = await asyncio.to_thread(self._passages, unit, brief, 10)
        while passages and count_tokens(summary + fenced(passages)) > room:
            passages.pop()
        return joined([summary, fenced(passages)])

    async def search(self, queries: Sequence[str], most: int) -> tuple[Source, ...]:
        """Search the web, if that is allowed, and store what is found. The author hears of each failure once."""
        if (depth := self.depth) == "off":
            return ()
        from ...research.gathering import gather

        found = await gather(self.services, self.library, queries, most, read=depth == "deep")
        for problem in found.problems:
            self.warn(f"Research: {problem}")
        if found.sources:
            self.studio.emit(FilesChanged())
        return found.sources

    def warn(self, text: str) -> None:
        if text not in self._told:
            self._told.add(text)
            self.studio.notice(text, "warn")

    def _started(self, unit: Unit) -> asyncio.Task[None] | None:
        if (depth := self.depth) == "off":
            return None
        basis = digest(subject_of(unit), depth)
        if (unit.id, basis) not in self._work:
            self._work[unit.id, basis] = self.studio.beside(self._research(unit, basis, deep=depth == "deep"))
        return self._work[unit.id, basis]

    async def _research(self, unit: Unit, basis: str, *, deep: bool) -> None:
        studio = self.studio
        plan = self.project.plan
        old = load_brief(self.project, unit)
        if old.basis == basis:
            return
        studio.began("researching", unit.number)
        queries, text = [], ""
        with suppress(Unreadable, Overflow):
            queries = await queries_for(studio.models, plan, unit, deep=deep)
        queries = queries or [f"{plan.title} {unit.title}"]
        if not (found := await self.search(queries, 6 if deep else 5)):
            left = "cites only the sources that you have" if self.library.all() else "cites nothing"
            return self.warn(f"Research found nothing for {plan.noun} {unit.number}, so it {left}.")
        brief = Brief(basis, tuple(queries), tuple(source.id for source in found))
        if deep:
            try:
                passages = await asyncio.to_thread(self._passages, unit, brief, 14)
                text = await write_brief(studio.models, plan, unit, passages)
            except (Unreadable, Overflow) as error:
                self.warn(f"The sources of {plan.noun} {unit.number} are used without a brief. {error}")
        save_brief(self.project, unit, Brief(basis, brief.queries, brief.sources, text))

    def _passages(self, unit: Unit, brief: Brief, limit: int) -> list[Passage]:
        sources, plan = self.library.all(), self.project.plan
        found = [sources[name] for name in brief.sources if name in sources]
        best = self.library.passages(f"{' '.join(brief.queries)} {subject_of(unit)}", limit, besides=found)
        # The author's sources may share no word with the blueprint, as when they are in another language.
        own = [source for source in sources.values() if source.origin == "own"][:limit]
        return best or self.library.passages(f"{plan.title} {plan.goal}", limit, besides=own)
