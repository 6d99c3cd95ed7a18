"""Every command, with every one of its arguments, can be reached from both front ends."""

import asyncio
import re

import pytest
from writingagent.screens.app import Cockpit
from writingagent.screens.bar import CommandBar
from writingagent.screens.palette import Palette
from writingagent.widgets.keys import SCOPES

from writingagent.commands import Command, commands
from writingagent.commands.parsing import spelled
from writingagent.domain.views import Action, Done
from writingagent.linemode.words import WORDS

# For each key that does something to the book or the run, what is typed in line mode.
BY_EAR = {
    "new": "new", "import": "import", "demo": "demo", "setup": "setup", "delete": "delete", "waiting": "review",
    "run": "run", "pause": "pause", "edit": "edit", "editor": "edit", "revise": "revise", "versions": "versions",
    "search": "search", "export": "export", "assistant": "ask", "steer": "steer", "mode": "autonomous",
    "previous": "chapter", "following": "chapter", "outline": "status", "critic": "scorecard", "home": "list",
}  # fmt: skip
ONLY_ON_A_SCREEN = {"resume", "live", "focus_mode", "back"}


def sample(parameter):
    value = (
        parameter.choices[0] if parameter.choices else {bool: True, int: 1, float: 0.5}.get(parameter.kind, "it's so")
    )
    return [value] if parameter.many else value


@pytest.fixture
def calls(monkeypatch, writer):
    """Each command as a typed line, what it should arrive as, and what has arrived."""
    writer.book("One.")
    arrived = []

    async def record(self, session, arguments):
        arrived.append((self.name, self.bind(arguments)))
        return Done("Reached.")

    monkeypatch.setattr(Command, "invoke", record)
    given = {name: {p.name: sample(p) for p in entry.parameters} for name, entry in commands().items()}
    lines = [spelled(Action("", name, arguments)) for name, arguments in given.items()]
    return lines, [(name, commands()[name].bind(arguments)) for name, arguments in given.items()], arrived


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.005)


def test_line_mode_lists_and_reaches_every_command(line, calls):
    lines, wanted, arrived = calls
    said = line("help", *lines).out
    assert arrived == wanted
    assert {name for names in re.findall(r"commands: (.*)\.", said) for name in names.split(", ")} >= set(commands())


async def test_the_cockpit_lists_and_reaches_every_command(writer, calls):
    lines, wanted, arrived = calls
    app = Cockpit(writer.session)
    async with app.run_test() as pilot:
        await pilot.press("ctrl+p")
        await until(lambda: isinstance(app.screen, Palette))
        assert {row.value.command for row in app.screen.rows("")} >= set(commands().values())
        await pilot.press("escape")
        for typed, call in zip(lines, wanted, strict=True):
            await app.run_action("command")
            await until(lambda: isinstance(app.screen, CommandBar) and app.screen.is_mounted)
            app.screen.field.value = typed
            await app.screen.field.action_submit()
            await until(lambda call=call: call in arrived and not app.dispatcher.jobs)
    assert [call for call in arrived if call in wanted] == wanted


def test_every_key_of_the_cockpit_has_its_words_in_line_mode():
    keys = {key.id for scope in ("home", "workspace") for key in SCOPES[scope].keys}
    assert keys - ONLY_ON_A_SCREEN == set(BY_EAR)
    assert set(BY_EAR.values()) <= {*commands(), *(word.split()[0] for word in WORDS)}


def test_no_command_hides_a_word_of_line_mode():
    assert not {word.split()[0] for word in WORDS} & set(commands())
