"""From a key, a palette entry or a typed line to a command at work, and from its result to the screen."""

import asyncio
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from writingagent.brain.project import Project
from writingagent.commands import Command, Session, commands
from writingagent.commands.hints import aimed, aimed_view
from writingagent.domain.errors import Paused, WritingAgentError, explain
from writingagent.domain.questions import Answer, Question
from writingagent.domain.views import Action, Block, Fields, Note, Result, Table, View

from ..widgets.frame import Frame
from .dialog import converse, offer
from .display import Display
from .jobs import Job, Mailbox, offstage
from .questions import Questions, WalkedAway

if TYPE_CHECKING:
    from writingagent.commands.parsing import Invocation
    from writingagent.commands.read.status import Status

_A_MESSAGE = 240
_CARRY_ON = Action("Carry on", "run")


class Dispatcher:
    def __init__(self, app: Frame, display: Display) -> None:
        self.app = app
        self._display = display
        self.jobs: list[Job] = []
        self.questions = Questions(app, display)
        # For events that come from the files, and so from no job.
        self.mailbox = Mailbox(app, partial(display.happened, None))

    @property
    def working(self) -> list[Job]:
        """The jobs that may take long enough to be cancelled."""
        return [job for job in self.jobs if job.command.waits]

    async def greet(self, shown: Project | None) -> None:
        """On a first launch, offer to connect a model. With `--demo`, play the demo."""
        session = self.app.session
        if session.demo and shown and not shown.units:
            await self.request(Action("Demo", "demo"))
        elif not session.has_project:
            await self.connected()

    async def connected(self) -> bool:
        """Whether there is a model to write with, after offering to set one up."""
        session = self.app.session
        if not await asyncio.to_thread(session.is_ready):
            await self.request(Action("Connect a model", "setup"))
        return await asyncio.to_thread(session.is_ready)

    async def new_piece(self) -> None:
        if await self.connected():
            await self.ask_topic()

    async def ask_topic(self) -> None:
        from .question_dialogs import QuestionDialog

        async def start(answer: Answer) -> None:
            if answer.text.strip():
                await self.request(Action("New", "new", {"topic": answer.text}))

        question = Question("What is it about? Give a line or a paragraph; a few short questions follow.")
        await offer(self.app, QuestionDialog(question, "New piece"), start)

    def start(self, action: Action) -> None:
        """Run an action in the background."""
        self.app.attempt(self.request(action))

    async def request(self, action: Action, session: Session | None = None) -> Result | None:
        """Run an action. If it leaves anything blank, its form comes first."""
        from writingagent.commands.blanks import blanks

        if action.command in ("new", "write") and not action.arguments:
            return await self.new_piece()
        command = (await asyncio.to_thread(commands))[action.command]
        arguments = action.arguments
        session = session or self.app.session.for_action(action)
        if self._is_shown(session) and any(p.name == "chapter" for p in blanks(command, arguments)):
            arguments = {**arguments, "chapter": self._display.chapter}
            if command.effect != "reads":
                return await self.through_form(command, arguments, session)
        if blanks(command, arguments):
            return await self.through_form(command, arguments, session)
        return await self.run(command, arguments, session)

    async def through_form(
        self, command: Command, arguments: Mapping[str, Any], session: Session | None = None
    ) -> Result | None:
        from .form import Form

        given: Mapping[str, Any] | None = {}
        if command.parameters:
            names = [parameter.name for parameter in command.parameters]
            chapter = self._display.chapter
            selects = "passage" in names and "passage" not in arguments and arguments.get("chapter", chapter) == chapter
            at_hand = {"chapter": chapter, **(self._display.selection if selects else {})}
            usable = names if self._is_shown(session) else ()
            here = {name: value for name, value in at_hand.items() if value and name in usable}
            given = await converse(self.app, Form(command, {**here, **arguments}))
        return None if given is None else await self.run(command, given, session)

    def _is_shown(self, session: Session | None) -> bool:
        """Whether the chapter and the selection on the screen belong to this session's project."""
        return session is None or session.project_id == self.app.session.project_id

    async def typed(self, typed: "Invocation") -> None:
        if typed.command:
            action = Action("", typed.command.name, typed.arguments)
            if typed.help:
                action = Action("", "help", {"name": action.command.split()})
            await self.request(action, self.app.session.adjusted(typed))

    async def run(
        self, command: Command, arguments: Mapping[str, Any], session: Session | None = None
    ) -> Result | None:
        if not self._display.finish_editing():
            return None
        if command.writes and any(job.command.writes for job in self.jobs):
            self.app.tell("A run is under way. Let it finish, or pause it first.", "warn")
            return None
        job = self.job_for(command, arguments, session)
        if command.writes and not job.is_aside:
            self._display.follow_run()
        if result := await self.carry_out(job):
            await self._present(job, result)
        return result

    def job_for(self, command: Command, arguments: Mapping[str, Any], session: Session | None = None) -> Job:
        session = session or self.app.session
        return Job(self.app, command, arguments, session, put=self.questions.put, report=self._display.happened)

    async def carry_out(self, job: Job) -> Result | None:
        """Do a job, and return its result unless it failed or was cancelled."""
        app = self.app
        job.task = asyncio.ensure_future(offstage(job.command.invoke(job.session, job.arguments)))
        self.jobs.append(job)
        self._display.show_progress()
        try:
            return await job.task
        except asyncio.CancelledError:
            if not job.cancelled:
                raise
            step = aimed(_CARRY_ON, job.elsewhere) if job.command.writes else None
            app.tell("Cancelled. Everything finished so far is saved.", "warn", step)
        except WalkedAway as pause:
            app.tell(str(pause))
        except Exception as error:
            with app.reporting():
                if not (job.command.writes and isinstance(error, WritingAgentError | OSError)):
                    raise
                await self._stopped(job, error)
        finally:
            self.jobs.remove(job)
            if app.is_running:
                job.mailbox.empty()
                await self._display.catch_up(job)
        return None

    def cancel(self) -> bool:
        """Cancel the newest long job, and return whether there was one."""
        for job in [job for job in self.working if not job.cancelled][-1:]:
            job.cancel()
        return bool(self.working)

    async def _stopped(self, job: Job, error: Exception) -> None:
        ready = await asyncio.to_thread(self.app.session.is_ready)
        step = _CARRY_ON if ready else Action("Connect a model", "setup")
        title = "Paused" if isinstance(error, Paused) else "The run stopped"
        view = View(title, (Note(str(explain(error)), "warn"),), (step,))
        self.app.attempt(self._when_free(aimed_view(view, job.elsewhere), None))
        self.app.ring()

    async def _present(self, job: Job, result: Result) -> None:
        from writingagent.commands.read.status import Status

        app, view, command = self.app, aimed_view(result.view(), job.elsewhere), job.command
        if app.is_web:
            made = getattr(result, "files", ())
            for path in made.values() if isinstance(made, dict) else made:
                app.deliver_binary(Path(path))
        if isinstance(result, Status) and command.name in ("use", "recover"):
            return
        if isinstance(result, Status) and command.writes:
            app.ring()
            return await self._when_free(aimed_view(_card(result), job.elsewhere), None)
        notes = [block for block in view.blocks if isinstance(block, Note)]
        words = " ".join(filter(None, (view.title, *(note.text for note in notes))))
        if command.name == "setup" and [step.command for step in view.next] == ["demo"]:
            self.start(view.next[0])
        elif command.name == "setup":
            app.tell(words, "good")
        elif len(notes) == len(view.blocks) and len(words) <= _A_MESSAGE and len(view.next) <= 1:
            said = " ".join(note.text for note in notes) or view.title
            app.tell(said, notes[-1].tone if notes else "", view.next[0] if view.next else None)
        else:
            again = command.effect == "reads" and not command.waits and not job.elsewhere
            view = replace(view, title=view.title or command.name.capitalize())
            await self._when_free(view, Action("", command.name, job.arguments) if again else None)

    async def _when_free(self, view: View, source: Action | None) -> None:
        if self.app.typing:
            self.app.tell(f"{view.title or 'A result is ready'}. It opens when you finish typing.")
        await self.app.at_ease()
        self._display.show_view(view, source)


def _card(status: "Status") -> View:
    """A run's end: why it stopped and how to go on come first, and the outline pane already lists the units."""
    view = status.view()
    blocks: list[Block] = [block for block in view.blocks if not isinstance(block, Table)]
    blocks.sort(key=lambda block: not isinstance(block, Note | Fields))
    blocks.sort(key=lambda block: block != Note(status.paused, "warn"))
    state = "Paused" if status.paused else "Finished" if status.phase == "done" else "Ready to write"
    steps = (_CARRY_ON,) if status.paused else view.next
    return View(f"{state}: {view.title}", tuple(blocks), steps)
