"""Which host and model each role uses."""

import asyncio
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol

from msgspec import Struct
from msgspec.structs import replace

from ..brain.home import Home
from ..domain.events import Listener
from ..domain.settings import Settings
from .casting import key_variable, parts_for, require_key, whole_cast
from .catalog import HostSpec
from .keys import Keys
from .protocol import Host, ModelInfo, Reply, Request, Role, Tuning

if TYPE_CHECKING:
    from .client import Client
    from .llama import Launched


class Route(Struct, frozen=True):
    host: Host
    model: str
    tuning: Tuning = Tuning()


class Router(Protocol):
    def routes(self, role: Role) -> list[Route]:
        """Return the role's own route, then its fallback if it has one."""
        ...

    async def close(self) -> None: ...


class OneHost:
    """Sends every role to a given host."""

    def __init__(self, host: Host, model: str) -> None:
        self._route = Route(host, model)

    def routes(self, role: Role) -> list[Route]:
        return [self._route]

    async def close(self) -> None:
        await self._route.host.close()


class Configured:
    """Routes as the settings and `models.toml` say at each call. Slow to make, so make it in a thread."""

    def __init__(self, settings: Callable[[], Settings], home: Home, emit: Listener = lambda _: None) -> None:
        self._settings, self._home, self._emit = settings, home, emit
        self._hosts: list[tuple[HostSpec, _OnDemand]] = []
        for parts in whole_cast(settings(), home).values():
            for part in parts:
                self._host(part.host).open()

    def routes(self, role: Role) -> list[Route]:
        return [Route(self._host(p.host), p.model, p.tuning) for p in parts_for(role, self._settings(), self._home)]

    async def close(self) -> None:
        for _, host in self._hosts:
            await host.close()

    def _host(self, spec: HostSpec) -> "_OnDemand":
        place = replace(spec, strong="", fast="")
        if not (host := next((host for known, host in self._hosts if known == place), None)):
            host = _OnDemand(spec.label, lambda: connect(spec, self._home, self._settings, self._emit))
            self._hosts.append((place, host))
        return host


class _OnDemand:
    """A host may be named in the middle of a run, and its key may be behind a keyring that takes its time."""

    def __init__(self, name: str, make: Callable[[], Host]) -> None:
        self.name = name
        self._make = make
        self._making = threading.Lock()
        self._made: Host | None = None

    def open(self) -> Host:
        with self._making:
            self._made = self._made or self._make()
            return self._made

    async def exchange(self, request: Request, on_text: Callable[[str], None]) -> Reply:
        return await (await self._opened()).exchange(request, on_text)

    async def describe(self, model: str) -> ModelInfo:
        return await (await self._opened()).describe(model)

    async def close(self) -> None:
        if self._made:
            await self._made.close()

    async def _opened(self) -> Host:
        return self._made or await asyncio.to_thread(self.open)


def connect(
    spec: HostSpec, home: Home, settings: Callable[[], Settings], emit: Listener, key: str = ""
) -> "Client | Launched":
    """Make a host's client, with the key given or else its own. Nothing is sent or started until it is used."""
    from .client import Client
    from .llama import Launched

    def stall() -> float:
        return settings().stall_seconds

    if spec.command:
        return Launched(spec, home, stall, emit)
    if not key:
        require_key(spec, home)
    keys = Keys(home)
    return Client(spec, key or keys.get(key_variable(spec, keys)), home, stall)
