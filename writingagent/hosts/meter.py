"""Every request passes through here: it waits its turn, is held to the caps, and is written in the ledger."""

import asyncio
import json
import os
import time
from collections.abc import Callable
from contextlib import nullcontext, suppress
from itertools import count

from filelock import FileLock
from msgspec.structs import replace

from ..brain import files
from ..brain.history import now
from ..brain.journal import Charge, Ledger
from ..domain.errors import WritingAgentError
from ..domain.events import Listener, MoneySpent
from ..domain.settings import Settings
from ..text.counting import count_tokens
from .caps import breach, require_enforceable
from .protocol import Host, HostFailure, ModelInfo, Reply, Request, Role, Usage
from .routes import Route

UNFINISHED = "unfinished"
# A host's own count of a prompt may run above ours, and writing it to a cache may cost a quarter more.
_MARGIN = 1.25
_TOKENS_BETWEEN_ENTRIES = 400


class Meter:
    """`usd` is the ledger's lifetime total, and `tokens` counts this run's ended calls."""

    def __init__(self, ledger: Ledger, settings: Callable[[], Settings], emit: Listener) -> None:
        self.ledger, self._settings, self._emit = ledger, settings, emit
        self.run = f"{now()}-{os.urandom(2).hex()}"
        self.usd, self.tokens = ledger.total(), 0
        self._numbers = count(1)
        self._slots: dict[tuple[Host, int], asyncio.Semaphore] = {}
        self._held: dict[str, int] = {}
        self._call_ended = asyncio.Event()
        # By model and by step, the host's last count of a prompt beside ours, to stand in for a count that it omits.
        self._samples: dict[tuple[str, str], tuple[int, Usage]] = {}

    async def exchange(
        self, role: Role, route: Route, info: ModelInfo, request: Request, attempt: int, on_text: Callable[[str], None]
    ) -> Reply:
        """Send the request and record its cost, even if it fails, is cancelled or is killed. The reply has usage."""
        if info.unreachable and not info.prices and self._settings().max_usd:
            raise HostFailure("passing", info.unreachable)
        async with self._slots.setdefault((route.host, info.at_once), asyncio.Semaphore(info.at_once)):
            size = request.tokens + count_tokens(json.dumps(request.schema) if request.schema else "")
            prompt = self._likely(request, size)
            most = round(_MARGIN * max(size, prompt.prompt_tokens))
            blank = Charge(now(), self.run, role, request.step, request.unit, route.model, 0, attempt)
            bill = _Bill(
                replace(blank, id=f"{self.run}/{next(self._numbers)}"), info, prompt, Usage(most, 0, request.limit)
            )
            await self._admit(bill)
            reply = await self._send(route.host, request, bill, on_text)
        if not bill.charge.estimated and reply.usage:
            self._samples[request.model, request.step] = self._samples[request.model, ""] = size, reply.usage
        return reply

    async def _admit(self, bill: "_Bill") -> None:
        """Enter the call at its worst once the caps have room for that. Calls in flight usually cost less."""
        while True:
            settings = self._settings()
            self.ledger.path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(self.ledger.path.with_suffix(".lock")) if settings.max_usd else nullcontext():
                balance = self.ledger.balance()
                worst = bill.worst.prompt_tokens + bill.worst.completion_tokens
                require_enforceable(settings, balance, bill.charge.model, bill.info)
                tokens = self.tokens + sum(self._held.values())
                if not (pause := breach(settings, balance, tokens, bill.info.cost(bill.worst) or 0, worst)):
                    self.ledger.add(bill.entry(None, UNFINISHED))
                    self._held[bill.charge.id] = worst
                    return
            if not self._held:
                raise pause
            self._call_ended.clear()
            await self._call_ended.wait()

    async def _send(self, host: Host, request: Request, bill: "_Bill", on_text: Callable[[str], None]) -> Reply:
        usage = None
        error = "cancelled"
        text = []
        entered = 0
        bill.started = time.monotonic()

        def heard(piece: str) -> None:
            nonlocal entered
            text.append(piece)
            bill.bytes_heard += len(piece.encode())
            if bill.output - entered >= _TOKENS_BETWEEN_ENTRIES:
                entered = bill.output
                self.ledger.add(bill.entry(None, UNFINISHED))
            on_text(piece)

        try:
            reply = await host.exchange(request, heard)
            usage, error, text = reply.usage, reply.error, [reply.text]
            bill.bytes_heard = len(reply.text.encode())
            bill.ended = reply.finish != "broken"
        except HostFailure as failure:
            usage, error = failure.usage, str(failure)
            raise
        finally:
            charge = bill.entry(usage, error)
            del self._held[charge.id]
            self._call_ended.set()
            self.ledger.add(charge)
            # The next save makes up for one that fails, which must not cost a reply that was paid for.
            with suppress(OSError, WritingAgentError):
                self.ledger.save_totals()
            self.usd, self.tokens = self.ledger.total(), self.tokens + charge.tokens
            self._emit(MoneySpent(self.usd, self.tokens))
            if self._settings().log_prompts:
                messages = [{"role": message.role, "content": message.text} for message in request.messages]
                record = {"call": charge, "messages": messages, "schema": request.schema, "reply": "".join(text)}
                files.append(self.ledger.path.with_name("prompts.jsonl"), record)
        return replace(
            reply, usage=Usage(charge.prompt_tokens, charge.cached_tokens, charge.completion_tokens, charge.usd)
        )

    def _likely(self, request: Request, size: int) -> Usage:
        """Guess how the host will count a prompt, from how it counted the last one like it."""
        ours, theirs = self._samples.get((request.model, ""), (0, Usage()))
        prompt = round(size * theirs.prompt_tokens / ours) if ours and theirs.prompt_tokens else size
        like = self._samples.get((request.model, request.step), (0, Usage()))[1]
        usd = theirs.usd and theirs.usd * prompt / max(1, theirs.prompt_tokens + theirs.completion_tokens)
        return Usage(prompt, min(prompt, like.cached_tokens), 0, usd)


class _Bill:
    """What one request has cost so far."""

    def __init__(self, charge: Charge, info: ModelInfo, prompt: Usage, worst: Usage) -> None:
        self.charge, self.info, self.worst, self._prompt = charge, info, worst, prompt
        self.started = time.monotonic()
        self.bytes_heard = 0
        self.ended = False

    @property
    def output(self) -> int:
        return min(self.worst.completion_tokens, self.bytes_heard // 4)

    def _guess(self) -> Usage:
        """With no price list, go by what the host has been charging a token."""
        prompt = self._prompt.prompt_tokens
        usd = None if self.info.prices else self._prompt.usd
        return replace(
            self._prompt, completion_tokens=self.output, usd=usd and usd * (1 + self.output / max(1, prompt))
        )

    def entry(self, reported: Usage | None, error: str) -> Charge:
        """With no report, charge for what was sent and heard. A host that was hung up on may have gone on writing."""
        usage = reported or self._guess()
        usd = self.info.cost(usage) if usage.usd is None else usage.usd
        worst = replace(self.worst, completion_tokens=round(_MARGIN * self.output)) if self.ended else self.worst
        self.charge = replace(
            self.charge,
            seconds=round(time.monotonic() - self.started, 3),
            prompt_tokens=usage.prompt_tokens,
            cached_tokens=usage.cached_tokens,
            completion_tokens=usage.completion_tokens,
            usd=usd,
            error=error,
            estimated=not reported,
            doubt=0.0 if reported else max(0.0, (self.info.cost(worst) or 0) - (usd or 0)),
        )
        return self.charge
