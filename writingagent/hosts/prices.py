"""What a model costs and holds: by the author's word, else the host's list, else a price table."""

from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from .catalog import HostSpec, ModelFacts
from .protocol import ModelInfo

FREE = (0.0, 0.0, 0.0)
_WINDOWS = ("context_length", "max_model_len", "context_window", "max_context_length", "max_input_tokens")
_SAMPLE = 1000


def from_listing(entry: dict[str, Any]) -> ModelInfo:
    """Read one entry of a host's list of models."""
    window = next((size for name in _WINDOWS if isinstance(size := entry.get(name), int) and size > 0), None)
    with suppress(KeyError, TypeError, ValueError):
        listed = entry["pricing"]
        fresh, output = float(listed["prompt"]), float(listed["completion"])
        prices = fresh, float(listed.get("input_cache_read") or fresh), output
        # A router lists -1 for a model whose price depends on where the request ends up.
        if min(prices) >= 0:
            return ModelInfo(window, prices, max(fresh, float(listed.get("input_cache_write") or 0)))
    return ModelInfo(window)


def completed(info: ModelInfo, spec: HostSpec, model: str, facts: ModelFacts | None) -> ModelInfo:
    """Fill the gaps in what the host said, and let the author overrule it. The first use of the table is slow."""
    if (info.local or spec.server) and not info.prices and not model.endswith("cloud"):
        info = replace(info, prices=FREE, local=True)
    if spec.priced_as and not (info.prices and info.window):
        table = _from_table(spec.priced_as, model)
        info = replace(info, window=info.window or table.window)
        info = info if info.prices else replace(info, prices=table.prices, store_price=table.store_price)
    if facts and facts.prices:
        info = replace(info, prices=facts.prices, store_price=None)
    return replace(info, window=(facts and facts.window) or info.window, at_once=spec.at_once or info.at_once)


def _from_table(provider: str, model: str) -> ModelInfo:
    from genai_prices import Usage, calc_price

    def rate(**counts: int) -> float:
        return float(calc_price(Usage(**counts), model, provider_id=provider).total_price) / _SAMPLE

    try:
        window = calc_price(Usage(), model, provider_id=provider).model.context_window
    except LookupError:
        return ModelInfo()
    prices = (
        rate(input_tokens=_SAMPLE),
        rate(input_tokens=_SAMPLE, cache_read_tokens=_SAMPLE),
        rate(output_tokens=_SAMPLE),
    )
    # The table holds some models with no price at all, which is not the same as being free.
    if not any(prices):
        return ModelInfo(window)
    return ModelInfo(window, prices, rate(input_tokens=_SAMPLE, cache_write_tokens=_SAMPLE))
