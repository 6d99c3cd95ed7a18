"""The unit episode: draft, gates, patch, gates, commit. Each step follows from what is saved, so it resumes."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from ...brain.changes import needs_consent, proposal, submit
from ...brain.episodes import Progress
from ...canon.extraction import read_unit
from ...canon.recording import record_reading
from ...domain.book import Unit
from ...domain.canon import Reading
from ...domain.changes import Change, Instate
from ...domain.critique import Critique, Review, Version
from ...domain.errors import BadInput, Overflow, Paused, Unreadable
from ...domain.events import FilesChanged, ReviewOpened, UnitCommitted
from ...domain.fingerprints import digest_of
from ...domain.questions import Answer, Choice, Question
from .. import proposals
from ..context import Context
from ..draft.briefing import blueprint
from ..draft.cards.tree import Tree
from ..draft.critic import judge
from ..draft.desk import Desk
from ..draft.first_drafts import first_drafts, write_drafts
from ..draft.patches import revise
from ..draft.prose import target_for
from . import escalation
from .decision import Accept, Escalate, Mend, Redraft, decide

_LEAST_BRIEFING = 1500


def premises(context: Context, unit: Unit) -> str:
    """Fingerprint what a draft of the unit rests on. A draft that has not been reviewed is redone if this changes."""
    project = context.project
    follows_text = unit.number > 1 and context.settings.pace == "careful"
    before = project.manuscript.current(project.units[unit.number - 2]) if follows_text else None
    return digest_of((project.plan.body, blueprint(unit, project.plan), project.instructions, before and before.root))


class Episode:
    def __init__(self, context: Context, unit: Unit) -> None:
        self.context, self.project = context, context.project
        progress, follows = self.project.progress(unit), premises(context, unit)
        if progress and not progress.follows:
            progress.follows = follows
            self.project.save_progress(unit, progress)
        if progress is None or (progress.follows != follows and not progress.current):
            before = self.project.manuscript.current(self.project.units[unit.number - 2]) if unit.number > 1 else None
            read = [u.number for u, _ in self.project.manuscript.chapters() if u.number < unit.number]
            take = len(self.project.history(unit).versions)
            target = target_for(self.project, unit)
            progress = Progress(take, follows, before.number if before else 0, max(read, default=0), target)
            Tree(self.project, unit).reopen()
            self.project.save_progress(unit, progress)
        self.desk = Desk(context, unit, progress)
        self._readings: dict[int, asyncio.Task[Reading]] = {}

    @property
    def stale(self) -> bool:
        progress = self.desk.progress
        return not progress.current and progress.follows != premises(self.context, self.desk.unit)

    async def draft(self, gather: Callable[[Desk], Awaitable[None]]) -> None:
        """Write the first drafts, unless they exist. Nothing here needs the previous unit to be committed."""
        desk = self.desk
        if not desk.progress.drafts:
            await gather(desk)
            desk.progress.drafts = await first_drafts(desk)
            desk.advance(0, over=0)
            for specialist in self.context.specialists:
                specialist.drafted(desk)

    async def settle(self, text_stands: Callable[[bool], Awaitable[None]]) -> None:
        """Take the drafts to a commit. `text_stands` is told when the next unit may build on the text, or must not."""
        desk, context = self.desk, self.context
        while not self.project.manuscript.chapter(desk.unit):
            # The author may have answered or edited from elsewhere.
            progress = desk.progress = self.project.progress(desk.unit) or desk.progress
            if not progress.previous_version:
                progress.as_of = desk.unit.number - 1
            version = desk.history[progress.current] if progress.current else None
            autonomous = context.settings.autonomous
            if waiting := [r for r in self.project.reviews.waiting(desk.unit.id) if r.kind != "diff" or not autonomous]:
                await text_stands(False)
                await self._ask(waiting[0])
            elif progress.accepted:
                await text_stands(True)
                if await self._commit():
                    return
            elif progress.orders and version:
                await self._revise(version, progress.orders)
            else:
                await text_stands(autonomous and (version is not None or len(progress.drafts) == 1))
                await (self._act(version) if version and version.critique else self._review())

    async def _review(self) -> None:
        desk = self.desk
        progress = self.desk.progress
        held = self.desk.progress.current
        candidates = [held] if held else progress.drafts
        if len(candidates) > 1 and self.context.asks:
            candidates = await self._authors_pick(candidates)
        if progress.revisions and len(candidates) == 1:
            # A revision usually passes, so it is read for canon while it is checked.
            self._reading(candidates[0])
        desk.advance(await judge(desk, candidates), over=held)

    async def _authors_pick(self, candidates: list[int]) -> list[int]:
        picks = [
            Choice(str(v), f"Draft {n}", str(n), f"{self.desk.history[v].words:,} words")
            for n, v in enumerate(candidates, 1)
        ]
        choices = (*picks, Choice("critic", "Let the critic choose", "c"))
        number = self.desk.unit.number
        answer = await self.context.author.ask(
            Question("Which draft goes on?", choices, "critic", "drafts", None, number, tuple(candidates))
        )
        if answer.choice == "critic":
            return candidates
        self.desk.progress.drafts = [int(answer.choice)]
        self.desk.advance(0, over=0)
        return self.desk.progress.drafts

    async def _act(self, version: Version) -> None:
        desk, progress = self.desk, self.desk.progress
        if version.number not in progress.reviewed:
            progress.reviewed.append(version.number)
        tried = [version, *(desk.history[number] for number in reversed(progress.reviewed))]
        weigh = partial(decide, tried, progress, self.context.settings, question=self.project.state.question)
        # Finding the window's size may take a request, so it is asked only when it matters.
        if isinstance(decision := weigh(), Redraft):
            decision = weigh(room=await desk.room(2) > _LEAST_BRIEFING)
        match decision:
            case Redraft():
                progress.drafts = [version.number, *await write_drafts(desk, range(1, 2), _faults_of(version))]
                progress.widened = True
                desk.advance(0, over=version.number)
            case Mend():
                await self._revise(version)
            case Escalate(kind, reason):
                opened = escalation.open_review(self.project, desk.unit, kind, reason, version.number)
                with self.project.changing_state() as state:
                    state.question = ""
                self.context.emit(ReviewOpened(desk.unit.number, opened, self.project.plan.noun))
            case Accept(best, critique):
                if critique:
                    desk.history.judge(best, critique)
                progress.accepted = True
                desk.advance(best, over=version.number)

    async def _revise(self, version: Version, orders: str = "") -> None:
        desk, progress = self.desk, self.desk.progress
        findings = [f for f in (version.critique or Critique()).blocking if f.rule != "unchecked"]
        if orders not in ("", escalation.FIX):
            findings = [finding for finding in findings if not finding.structural]
        revised = await revise(desk, findings, "" if orders == escalation.FIX else orders)
        if orders and revised == version.number:
            self.context.notice("The revision changed nothing.", "warn")
        progress.orders, progress.revisions = "", progress.revisions + 1
        change = proposal(self.project, desk.unit.id, version.number, revised, "This revision changes words of yours.")
        if needs_consent(self.project, change):
            submit(self.project, change)
            revised = version.number
        desk.advance(revised, over=version.number)

    async def _ask(self, waiting: Review) -> None:
        context = self.context
        project = self.project
        unit = self.desk.unit
        stop = Paused(
            f"{project.name_of(unit).capitalize()} is waiting for you. {waiting.reason} Answer with `review`."
        )
        if waiting.kind == "diff":
            if not await proposals.put_to_author(project, waiting, context.author):
                raise stop
            return
        if written := project.reviews.written_answer(waiting):
            answer = Answer("instruct", written)
        elif context.settings.autonomous or waiting.version != self.desk.progress.current:
            return project.reviews.close(waiting, "no longer needed")
        else:
            answer = await context.author.ask(escalation.question(project, waiting))
        if answer.choice == "stop":
            raise stop
        if waiting not in project.reviews.waiting(unit.id):
            return
        try:
            escalation.decide(project, waiting, answer)
        except BadInput as error:
            return context.notice(str(error), "warn")
        for specialist in context.specialists:
            specialist.answered(unit, waiting, answer)

    def _reading(self, version: int) -> asyncio.Task[Reading]:
        if version not in self._readings:
            desk = self.desk
            self._readings[version] = self.context.beside(
                read_unit(self.context.models, self.context.canon, desk.unit, desk.history.text(version))
            )
        return self._readings[version]

    async def _commit(self) -> bool:
        """Canon goes first: facts of a unit that is not in the book are ignored, so a crash between loses nothing."""
        desk, context, unit = self.desk, self.context, self.desk.unit
        version = desk.history[desk.progress.current]
        context.began("reading", unit.number)
        try:
            record_reading(context.canon, unit, desk.text, await self._reading(version.number))
        except (Unreadable, Overflow) as error:
            context.notice(f"Canon has not read {self.project.name_of(unit)}; `sync` tries again. {error}", "warn")
        with self.project.writing():
            if (
                self.project.progress(unit) or desk.progress
            ).current != version.number or self.project.manuscript.chapter(unit):
                return False
            submit(self.project, Change("draft", "Commit the draft", steps=(Instate(unit.id, version.number),)))
        left = len(version.critique.blocking) if version.critique else 0
        context.emit(UnitCommitted(unit.number, unit.title, version.words, left, self.project.plan.noun))
        context.emit(FilesChanged((unit.number,)))
        await context.together(*(specialist.committed(unit) for specialist in context.specialists))
        return True


def _faults_of(version: Version) -> str:
    faults = [f"- {finding.problem} {finding.fix}".rstrip() for finding in (version.critique or Critique()).blocking]
    return "\n".join(["An earlier draft was set aside for these faults, which yours must not have:", *faults])
