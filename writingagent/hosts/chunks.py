"""A reply as it arrives, in the many shapes that hosts give it."""

from typing import Any

from .protocol import Finish, Usage

_FINISHES: dict[str, Finish] = {
    **dict.fromkeys(("stop", "eos", "eos_token", "end_turn", "stop_sequence"), "complete"),
    **dict.fromkeys(("length", "max_tokens", "model_length", "model_context_window_exceeded"), "cut"),
    **dict.fromkeys(
        ("content_filter", "refusal", "sensitive", "guardrail_intervened", "safety", "recitation"), "blocked"
    ),
}


class Malformed(Exception):
    """What came is no chat completion."""


class Arrival:
    """Reasoning that comes in a field or a block of its own is never taken."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.finish: Finish | None = None
        self.usage: Usage | None = None
        self.error: Any = None

    def take(self, chunk: Any) -> str:
        """Take in a chunk, or a whole reply, and return its text."""
        try:
            return self._take(chunk[0] if isinstance(chunk, list) else chunk)
        except (AttributeError, TypeError, LookupError, ValueError) as error:
            raise Malformed from error

    def _take(self, chunk: dict[str, Any]) -> str:
        if usage := chunk.get("usage") or (chunk.get("x_groq") or {}).get("usage"):
            self.usage = _usage(usage) or self.usage
        choice = (chunk.get("choices") or [{}])[0]
        said = choice.get("delta") or choice.get("message") or {}
        content = said.get("content") or ""
        if isinstance(content, list):
            content = "".join(block.get("text", "") for block in content if block.get("type") == "text")
        self.pieces.append(content.encode(errors="ignore").decode())
        self.error = chunk.get("error") or choice.get("error")
        if said.get("refusal"):
            self.finish = "blocked"
        elif (reason := choice.get("finish_reason")) and not self.error and self.finish != "blocked":
            self.finish = _FINISHES.get(reason.lower())
        return self.pieces[-1]


def _usage(usage: dict[str, Any]) -> Usage | None:
    prompt = int(usage.get("prompt_tokens") or 0)
    details = usage.get("prompt_tokens_details") or {}
    cached = details.get("cached_tokens") or usage.get("prompt_cache_hit_tokens") or usage.get("cached_tokens") or 0
    # Some hosts leave reasoning out of completion_tokens but not out of the total.
    completion = max(int(usage.get("completion_tokens") or 0), int(usage.get("total_tokens") or 0) - prompt)
    usd = usage["cost_in_usd_ticks"] / 1e10 if usage.get("cost_in_usd_ticks") else usage.get("cost")
    usd = float(usd) if isinstance(usd, int | float) else None
    # Counts of zero are a host that does not count, and must not pass for a free call.
    if not prompt and not completion and not usd:
        return None
    return Usage(prompt, min(prompt, int(cached)), completion, usd, int(details.get("cache_write_tokens") or 0))
