"""Waiting for a coroutine from ordinary code, even where an event loop is already running, as in a notebook."""

import asyncio
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


def wait(work: Coroutine[Any, Any, T]) -> T:
    """Run the work on a loop of its own. Ctrl+C cancels it, and is raised once it has put things away."""
    loop = asyncio.new_event_loop()
    task = loop.create_task(work)

    def run() -> None:
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            runner.run(asyncio.wait([task]))

    with ThreadPoolExecutor(1) as pool:
        try:
            pool.submit(run).result()
        finally:
            if not task.done():
                loop.call_soon_threadsafe(task.cancel)
    return task.result()


def blocking(method: Callable[Concatenate[Any, P], Coroutine[Any, Any, T]]) -> Callable[Concatenate[Any, P], T]:
    """Make an async method into one that blocks, for a class that keeps the async object as `aio`."""

    @wraps(method)
    def call(self: Any, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return wait(method(self.aio, *args, **kwargs))

    return call
