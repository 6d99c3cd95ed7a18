"""Checking the text of a whole book against itself. What a first reading suspects must survive a second look."""

import asyncio
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise

from msgspec import Struct
from pydantic import BaseModel

from ...domain.anchors import Remark
from ...domain.assets import prompt
from ...domain.book import Unit
from ...domain.errors import Overflow, Unreadable
from ...domain.views import counted
from ...hosts.calls import Call
from ...hosts.replies import upto
from ...publish.assembly import language_of
from ...text.counting import count_tokens
from ...text.fitting import cut, in_pieces
from ...text.language import language_name
from ...text.paragraphs import joined, one_line
from ...text.quotes import locate
from ...text.tags import tagged
from ..context import Context
from .portions import ANSWER_TOKENS, WHOLE, Portion, pinned, portions, room_for

_AT_ONCE, _MOST = 6, 10
# The shares of a prompt that go to summaries, and to the end of the portion before.
_SUMMARIES, _OVERLAP = 0.2, 0.12
_AROUND_A_QUOTE = 2500


class _Suspicion(BaseModel):
    note: str = upto(300)
    unit: int = 0
    quote: str = upto(300)
    other_unit: int = 0
    other_quote: str = upto(300)


class Suspicions(BaseModel):
    contradictions: list[_Suspicion] = upto(_MOST)


class SecondLook(BaseModel):
    reasoning: str = upto(600, default="")
    stands: bool
    wrong: str = upto(300, default="")
    right: str = upto(300, default="")
    fix: str = upto(300, default="")


class _Side(Struct):
    unit: int
    quote: str
    note: str


class Pair(Struct, frozen=True):
    """Two located passages that disagree. `wrong` is the one that should give way, and says why and how."""

    wrong: Remark
    right: Remark


class Checked(Struct, frozen=True):
    """`coverage` says, in sentences, what was and was not compared."""

    pairs: tuple[Pair, ...]
    coverage: tuple[str, ...]


async def check_book(context: Context) -> Checked:
    """Read all the committed text, whole if it fits one prompt. A portion that cannot be read is named, not raised."""
    return await _Check(context).run()


class _Check:
    def __init__(self, context: Context) -> None:
        plan = context.project.plan
        language = language_name(language_of(context.project))
        self.context = context
        self.noun = plan.noun
        self.texts = {unit.number: (unit, chapter.text) for unit, chapter in context.project.manuscript.chapters()}
        self.system = prompt("check", title=plan.title, noun=plan.noun, language=language)
        self.task = prompt("check_task", noun=plan.noun, most=_MOST)
        self.turns = asyncio.Semaphore(_AT_ONCE)
        self.room = 0
        self.read: list[Portion] = []
        self.failed: list[Portion] = []
        self.unsettled: list[str] = []
        self.full = False

    async def run(self) -> Checked:
        context, beside = self.context, self.system + self.task
        self.room = await room_for(context, beside, WHOLE)
        parts = await portions(context, beside, WHOLE)
        if len(parts) > 1:
            parts = await portions(context, beside, round(self.room * (1 - _SUMMARIES - _OVERLAP)))
        found = await context.together(*map(self._suspicions, self._overlapping(parts)))
        suspicions = {frozenset((s.quote, s.other_quote)): s for each in found for s in each}
        looked = await context.together(*map(self._second_look, suspicions.values()))
        pairs = {frozenset((pair.wrong.quote, pair.right.quote)): pair for pair in looked if pair}
        return Checked(tuple(sorted(pairs.values(), key=lambda pair: pair.wrong.unit)), self._coverage())

    def _overlapping(self, parts: Sequence[Portion], share: float = _OVERLAP) -> list[Portion]:
        """Start each portion with the end of the one before."""
        found = list(parts[:1])
        for before, part in pairwise(parts):
            unit, text = before.passages[-1]
            *_, end = in_pieces(text, max(1, round(self.room * share)))
            found.append(Portion(((unit, end), *part.passages)))
        return found

    def _whole_in(self, portion: Portion) -> list[int]:
        return [unit.number for unit, text in portion.passages if text == self.texts[unit.number][1]]

    def _summaries(self, without: Iterable[int], room: int) -> str:
        left_out = set(without)
        told = {n: self._summary(unit) for n, (unit, _) in self.texts.items() if n not in left_out}
        lines = [f"{number}. {summary}" for number, summary in told.items() if summary]
        if not lines:
            return ""
        shown = cut("\n".join(cut(line, max(12, room // len(lines) - 1)) for line in lines), room)
        return f"Summaries of other {self.noun}s, by number:\n" + tagged("summaries", shown)

    def _summary(self, unit: Unit) -> str:
        return one_line(self.context.canon.summary(unit).text)

    async def _suspicions(self, portion: Portion, squeeze: float = 1.0) -> list[_Suspicion]:
        summaries = self._summaries(self._whole_in(portion), round(self.room * _SUMMARIES * squeeze))
        call = Call("critic", "check", self.system, (summaries, portion.text, self.task), ANSWER_TOKENS, temperature=0)
        try:
            try:
                async with self.turns:
                    answer = await self.context.models.structured(call, Suspicions)
            except Overflow:
                halves = self._overlapping(portion.halves(), _OVERLAP * portion.tokens / self.room / 2)
                found = await self.context.together(*(self._suspicions(half, squeeze / 2) for half in halves))
                return [suspicion for each in found for suspicion in each]
        except (Unreadable, Overflow):
            self.failed.append(portion)
            return []
        self.read.append(portion)
        self.full |= len(answer.contradictions) >= _MOST
        return answer.contradictions

    def _around(self, number: int, quote: str) -> list[tuple[Unit, str]]:
        """Return the stretch of the book that holds the quote. For words from a summary, return the unit named."""
        for unit, text in sorted(self.texts.values(), key=lambda each: each[0].number != number):
            if span := locate(text, quote):
                reach = len(text) * min(_AROUND_A_QUOTE, self.room // 3) // max(1, count_tokens(text)) // 2
                whole = 2 * reach >= len(text)
                return [(unit, text if whole else text[max(0, span[0] - reach) : span[1] + reach])]
        if number not in self.texts:
            return []
        unit, text = self.texts[number]
        return [(unit, cut(text, self.room // 3))]

    async def _second_look(self, suspicion: _Suspicion) -> Pair | None:
        sides = (suspicion.unit, suspicion.quote), (suspicion.other_unit, suspicion.other_quote)
        passages = dict.fromkeys(passage for side in sides for passage in self._around(*side))
        portion = Portion(tuple(sorted(passages, key=lambda passage: passage[0].number)))
        suspected = joined([suspicion.note, *(f"Unit {number}: {quote}" for number, quote in sides)])
        task = prompt("check_again", suspicion=tagged("suspicion", suspected))
        parts = self._summaries((), round(self.room * _SUMMARIES)), portion.text, task
        call = Call("critic", "check_again", self.system, parts, 1200, temperature=0)
        try:
            async with self.turns:
                look = await self.context.models.structured(call, SecondLook) if passages else None
        except (Unreadable, Overflow):
            look = None
        if look and not look.stands:
            return None
        if look:
            last, first = max(sides)[0], min(sides)[0]
            said = [_Side(last, look.wrong, suspicion.note), _Side(first, look.right, suspicion.note)]
            wrong, right = await pinned(self.context, portion, said, call)
            if wrong.verified and right.verified and wrong.quote != right.quote:
                return Pair(Remark("", suspicion.note, wrong.anchor, look.fix, unit=wrong.unit), right)
        self.unsettled.append(one_line(suspicion.note))
        return None

    def _coverage(self) -> tuple[str, ...]:
        lines = []
        if len(self.read) == 1 and not self.failed:
            lines.append(f"The text of {self._named(self.read[0])} was checked for contradictions in one reading.")
        elif self.read:
            lines.append(
                f"The text was checked for contradictions in {counted(len(self.read), 'overlapping portion')}: "
                f"{self._listed(self.read)}. Text was compared with text only inside a portion. Other {self.noun}s "
                "were seen as summaries, shortened to fit, so a clash of small details between portions can be missed."
            )
            if bare := [number for number, (unit, _) in self.texts.items() if not self._summary(unit)]:
                lines.append(f"There was no summary of {self._numbered(bare)}.")
        if self.failed:
            lines.append(f"Not checked, as the model gave no usable answer: {self._listed(self.failed)}.")
        if self.full:
            lines.append(f"A reading lists at most {_MOST} suspicions, and one was full, so there may be more.")
        lines += [f"Suspected, but neither located nor ruled out: {note}" for note in sorted(self.unsettled)]
        return tuple(lines)

    def _listed(self, parts: Sequence[Portion]) -> str:
        return "; ".join(map(self._named, sorted(parts, key=lambda part: [u.number for u, _ in part.passages])))

    def _named(self, portion: Portion) -> str:
        whole = self._whole_in(portion)
        partly = sorted({unit.number for unit, _ in portion.passages} - set(whole))
        names = [self._numbered(whole)] if whole else []
        return " with ".join(names + [f"part of {self.noun} {number}" for number in partly])

    def _numbered(self, numbers: Sequence[int]) -> str:
        runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda each: each[1] - each[0])]
        spans = ", ".join(f"{run[0]} to {run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
        return f"{self.noun}{'s' if len(numbers) > 1 else ''} {spans}"
