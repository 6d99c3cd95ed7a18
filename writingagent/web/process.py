"""The one cockpit process behind the page. It outlives each connection, so that a run survives a reload."""

import asyncio
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import Mapping, Sequence
from contextlib import suppress

from aiohttp import web
from textual_serve.app_service import AppService
from textual_serve.download_manager import DownloadManager

_ENTRY = "writingagent.screens.browser"
_GRACE = 10


class CockpitProcess(AppService):
    def __init__(self, words: Sequence[str], environment: Mapping[str, str], downloads: DownloadManager) -> None:
        super().__init__(
            "", write_bytes=self._draw, write_str=self._say, close=self._hang_up, download_manager=downloads
        )
        self._words, self._environment = words, environment
        self._page: web.WebSocketResponse | None = None
        self._unsaid: list[str] = []

    async def attach(self, page: web.WebSocketResponse, width: int, height: int) -> None:
        """Show the cockpit on this page, in place of any other, starting it if it is not running."""
        earlier, self._page = self._page, page
        if self._task is None or self._task.done():
            await self.start(width, height)
        else:
            await self.set_terminal_size(width, height)
            await self.send_meta({"type": "attach"})
        await self.focus()
        unsaid, self._unsaid = self._unsaid, []
        for message in unsaid:
            await self._say(message)
        if earlier is not None:
            await earlier.close(drain=False)

    async def run(self) -> None:
        await super().run()
        await self._hang_up()

    async def end(self) -> None:
        """Ask the cockpit to quit, and stop it if it does not."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self.stop(), _GRACE)
        await self._reap()
        await self._hang_up()

    async def _reap(self) -> None:
        if process := self._process:
            self.stdin.close()
            with suppress(TimeoutError):
                await asyncio.wait_for(process.wait(), _GRACE)
            with suppress(ProcessLookupError):
                process.kill()
            await process.communicate()
            self._process = None

    async def _open_app_process(self, width: int = 80, height: int = 24) -> Process:
        """As the library's, but with no shell between the arguments and the process."""
        await self._reap()
        own = {"TEXTUAL_DRIVER": f"{_ENTRY}:Reattaching", "PYTHONIOENCODING": "utf-8"}
        display = {key: value for key, value in self._environment.items() if key not in ("COLUMNS", "ROWS")}
        self._process = await asyncio.create_subprocess_exec(
            sys.executable,
            "-P",
            "-m",
            _ENTRY,
            *self._words,
            stdin=PIPE,
            stdout=PIPE,
            stderr=PIPE,
            env=self._build_environment(width, height) | display | own,
        )
        self._stdin = self._process.stdin
        return self._process

    async def _draw(self, data: bytes) -> None:
        if self._page is not None and not self._page.closed:
            with suppress(ConnectionError):
                await self._page.send_bytes(data)

    async def _say(self, message: str) -> None:
        """A download that is offered while no page is open waits for the next."""
        if self._page is not None and not self._page.closed:
            with suppress(ConnectionError):
                return await self._page.send_str(message)
        self._unsaid.append(message)

    async def _hang_up(self) -> None:
        if self._page is not None:
            await self._page.close()
