"""Asking for prose or for a structured answer, and repairing what comes back."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace
from pydantic import BaseModel

from ..brain.journal import Journal
from ..domain.assets import prompt
from ..domain.events import Listener
from ..text.counting import count_words
from .calls import Call, Conversation, Sleep
from .meter import Meter
from .protocol import Message, Role
from .replies import (
    Shape,
    ends_unopened_reasoning,
    finished_items,
    parse,
    schema_of,
    visible,
    whole_part,
    without_repeats,
)
from .routes import Router

_USUAL_WINDOW = 32_000
_UPDATES_A_SECOND = 15
_MOST_LAPSES = 2
_MOST_PIECES, _MOST_ECHOES = 24, 3


class Written(Struct, frozen=True):
    """`complete` is false if the model would not stop. `fallback` names a model that stood in for the role's own."""

    text: str
    model: str
    usd: float | None
    complete: bool = True
    fallback: str = ""


class Models:
    def __init__(
        self, router: Router, journal: Journal, meter: Meter, emit: Listener, sleep: Sleep = asyncio.sleep
    ) -> None:
        self.router, self.meter, self._journal, self._emit, self._sleep = router, meter, journal, emit, sleep
        # How often in a row each model has failed to follow a schema that was only written in its prompt.
        self._lapses = Counter[str]()

    async def window(self, role: Role) -> int:
        """Return the tokens that the role's model can hold, prompt and reply together."""
        route = self.router.routes(role)[0]
        return (await route.host.describe(route.model)).window or _USUAL_WINDOW

    async def prose(self, call: Call, on_text: Callable[[str], None] | None = None, most_words: int = 0) -> Written:
        """Return plain text, continued if it was cut off. `on_text` gets the whole text so far, now and then."""
        talk, own = self._talk(call), self.router.routes(call.role)[0].model
        text = gap = fallback = ""
        pieces: list[str] = []
        shown = 0.0

        def heard(piece: str) -> None:
            nonlocal shown
            pieces.append(piece)
            if on_text and time.monotonic() - shown > 1 / _UPDATES_A_SECOND:
                shown, so_far = time.monotonic(), visible("".join(pieces))
                on_text(text + gap + (so_far.rpartition("<")[0] if "<" in so_far[-12:] else so_far))

        kept, echoes, reasoned = 0, 0, False
        while True:
            pieces.clear()
            more = (Message("assistant", (text,)), Message("user", (prompt("continue"),))) if text else ()
            reply = await talk.reply(more, heard)
            piece, next_gap = visible(reply.text), ""
            if ends_unopened_reasoning(reply.text):
                if text and not reasoned:
                    # This model reasons without an opening tag, so what was kept was reasoning that never ended.
                    text = gap = ""
                    talk.reject(replace(reply, finish="cut"), "it reasoned until it ran out of room")
                    continue
                reasoned = True
            if not (complete := reply.finish == "complete"):
                piece, next_gap = whole_part(piece)
            if text and piece and not (piece := without_repeats(text, piece)):
                # A model that only says again what it has said will never finish, and the text so far is paid for.
                echoes += 1
                if echoes == _MOST_ECHOES:
                    return Written(text, reply.model, talk.usd, False, fallback)
            if not piece or reply.finish == "blocked":
                talk.reject(reply, "its reply held no usable text")
                continue
            text, gap, kept = text + gap + piece, next_gap, kept + 1
            fallback = reply.model if reply.model != own else fallback
            if complete or kept >= _MOST_PIECES or 0 < most_words <= count_words(text):
                if on_text:
                    on_text(text)
                return Written(text, reply.model, talk.usd, complete, fallback)

    async def structured(self, call: Call, shape: type[Shape]) -> Shape:
        """Return an answer of the given shape. Raises `Unreadable` if no model will give one."""
        return (await self.priced(call, shape))[0]

    async def priced(self, call: Call, shape: type[Shape]) -> tuple[Shape, Written]:
        """Return a structured answer together with what wrote it and what it cost."""
        talk, own = self._talk(call), self.router.routes(call.role)[0].model
        talk.enforcing |= self._lapses[own] >= _MOST_LAPSES
        more: tuple[Message, ...] = ()
        while True:
            reply = await talk.reply(more, lambda _: None, schema_of(shape))
            text = visible(reply.text)
            # Repairing cut-off JSON would pass half an answer as a whole one.
            if reply.finish != "complete" or not text:
                talk.reject(reply, "its reply was empty or cut off")
                # A model that runs on is stopped by the bounds of an enforced schema.
                talk.enforcing |= reply.finish == "cut"
                continue
            try:
                answer = parse(text, shape)
            except ValueError as problem:
                self._lapses[own] += not talk.enforcing
                talk.enforcing = True
                talk.reject(reply, f"its reply was not in the form asked for ({problem})")
                more = Message("assistant", (text[:4000],)), Message("user", (prompt("repair", problem=problem),))
                continue
            if not talk.enforcing:
                self._lapses[own] = 0
            return answer, Written(text, reply.model, talk.usd, fallback=reply.model if reply.model != own else "")

    async def listed(
        self, call: Call, shape: type[BaseModel], item: type[Shape], on_item: Callable[[Shape], None]
    ) -> None:
        """Pass on each item of the shape's one list as it arrives. A reply that breaks off keeps the items it gave."""
        talk, pieces, given = self._talk(call), [], 0

        def give(text: str) -> None:
            nonlocal given
            for found in islice(finished_items(visible(text), item), given, None):
                given += 1
                on_item(found)

        def heard(piece: str) -> None:
            pieces.append(piece)
            if "}" in piece:
                give("".join(pieces))

        while not given:
            pieces.clear()
            reply = await talk.reply((), heard, schema_of(shape))
            give(reply.text)
            if not given and reply.finish == "complete":
                try:
                    give(parse(visible(reply.text), shape).model_dump_json())
                except ValueError as problem:
                    talk.reject(reply, f"its reply was not in the form asked for ({problem})")
                    continue
            if not given:
                talk.reject(reply, "its reply listed nothing")

    def _talk(self, call: Call) -> Conversation:
        return Conversation(call, self.router.routes(call.role), self._journal, self.meter, self._emit, self._sleep)
