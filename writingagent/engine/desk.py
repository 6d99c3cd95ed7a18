"""One unit on the desk: its progress, its briefing, and the calls made about it."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable
from typing import TypeVar

from ..brain import files
from ..brain.episodes import Progress
from ..canon.search import wording
from ..canon.slice import build_slice
from ..domain.book import Section, Unit
from ..domain.critique import Finding, Version
from ..domain.errors import Overflow
from ..domain.events import DraftSaved
from ..hosts.calls import Call
from ..hosts.models import Written
from ..hosts.routes import Role
from ..text.counting import count_tokens
from ..text.diff import hunks
from ..text.names import digest
from ..text.paragraphs import ending, joined, paragraphs, sentence_spans
from ..text.tags import tagged
from ..text.terms import keywords
from .briefing import Briefing, assignment, blueprint, house_rules, the_plan
from .studio import Studio, take_in_edits

T = TypeVar("T")
TOKENS_PER_WORD = 1.6
_TASK_AND_ANSWER = 1800
_SQUEEZES = (1.0, 0.5, 0.2, 0.0)


class Desk:
    """With `keeps` off, progress is not saved: the unit is committed and this is a revision of it.

    `without` is the heading of a section to leave out of the briefing, to see what difference it makes.
    """

    def __init__(
        self, studio: Studio, unit: Unit, progress: Progress, *, keeps: bool = True, without: str = ""
    ) -> None:
        self.studio, self.project, self.progress = studio, studio.project, progress
        self.history = self.project.history(unit)
        self._unit, self._keeps, self.without = unit, keeps, without
        self._briefing: Briefing | None = None
        self._squeeze = 0
        self._building = asyncio.Lock()

    @property
    def unit(self) -> Unit:
        """The blueprint as the outline has it now."""
        return next((unit for unit in self.project.units if unit.id == self._unit.id), self._unit)

    @property
    def previous(self) -> Unit | None:
        return self.project.units[self.unit.number - 2] if self.unit.number > 1 else None

    @property
    def text(self) -> str:
        return self.history.text(self.progress.current)

    def save(self) -> None:
        if self._keeps:
            self.project.save_progress(self._unit, self.progress)

    def advance(self, version: int, *, over: int) -> None:
        """Take a version in hand and save, unless the author has saved another since `over` was in hand."""
        with self.project.writing():
            saved = self.project.progress(self._unit) if self._keeps else None
            self.progress.current = saved.current if saved and saved.current not in (0, over) else version
            self.save()

    def keep(self, written: Written, why: str, *, parent: int = 0, patch: bool = False) -> Version:
        """Save the engine's text as a version, with whatever the author should know about how it was made."""
        caveats = list(self.history[parent].caveats) if patch else []
        if not written.complete:
            problem = "The model did not bring this text to an end, so it was stopped at a paragraph."
            caveats.append(
                Finding("mechanics", problem, fix="Bring it to an ending.", structural=True, rule="unfinished")
            )
        if written.fallback:
            caveats.append(
                Finding(
                    "mechanics", f"Written by the fallback model, {written.fallback}.", blocking=False, rule="fallback"
                )
            )
        version = self.history.add(
            self._tidied(written.text, parent) if self._keeps else written.text,
            "engine",
            why,
            parent=parent,
            patch=patch,
            model=written.model,
            usd=written.usd,
            caveats=tuple(caveats),
        )
        self.studio.emit(DraftSaved(self.unit.number, version.number, version.words, why, self.project.plan.noun))
        return version

    async def ask(
        self,
        send: Callable[[Call], Awaitable[T]],
        role: Role,
        step: str,
        *parts: str,
        limit: int = 3000,
        variant: int = 0,
        temperature: float | None = None,
    ) -> T:
        """Send the briefing followed by `parts`. If that overflows, the briefing shrinks; `parts` never do."""
        while True:
            squeeze, briefing = self._squeeze, await self.briefing()
            # The saved briefing is left as it is, for the host's cache, and what has happened since comes after it.
            news = self._news() if step != "draft" and squeeze < len(_SQUEEZES) - 1 else ""
            call = Call(
                role=role,
                step=step,
                system=briefing.system,
                parts=(briefing.context(self.without), news, *parts),
                limit=limit,
                unit=self._unit.id,
                attempt=self.progress.revisions,
                variant=variant,
                basis=digest(self.progress.take, briefing.basis, self.without, news, *parts),
                temperature=temperature,
            )
            try:
                return await send(call)
            except Overflow:
                if squeeze == len(_SQUEEZES) - 1:
                    raise
                self._squeeze, self._briefing = max(self._squeeze, squeeze + 1), None

    async def briefing(self) -> Briefing:
        """Return the shared prefix, built again only if the author has changed something in it."""
        async with self._building:
            return await self._built()

    async def _built(self) -> Briefing:
        studio, project, unit, as_of = self.studio, self.project, self.unit, self.progress.as_of
        take_in_edits(project, studio.emit)
        standing = [house_rules(project.plan), the_plan(project.plan)]
        standing += [section for specialist in studio.specialists for section in specialist.standing()]
        fixed, before = assignment(project, unit), self._previous_text()
        summaries = [studio.canon.summary(earlier).text for earlier in project.units[:as_of]]
        # The blueprint of the next unit may arrive while this one is drafted, which is no edit.
        own = [section for section in fixed if section.why != "keeps later matter out"]
        basis = digest(standing, own, before, summaries, studio.canon.fingerprint(as_of))
        if self._briefing is None or self._briefing.basis != basis:
            room = await self.room() - sum(count_tokens(str(section)) for section in (*standing, *fixed))
            self._briefing = Briefing(basis, tuple(standing), (*await self._context(before, room), *fixed))
            if not self.without:
                files.save(project.run_folder / "briefings" / f"{unit.id}.json", self._briefing)
        return self._briefing

    async def room(self, drafts: int = 0) -> int:
        """Return the tokens that a window has left once it holds the drafts, the task and the answer."""
        window = min(await self.studio.models.window("writer"), await self.studio.models.window("critic"))
        size = self.progress.target or (self.history[self.progress.current].words if self.progress.current else 0)
        return window - round((drafts or max(1, len(self.progress.drafts))) * size * TOKENS_PER_WORD) - _TASK_AND_ANSWER

    async def _context(self, before: str, room: int) -> list[Section]:
        studio, unit, noun, squeeze = self.studio, self.unit, self.project.plan.noun, _SQUEEZES[self._squeeze]
        room = max(0, round(room * squeeze))
        budget = min(round(studio.settings.context_tokens * squeeze), room // 2)
        extras = await studio.together(*(specialist.briefing(unit, room // 6) for specialist in studio.specialists))
        sections = await asyncio.to_thread(
            lambda: build_slice(studio.canon, unit, self.progress.as_of, budget, studio.embedder)
        )
        sections += [section for found in extras for section in found] + self._unread_passages(budget // 3)
        room = min(
            room - sum(count_tokens(str(section)) for section in sections), round(count_tokens(before) * squeeze)
        )
        if shown := ending(before, len(before) * room // max(1, count_tokens(before))):
            heading = f"The previous {noun}" if shown == before else f"How the previous {noun} ends"
            sections.append(Section(heading, tagged("previous", shown), "so that this one follows on"))
        elif not before and (previous := self.previous):
            heading = f"The previous {noun}, which is being written at the same time"
            sections.append(Section(heading, blueprint(previous, self.project.plan), "there is no text of it yet"))
        return sections

    def _unread_passages(self, budget: int) -> list[Section]:
        """Return what fits the blueprint in earlier drafts that canon has not read, as at the fast pace."""
        unit, manuscript = self.unit, self.project.manuscript
        blocks = [
            p
            for u in self.project.units[self.progress.as_of : max(0, unit.number - 2)]
            for p in paragraphs(manuscript.text(u))
        ]
        sentences = [block[start:end] for block in blocks for start, end in sentence_spans(block)]
        wanted = set(keywords(" ".join([unit.purpose, *unit.beats, *unit.cast])))
        shared = {sentence: wanted.intersection(keywords(sentence)) for sentence in sentences}
        seen = Counter(word for words in shared.values() for word in words)
        ranked = sorted(shared, key=lambda sentence: -sum(1 / seen[word] for word in shared[sentence]))
        kept = [s for s in ranked if shared[s] and (budget := budget - count_tokens(s)) >= 0]
        lines = "\n".join(f"- {sentence}" for sentence in sorted(kept, key=sentences.index))
        return [Section("From drafts that are not yet in canon", lines, "matches the blueprint")] if kept else []

    def _tidied(self, text: str, parent: int) -> str:
        old = set(paragraphs(self.history.text(parent))) if parent else set()
        blocks = before = paragraphs(text)
        for specialist in self.studio.specialists:
            blocks = [block if block in old else specialist.tidy(block) for block in blocks]
        return text if blocks == before else joined(blocks)

    def _previous_text(self) -> str:
        """The text that this unit was drafted after, unless that has since been rewritten or edited."""
        if not (previous := self.previous):
            return ""
        history, now = self.project.history(previous), self.project.manuscript.current(previous)
        followed = next((v for v in history.versions if v.number == self.progress.previous_version), None)
        if followed and (now is None or now.root == followed.root):
            return history.text(followed.number)
        return history.text(now.number) if now else ""

    def _news(self) -> str:
        """What changed in the book after this unit's slice was taken."""
        previous, noun = self.previous, self.project.plan.noun
        if not previous or self.progress.as_of >= previous.number:
            return ""
        changes = hunks(self._previous_text(), self.project.manuscript.text(previous))
        edits = [
            f"- Paragraph {h.number} now reads: {h.after}" if h.after else f"- Paragraph {h.number} was cut."
            for h in changes
        ]
        known = self.studio.canon.facts(previous.number)
        facts = [f"- {wording(fact)}" for number, fact in known if number > self.progress.as_of]
        found = {f"Edits since made to the previous {noun}": edits, "Canon established since": facts}
        return joined([str(Section(heading, "\n".join(lines))) for heading, lines in found.items() if lines])
