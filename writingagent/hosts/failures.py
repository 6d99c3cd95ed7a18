"""Reading the many shapes in which hosts report a failure."""

import json
import re
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

from ..text.harmless import harmless
from .protocol import HostFailure

_NO_CREDIT = re.compile(
    r"insufficient_quota|credit_balance_exhausted|billing_hard_limit|_spend_limit_exceeded|usage_limit_exceeded|"
    r"credit balance is too low|used all available credits|exceeded_current_quota|insufficient (credits|balance)|"
    r'payment_required|"quotaid": "[^"]*perday|"code": "?(1113|130[89]|131[013-9]|132[01])\b'
)
_OVERFLOW = re.compile(
    r"context_length_exceeded|exceeds the context window|maximum (context|prompt) length|prompt (is )?too long|"
    r"exceeds max length|exceeds the maximum number of tokens|reduce the length of the messages|while limit is|"
    r"exceeded model token limit|range of input length|longer than the (model's )?context length|input is too long|"
    r"exceeds the available context size|greater than the context length"
)
_THROTTLED = re.compile(r"rate.?limit|too many (requests|tokens)|throttl")
_BAD_KEY = re.compile(r"api.?key.not.valid|api_key_invalid|(invalid|incorrect).api.?key|valid api key")
_SHORTEST_KEY = 6
_SECONDS = {"h": 3600, "m": 60, "s": 1, "ms": 0.001}


def classify(
    status: int | None, body: Any, headers: Mapping[str, str] | None = None, secrets: Iterable[str] = ()
) -> HostFailure:
    """Say what kind of failure this is. `status` is None for an error inside a successful response."""
    text = body if isinstance(body, str) else json.dumps(body)
    # Hosts quote a key that they refuse. A placeholder of a few letters would match ordinary words.
    for secret in secrets:
        text = text.replace(secret, "[key]") if len(secret) >= _SHORTEST_KEY else text
    body = text = text.strip()
    with suppress(ValueError):
        body = json.loads(text)
        text = json.dumps(body) if body else ""
    text = text.lower()
    if status is None and (code := re.search(r'"(?:code|status)": "?([45]\d\d)\b', text)):
        status = int(code[1])
    message = harmless(" ".join(_message(body).split()))[:300] or "no reason given"
    message = f"HTTP {status}: {message}" if status else message
    if status == 402 or _NO_CREDIT.search(text):
        return HostFailure("credit", message)
    if status in (401, 403) or _BAD_KEY.search(text):
        return HostFailure("rejected" if "moderation" in text else "key", message)
    if status == 413:
        return HostFailure("overflow", message)
    if status != 429 and not _THROTTLED.search(text):
        if _OVERFLOW.search(text) or (status == 400 and not text):
            return HostFailure("overflow", message)
        if status and status < 500 and status not in (408, 409):
            return HostFailure("rejected", message, body=text)
    return HostFailure("passing", message, _wait(headers or {}, text))


def _message(body: Any) -> str:
    if isinstance(body, list) and body:
        return _message(body[0])
    if isinstance(body, dict):
        inner = body.get("error") or body.get("message") or body.get("detail")
        return _message(inner) if inner else json.dumps(body, ensure_ascii=False)
    return re.sub(r"<[^>]*>", " ", str(body or ""))


def _wait(headers: Mapping[str, str], text: str) -> float | None:
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    if hint := re.search(r'(?:try again in |"retrydelay": ")((?:\d+(?:\.\d+)?(?:ms|[hms]))+)', text):
        return sum(float(amount) * _SECONDS[unit] for amount, unit in re.findall(r"([\d.]+)(ms|[hms])", hint[1]))
    return None
