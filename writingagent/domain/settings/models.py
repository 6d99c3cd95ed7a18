from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

# What budget mode makes of settings that are at their defaults. hosts/casting.py has the roles that it moves.
_LEAN = {"drafts": 1, "max_revisions": 1, "context_tokens": 800}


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
    reasoning: Annotated[
        bool, Meta(description="Let models think at length before they answer, which costs more. Off turns it down.")
    ] = False
    find_local: Annotated[
        bool, Meta(description="Let `setup` look for Ollama, LM Studio, llama.cpp and vLLM on this computer.")
    ] = True
    log_prompts: Annotated[
        bool, Meta(description="Keep every prompt and reply, whole, in the project's run/prompts.jsonl.")
    ] = False
    cost_mode: Annotated[
        Literal["standard", "budget"],
        Meta(description="budget writes one draft, revises once, and gives all but prose to the fast model."),
    ] = "standard"
    max_usd: Annotated[
        float, Meta(ge=0, description="The most that a project may ever cost, in dollars. 0 is no cap.")
    ] = 0
    max_run_tokens: Annotated[int, Meta(ge=0, description="The most tokens that one run may use. 0 is no cap.")] = 0

    def __post_init__(self) -> None:
        for key, value in _LEAN.items() if self.cost_mode == "budget" else ():
            if getattr(self, key) == getattr(type(self), key):
                object.__setattr__(self, key, value)
