"""What a model host is asked, and how it answers or fails."""

from collections.abc import Callable
from typing import Annotated, Any, Literal, Protocol

from msgspec import Meta, Struct

from ..domain.addresses import masked
from ..text.counting import count_tokens

Role = Literal[
    "planner", "writer", "editor", "critic", "auditor", "verifier", "assistant",
    "extractor", "researcher", "producer", "learner", "controller",
]  # fmt: skip
# "cut" ran into the token limit; "broken" stopped for no good reason.
Finish = Literal["complete", "cut", "blocked", "broken"]
FailureKind = Literal["passing", "credit", "key", "overflow", "rejected"]


class Message(Struct, frozen=True):
    """`parts` run from the most stable to the least, so that a host can mark where its cache should end.

    The first `shared` of them are a prefix that other requests have too.
    """

    role: Literal["system", "user", "assistant"]
    parts: tuple[str, ...]
    shared: int = 1

    @property
    def text(self) -> str:
        return "\n\n".join(part for part in self.parts if part)


class Tuning(Struct, frozen=True):
    """The author's choices for a role. Each one that is given replaces the engine's."""

    temperature: Annotated[float, Meta(ge=0, le=2)] | None = None
    max_tokens: Annotated[int, Meta(ge=1)] | None = None
    frequency_penalty: Annotated[float, Meta(ge=-2, le=2)] | None = None
    presence_penalty: Annotated[float, Meta(ge=-2, le=2)] | None = None
    reasoning: bool | None = None


class Request(Struct, frozen=True):
    """`step`, `unit`, `attempt` and `variant` say what the request is for. They are not sent to a model.

    A schema that is not `enforced` is written at the prompt's end, where it does not spoil the cached prefix.
    """

    model: str
    messages: tuple[Message, ...]
    limit: int
    schema: dict[str, Any] | None = None
    temperature: float | None = None
    step: str = ""
    unit: str = ""
    attempt: int = 0
    variant: int = 0
    tuning: Tuning = Tuning()
    enforced: bool = True

    @property
    def tokens(self) -> int:
        return sum(count_tokens(message.text) for message in self.messages)


class Usage(Struct, frozen=True):
    """Of the prompt's tokens, `cached_tokens` were read from the host's cache and `stored_tokens` written to it."""

    prompt_tokens: int = 0
    cached_tokens: int = 0
    completion_tokens: int = 0
    usd: float | None = None
    stored_tokens: int = 0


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
    store_price: float | None = None  # Of a token written to the cache, where that costs extra.
    at_once: int = 8
    local: bool = False
    cuts: bool = False  # Whether it would cut a long prompt and say nothing.
    unreachable: str = ""  # Why the host could not be asked.

    def cost(self, usage: Usage) -> float | None:
        if not self.prices:
            return None
        fresh, cached, output = self.prices
        premium = ((self.store_price or fresh) - fresh) * usage.stored_tokens
        prompt = (usage.prompt_tokens - usage.cached_tokens) * fresh + usage.cached_tokens * cached + premium
        return prompt + usage.completion_tokens * output


NOTHING_USED = Usage(usd=0.0)


class HostFailure(Exception):
    """A request that gave no text. `usage` is None if the host may have charged for it without saying how much."""

    def __init__(
        self,
        kind: FailureKind,
        message: str,
        wait: float | None = None,
        usage: Usage | None = NOTHING_USED,
        body: str = "",
    ) -> None:
        super().__init__(masked(message))
        self.kind: FailureKind = kind
        self.wait, self.usage, self.body = wait, usage, body


class Host(Protocol):
    name: str

    async def exchange(self, request: Request, on_text: Callable[[str], None]) -> Reply:
        """Send one request, passing on each piece of text as it comes. Raises `HostFailure`."""
        ...

    async def describe(self, model: str) -> ModelInfo: ...

    async def close(self) -> None: ...
