"""Commands at work. Each has a thread and an event loop of its own, so that nothing it does can delay a key."""

import asyncio
from collections import deque
from collections.abc import Callable, Coroutine, Mapping
from typing import Any, TypeVar

from writingagent.commands import Command, Session
from writingagent.domain.events import DraftGrew, DraftSaved, Event, Stage, StageBegan, UnitCommitted
from writingagent.domain.questions import Answer, Question
from writingagent.offstage import Offstage

from ..widgets.frame import Frame

T = TypeVar("T")
FRAME = 1 / 10


async def offstage(work: Coroutine[Any, Any, T]) -> T:
    """Await work that runs in a new thread. Cancelling reaches it, and waits until it has tidied up."""
    running = Offstage(work)
    ended = asyncio.wrap_future(running.ended)
    try:
        await asyncio.shield(ended)
    except asyncio.CancelledError:
        running.cancel()
        await asyncio.shield(ended)
        if not running.task.cancelled():
            running.task.exception()  # Nobody waits for it any more, so it must not be logged at exit.
        raise
    return running.task.result()


class Mailbox:
    """Takes events from any thread, and hands them to the app in batches, a few times a second."""

    def __init__(self, app: Frame, deliver: Callable[[list[Event]], None]) -> None:
        self._app, self._deliver = app, deliver
        self._events: deque[Event] = deque()
        self._due = False

    def emit(self, event: Event) -> None:
        self._events.append(event)
        if not self._due:
            self._due = True
            self._app.call_later(self._app.set_timer, FRAME, self.empty)

    def empty(self) -> None:
        self._due = False
        events = [self._events.popleft() for _ in range(len(self._events))]
        if events and self._app.is_running:
            with self._app.reporting():
                self._deliver(events)


class Job:
    """One command: its session, what it is doing now, and the author as it sees them."""

    present = True

    def __init__(
        self,
        app: Frame,
        command: Command,
        arguments: Mapping[str, Any],
        session: Session,
        *,
        put: Callable[["Job", Question], Coroutine[Any, Any, Answer]],
        report: Callable[["Job", list[Event]], None],
    ) -> None:
        """`put` takes its questions to the author and `report` its events, both on the app's thread."""
        self._put = put
        self._report = report
        self.command = command
        self.arguments = dict(arguments)
        self.mailbox = Mailbox(app, self._happened)
        self._front = app.session
        self._aside = session.project_id != app.session.project_id
        self.session = session.branch()
        self.session.emit = self.mailbox.emit
        if not session.yes:
            self.session.author = self
        self.stages: dict[int, Stage] = {}
        self.drafts: dict[int, dict[int, str]] = {}
        self.task: asyncio.Future[Any] | None = None
        self.cancelled = False
        self._loop, self._project_id = asyncio.get_running_loop(), self.session.project_id

    @property
    def elsewhere(self) -> str:
        """The command's project, if the cockpit is on another."""
        return self.session.other_than(self._front)

    @property
    def is_aside(self) -> bool:
        """Whether it was given a project other than the cockpit's, which it must not open."""
        return self._aside and bool(self.elsewhere)

    def has_moved(self) -> bool:
        """Whether the command has taken the cockpit to another project since this was last asked."""
        was, self._project_id = self._project_id, self.session.project_id
        return bool(self._project_id) and was != self._project_id and not self.is_aside

    def cancel(self) -> None:
        self.cancelled = True
        if self.task:
            self.task.cancel()

    async def ask(self, question: Question) -> Answer:
        asking = asyncio.run_coroutine_threadsafe(self._put(self, question), self._loop)
        return await asyncio.wrap_future(asking)

    def _happened(self, events: list[Event]) -> None:
        for event in events:
            match event:
                case StageBegan(stage, unit):
                    self.stages.pop(0, None)
                    self.stages[unit] = stage
                    self.drafts.pop(unit, None)
                case DraftGrew(unit, variant, text):
                    self.drafts.setdefault(unit, {})[variant] = text
                case DraftSaved(unit):
                    self.drafts.pop(unit, None)
                case UnitCommitted(unit):
                    self.stages.pop(unit, None)
                    self.drafts.pop(unit, None)
                case _:
                    pass
        self._report(self, events)
