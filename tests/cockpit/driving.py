"""A writer at the cockpit's keyboard."""

import asyncio
import time
from contextlib import asynccontextmanager

from textual import events
from writingagent.screens.app import Cockpit

PATIENCE = 60
WIDE, NARROW = (140, 40), (80, 24)


class Seat:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def workspace(self):
        return self.app.workspace

    @property
    def document(self):
        return self.workspace.editor.document

    @property
    def strips(self):
        return self.app.screen._compositor.render_strips()

    @property
    def screen(self):
        return "\n".join(strip.text for strip in self.strips)

    def style_of(self, words):
        return next(segment.style for strip in self.strips for segment in strip if words in segment.text)

    async def until(self, condition):
        """Wait for words to be on the screen, or for a function to come true."""
        end = time.monotonic() + PATIENCE
        while not (condition in self.screen if isinstance(condition, str) else condition()):
            assert self.app.is_running and time.monotonic() < end, f"Never saw {condition}:\n{self.screen}"
            await asyncio.sleep(0.08)

    async def press(self, *keys, then=None):
        await self.pilot.press(*keys)
        if then:
            await self.until(then)

    async def type(self, text, *, then=None):
        """Send keys in one burst, as a very fast typist does. A newline is Enter, and \\x11 is Ctrl+Q."""
        names = {"\x11": "ctrl+q", "\n": "enter", " ": "space", ":": "colon", "/": "slash", ",": "comma"}
        for character in text:
            self.app.post_message(events.Key(names.get(character, character), character.replace("\n", "\r")))
        await self.pilot.pause()
        if then:
            await self.until(then)

    async def idle(self):
        await self.until(lambda: not self.app.dispatcher.jobs and not (self.workspace and self.workspace.reading))
        await self.pilot.pause()


@asynccontextmanager
async def seated(writer, size=WIDE):
    """Open the cockpit. A fault of its own, which an author would see as a sentence, fails the test."""
    writer.set(find_local=False)
    app = Cockpit(writer.session)
    async with app.run_test(size=size) as pilot:
        seat = Seat(pilot)
        await seat.until(lambda: app.workspace.status if app.workspace else app.home and app.home.sheet.rows)
        await pilot.pause()
        yield seat
    faults = [item.text for item in app.notices.kept if "fault of its own" in item.text]
    assert not faults, faults
