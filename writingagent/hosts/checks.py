"""Trying a host before it is relied on, and finding the servers that run on this computer."""

import asyncio
from contextlib import suppress
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace
from pydantic import BaseModel

from ..brain.home import Home
from ..domain.assets import prompt
from .catalog import HostSpec, catalog
from .client import Client
from .meter import Meter
from .protocol import HostFailure, Message, ModelInfo, Request
from .replies import parse, schema_of, visible
from .routes import Route

_ROOM_TO_REASON = 1500
_LOOK_SECONDS = 3


class _Colour(BaseModel):
    colour: Literal["red", "green", "blue"]


class Tried(Struct, frozen=True):
    """`structured` says whether the answer came in the form asked for."""

    info: ModelInfo
    failure: HostFailure | None = None
    structured: bool = False


async def try_model(route: Route, meter: Meter) -> Tried:
    """Ask one tiny structured question. Only an answer proves a key, since some hosts list their models to anyone."""
    info = await route.host.describe(route.model)
    messages = (Message("user", (prompt("host_check"),)),)
    request = Request(route.model, messages, _ROOM_TO_REASON, schema_of(_Colour), step="check", tuning=route.tuning)
    try:
        reply = await meter.exchange("assistant", route, info, request, 1, lambda _: None)
    except HostFailure as failure:
        return Tried(info, failure)
    with suppress(ValueError):
        return Tried(info, structured=bool(parse(visible(reply.text), _Colour)))
    return Tried(info)


async def running_servers(home: Home) -> list[tuple[HostSpec, list[str]]]:
    """Return each local server that answers at one of its addresses, with its models. No key is sent."""

    async def look(spec: HostSpec) -> tuple[HostSpec, list[str]]:
        client = await asyncio.to_thread(Client, spec, "", home, lambda: _LOOK_SECONDS)
        try:
            return spec, list(await asyncio.wait_for(client.listing(), _LOOK_SECONDS))
        except (HostFailure, TimeoutError):
            return spec, []
        finally:
            await client.close()

    servers = [spec for spec in catalog(home).hosts.values() if spec.server and spec.url]
    places = [replace(spec, url=url) for spec in servers for url in (spec.url, *spec.other_urls)]
    return [(spec, models) for spec, models in await asyncio.gather(*map(look, places)) if models]
