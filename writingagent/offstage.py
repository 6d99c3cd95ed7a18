"""Work on a thread and an event loop of its own, for a front end whose own thread must stay free."""

import asyncio
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class Offstage(Generic[T]):
    """It starts at once. `ended` is set when the work has tidied up, and `task` then holds its result."""

    def __init__(self, work: Coroutine[Any, Any, T]) -> None:
        self._loop = asyncio.new_event_loop()
        self.task = self._loop.create_task(work)
        pool = ThreadPoolExecutor(1)
        self.ended = pool.submit(self._drive)
        pool.shutdown(wait=False)

    def cancel(self) -> None:
        if not self.task.done():
            self._loop.call_soon_threadsafe(self.task.cancel)

    def _drive(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(asyncio.wait([self.task]))
