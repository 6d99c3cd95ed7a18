"""Building a unit's briefing to fit the model's window, and keeping it while nothing in it changes."""

import asyncio
from pathlib import Path
from typing import Protocol

from msgspec.structs import replace

from ...brain import files
from ...brain.episodes import Progress
from ...brain.history import History
from ...brain.requests import redo_request
from ...canon.lookup import Evidence, look_up
from ...canon.passages import related
from ...canon.search import wording
from ...canon.slice import build_slice, fact_line
from ...domain.book import Section, Unit
from ...domain.fingerprints import digest
from ...text.counting import count_tokens
from ...text.diff import hunks
from ...text.paragraphs import joined
from ..context import Context
from ..intake import take_in_edits
from . import memory
from .allowance import (
    LONGEST_PROMPT,
    TIGHTEST,
    WITH_SLACK,
    Allowance,
    allowance,
    size_of,
    standing_within,
    worth_looking_up,
)
from .briefing import Briefing, assignment, blueprint, house_rules, left_for_later, not_yet_told, the_plan

TOKENS_PER_WORD = 1.6
_TASK_AND_ANSWER = 1800
_TASK_AND_NEWS = 2500
_LEAST_MEMORY = 10_000
_A_FEW_LINES = 500
_UNREAD = "From drafts that are not yet in canon"


class Briefed(Protocol):
    """The unit in hand, as a briefing needs it."""

    progress: Progress
    history: History
    without: str
    revising: bool

    @property
    def unit(self) -> Unit: ...
    @property
    def previous(self) -> Unit | None: ...


class Briefer:
    """`squeeze` counts how often the briefing has been made smaller, because a host found it too long.

    While `narrow` is set, only the previous unit is given word for word: enough to edit a few lines of a finished one.
    """

    def __init__(self, context: Context, desk: Briefed) -> None:
        self.desk = desk
        self.context = context
        self.project = context.project
        self.squeeze = 0
        self.narrow = False
        self._watched: list[str] = []
        self._verbatim: set[int] = set()
        self._to_look_up = 0
        self._briefing: Briefing | None = None
        self._building = asyncio.Lock()

    def shrink(self, overflowed: int) -> bool:
        """Make the briefing smaller than it was at that squeeze. Return whether it could be."""
        if overflowed == TIGHTEST:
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
        rules = [house_rules(project.plan), the_plan(project.plan)]
        standing = [section for specialist in context.specialists for section in specialist.standing()]
        own, before = assignment(project, unit), self._previous_text()
        summaries = [context.canon.summary(earlier).text for earlier in project.units[:as_of]]
        inputs = digest(*map(str, (*rules, *standing, *own)), before, *summaries, context.canon.fingerprint(as_of))
        texts = [chapter.digest for u, chapter in project.manuscript.chapters() if u.number <= as_of]
        watched = [digest(self.narrow, *texts), *map(memory.outline_line, project.units)]
        # More of the outline may arrive while this unit is in hand, which is no edit.
        unchanged = watched[: len(self._watched)] == self._watched
        if self._briefing is None or self._briefing.inputs != inputs or not unchanged:
            fixed = [*left_for_later(project, unit), *own]
            room = await self._room_for_memory() - size_of([*rules, *fixed])
            standing = standing_within(standing, room, self.squeeze)
            allowed = allowance(room - size_of(standing), context.settings.context_tokens, self.squeeze)
            lasting, passing = await self._context(before, allowed)
            built = Briefing(inputs, (*rules, *standing), (*lasting, *passing, *fixed), inputs, len(lasting))
            self._briefing = self._carried_on(built, files.load(self._path, Briefing), own, before)
            self._watched = watched
            self._save(self._briefing)
        return self._briefing

    async def room(self, drafts: int = 0) -> int:
        """Return the tokens that a window has left once it holds the drafts, the task and the answer."""
        window = min(await self.context.models.window("writer"), await self.context.models.window("critic"))
        return window - (drafts or max(1, len(self.desk.progress.drafts))) * self._draft_tokens() - _TASK_AND_ANSWER

    async def looked_up(self, text: str, spare: int, share: float, *, record: bool) -> str:
        """Return what the book says elsewhere of the things in a text, in a share of the room that is kept for it.

        With `record`, it is saved with the briefing, for `shown`.
        """
        context, unit = self.context, self.desk.unit
        briefing = await self.briefing()
        earlier = self.project.units[: unit.number - 1]
        among = {u.number: self.project.manuscript.text(u) for u in earlier if u.number not in self._verbatim}
        if self.desk.revising:
            among |= {u.number: c.text for u, c in self.project.manuscript.chapters() if u.number > unit.number}
        most = min(self._to_look_up, worth_looking_up(sum(map(count_tokens, among.values()))))
        budget = min(max(round(most * share), min(most, _A_FEW_LINES)), spare)
        if budget <= 0:
            return ""
        known = joined([*(section.text for section in briefing.sections if section.reasons), self.news()])

        def found() -> Evidence:
            later, model = self.desk.revising, context.embedder
            return look_up(context.canon, text, unit.number, budget, later=later, among=among, known=known, model=model)

        sections = (await asyncio.to_thread(found)).sections(self.project.plan.noun)
        if record:
            self._save(replace(briefing, sections=(*briefing.sections, *sections)))
        return joined([str(section) for section in sections])

    @property
    def _path(self) -> Path:
        return self.project.run_folder / "briefings" / f"{self.desk.unit.id}.json"

    def _save(self, briefing: Briefing) -> None:
        if not self.desk.without:
            files.save(self._path, briefing, durable=False)

    def _draft_tokens(self) -> int:
        progress = self.desk.progress
        words = progress.target or (self.desk.history[progress.current].words if progress.current else 0)
        return round(words * TOKENS_PER_WORD)

    async def _room_for_memory(self) -> int:
        """The same for every call about the unit, so it allows for the most drafts that one of them may hold."""
        drafts = self.context.settings.drafts
        drafts = 1 if self.desk.revising else 2 if drafts == "auto" else drafts
        sound = LONGEST_PROMPT - drafts * self._draft_tokens() - _TASK_AND_NEWS
        return min(await self.room(), max(sound, _LEAST_MEMORY))

    async def _context(self, before: str, allowed: Allowance) -> tuple[list[Section], list[Section]]:
        """Return the sections that later units will share, and those of this unit alone."""
        context, project, unit = self.context, self.project, self.desk.unit
        outline = memory.outline(project.units, unit.number, allowed.outline)
        found = await context.together(*(s.briefing(unit, allowed.specialist) for s in context.specialists))
        extras = [section for sections in found for section in sections]
        extras += self._under_way(before, allowed.canon // 2)
        if self.desk.revising:
            extras += memory.later_summaries(context.canon, unit, max(allowed.summaries, allowed.canon) // 2)
        extras += not_yet_told(project, unit) if outline else []
        left = allowed.whole - size_of([*outline, *extras]) - allowed.canon
        story, summarised, verbatim = self._story(before, allowed, left)
        self._verbatim = verbatim
        # Whoever a redo asks for must be in the slice.
        asked = replace(unit, notes=joined([unit.notes, redo_request(project, unit)]))

        def sliced() -> list[Section]:
            as_of, model = self.desk.progress.as_of, context.embedder
            canon = build_slice(
                context.canon, asked, as_of, allowed.canon, model, summarised=summarised, verbatim=verbatim
            )
            return canon + self._unread_passages(asked, allowed.canon // 3)

        # A long text speaks of more things.
        self._to_look_up = max(round(allowed.looked_up * WITH_SLACK), 0 if self.squeeze else self._draft_tokens())
        return [*outline, *story], [*await asyncio.to_thread(sliced), *extras]

    def _story(self, before: str, allowed: Allowance, room: int) -> tuple[list[Section], set[int], set[int]]:
        """Return the book so far, with the numbers of the units that it gives in summary and word for word."""
        project, noun, previous = self.project, self.project.plan.noun, self.desk.previous
        earlier = project.units[: self.desk.unit.number - 1]
        texts = {u.number: before if u == previous else project.manuscript.text(u) for u in earlier}
        texts = {number: text for number, text in texts.items() if text}
        units = [unit for unit in earlier if unit.number in texts]
        read = [unit for unit in units if unit.number <= self.desk.progress.as_of]
        older = 0 if self.narrow else allowed.older

        def summaries(start: int) -> tuple[list[Section], set[int]]:
            section, whole = memory.summaries(self.context.canon, read[:start], allowed.summaries)
            return [section] if section else [], whole

        def room_from(start: int) -> int:
            taken = size_of(summaries(start)[0])
            dropped = sum(count_tokens(texts[unit.number]) for unit in units[:start])
            return min(
                room - taken - min(allowed.looked_up, worth_looking_up(dropped)), older - taken + count_tokens(before)
            )

        start = memory.first_verbatim(texts, room_from)
        sections, summarised = summaries(start)
        verbatim = set[int]()
        for unit in units[start:]:
            text, most = texts[unit.number], None
            if unit == units[-1]:
                # Following on matters more than look-ups do, so those give way to the last paragraphs.
                left = room - size_of(sections)
                most = (
                    max(left - allowed.looked_up * bool(start), left // 2)
                    if len(units[start:]) == 1
                    else count_tokens(text)
                )
                most = min(most, round(count_tokens(text) * allowed.previous))
            sections += memory.verbatim(unit, text, noun, most)
            if most is None or most >= count_tokens(text):
                verbatim.add(unit.number)
        return sections, summarised, verbatim

    def _under_way(self, before: str, room: int) -> list[Section]:
        """At the fast pace the units just before this one have no text yet, so their blueprints stand in."""
        project, number = self.project, self.desk.unit.number
        sections = []
        for unit in project.units[max(0, number - 3) : number - 1]:
            previous = unit.number == number - 1
            if not (before if previous else project.manuscript.text(unit)):
                name = f"The previous {project.plan.noun}" if previous else project.name_of(unit).capitalize()
                heading = f"{name}, which is being written at the same time"
                section = Section(heading, blueprint(unit, project.plan), "there is no text of it yet")
                sections += [section] if previous or size_of([section]) <= room else []
        return sections

    def _unread_passages(self, unit: Unit, budget: int) -> list[Section]:
        """Return what fits the blueprint in earlier drafts that are neither shown nor read, as at the fast pace."""
        units = self.project.units[self.desk.progress.as_of : max(0, unit.number - 2)]
        unread = {u.number: self.project.manuscript.text(u) for u in units if u.number not in self._verbatim}
        asking = joined([unit.purpose, *unit.beats, *unit.cast, unit.payoff])
        lines = "\n".join(f"- {passage.text}" for passage in related(asking, unread, budget))
        return [Section(_UNREAD, lines, "matches the blueprint")] if lines else []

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
        if not previous or self.desk.progress.as_of >= previous.number or self.squeeze == TIGHTEST:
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

    def ended(self) -> set[str]:
        """Return the lines of the slice that the news has put an end to."""
        canon, noun, as_of = self.context.canon, self.project.plan.noun, self.desk.progress.as_of
        then, now = (
            {f"- {fact_line(number, fact, noun)}" for number, fact in canon.facts(at)}
            for at in (as_of, max(as_of, self.desk.unit.number - 1))
        )
        return then - now

    def _carried_on(self, built: Briefing, saved: Briefing | None, own: list[Section], before: str) -> Briefing:
        """Give a briefing the basis of the saved one if they ask the same, so that what was paid for is found."""
        if saved is None:
            return built
        if saved.inputs:
            return replace(built, basis=saved.basis) if saved.inputs == built.inputs else built
        # One of format 1 has no fingerprint, so what the author could have edited is compared piece by piece.
        # The house rules, which come first, are not theirs.
        asked = {str(section) for section in (*saved.standing, *saved.sections)}
        same = asked.issuperset(map(str, (*built.standing[1:], *own))) and before in joined(list(asked))
        edited = self.context.canon.edited(self.desk.progress.as_of)
        return replace(built, basis=saved.basis) if same and not edited else built
