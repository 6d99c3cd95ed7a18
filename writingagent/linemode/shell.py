"""Line mode: commands in, whole sentences out. At a keyboard, a run goes on while other commands are typed."""

import asyncio
import json
from collections.abc import Awaitable, Mapping
from typing import Any

from ..commands import Command, Session, commands
from ..commands.blanks import filled
from ..commands.help import help_on
from ..commands.hints import aimed, aimed_view, reminder
from ..commands.parsing import family, parse, spelled, split
from ..domain.errors import BadInput, Conflict, Paused, WritingAgentError, did_you_mean, explain
from ..domain.events import Event, Noticed, StageBegan
from ..domain.questions import Choice, Question
from ..domain.views import Action, Item, View
from .asking import Asker
from .floor import Floor
from .keyboard import Keyboard, on_interrupt
from .reader import Reader
from .speech import abridged, items_of, spoken, spoken_item
from .terminal import Output, interrupted
from .words import ALIASES, WORDS, guide

_OWN = {word.partition(" ")[0] for word in WORDS} - {"N"}


def converse(session: Session, output: Output) -> int:
    """Talk until the author leaves. At the end of piped input, return the last command's exit status."""
    return asyncio.run(Shell(session, Keyboard(), output).run())


class Shell:
    def __init__(self, session: Session, keyboard: Keyboard, output: Output) -> None:
        self.session, self.keyboard, self.output = session, keyboard, output
        self.asker = Asker(session, keyboard, output, self._show, self._aside)
        self.floor, self.say = Floor(self.asker), self.asker.say
        session.emit = self._heard
        session.author = session.author if session.yes else self.floor
        self._view = View("")
        self._items: list[Item] = []
        self._steps = tuple[Action, ...]()
        self._front: list[asyncio.Task[None]] = []
        self._run: asyncio.Task[None] | None = None
        self._writing = asyncio.Event()
        self._beside_the_run = 0
        self._status, self._quiet, self._leaving = 0, False, False

    async def run(self) -> int:
        self._loop = asyncio.get_running_loop()
        with on_interrupt(lambda *_: self._loop.call_soon_threadsafe(self._interrupt)):
            await self._attend(self._greet())
            while not self._leaving and (line := await self._line()) is not None:
                await self._attend(self._handle(line))
            await self._stop()
        return self._status

    @property
    def _running(self) -> bool:
        return self._run is not None and not self._run.done()

    @property
    def _reader(self) -> Reader:
        return Reader(self.session.project)

    async def _greet(self) -> None:
        from ..commands.read.status import status_of

        session = self.session
        self.say("Writing Agent, line mode. Type help for the commands, or quit to leave.")
        if session.demo:
            self.say("This is the scripted demo, which needs no key or network.")
            self._suggest((Action("Play it", "demo"),))
        elif session.has_project:
            status = status_of(session.project)
            self.say(f"The project is {status.view().title}: {status.progress}.")
            self._suggest(status.view().next)
        elif self.keyboard.live and not session.yes and not session.is_ready():
            await self._act(Action("Set up", "setup"))
            if self._steps[:1] and self._steps[0].command == "demo":
                await self._act(self._steps[0])
        else:
            self.say("There is no project yet.")
            start = Action("Start a piece", "new") if session.is_ready() else Action("Set up a model", "setup")
            self._suggest((start, Action("Try the demo", "demo"), Action("Import a manuscript", "import")))

    async def _line(self) -> str | None:
        """Return the next command, putting any question of the run first."""
        while not self._leaving:
            if not self._running:
                self.output.prompt("Command: ")
            typing = asyncio.ensure_future(self.keyboard.line())
            await self.floor.until_asked(typing, *[self._run] if self._run and self._running else [])
            if typing.done():
                self.output.answered()
                return typing.result()
            typing.cancel()
            await self.floor.put_question()
        return None

    async def _attend(self, work: Awaitable[None]) -> None:
        self._front.append(task := asyncio.create_task(self._reported(work)))
        try:
            await self.floor.attend(task)
        finally:
            self._front.remove(task)

    async def _reported(self, work: Awaitable[None]) -> None:
        try:
            await work
        except asyncio.CancelledError:
            self._status = interrupted().exit_status
            self.say(str(interrupted()))
            raise
        except Exception as error:
            if self.session.home.environment.get("WRITINGAGENT_DEBUG") and explain(error) is not error:
                raise
            self._status = explain(error).exit_status
            self.say(str(explain(error)))

    async def _aside(self, line: str) -> bool:
        """Run a command typed while a question is open, if that is what the line is."""
        word = line.split()[0].lower()
        word = ALIASES.get(word, word)
        if word in ("quit", "stop"):
            self._leaving = word == "quit"
            raise Paused("Stopped at the question, which will be asked again. Everything so far is saved.")
        if word in ("wait", "next") or not (word in _OWN or word in commands() or family(word)):
            return False
        await self._attend(self._handle(line))
        return True

    async def _handle(self, line: str) -> None:
        words = split(line)
        if not words:
            if self.keyboard.live and self.session.has_project and self._reader.place:
                self.say(*self._reader.step(1))
            return
        if words[0].startswith("#"):
            return
        self._status, first = 0, words[0].lower()
        words = words[1:] if first == "writing-agent" and words[1:] else [ALIASES.get(first, first), *words[1:]]
        word = words[0]
        number = int(words[-1]) if words[-1].isdecimal() and len(words[-1]) < 10 else None
        if number is not None and len(words) == 1:
            await self._pick(number)
        elif words == ["help"]:
            self.say(*guide())
        elif word in _OWN and not (word in commands() or " ".join(words[:2]) in commands()):
            if len(words) > 1 + (number is not None):
                raise BadInput(f"{word} does not take {' '.join(words[1:])}. help says what it does.")
            await self._own(word, number)
        elif word in commands() or family(word) or word.startswith("-"):
            await self._typed(words)
        else:
            hint = did_you_mean(word, [*commands(), *_OWN]) + (
                " To put it to the assistant, start with ask." if len(words) > 2 else ""
            )
            raise BadInput(f"There is no command called {word}.{hint} help lists the commands.")

    async def _own(self, word: str, number: int | None) -> None:
        match word:
            case "chapter" | "paragraph" if number is None:
                raise BadInput(f"Give a number after {word}.")
            case "chapter":
                self.say(*self._reader.open(number or 0))
            case "paragraph":
                self.say(*self._reader.go_to(number or 0))
            case "more" | "back":
                self.say(*self._reader.step(1 if word == "more" else -1))
            case "rest":
                self.say(*self._reader.rest())
            case "where":
                self.say(*self._reader.where())
            case "this":
                await self._offer(self._reader.item())
            case "again":
                self.say(*spoken(self._view) or ["There is nothing to repeat."])
            case "next":
                if not 1 <= (number := 1 if number is None else number) <= len(self._steps):
                    raise BadInput("No such step was suggested. status suggests one.")
                await self._act(self._steps[number - 1])
            case "autonomous" | "manual":
                await self._act(
                    Action("", "config", {"key": "autonomous", "value": str(word == "autonomous"), "here": True})
                )
            case "quiet":
                self._quiet = not self._quiet
                self.say("The run's steps are not told." if self._quiet else "The run's steps are told.")
            case "stop" | "wait" if not self._running:
                self.say("Nothing is running.")
            case "stop":
                await self._stop()
            case "wait" if self._run:
                await asyncio.wait([self._run])
            case _:
                self._leaving = True

    async def _pick(self, number: int) -> None:
        if not 1 <= number <= len(self._items):
            raise BadInput(f"The last list has no item {number}. To read a chapter, type chapter and its number.")
        await self._offer(self._items[number - 1])

    async def _offer(self, item: Item) -> None:
        choices = [Choice(str(n), action.label) for n, action in enumerate(item.actions, 1)]
        if item.unit:
            choices.append(Choice("go", "Go to it in the text"))
        if not choices:
            return self.say(spoken_item(item))
        answer = await self.floor.ask(Question(spoken_item(item), (*choices, Choice("back", "Go back")), "back"))
        if answer.choice == "go" and item.project:
            await self._act(item.reading)
        elif answer.choice == "go":
            self.say(*self._reader.follow(item))
        elif answer.choice != "back":
            await self._act(item.actions[int(answer.choice) - 1])

    async def _typed(self, words: list[str]) -> None:
        invocation = parse(words)
        if invocation.help or invocation.command is None:
            return self._show(help_on(invocation.name).view()) if invocation.name else self.say(*guide())
        command = invocation.command
        arguments = invocation.arguments
        session = self.session.adjusted(invocation)
        if any(p.name == "chapter" for p in command.lacks(arguments)) and (place := Reader(session.project).place):
            arguments = arguments | {"chapter": place[0].number}
        # A script's next line is its next command, never a missing argument.
        if self.keyboard.live and session.author.present:
            arguments = await filled(session, command, arguments)
        await self._start(session, command, arguments, invocation.json)

    async def _act(self, action: Action) -> None:
        command = commands()[action.command]
        session = self.session.for_action(action)
        await self._start(session, command, await filled(session, command, action.arguments))

    async def _start(
        self, session: Session, command: Command, arguments: Mapping[str, Any], as_json: bool = False
    ) -> None:
        async def carry_out() -> None:
            working, before = session.branch(), self.session.project_id
            try:
                result = await command.invoke(working, arguments)
            except WritingAgentError as error:
                if advice := reminder(str(error), working.other_than(self.session)):
                    self.say(advice)
                raise
            self._status = result.exit_status
            elsewhere = working.other_than(self.session)
            if as_json:
                self.say(json.dumps(aimed(result, elsewhere).data(), default=str))
            else:
                view = aimed_view(result.view(), elsewhere)
                self._show(view, brief=command.writes or command.group == "Write")
                self._suggest(view.next)
                if before and before != self.session.project_id:
                    self.say(f"Commands here now work on {self.session.project_id or 'the current project'}.")

        if not command.writes:
            self._beside_the_run += 1
            try:
                return await carry_out()
            finally:
                self._beside_the_run -= 1
        if self._running:
            raise Conflict("A run is under way. Answer any open question, or type wait, pause or stop first.")
        self._writing.clear()
        self._run = asyncio.create_task(self._reported(carry_out()))
        # The interview and the outline come first, and their answers must not be taken for commands.
        writing = asyncio.ensure_future(self._writing.wait())
        try:
            await asyncio.wait(
                [self._run, *([writing] if self.keyboard.live else [])], return_when=asyncio.FIRST_COMPLETED
            )
        finally:
            writing.cancel()
        if self._running:
            self.say("You can type commands while it writes, such as status, chapter 1, steer, pause, stop or quiet.")
            if session.settings.bell:
                self._run.add_done_callback(lambda _: self.output.ring())

    async def _stop(self) -> None:
        if self._run and self._running:
            self._run.cancel()
            await asyncio.wait([self._run])

    def _interrupt(self) -> None:
        if self._run and self._running and not self._beside_the_run:
            self._run.cancel()
        elif self._front:
            self._front[-1].cancel()
        elif self.keyboard.live:
            self.say("", "Nothing is running. Type quit to leave.")
            self.output.prompt("Command: ")
        if not self.keyboard.live:
            self._leaving = True
            self.keyboard.close()

    def _heard(self, event: Event) -> None:
        if isinstance(event, StageBegan) and event.unit:
            self._loop.call_soon_threadsafe(self._writing.set)
        if (sentence := event.sentence()) and (not self._quiet or (isinstance(event, Noticed) and event.tone)):
            self.say(sentence)

    def _show(self, view: View, *, brief: bool = False) -> None:
        self._view, self._items = view, items_of(view) or self._items
        self.say(*spoken(abridged(view) if brief else view))
        if any(item.actions or item.unit for item in items_of(view)) and not self.asker.asking:
            self.say("Type an item's number for what you can do with it.")

    def _suggest(self, steps: tuple[Action, ...]) -> None:
        self._steps = steps
        for number, step in enumerate(steps, 1):
            self.say(f"Next: {step.label}. Type next{f' {number}' if number > 1 else ''}, or {spelled(step)}.")
