"""The assistant's calls: an answer grounded in the book, and the summary of a long conversation."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence

from pydantic import BaseModel

from ..brain.chat import Chat, Turn
from ..brain.project import Project
from ..canon.search import passages_about
from ..canon.slice import build_slice
from ..canon.store import Canon
from ..domain.anchors import Anchor, Remark
from ..domain.assets import prompt
from ..domain.book import Section, Unit
from ..domain.errors import BadInput
from ..hosts.calls import Call
from ..hosts.models import Models
from ..hosts.quoting import located
from ..hosts.replies import upto
from ..text.anchors import anchor_of
from ..text.counting import count_tokens
from ..text.paragraphs import joined, paragraphs
from ..text.quotes import locate
from ..text.terms import keywords
from .draft.briefing import the_plan

_MOST_ROOM = 32_000
_ANSWER = 2500
_PASSAGES = 12


class _Evidence(BaseModel):
    point: str = upto(200)
    quote: str = upto(300)


class _Proposal(BaseModel):
    command: str = upto(500)
    why: str = upto(200, default="")


class Advice(BaseModel):
    look_up: list[str] = upto(3, default=[])
    answer: str = upto(1900)
    evidence: list[_Evidence] = upto(4, default=[])
    proposals: list[_Proposal] = upto(3, default=[])


class Assistant:
    """`manual` has a line for each command. `look_up` runs one that only reads, and returns what it showed."""

    def __init__(
        self, models: Models, project: Project | None, manual: Sequence[str], look_up: Callable[[str], Awaitable[str]]
    ) -> None:
        self._models, self._project, self._manual, self._look_up = models, project, manual, look_up

    async def answer(self, chat: Chat, turn: Turn) -> tuple[Advice, list[Remark]]:
        """Return the advice, and its evidence. A point whose quote code did not find has no unit."""
        task, window = _asked(turn), await self._models.window("assistant")
        room = min(_MOST_ROOM, window - min(_ANSWER, window // 4)) - count_tokens(prompt("assistant") + task)
        if room < 200:
            raise BadInput("That is more than the model can hold at once. Say it more briefly.")
        about = " ".join([turn.question, turn.changes, *(earlier.question for earlier in chat.turns[-1:])])
        manual = _fitting(self._manual, room // 4, _sharing(about))
        system = joined([prompt("assistant"), str(Section("Commands", manual))])
        book = await asyncio.to_thread(self._book, turn, about, room // 2)
        talk = _fitting(_said(chat), room // 8, reversed)
        parts = book, talk and str(Section("The conversation so far", talk))

        def call(*last: str) -> Call:
            return Call(
                "assistant", "assistant", system, (*parts, *last), _ANSWER, attempt=chat.answered, temperature=0.3
            )

        advice = await self._models.structured(sent := call(task), Advice)
        if wanted := advice.look_up[:3]:
            left = (room - count_tokens(joined([manual, *parts]))) // len(wanted)
            found = [_cut(f"What `{line}` shows", (await self._look_up(line)).splitlines(), left) for line in wanted]
            sent = call(*found, task, "Nothing more can be looked up. Answer from what you have.")
            advice = await self._models.structured(sent, Advice)
        return advice, await self._verified(advice, sent)

    async def summary(self, chat: Chat) -> str:
        room = min(_MOST_ROOM, await self._models.window("assistant") // 2)
        said = (_fitting(_said(chat), room, reversed),)
        call = Call("assistant", "compact", prompt("assistant_compact"), said, 1500, attempt=chat.answered)
        return (await self._models.prose(call, most_words=400)).text

    def _book(self, turn: Turn, about: str, room: int) -> str:
        if not (project := self._project):
            return "The author has no project yet."
        canon = Canon(project)
        units = project.units
        noun = project.plan.noun
        canon.follow_edits()
        written = {unit.id: unit.number for unit, _ in project.manuscript.chapters()}
        sections = [_cut("The plan", paragraphs(the_plan(project.plan).text), room // 6)]
        if turn.chapter:
            text = project.manuscript.text(project.unit(turn.chapter))
            sections.append(_cut(f"The text of {noun} {turn.chapter}", paragraphs(text), room // 2))
        room -= count_tokens(joined(sections))
        waiting = {review.unit: f" It waits for the author: {review.reason}" for review in project.reviews.waiting()}
        outline = [
            f"{u.number}. {u.title} ({'written' if u.id in written else 'only planned'}): "
            f"{canon.summary(u).text[:400] or u.purpose}{waiting.get(u.id, '')}"
            for u in units
        ]
        heading = f"The outline: {len(units)} {noun}s, of which {len(written)} are written"
        sections.append(str(Section(heading, _fitting(outline, room // 4, _sharing(about)))))
        question = Unit("", "", len(units) + 2, purpose=about)
        sections += [str(section) for section in build_slice(canon, question, len(units), room // 4)]
        hits = passages_about(canon, about, _PASSAGES, written)
        passages = [f"From {noun} {written[hit.source]}: {hit.text[:2000]}" for hit in hits]
        told = [f"- {instruction.text}" for instruction in project.instructions]
        for heading, lines, share in (("Passages", passages, 0.4), ("The author's standing instructions", told, 0.1)):
            if shown := _fitting(lines, int(room * share)):
                sections.append(str(Section(heading, shown)))
        return joined(sections)

    async def _verified(self, advice: Advice, sent: Call) -> list[Remark]:
        chapters = self._project.manuscript.chapters() if self._project else []

        def placed(point: str, quote: str) -> Remark:
            for unit, chapter in chapters:
                if span := locate(chapter.text, quote):
                    anchor = anchor_of(chapter.text, chapter.text[slice(*span)], unit.id)
                    return Remark("evidence", point, anchor, unit=unit.number)
            return Remark("evidence", point, Anchor(quote), verified=False)

        points = [placed(item.point, item.quote) for item in advice.evidence if chapters and item.quote.strip()]
        if lost := [n for n, point in enumerate(points) if not point.verified]:
            asked = [(points[n].text, points[n].quote) for n in lost]
            again = await located(self._models, joined(sent.parts), asked, sent)
            for n, (quote, _) in zip(lost, again, strict=True):
                points[n] = placed(points[n].text, quote)
        return points


def _asked(turn: Turn) -> str:
    question = f"The author asks: {turn.question}" if turn.question else ""
    return joined([prompt("assistant_changes", changes=turn.changes) if turn.changes else "", question])


def _said(chat: Chat) -> list[str]:
    turns = [f"Author: {joined([t.changes, t.question])}\nYou: {t.answer}" for t in chat.turns if t.answer]
    return ([f"Earlier, in short: {chat.summary}"] if chat.summary else []) + turns


Order = Callable[[list[tuple[int, str]]], Iterable[tuple[int, str]]]


def _sharing(text: str) -> Order:
    wanted = set(keywords(text))
    return lambda lines: sorted(lines, key=lambda line: -len(wanted.intersection(keywords(line[1]))))


def _fitting(lines: Sequence[str], room: int, order: Order = iter) -> str:
    """Return the lines that fit, chosen in the given order and shown in their own."""
    kept = []
    for place, line in order(list(enumerate(lines))):
        if (cost := count_tokens(line) + 1) <= room:
            room -= cost
            kept.append((place, line))
    return "\n".join(line for _, line in sorted(kept))


def _cut(heading: str, lines: Sequence[str], room: int) -> str:
    """Return as much of the start of a text as fits, and say so if that is not all."""
    kept = []
    for line in lines:
        if (room := room - count_tokens(line) - 1) < 0:
            kept.append("(The rest is left out for lack of room.)")
            break
        kept.append(line)
    return str(Section(heading, "\n".join(kept)))
