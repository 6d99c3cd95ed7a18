"""Research for each unit, done ahead of its draft, and the passages that its prompts get."""

import asyncio
from contextlib import suppress

from ...domain.assets import prompt
from ...domain.book import Section, Unit
from ...domain.errors import Overflow, Unreadable
from ...domain.fingerprints import digest
from ...research import consent
from ...research.briefs import Brief, load_brief, queries_for, save_brief, subject_of, write_brief
from ...research.escaping import fence, fenced
from ...research.sources import Passage
from ...text.counting import count_tokens
from ...text.paragraphs import joined
from ..context import Context
from .base import Specialist

_MOST_TOKENS = 3_000


class Researcher(Specialist):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.research, self.library = context.research, context.research.library
        self._work: dict[tuple[str, str], asyncio.Task[None]] = {}

    async def begin(self) -> None:
        context, project = self.context, self.project
        written = len(project.manuscript.paths())
        if project.plan.fiction or written >= project.planned_units:
            return
        await consent.ask_consent(project, context.settings, context.author)
        if "research" in consent.undecided(project, context.settings):
            context.notice(
                "The web is not searched, since you have not agreed to it. `config research deep` allows it."
            )

    def planning(self) -> list[Section]:
        return self.research.overview()

    def foresee(self, unit: Unit) -> None:
        self._started(unit)

    async def briefing(self, unit: Unit, room: int) -> list[Section]:
        plan, material = self.project.plan, await self.material(unit, room)
        if not material:
            sought = self.research.depth != "off" and not plan.fiction and not self.project.manuscript.chapter(unit)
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

    def _started(self, unit: Unit) -> asyncio.Task[None] | None:
        if (depth := self.research.depth) == "off":
            return None
        basis = digest(subject_of(unit), depth)
        if (unit.id, basis) not in self._work:
            self._work[unit.id, basis] = self.context.beside(self._research(unit, basis, deep=depth == "deep"))
        return self._work[unit.id, basis]

    async def _research(self, unit: Unit, basis: str, *, deep: bool) -> None:
        context = self.context
        plan = self.project.plan
        old = load_brief(self.project, unit)
        if old.basis == basis:
            return
        context.began("researching", unit.number)
        queries, text = [], ""
        with suppress(Unreadable, Overflow):
            queries = await queries_for(context.models, plan, unit, deep=deep)
        queries = queries or [f"{plan.title} {unit.title}"]
        if not (found := await self.research.search(queries, 6 if deep else 5)):
            left = "cites only the sources that you have" if self.library.all() else "cites nothing"
            return self.research.warn(f"Research found nothing for {plan.noun} {unit.number}, so it {left}.")
        brief = Brief(basis, tuple(queries), tuple(source.id for source in found))
        if deep:
            try:
                passages = await asyncio.to_thread(self._passages, unit, brief, 14)
                text = await write_brief(context.models, plan, unit, passages)
            except (Unreadable, Overflow) as error:
                self.research.warn(f"The sources of {plan.noun} {unit.number} are used without a brief. {error}")
        save_brief(self.project, unit, Brief(basis, brief.queries, brief.sources, text))

    def _passages(self, unit: Unit, brief: Brief, limit: int) -> list[Passage]:
        sources, plan = self.library.all(), self.project.plan
        found = [sources[name] for name in brief.sources if name in sources]
        best = self.library.passages(f"{' '.join(brief.queries)} {subject_of(unit)}", limit, besides=found)
        # The author's sources may share no word with the blueprint, as when they are in another language.
        own = [source for source in sources.values() if source.origin == "own"][:limit]
        return best or self.library.passages(f"{plan.title} {plan.goal}", limit, besides=own)
