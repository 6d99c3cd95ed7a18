"""Typed or piped lines, read without blocking the engine."""

import asyncio
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, InvalidStateError
from contextlib import contextmanager, suppress
from typing import Any

from ..text.decoding import decode
from ..text.harmless import harmless


class Keyboard:
    """Reads only while someone waits, so that an editor started between two lines has the terminal to itself."""

    def __init__(self) -> None:
        self.live = sys.stdin.isatty()
        self._lines: deque[str] = deque()
        self._partial = b""
        self._ended = False
        self._pending: Future[bytes] | None = None

    async def line(self) -> str | None:
        """Return the next line, or None at the end of input. Cancelling the wait loses nothing."""
        while not self._lines and not self._ended:
            if self._pending is None:
                self._pending = Future()
                self._pending.set_running_or_notify_cancel()
                threading.Thread(target=_read, args=(self._pending,), daemon=True).start()
            chunk = await asyncio.wrap_future(self._pending)
            self._pending = None
            self._take(chunk)
        if self._lines:
            return self._lines.popleft()
        self._ended = not self.live
        return None

    async def secret(self, prompt: str) -> str | None:
        if not self.live:
            return await self.line()
        from getpass import getpass

        # In this thread, so that Ctrl+C reaches getpass and it turns the echo back on.
        with on_interrupt(signal.default_int_handler):
            try:
                return getpass(prompt)
            except (EOFError, KeyboardInterrupt):
                return None

    def close(self) -> None:
        """Make the wait in hand end as if the input had."""
        if self._pending:
            _settle(self._pending, b"")

    def _take(self, chunk: bytes) -> None:
        data, self._ended = self._partial + chunk, not chunk
        # UTF-16, which Windows PowerShell saves, can only be split into lines once it is decoded.
        wide = data.startswith((b"\xff\xfe", b"\xfe\xff"))
        end = len(data) if self._ended else 0 if wide else data.rfind(b"\n") + 1
        self._partial = data[end:]
        if end:
            self._lines += map(harmless, decode(data[:end]).removesuffix("\n").split("\n"))


def _read(result: Future[bytes]) -> None:
    # Unbuffered, because a thread that holds the buffer's lock aborts the interpreter at exit.
    stream: Any = sys.stdin.buffer
    try:
        _settle(result, stream.raw.read(65536) or b"")
    except OSError:
        _settle(result, b"")


def _settle(result: Future[bytes], chunk: bytes) -> None:
    with suppress(InvalidStateError):
        result.set_result(chunk)


@contextmanager
def on_interrupt(handler: Callable[..., Any]) -> Iterator[None]:
    before = signal.signal(signal.SIGINT, handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)
