"""Which host and model each role uses."""

from collections.abc import Callable
from typing import Literal, Protocol

from msgspec import Struct

from ..brain.home import Home
from ..domain.errors import BadInput
from ..domain.settings import Settings
from .protocol import Host

Role = Literal[
    "planner", "writer", "critic", "auditor", "verifier", "assistant",
    "extractor", "researcher", "producer", "learner", "controller",
]  # fmt: skip
FAST_ROLES: frozenset[Role] = frozenset({"extractor", "researcher", "producer", "learner", "controller"})


class Route(Struct, frozen=True):
    host: Host
    model: str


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
    """Routes as the settings say."""

    def __init__(self, settings: Callable[[], Settings], home: Home) -> None:
        from .client import Client

        self._settings, now = settings, settings()
        if not now.base_url or not now.model:
            raise BadInput("No model host is set up. Run `writing-agent setup`, or try `--demo`, which needs none.")
        self._host = Client(
            now.provider or "custom", now.base_url, home.environment.get("WRITINGAGENT_API_KEY", ""), now.stall_seconds
        )

    def routes(self, role: Role) -> list[Route]:
        settings = self._settings()
        own, other = settings.model, settings.fast_model or settings.model
        if role in FAST_ROLES:
            own, other = other, own
        models = dict.fromkeys([own, settings.fallback_model or other])
        return [Route(self._host, model) for model in models if model != "off"]

    async def close(self) -> None:
        await self._host.close()
