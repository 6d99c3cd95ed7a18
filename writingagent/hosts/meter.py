"""Every request passes through here to be counted."""

import os
import time
from collections.abc import Callable

from msgspec.structs import replace

from ..brain.history import now
from ..brain.journal import Charge, Ledger, add_up
from ..domain.events import Listener, MoneySpent
from ..domain.settings import Settings
from ..text.counting import count_tokens
from .protocol import HostFailure, Reply, Request, Usage
from .routes import Role, Route


class Meter:
    def __init__(self, ledger: Ledger, settings: Callable[[], Settings], emit: Listener) -> None:
        self._ledger, self._settings, self._emit = ledger, settings, emit
        self.run = f"{now()}-{os.urandom(2).hex()}"
        self.usd, self.tokens = ledger.total(), 0

    async def exchange(
        self, role: Role, route: Route, request: Request, attempt: int, on_text: Callable[[str], None]
    ) -> Reply:
        """Send the request and record its cost, even if it fails or is cancelled. The reply always has usage."""
        prices = (await route.host.describe(route.model)).prices
        started, pieces, usage, error = time.monotonic(), [], None, "cancelled"

        def heard(piece: str) -> None:
            pieces.append(piece)
            on_text(piece)

        try:
            reply = await route.host.exchange(request, heard)
            usage, error = reply.usage, reply.error
        except HostFailure as failure:
            usage, error = Usage(usd=0.0), str(failure)
            raise
        finally:
            usage = usage or Usage(request.tokens, 0, count_tokens("".join(pieces)))
            if usage.usd is None and prices:
                counts = usage.prompt_tokens - usage.cached_tokens, usage.cached_tokens, usage.completion_tokens
                usage = replace(usage, usd=sum(count * price for count, price in zip(counts, prices, strict=True)))
            self._ledger.add(
                Charge(
                    now(), self.run, role, request.step, request.unit, route.model, round(time.monotonic() - started, 3),
                    attempt, usage.prompt_tokens, usage.cached_tokens, usage.completion_tokens, usage.usd, error,
                )
            )  # fmt: skip
            self.usd = add_up(self.usd, usage.usd)
            self.tokens += usage.prompt_tokens + usage.completion_tokens
            self._emit(MoneySpent(self.usd, self.tokens))
        return replace(reply, usage=usage)
