from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta


@dataclass(frozen=True, repr=False, eq=False)
class Models:
    provider: Annotated[str, Meta(description="The model host. custom is any OpenAI-compatible URL.")] = ""
    base_url: Annotated[str, Meta(description="The host's address, when it is not the usual one.")] = ""
    model: Annotated[str, Meta(description="The model that plans, writes and judges.")] = ""
    fast_model: Annotated[str, Meta(description="The cheaper model that summarises and extracts.")] = ""
    fallback_model: Annotated[
        str,
        Meta(description="Tried once when a model keeps failing. Empty means the other of your two; off means none."),
    ] = ""
    stall_seconds: Annotated[
        float, Meta(ge=0.1, description="Seconds of silence after which a call is tried again.")
    ] = 180
    cost_mode: Annotated[
        Literal["standard", "budget"], Meta(description="budget trades some checking for a lower bill.")
    ] = "standard"
    max_usd: Annotated[
        float, Meta(ge=0, description="The most that a project may ever cost, in dollars. 0 is no cap.")
    ] = 0
    max_run_tokens: Annotated[int, Meta(ge=0, description="The most tokens that one run may use. 0 is no cap.")] = 0
