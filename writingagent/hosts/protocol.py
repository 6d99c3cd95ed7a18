"""What a model host is asked, and how it answers or fails."""

from collections.abc import Callable
from typing import Any, Literal, Protocol

from msgspec import Struct

from ..text.counting import count_tokens

# "cut" ran into the token limit; "broken" stopped for no good reason.
Finish = Literal["complete", "cut", "blocked", "broken"]
FailureKind = Literal["passing", "credit", "key", "overflow", "rejected"]


class Message(Struct, frozen=True):
    """`parts` run from the most stable to the least, so that a host can mark where its cache should end."""

    role: Literal["system", "user", "assistant"]
    parts: tuple[str, ...]

    @property
    def text(self) -> str:
        return "\n\n".join(part for part in self.parts if part)


class Request(Struct, frozen=True):
    """`step`, `unit`, `attempt` and `variant` say what the request is for. They are not sent to a model."""

    model: str
    messages: tuple[Message, ...]
    limit: int
    schema: dict[str, Any] | None = None
    temperature: float | None = None
    step: str = ""
    unit: str = ""
    attempt: int = 0
    variant: int = 0

    @property
    def tokens(self) -> int:
        return sum(count_tokens(message.text) for message in self.messages)


class Usage(Struct, frozen=True):
    prompt_tokens: int = 0
    cached_tokens: int = 0
    completion_tokens: int = 0
    usd: float | None = None


class Reply(Struct, frozen=True):
    """`text` is as sent, so it may hold reasoning. `usage` is None if the host gave none."""

    text: str
    finish: Finish
    model: str
    usage: Usage | None = None
    error: str = ""


class ModelInfo(Struct, frozen=True):
    """`prices` are dollars per token of fresh input, cached input and output."""

    window: int | None = None
    prices: tuple[float, float, float] | None = None


class HostFailure(Exception):
    """A request that produced no text."""

    def __init__(self, kind: FailureKind, message: str, wait: float | None = None) -> None:
        super().__init__(message)
        self.kind: FailureKind = kind
        self.wait = wait


class Host(Protocol):
    name: str

    async def exchange(self, request: Request, on_text: Callable[[str], None]) -> Reply:
        """Send one request, passing on each piece of text as it comes. Raises `HostFailure`."""
        ...

    async def describe(self, model: str) -> ModelInfo: ...

    async def close(self) -> None: ...
