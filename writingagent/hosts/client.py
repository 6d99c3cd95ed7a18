"""The one streaming client, for any OpenAI-compatible URL."""

import asyncio
import json
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import httpx2
import openai

from .failures import classify
from .protocol import Finish, HostFailure, ModelInfo, Reply, Request, Usage

Json = dict[str, Any]
_FINISHES: dict[str, Finish] = {
    **dict.fromkeys(("stop", "eos", "eos_token", "end_turn", "stop_sequence"), "complete"),
    **dict.fromkeys(("length", "max_tokens", "model_length", "model_context_window_exceeded"), "cut"),
    **dict.fromkeys(
        ("content_filter", "refusal", "sensitive", "guardrail_intervened", "safety", "recitation"), "blocked"
    ),
}
_AT_ONCE = 8


class Client:
    def __init__(self, name: str, base_url: str, key: str, stall_seconds: float) -> None:
        self.name, self._key, self._stall = name, key, stall_seconds
        # The SDK would send an OpenAI organisation from the environment to any host.
        unset: Any = {"OpenAI-Organization": openai.Omit(), "OpenAI-Project": openai.Omit()}
        self._sdk = openai.AsyncOpenAI(
            base_url=base_url, api_key=key or "none", max_retries=0, default_headers=unset,
            timeout=httpx2.Timeout(None, connect=15),
        )  # fmt: skip
        self._slots = asyncio.Semaphore(_AT_ONCE)
        self._refused: dict[str, set[str]] = {}
        self._listing: list[Json] | None = None

    async def exchange(self, request: Request, on_text: Callable[[str], None]) -> Reply:
        refused = self._refused.setdefault(request.model, set())
        async with self._slots:
            while True:
                body = _body(request, refused)
                try:
                    return await self._stream(body, on_text)
                except HostFailure as failure:
                    if failure.kind != "rejected" or not (field := _blamed(str(failure), body)):
                        message = str(failure).replace(self._key, "[key]") if len(self._key) > 7 else str(failure)
                        raise HostFailure(failure.kind, message, failure.wait) from None
                    refused.add(field)

    async def describe(self, model: str) -> ModelInfo:
        if self._listing is None:
            listing: Any = []
            with suppress(openai.OpenAIError, httpx2.HTTPError, ValueError):
                listing = await self._sdk.get("/models", cast_to=object, options={"timeout": 10})
            listing = listing.get("data") if isinstance(listing, dict) else listing
            self._listing = [entry for entry in listing if isinstance(entry, dict)] if isinstance(listing, list) else []
        entry = next((entry for entry in self._listing if entry.get("id") == model), {})
        window = entry.get("context_length") or entry.get("max_model_len") or entry.get("context_window")
        prices = None
        with suppress(KeyError, TypeError, ValueError):
            listed = entry["pricing"]
            prices = (
                float(listed["prompt"]),
                float(listed.get("input_cache_read", listed["prompt"])),
                float(listed["completion"]),
            )
        return ModelInfo(window if isinstance(window, int) else None, prices)

    async def close(self) -> None:
        await self._sdk.close()

    async def _stream(self, body: Json, on_text: Callable[[str], None]) -> Reply:
        reading = _Reading(on_text)
        try:
            # Keep-alive comments would hold off a read timeout for ever, so the gap between chunks is timed here.
            async with asyncio.timeout(self._stall) as deadline:
                stream = await self._sdk.post(
                    "/chat/completions", cast_to=object, body=body, stream=True, stream_cls=openai.AsyncStream[object]
                )
                async with stream:
                    if re.search("json|html", stream.response.headers.get("content-type", "")):
                        reading.take_whole(await stream.response.aread())
                    else:
                        async for chunk in stream:
                            deadline.reschedule(asyncio.get_running_loop().time() + self._stall)
                            reading.take(chunk)
            raise HostFailure("passing", "the reply stopped before its end")
        except HostFailure as error:
            failure = error
        except TimeoutError:
            failure = HostFailure("passing", f"nothing came for {self._stall:g} seconds")
        except openai.APIStatusError as error:
            failure = classify(error.status_code, error.body, error.response.headers)
        except (openai.APIConnectionError, httpx2.HTTPError) as error:
            failure = HostFailure("passing", f"the connection failed ({error.__cause__ or error})")
        except openai.APIError as error:
            failure = classify(None, error.body)
        except (ValueError, AttributeError, TypeError, KeyError):
            failure = HostFailure("passing", "the reply was not in the chat-completions format")
        text = "".join(reading.pieces)
        if reading.finish:
            return Reply(text, reading.finish, body["model"], reading.usage)
        if text:
            return Reply(text, "broken", body["model"], reading.usage, str(failure))
        raise failure


class _Reading:
    """A reply as it arrives. Reasoning that comes in a field or a block of its own is never taken."""

    def __init__(self, on_text: Callable[[str], None]) -> None:
        self.pieces: list[str] = []
        self.finish: Finish | None = None
        self.usage: Usage | None = None
        self._on_text = on_text

    def take_whole(self, data: bytes) -> None:
        body = json.loads(data)
        self.take(body[0] if isinstance(body, list) and body else body)

    def take(self, chunk: Any) -> None:
        if usage := chunk.get("usage") or (chunk.get("x_groq") or {}).get("usage"):
            self.usage = _usage(usage)
        choice = (chunk.get("choices") or [{}])[0]
        content = (choice.get("delta") or choice.get("message") or {}).get("content")
        if isinstance(content, list):
            content = "".join(block.get("text", "") for block in content if block.get("type") == "text")
        if content:
            self.pieces.append(content.encode(errors="ignore").decode())
            self._on_text(self.pieces[-1])
        if error := chunk.get("error") or choice.get("error"):
            raise classify(None, error)
        if reason := choice.get("finish_reason"):
            self.finish = _FINISHES.get(reason.lower())


def _usage(usage: Json) -> Usage:
    prompt = usage.get("prompt_tokens") or 0
    cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens")
    cached = cached or usage.get("prompt_cache_hit_tokens") or usage.get("cached_tokens") or 0
    # Some hosts leave reasoning out of completion_tokens but not out of the total.
    completion = max(usage.get("completion_tokens") or 0, (usage.get("total_tokens") or 0) - prompt)
    usd = usage["cost_in_usd_ticks"] / 1e10 if "cost_in_usd_ticks" in usage else usage.get("cost")
    return Usage(prompt, cached, completion, usd if isinstance(usd, int | float) else None)


def _body(request: Request, refused: set[str]) -> Json:
    messages = [{"role": message.role, "content": message.text} for message in request.messages]
    body: Json = {
        "model": request.model,
        "messages": messages,
        "stream": True,
        "stream_options": {"include_usage": True},
    }
    body["max_completion_tokens" if "max_tokens" in refused else "max_tokens"] = request.limit
    if request.temperature is not None:
        body["temperature"] = request.temperature
    if (schema := request.schema) and "json_schema" not in refused:
        body["response_format"] = {
            "type": "json_schema",
            "json_schema": {"name": request.step, "strict": True, "schema": schema},
        }
    elif schema:
        messages[-1]["content"] += f"\n\nReply with one JSON object that follows this schema:\n{json.dumps(schema)}"
        if "json_object" not in refused:
            body["response_format"] = {"type": "json_object"}
    return {field: value for field, value in body.items() if field not in refused}


def _blamed(message: str, body: Json) -> str:
    """Return the optional part of the request that a refusal names."""
    if "response_format" in body and re.search("response.format|json|schema|grammar", message, re.I):
        return body["response_format"]["type"]
    optional = ("stream_options", "temperature", "max_tokens", "max_completion_tokens")
    return next((field for field in optional if field in body and field in message), "")
