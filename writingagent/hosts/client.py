"""The one streaming client, for any OpenAI-compatible URL."""

import asyncio
import json
import os
import re
from collections.abc import Callable
from functools import cache
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import httpx2
import openai
from msgspec.structs import replace

from ..brain.home import Home
from ..domain.addresses import secrets_in
from .bodies import Json, after_refusal, body_for, ignores_schema, session_of
from .catalog import HostSpec, catalog
from .chunks import Arrival, Malformed
from .failures import classify
from .logs import mask_logged_addresses
from .notebook import Notebook
from .prices import completed, from_listing
from .protocol import NOTHING_USED, HostFailure, ModelInfo, Reply, Request
from .servers import inspect

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
# A laptop without a graphics card may read a prompt this slowly, and is silent until it has.
_SLOW_TOKENS_A_SECOND = 10
# Loading the certificates takes longer than everything else about a connection.
_trust = cache(httpx2.create_ssl_context)

mask_logged_addresses()


class Client:
    """Slow to make, so make it in a thread."""

    def __init__(self, spec: HostSpec, key: str, home: Home, stall_seconds: Callable[[], float]) -> None:
        self.name = spec.label
        self.spec = spec
        self.notebook = Notebook(home.cache, spec)
        self._key, self._home, self._stall = key, home, stall_seconds
        self._nearby = bool(spec.server) or urlsplit(spec.url).hostname in _LOOPBACK
        self._secrets = (key, *secrets_in(spec.url))
        self._url, _, query = spec.url.partition("?")
        self._http = httpx2.AsyncClient(
            verify=_trust(),
            trust_env=not self._nearby,
            timeout=10,
            params=dict(parse_qsl(query)),
            headers={"Authorization": f"Bearer {key}"} if key else {},
        )
        # The SDK takes an OpenAI account's headers from the environment, and would send them to any host.
        foreign = re.findall(r"^\s*([^:\n]+?)\s*:", os.environ.get("OPENAI_CUSTOM_HEADERS", ""), re.M)
        unset: Any = dict.fromkeys(("OpenAI-Organization", "OpenAI-Project", *foreign), openai.Omit())
        self._sdk = openai.AsyncOpenAI(
            base_url=self._url,
            api_key=key or "none",
            max_retries=0,
            http_client=self._http,
            default_headers=({} if spec.name == "openai" else unset) | {"Authorization": f"Bearer {key or 'none'}"},
            timeout=httpx2.Timeout(None, connect=15),
        )
        self._listing: dict[str, Json] | None = None
        self._described: dict[str, ModelInfo] = {}
        self._asking, self._answered = asyncio.Lock(), False

    async def exchange(self, request: Request, on_text: Callable[[str], None]) -> Reply:
        """A refused parameter is dropped, and remembered once the request has worked without it."""
        model = request.model
        learnt, listed = self.notebook.about(model), (self._listing or {}).get(model, {})
        while True:
            body = body_for(request, self.spec, learnt, listed)
            try:
                reply = await self._stream(request, body, on_text)
            except HostFailure as failure:
                before, learnt = learnt, after_refusal(failure, body, self.spec, learnt)
                if failure.kind != "rejected" or learnt == before:
                    raise
            else:
                known, self._answered = self.notebook.about(model), True
                self.notebook.learn(
                    model,
                    refused=known.refused | learnt.refused,
                    ceiling=learnt.ceiling or known.ceiling,
                    ignores_schema=known.ignores_schema or ignores_schema(request, reply),
                )
                return reply

    async def listing(self) -> dict[str, Json]:
        """Return the host's own list of models, by id. Raises `HostFailure`."""
        if self._listing is None:
            headers = {name: value.replace("{key}", self._key) for name, value in self.spec.list_headers.items()}
            try:
                response = await self._http.get(f"{self._url}/models", headers=headers)
                found = response.json() if response.is_success else None
            except httpx2.HTTPError as error:
                raise self._unreached(error) from None
            except ValueError:
                raise HostFailure("rejected", "that address does not answer as a model host") from None
            if not response.is_success:
                raise classify(response.status_code, response.text, secrets=self._secrets)
            entries = found.get("data") if isinstance(found, dict) else found
            entries = [e for e in entries if isinstance(e, dict) and e.get("id")] if isinstance(entries, list) else []
            self._listing = {str(entry["id"]).removeprefix("models/"): entry for entry in entries}
        return self._listing

    async def describe(self, model: str) -> ModelInfo:
        async with self._asking:
            if model not in self._described:
                try:
                    await self.listing()
                except HostFailure as failure:
                    if failure.kind == "passing" and not self._answered:
                        last = replace(self.notebook.about(model).info, unreachable=str(failure))
                        return await self._completed(last, model)
                    self._listing = {}
                self._described[model] = await self._inspected(model)
                self.notebook.learn(model, info=self._described[model])
                # An estimate that is made with no network needs the other model's price too.
                for other in {self.spec.strong, self.spec.fast} - self._described.keys():
                    if (listed := from_listing((self._listing or {}).get(other, {}))).prices:
                        self.notebook.learn(other, info=listed)
        return await self._completed(self._described[model], model)

    async def close(self) -> None:
        await self._sdk.close()

    async def _inspected(self, model: str) -> ModelInfo:
        listed = from_listing((self._listing or {}).get(model, {}))
        # An address with no name of its own and no encryption is most likely the author's own server.
        own = self.spec.server or (
            self.spec.name == "custom" and self.spec.url.startswith("http:") and not listed.window
        )
        found = await inspect(self._http, self._url, model, self.spec.server) if own else None
        return found or replace(listed, local=bool(self.spec.server))

    async def _completed(self, info: ModelInfo, model: str) -> ModelInfo:
        arguments = info, self.spec, model, catalog(self._home).models.get(model)
        return await asyncio.to_thread(completed, *arguments) if self.spec.priced_as else completed(*arguments)

    async def _stream(self, request: Request, body: Json, on_text: Callable[[str], None]) -> Reply:
        arrival, stall, accepted = Arrival(), self._stall(), False
        slow = self._described.get(request.model, ModelInfo()).local
        patience = max(stall, self.spec.queue_seconds) + slow * request.tokens / _SLOW_TOKENS_A_SECOND
        headers = {self.spec.session_header: session_of(request)} if self.spec.session_header else {}

        def take(chunk: Any) -> None:
            if piece := arrival.take(chunk):
                on_text(piece)
            if arrival.error:
                raise classify(None, arrival.error, secrets=self._secrets)

        try:
            # Keep-alive comments would hold off a read timeout for ever, so the gap between chunks is timed here.
            async with asyncio.timeout(patience) as deadline:
                stream = await self._sdk.post(
                    "/chat/completions",
                    cast_to=object,
                    body=body,
                    options={"headers": headers},
                    stream=True,
                    stream_cls=openai.AsyncStream[object],
                )
                accepted = True
                async with stream:
                    if re.search("json|html", stream.response.headers.get("content-type", "")):
                        take(json.loads(await stream.response.aread()))
                    else:
                        async for chunk in stream:
                            take(chunk)
                            # Some servers send an empty first chunk before they have read the prompt.
                            patience = stall if len(arrival.pieces) > 1 or any(arrival.pieces) else patience
                            deadline.reschedule(asyncio.get_running_loop().time() + patience)
            failure = HostFailure("passing", "the reply stopped before its end", usage=None)
        except HostFailure as error:
            failure = error
        except TimeoutError:
            failure = HostFailure("passing", f"nothing came for {patience:.0f} seconds", usage=None)
        except openai.APIStatusError as error:
            failure = classify(error.status_code, error.response.text, error.response.headers, self._secrets)
        except (openai.APIConnectionError, httpx2.HTTPError) as error:
            failure = self._unreached(error.__cause__ or error)
            failure.usage = None if accepted else NOTHING_USED
        except openai.APIError as error:
            failure = classify(None, error.body, secrets=self._secrets)
        except (Malformed, json.JSONDecodeError, UnicodeDecodeError):
            failure = HostFailure("passing", "the reply was not in the chat-completions format")
        text = "".join(arrival.pieces)
        if arrival.finish:
            return Reply(text, arrival.finish, request.model, arrival.usage)
        if text:
            return Reply(text, "broken", request.model, arrival.usage, str(failure))
        failure.usage = arrival.usage or failure.usage
        raise failure

    def _unreached(self, error: BaseException) -> HostFailure:
        place = urlsplit(self.spec.url).netloc.rpartition("@")[2]
        return HostFailure("passing", f"the connection to {place} failed ({str(error) or type(error).__name__})")
