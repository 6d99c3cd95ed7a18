"""A call to a model, and the bounded series of requests that it may take to get an answer."""

import json
import random
from collections.abc import Awaitable, Callable
from contextlib import nullcontext, suppress
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from ..brain.journal import Journal, add_up
from ..domain.errors import Overflow, Paused, Unreadable
from ..domain.events import Listener, Noticed
from ..domain.fingerprints import digest
from ..text.counting import count_tokens
from .meter import Meter
from .protocol import HostFailure, Message, ModelInfo, Reply, Request, Role, Usage
from .replies import visible
from .routes import Route

Sleep = Callable[[float], Awaitable[None]]

_TRIES = 5
_LONGEST_WAIT = 300
_MOST_OF = 0.6
_SMALL_WINDOW = 32_000
_SAVED = "Everything so far is saved."


class Call(Struct, frozen=True):
    """One thing asked of a model. `parts` make up the user's message, the most stable first.

    The journal knows a call by its unit, step, attempt, variant and `basis`: a fingerprint of the inputs that the
    author can edit. With no basis, the prompt itself is the fingerprint. The first `shared` parts are a prefix that
    calls of other kinds have too.
    """

    role: Role
    step: str
    system: str
    parts: tuple[str, ...]
    limit: int = 3000
    unit: str = ""
    attempt: int = 0
    variant: int = 0
    basis: str = ""
    temperature: float | None = None
    shared: int = 0

    @property
    def key(self) -> str:
        return f"{self.unit}/{self.step}/{self.attempt}/{self.variant}/{self.basis or digest(self.system, *self.parts)}"

    @property
    def messages(self) -> tuple[Message, ...]:
        return Message("system", (self.system,)), Message("user", self.parts, self.shared or 1)


class Conversation:
    """Replies come from the journal while it has them. Only live failures use up tries, so a rerun tries afresh."""

    def __init__(
        self, call: Call, routes: list[Route], journal: Journal, meter: Meter, emit: Listener, sleep: Sleep
    ) -> None:
        self.call, self._routes, self._journal = call, routes, journal
        self._meter, self._emit, self._sleep = meter, emit, sleep
        self.limit = call.limit
        self.usd: float | None = 0.0
        self._turn = self._failures = self._sent = 0
        self._live = False
        self.enforcing = not call.shared

    async def reply(
        self, more: tuple[Message, ...], on_text: Callable[[str], None], schema: dict[str, Any] | None = None
    ) -> Reply:
        """Return the next reply to the call's messages followed by `more`. It is journalled before it is returned."""
        key = f"{self.call.key}/{self._turn}"
        self._turn += 1
        reply = self._journal.recall(key, Reply)
        self._live = False
        if reply is None:
            reply = await self._send(key, more, on_text, schema)
            self._journal.record(key, reply)
        self.usd = add_up(self.usd, reply.usage.usd if reply.usage else None)
        return reply

    def reject(self, reply: Reply, problem: str) -> None:
        """Count a reply that cannot be used. Raises once every try of every model is spent."""
        if reply.finish == "cut":
            self.limit = min(2 * self.limit, max(32_000, self.limit))
        if self._live:
            problem = "its content filter stopped the reply" if reply.finish == "blocked" else reply.error or problem
            self._fail(
                problem, Paused if reply.finish == "broken" else Unreadable, _TRIES if reply.finish == "blocked" else 1
            )

    async def _send(
        self, key: str, more: tuple[Message, ...], on_text: Callable[[str], None], schema: dict[str, Any] | None
    ) -> Reply:
        call = self.call
        while True:
            route = self._routes[0]
            info = await route.host.describe(route.model)
            request = Request(
                model=route.model,
                messages=call.messages + more,
                limit=route.tuning.max_tokens or self.limit,
                schema=schema,
                temperature=call.temperature,
                step=call.step,
                unit=call.unit,
                attempt=call.attempt,
                variant=call.variant,
                tuning=route.tuning,
                enforced=self.enforcing or _needs_enforcing(info),
            )
            if salvaged := _salvaged(*self._journal.take_arrived(key), request, info):
                return salvaged
            self._live, self._sent = True, self._sent + 1
            try:
                return await self._exchange(key, route, info, _fitted(request, route, info), on_text)
            except HostFailure as failure:
                await self._recover(failure, route)

    async def _exchange(
        self, key: str, route: Route, info: ModelInfo, request: Request, on_text: Callable[[str], None]
    ) -> Reply:
        # Only the end of a reply shows whether such a host read the whole prompt, so no part of one is kept.
        with nullcontext(len) if _may_be_cut(request, info) else self._journal.arriving(key, route.model) as keep:

            def heard(piece: str) -> None:
                keep(piece)
                on_text(piece)

            reply = await self._meter.exchange(self.call.role, route, info, request, self._sent, heard)
        if reply.usage and _may_be_cut(request, info) and reply.usage.prompt_tokens < _MOST_OF * request.tokens:
            read = f"it read only {reply.usage.prompt_tokens:,} of about {request.tokens:,} tokens"
            raise Overflow(_too_long(route, read))
        return reply

    async def _recover(self, failure: HostFailure, route: Route) -> None:
        host, wait = route.host.name, failure.wait
        if failure.kind == "overflow":
            raise Overflow(_too_long(route, str(failure))) from failure
        if failure.kind == "credit":
            raise Paused(
                f"Your account with {host} is out of credit ({failure}). {_SAVED} Add credit, then `run`."
            ) from failure
        if failure.kind == "key":
            raise Paused(
                f"{host} did not accept your key ({failure}). {_SAVED} Mend it with `setup`, then `run`."
            ) from failure
        hopeless = failure.kind == "rejected" or (wait or 0) > _LONGEST_WAIT
        self._fail(str(failure), Paused, _TRIES if hopeless else 1)
        if self._failures:
            wait = wait if wait is not None else 0.25 * 3 ** (self._failures - 1) * random.uniform(0.75, 1.25)
            if wait >= 2:
                self._emit(Noticed(f"{host}: {failure}. Trying again in {wait:.0f} seconds.", "warn"))
            await self._sleep(wait)

    def _fail(self, problem: str, error: type[Paused], weight: int) -> None:
        self._failures += weight
        if self._failures < _TRIES:
            return
        failed, *rest = self._routes
        if not rest:
            raise error(
                f"{failed.model} on {failed.host.name} could not do the {self.call.step} step: {problem}. {_SAVED} "
                "`run` tries again, and `doctor` checks the host."
            )
        self._routes = rest
        self._failures = 0
        self.limit = self.call.limit
        self._emit(
            Noticed(f"{failed.model} keeps failing ({problem}). Falling back to {rest[0].model} for this step.", "warn")
        )


def _fitted(request: Request, route: Route, info: ModelInfo) -> Request:
    """Keep the request inside a known window, since some hosts would cut the prompt and say nothing."""
    if not (window := info.window):
        return request
    if (room := window - request.tokens) < min(request.limit, 300):
        raise Overflow(_too_long(route, f"about {request.tokens:,} tokens for a window of {window:,}"))
    return replace(request, limit=min(request.limit, room))


def _needs_enforcing(info: ModelInfo) -> bool:
    """Small models follow a schema only if their server holds them to it."""
    return info.local or (info.window or _SMALL_WINDOW) < _SMALL_WINDOW


def _may_be_cut(request: Request, info: ModelInfo) -> bool:
    return bool(info.cuts and info.window and request.tokens > _MOST_OF * info.window)


def _salvaged(model: str, text: str, request: Request, info: ModelInfo) -> Reply | None:
    """Make a reply of what had arrived when a run was stopped: prose to be continued, or JSON that is whole."""
    if not text:
        return None
    usage = Usage(request.tokens, 0, count_tokens(text))
    reply = Reply(text, "broken", model, replace(usage, usd=info.cost(usage)))
    with suppress(ValueError):
        if request.schema and isinstance(json.loads(visible(text), strict=False), dict):
            return replace(reply, finish="complete")
    return reply


def _too_long(route: Route, detail: str) -> str:
    return (
        f"The prompt does not fit {route.model} ({detail}). {_SAVED} Choose a model with a larger window, "
        "or make the chapters shorter, then `run`. `doctor` says how to widen a local model's."
    )
