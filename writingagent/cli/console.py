"""One run of the program: read the words, run the command or start a front end, and report."""

import os
import sys
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any

from .. import __version__
from ..brain.home import Home
from ..commands import Command, Session, commands
from ..commands.hints import aimed, aimed_message, aimed_view
from ..commands.parsing import Invocation, parse
from ..domain.errors import BadInput, WritingAgentError, explain
from ..domain.events import Listener
from ..domain.views import Result, View
from ..linemode.terminal import Output, interrupted, prepared
from ..text.harmless import harmless
from .drawing import drawn
from .ink import Ink


class Console:
    """Results go to stdout. Progress, questions and errors go to stderr."""

    def __init__(self, words: Sequence[str]) -> None:
        self.out = Output(prepared(sys.stdout))
        self.err = Output(prepared(sys.stderr), results=False)
        self.words = words
        self.session: Session | None = None
        sys.stdin = sys.stdin or Path(os.devnull).open()  # noqa: SIM115
        # Known before parsing, so that a parsing error is reported in the right form.
        options = list(takewhile(lambda word: word != "--", words))
        self.json = "--json" in options
        self.speaks = "--line" in options or os.environ.get("WRITINGAGENT_A11Y", "").lower() not in (
            "",
            "0",
            "false",
            "no",
            "off",
        )

    def main(self) -> int:
        try:
            return self.complete() if self.words[:1] == ["--complete"] else self.run(parse(self.words))
        except KeyboardInterrupt:
            return self.fail(interrupted())
        except Exception as error:
            if os.environ.get("WRITINGAGENT_DEBUG"):
                raise
            return self.fail(explain(error))

    def complete(self) -> int:
        from ..commands.setup.completion import candidates

        self.out.say(*(found := candidates(Session(Home(os.environ)), self.words[1:])))
        return 0 if found else 1

    def run(self, invocation: Invocation) -> int:
        command = invocation.command
        if invocation.version:
            if self.json:
                self.document({"version": __version__})
            else:
                self.out.say(f"writing-agent {__version__}")
            return 0
        if invocation.help:
            from ..commands.help import help_on, overview

            return self.finish(help_on(invocation.name, shared=True) if invocation.name else overview())
        session = Session(Home(os.environ), emit=self.listener()).adjusted(invocation)
        self.session = session
        if command is None and not (invocation.demo and (invocation.yes or self.json)):
            return self.start(session)
        command = command or commands()["demo"]
        if invocation.demo and command.group not in ("Write", "Set up"):
            self.play_once(session)
        attended = sys.stdin.isatty() and self.err.live and not invocation.yes
        session.watched = self.err.live and not self.speaks
        if command.waits or (attended and command.lacks(invocation.arguments)):
            import asyncio

            return self.finish(asyncio.run(self.converse(session, command, invocation.arguments, attended)))
        return self.finish(command.call(session, invocation.arguments))

    def start(self, session: Session) -> int:
        if self.json:
            raise BadInput("--json needs a command, such as status. `help` lists them.")
        if self.speaks or not (self.out.live and sys.stdin.isatty()) or os.environ.get("TERM") == "dumb":
            from ..linemode.shell import converse

            return converse(session, self.out)
        from importlib import import_module

        session.watched, session.emit = True, lambda _: None
        return import_module("writingagent.screens.app").launch(session) or 0

    def play_once(self, session: Session) -> None:
        """Give a command that looks at the demo something to look at."""
        from ..commands.demo_project import latest_demo

        if not latest_demo(session.home):
            import asyncio

            asyncio.run(commands()["demo"].invoke(session, {}))

    async def converse(self, session: Session, command: Command, arguments: dict[str, Any], attended: bool) -> Result:
        if attended:
            from ..commands.blanks import filled
            from ..linemode.asking import Asker, OneAtATime
            from ..linemode.keyboard import Keyboard

            session.author = OneAtATime(Asker(session, Keyboard(), self.err, lambda view: self.show(view, self.err)))
            arguments = await filled(session, command, arguments)
        return await command.invoke(session, arguments)

    def listener(self) -> Listener:
        if self.speaks:
            return lambda event: self.err.say(*harmless(event.sentence()).splitlines())
        from .progress import Progress

        return Progress(self.err, Ink(self.err.stream, os.environ))

    def show(self, view: View, output: Output) -> None:
        if self.speaks:
            from ..linemode.speech import spoken, spoken_steps

            output.say(*spoken(view), *spoken_steps(view))
        else:
            gap = [""] if output.live else []
            output.say(*gap, *drawn(view, Ink(output.stream, os.environ)), *gap)

    @property
    def elsewhere(self) -> str:
        """The project that the command worked on, if a next one must name it to be sure of reaching it."""
        session = self.session
        if not (session and session.project_id):
            return ""
        return session.project_id if session.aside or session.project_id != session.home.last_used() else ""

    def finish(self, result: Result) -> int:
        self.err.say()
        if self.json:
            self.document(aimed(result, self.elsewhere).data())
        else:
            self.show(aimed_view(result.view(), self.elsewhere), self.out)
        return result.exit_status

    def fail(self, error: WritingAgentError) -> int:
        tone = "warn" if error.exit_status == 3 else "bad"
        message = aimed_message(str(error), self.elsewhere)
        lines = Ink(self.err.stream, os.environ).wrapped(message, tone)
        self.err.say(*[harmless(message)] if self.speaks else lines)
        if self.json:
            self.document({"error": str(error), "kind": type(error).__name__, "exit_status": error.exit_status})
        return error.exit_status

    def document(self, data: Any) -> None:
        import json

        text = json.dumps(data, ensure_ascii=False, indent=2, default=str)
        literal = self.out.stream.encoding.lower().startswith("utf") and harmless(text) == text
        self.out.say(text if literal else json.dumps(data, indent=2, default=str))
