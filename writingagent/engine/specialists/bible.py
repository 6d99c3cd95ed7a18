"""The story bible in a unit's prompts, with what its ledger asks of that unit."""

from collections.abc import Iterator

from ...canon.bible import cast_and_places, pages_section, story_section
from ...canon.pages import plain
from ...canon.promises import Promise, planted, promises
from ...canon.threads import threads
from ...domain.book import Section, Unit
from ...text.counting import count_tokens
from ...text.paragraphs import joined, one_line
from ...text.tags import tagged
from .base import Specialist

# A larger cast than fits in this is shown only as each unit needs it.
_STANDING_TOKENS = 2500
_MOST_KEPT = 16


class Bible(Specialist):
    def planning(self) -> list[Section]:
        canon, noun = self.context.canon, self.project.plan.noun
        written = len(canon.numbers())
        lines = [_due(promise, noun) for promise in promises(canon) if promise.payoff > written]
        ledger = [Section("The ledger", "\n".join(lines), "canon/threads/")] if lines else []
        return [*story_section(canon), *pages_section(cast_and_places(canon)), *ledger]

    def standing(self) -> list[Section]:
        canon = self.context.canon
        return [*story_section(canon), *(pages_section(cast_and_places(canon)) if self._all_fit() else ())]

    async def briefing(self, unit: Unit, room: int) -> list[Section]:
        """A payoff's planted paragraphs are given whatever the room, since it cannot be written without them."""
        canon, ledger = self.context.canon, promises(self.context.canon)
        due = list(self._due_here(unit, ledger))
        rest = list(self._standing_by(unit, ledger))
        if not self._all_fit():
            about = " ".join([unit.viewpoint, *unit.cast, unit.purpose, *unit.beats, unit.notes])
            named = {mention.entity.path for mention in canon.names().mentions(about)}
            rest += pages_section(page for page in cast_and_places(canon) if page.path in named)
        room -= sum(count_tokens(str(section)) for section in due)
        return [*(section for section in rest if (room := room - count_tokens(str(section))) >= 0), *due]

    async def committed(self, unit: Unit) -> None:
        for thread in threads(self.context.canon):
            if thread.missed == unit.number:
                self.context.notice(f"{thread.entity.name}: {thread.fault} See `threads`.", "warn")

    def _all_fit(self) -> bool:
        return sum(count_tokens(page.planned) for page in cast_and_places(self.context.canon)) <= _STANDING_TOKENS

    def _due_here(self, unit: Unit, ledger: list[Promise]) -> Iterator[Section]:
        if lines := [f"- {_told(p)}" for p in ledger if p.plant == unit.number < p.payoff]:
            heading = "To plant here, in passing: its exact detail, as what it passes for. What it means stays unsaid"
            yield Section(heading, "\n".join(lines), "the ledger")
        if blocks := [self._with_its_planting(p, unit) for p in ledger if p.payoff == unit.number]:
            heading = "To pay off here: recall what was planted exactly, and rest no proof on what was never shown"
            yield Section(heading, joined(blocks), "the ledger")

    def _standing_by(self, unit: Unit, ledger: list[Promise]) -> Iterator[Section]:
        later = sorted((p for p in ledger if p.payoff > unit.number), key=lambda p: p.payoff)
        if lines := [f"- {_told(p)} {_knowing(p, unit.number)}" for p in later if p.kind == "secret"][:_MOST_KEPT]:
            heading = "Not to be shown yet: the text must not say or confirm it here, and only those who know act on it"
            yield Section(heading, "\n".join(lines), "the ledger")
        if lines := [f"- {_told(p)}" for p in later if p.kind != "secret" and 0 < p.plant < unit.number][:_MOST_KEPT]:
            heading = "Planted already, and needed later: neither contradict it, explain it, nor draw the eye to it"
            yield Section(heading, "\n".join(lines), "the ledger")

    def _with_its_planting(self, promise: Promise, unit: Unit) -> str:
        noun, found = self.project.plan.noun, planted(self.context.canon, promise, unit.number)
        shown = [f"As it stands in {noun} {number}:\n{tagged('passage', block)}" for number, block in found]
        return "\n".join([f"- {_told(promise)} {_knowing(promise, unit.number)}".rstrip(), *shown])


def _told(promise: Promise) -> str:
    return f"{promise.page.name}. {one_line(plain(promise.page.planned))}"


def _knowing(promise: Promise, number: int) -> str:
    if not promise.known:
        return ""
    learning = [name for name, since in promise.known if since == number]
    said = f"Known so far to {', '.join(promise.knowers(number)) or 'nobody'}."
    return said + (f" Learned here by {', '.join(learning)}." if learning else "")


def _due(promise: Promise, noun: str) -> str:
    plant = f"planted in {noun} {promise.plant}, " if promise.plant else ""
    return f"- {_told(promise)} ({promise.kind}; {plant}paid off in {noun} {promise.payoff})"
