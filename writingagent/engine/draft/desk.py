"""One unit on the desk: its progress, its versions, and the calls made about it."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

from msgspec import Struct

from ...brain.episodes import Progress
from ...domain.book import Unit
from ...domain.changes import Origin
from ...domain.critique import Finding, Hand, Version
from ...domain.errors import Overflow
from ...domain.events import DraftSaved
from ...domain.fingerprints import digest
from ...hosts.calls import Call
from ...hosts.models import Written
from ...hosts.routes import Role
from ...text.counting import count_tokens
from ...text.paragraphs import joined, paragraphs
from ..context import Context
from .allowance import LONGEST_PROMPT
from .briefer import Briefer

T = TypeVar("T")
_ANSWER, _SCHEMA = 1000, 600


class LookUp(Struct, frozen=True):
    """The place in a prompt for what the book says elsewhere about a text, in a share of the usual room."""

    text: str
    share: float = 1.0


class Desk:
    """With `keeps` off, progress is not saved: the unit is committed and this is a revision of it.

    `without` is the heading of a section to leave out of the briefing, to see what difference it makes.
    A desk that is `revising` a committed unit is also shown what comes later. `request` is what this revision alone
    was asked to do, and `passage` the part that it is confined to, if any.
    """

    def __init__(
        self, context: Context, unit: Unit, progress: Progress, *, keeps: bool = True, without: str = ""
    ) -> None:
        self.context = context
        self.project = context.project
        self.progress = progress
        self.history = self.project.history(unit)
        self._unit, self._keeps, self.without = unit, keeps, without
        self.request = self.passage = ""
        self.revising = self.rewritten = False
        self.briefer = Briefer(context, self)

    @classmethod
    def for_revising(cls, context: Context, unit: Unit, version: int, take: int = 0) -> "Desk":
        """Take a version of a committed unit in hand, with canon as it stood before that unit."""
        desk = cls(context, unit, Progress(take, as_of=unit.number - 1, current=version), keeps=False)
        desk.revising = True
        return desk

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

    def paragraphs_by(self, text: str, *hands: Hand) -> list[str]:
        """Return the paragraphs of one of the unit's saved texts that these hands wrote."""
        mark = digest(text)
        version = next((version for version in reversed(self.history.versions) if version.digest == mark), None)
        if not version or not any(hand in hands for hand, _ in version.spans):
            return []
        return [paragraph for paragraph, hand in self.history.by_paragraph(version.number) if hand in hands]

    async def room(self, drafts: int) -> int:
        """Return the tokens that a window has left for the briefing once it holds this many drafts."""
        return await self.briefer.room(drafts)

    def save(self) -> None:
        if self._keeps:
            self.project.save_progress(self._unit, self.progress)

    def advance(self, version: int, *, over: int) -> None:
        """Take a version in hand and save, unless the author has saved another since `over` was in hand."""
        with self.project.writing():
            saved = self.project.progress(self._unit) if self._keeps else None
            self.progress.current = saved.current if saved and saved.current not in (0, over) else version
            self.save()

    def keep(
        self,
        written: Written,
        why: str,
        origin: Origin = "draft",
        *,
        parent: int = 0,
        patch: bool = False,
        instruction: str = "",
    ) -> Version:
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
            origin,
            why,
            parent=parent,
            patch=patch,
            instruction=instruction,
            model=written.model,
            usd=written.usd,
            caveats=tuple(caveats),
        )
        self.context.emit(DraftSaved(self.unit.number, version.number, version.words, why, self.project.plan.noun))
        return version

    async def ask(
        self,
        send: Callable[[Call], Awaitable[T]],
        role: Role,
        step: str,
        *parts: str | LookUp,
        limit: int = 3000,
        variant: int = 0,
        temperature: float | None = None,
    ) -> T:
        """Send the briefing followed by `parts`. On overflow the briefing and look-ups shrink; the rest never does."""
        given = [part for part in parts if isinstance(part, str)]
        while True:
            squeeze, briefing = self.briefer.squeeze, await self.briefer.briefing()
            # The saved briefing is left as it is, for the host's cache, and what has happened since comes after it.
            news = "" if step == "draft" else self.briefer.news()
            shared = briefing.parts(self.without, self.briefer.ended() if news else ())
            longest = min(await self.context.models.window(role) - min(limit, _ANSWER), LONGEST_PROMPT) - _SCHEMA
            spare = longest - sum(map(count_tokens, (briefing.system, *shared, news, *given)))
            filled = []
            for part in parts:
                if isinstance(part, LookUp):
                    record = self.revising and role != "critic"
                    part = await self.briefer.looked_up(part.text, spare, part.share, record=record)
                filled.append(part)
            call = Call(
                role=role,
                step=step,
                system=briefing.system,
                parts=(*shared, news, *filled),
                shared=len(shared),
                limit=limit,
                unit=self._unit.id,
                attempt=self.progress.revisions,
                variant=variant,
                # Look-ups follow from the rest, and from work that goes on beside this, so they are no part of it.
                basis=digest(self.progress.take, briefing.basis, self.without, news, *given, *self._later()),
                temperature=temperature,
            )
            try:
                return await send(call)
            except Overflow:
                if not self.briefer.shrink(squeeze):
                    raise

    def _later(self) -> list[str]:
        """Fingerprint the later units where a request rests on them, since the author may edit those too."""
        chapters = self.project.manuscript.chapters() if self.revising and self.request else ()
        return [chapter.digest for unit, chapter in chapters if unit.number > self.unit.number]

    def _tidied(self, text: str, parent: int) -> str:
        old = set(paragraphs(self.history.recalled(parent))) if parent else set()
        blocks = paragraphs(text)
        tidied = fresh = [block for block in blocks if block not in old]
        for specialist in self.context.specialists:
            tidied = specialist.tidy(tidied)
        changed = dict(zip(fresh, tidied, strict=True))
        return text if tidied == fresh else joined([changed.get(block, block) for block in blocks])
