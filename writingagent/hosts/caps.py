"""The author's caps on money and tokens. A call is sent only if the caps would hold were it to cost all it could."""

from ..brain.spending import Balance
from ..domain.errors import BadInput, Paused
from ..domain.settings import Settings
from ..domain.views import counted, dollars
from .protocol import ModelInfo


def require_enforceable(settings: Settings, balance: Balance, model: str, info: ModelInfo) -> None:
    if not settings.max_usd:
        return
    otherwise = "set max_usd to 0 and use max_run_tokens instead"
    if not info.prices:
        raise BadInput(
            f"max_usd cannot be enforced, because the price of {model} is unknown. Nothing was sent to it. "
            f"Give its price with `models price`, or {otherwise}."
        )
    if balance.unpriced:
        raise BadInput(
            f"max_usd cannot be enforced, because this project has {counted(balance.unpriced, 'call')} of unknown "
            f"cost. Give the model's price with `models price`, or {otherwise}."
        )


def breach(settings: Settings, balance: Balance, tokens: int, more_usd: float, more_tokens: int) -> Paused | None:
    """Return the pause that is due, if a call that may cost this much more would pass a cap."""
    if settings.max_usd and balance.usd + balance.doubt + more_usd > settings.max_usd:
        doubt = (
            f", and up to {dollars(balance.doubt)} more on calls that were cut short" if balance.doubt >= 0.0001 else ""
        )
        return Paused(
            f"The next call could cost {dollars(more_usd)}, which would pass max_usd, {dollars(settings.max_usd)}. "
            f"This project has spent {dollars(balance.usd)}{doubt}. Everything is saved. "
            "Raise the cap with `config max_usd AMOUNT`, then `run`."
        )
    if settings.max_run_tokens and tokens + more_tokens > settings.max_run_tokens:
        again = "`run` starts a new count" if more_tokens <= settings.max_run_tokens else "Raise the cap, then `run`"
        return Paused(
            f"The next call could use {more_tokens:,} tokens, which would pass max_run_tokens, "
            f"{settings.max_run_tokens:,}. This run has used {tokens:,}. Everything is saved. {again}."
        )
    return None
