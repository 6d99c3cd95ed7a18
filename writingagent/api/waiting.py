"""Waiting for a coroutine from ordinary code, even where an event loop is already running, as in a notebook."""

from collections.abc import Callable, Coroutine
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from ..offstage import Offstage

P = ParamSpec("P")
T = TypeVar("T")


def wait(work: Coroutine[Any, Any, T]) -> T:
    """Run the work on a loop of its own. Ctrl+C cancels it, and is raised once it has put things away."""
    running = Offstage(work)
    try:
        running.ended.result()
    finally:
        running.cancel()
        running.ended.result()
    return running.task.result()


def blocking(method: Callable[Concatenate[Any, P], Coroutine[Any, Any, T]]) -> Callable[Concatenate[Any, P], T]:
    """Make an async method into one that blocks, for a class that keeps the async object as `aio`."""

    @wraps(method)
    def call(self: Any, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return wait(method(self.aio, *args, **kwargs))

    return call
