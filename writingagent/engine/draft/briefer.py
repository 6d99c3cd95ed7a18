"""Building a unit's briefing to fit the model's window, and keeping it while nothing in it changes."""

import asyncio
from collections import Counter
from typing import Protocol

from msgspec.structs import replace

from ...brain import files
from ...brain.episodes import Progress
from ...brain.history import History
from ...brain.requests import redo_request
from ...canon.search import wording
from ...canon.slice import build_slice
from ...domain.book import Section, Unit
from ...domain.fingerprints import digest
from ...text.counting import count_tokens
from ...text.diff import hunks
from ...text.paragraphs import ending, joined, paragraphs, sentence_spans
from ...text.tags import tagged
from ...text.terms import keywords
from ..context import Context
from ..intake import take_in_edits
from .briefing import Briefing, assignment, blueprint, house_rules, left_for_later, the_plan

TOKENS_PER_WORD = 1.6
_TASK_AND_ANSWER = 1800
_SQUEEZES = (1.0, 0.5, 0.2, 0.0)
_TIGHTEST = len(_SQUEEZES) - 1
_UNREAD = "From drafts that are not yet in canon"


class Briefed(Protocol):
    """The unit in hand, as a briefing needs it."""

    progress: Progress
    history: History
    without: str

    @property
    def unit(self) -> Unit: ...
    @property
    def previous(self) -> Unit | None: ...


class Briefer:
    """`squeeze` counts how often the briefing has been made smaller, because a host found it too long."""

    def __init__(self, context: Context, desk: Briefed) -> None:
        self.desk = desk
        self.context = context
        self.project = context.project
        self.squeeze = 0
        self._briefing: Briefing | None = None
        self._building = asyncio.Lock()

    def shrink(self, overflowed: int) -> bool:
        """Make the briefing smaller than it was at that squeeze. Return whether it could be."""
        if overflowed == _TIGHTEST:
            return False
        self.squeeze, self._briefing = max(self.squeeze, overflowed + 1), None
        return True

    async def briefing(self) -> Briefing:
        """Return the shared prefix, built again only if the author has changed something in it."""
        async with self._building:
            return await self._built()

    async def _built(self) -> Briefing:
        context, project = self.context, self.project
        unit, as_of = self.desk.unit, self.desk.progress.as_of
        take_in_edits(project, context.emit)
        standing = [house_rules(project.plan), the_plan(project.plan)]
        standing += [section for specialist in context.specialists for section in specialist.standing()]
        own, before = assignment(project, unit), self._previous_text()
        # The blueprint of the next unit may arrive while this one is drafted, which is no edit.
        later = left_for_later(project, unit)
        fixed = [*later, *own]
        summaries = [context.canon.summary(earlier).text for earlier in project.units[:as_of]]
        inputs = digest(*map(str, (*standing, *own)), before, *summaries, context.canon.fingerprint(as_of))
        if self._briefing is None or self._briefing.inputs != inputs:
            room = await self.room() - sum(count_tokens(str(section)) for section in (*standing, *fixed))
            built = Briefing(inputs, tuple(standing), (*await self._context(before, room), *fixed), inputs)
            path = project.run_folder / "briefings" / f"{unit.id}.json"
            self._briefing = _carried_on(built, files.load(path, Briefing), later)
            if not self.desk.without:
                files.save(path, self._briefing, durable=False)
        return self._briefing

    async def room(self, drafts: int = 0) -> int:
        """Return the tokens that a window has left once it holds the drafts, the task and the answer."""
        window = min(await self.context.models.window("writer"), await self.context.models.window("critic"))
        progress = self.desk.progress
        size = progress.target or (self.desk.history[progress.current].words if progress.current else 0)
        return window - round((drafts or max(1, len(progress.drafts))) * size * TOKENS_PER_WORD) - _TASK_AND_ANSWER

    async def _context(self, before: str, room: int) -> list[Section]:
        context = self.context
        unit = self.desk.unit
        noun = self.project.plan.noun
        squeeze = _SQUEEZES[self.squeeze]
        room = max(0, round(room * squeeze))
        budget = min(round(context.settings.context_tokens * squeeze), room // 2)
        extras = await context.together(*(specialist.briefing(unit, room // 6) for specialist in context.specialists))
        # Whoever a redo asks for must be in the slice.
        asked = replace(unit, notes=joined([unit.notes, redo_request(self.project, unit)]))
        sections = await asyncio.to_thread(
            lambda: build_slice(context.canon, asked, self.desk.progress.as_of, budget, context.embedder)
        )
        sections += [section for found in extras for section in found] + self._unread_passages(budget // 3)
        room = min(
            room - sum(count_tokens(str(section)) for section in sections), round(count_tokens(before) * squeeze)
        )
        if shown := ending(before, len(before) * room // max(1, count_tokens(before))):
            heading = f"The previous {noun}" if shown == before else f"How the previous {noun} ends"
            sections.append(Section(heading, tagged("previous", shown), "so that this one follows on"))
        elif not before and (previous := self.desk.previous):
            heading = f"The previous {noun}, which is being written at the same time"
            sections.append(Section(heading, blueprint(previous, self.project.plan), "there is no text of it yet"))
        return sections

    def _unread_passages(self, budget: int) -> list[Section]:
        """Return what fits the blueprint in earlier drafts that canon has not read, as at the fast pace."""
        unit, manuscript = self.desk.unit, self.project.manuscript
        blocks = [
            p
            for u in self.project.units[self.desk.progress.as_of : max(0, unit.number - 2)]
            for p in paragraphs(manuscript.text(u))
        ]
        sentences = [block[start:end] for block in blocks for start, end in sentence_spans(block)]
        wanted = set(keywords(" ".join([unit.purpose, *unit.beats, *unit.cast])))
        shared = {sentence: wanted.intersection(keywords(sentence)) for sentence in sentences}
        seen = Counter(word for words in shared.values() for word in words)
        ranked = sorted(shared, key=lambda sentence: -sum(1 / seen[word] for word in shared[sentence]))
        kept = [s for s in ranked if shared[s] and (budget := budget - count_tokens(s)) >= 0]
        lines = "\n".join(f"- {sentence}" for sentence in sorted(kept, key=sentences.index))
        return [Section(_UNREAD, lines, "matches the blueprint")] if kept else []

    def _previous_text(self) -> str:
        """The text that this unit was drafted after, unless that has since been rewritten or edited."""
        if not (previous := self.desk.previous):
            return ""
        history = self.project.history(previous)
        now = self.project.manuscript.current(previous)
        followed = next((v for v in history.versions if v.number == self.desk.progress.previous_version), None)
        if followed and history.intact(followed.number) and (now is None or now.root == followed.root):
            return history.text(followed.number)
        return history.text(now.number) if now else ""

    def news(self) -> str:
        """What changed in the book after this unit's slice was taken, unless there is no room left for it."""
        previous, noun = self.desk.previous, self.project.plan.noun
        if not previous or self.desk.progress.as_of >= previous.number or self.squeeze == _TIGHTEST:
            return ""
        changes = hunks(self._previous_text(), self.project.manuscript.text(previous))
        edits = [
            f"- Paragraph {h.number} now reads: {h.after}" if h.after else f"- Paragraph {h.number} was cut."
            for h in changes
        ]
        known = self.context.canon.facts(previous.number)
        facts = [f"- {wording(fact)}" for number, fact in known if number > self.desk.progress.as_of]
        found = {f"Edits since made to the previous {noun}": edits, "Canon established since": facts}
        return joined([str(Section(heading, "\n".join(lines))) for heading, lines in found.items() if lines])


def _carried_on(built: Briefing, saved: Briefing | None, later: list[Section]) -> Briefing:
    """Give a briefing the basis of the saved one if they ask the same, so that what was paid for is found."""
    if saved is None:
        return built
    passing = {_UNREAD, *(section.heading for section in later)}

    def asks(briefing: Briefing) -> list[str]:
        return [str(section) for section in (*briefing.standing, *briefing.sections) if section.heading not in passing]

    same = saved.inputs == built.inputs if saved.inputs else asks(saved) == asks(built)
    return replace(built, basis=saved.basis) if same else built
