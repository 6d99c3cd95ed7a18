"""Talking to a search or image service: its address, its key, its refusals and its cache."""

import asyncio
import re
import time
import tomllib
from collections import defaultdict
from collections.abc import Awaitable, Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import httpx2
import msgspec

from ..brain import files
from ..brain.cache import web_cache
from ..brain.home import Home
from ..domain.addresses import with_path
from ..domain.assets import asset
from ..domain.errors import BadInput, did_you_mean
from ..domain.fingerprints import digest
from ..domain.settings import Settings
from ..hosts.keys import Keys
from .web import Unreachable, Web

T = TypeVar("T")
KEEP_DAYS = 7
_TRIES, _LONGEST_WAIT, _AT_ONCE = 3, 30, 3


class Service(msgspec.Struct, frozen=True):
    title: str
    url: str = ""
    key: str = ""
    keep_days: int = KEEP_DAYS


class Throttled(Unreachable):
    def __init__(self, title: str, wait: float | None = None) -> None:
        super().__init__(f"{title} is refusing searches for now: too many requests, or the plan is used up.")
        self.wait = wait


@cache
def catalogue() -> dict[str, Service]:
    return msgspec.convert(tomllib.loads(asset("research-services.toml").read_text("utf-8")), dict[str, Service])


class Services:
    """A service's address is the author's choice, so it may be private. What the service points to may not."""

    def __init__(self, home: Home, settings: Callable[[], Settings], web: Web | None = None) -> None:
        self.home = home
        self.settings = settings
        self.web = web or Web(settings)
        self._places: defaultdict[str, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(_AT_ONCE))

    def url(self, name: str) -> str:
        own = dict(re.findall(r"([a-z]+)\s*=\s*([^\s,]+)", self.settings().service_urls))
        # A misspelt name would send searches to a public service in place of the author's own.
        for unknown in own.keys() - catalogue().keys():
            raise Unreachable(f"service_urls names {unknown}, which is no service.{did_you_mean(unknown, catalogue())}")
        if not (url := own.get(name) or catalogue()[name].url):
            raise Unreachable(f"{catalogue()[name].title} needs your server's address: set service_urls to {name}=URL.")
        return url.rstrip("/")

    async def key(self, name: str) -> str:
        service = catalogue()[name]
        try:
            key = await asyncio.to_thread(Keys(self.home).get, service.key)
        except BadInput as error:
            raise Unreachable(str(error)) from error
        if not key:
            raise Unreachable(f"{service.title} needs a key. Store it with `keys set {service.key}`.")
        return key

    async def ask(self, name: str, path: str, shape: type[T], seconds: float = 0, **request: Any) -> T:
        """Send a GET, or with `json` a POST, and return the reply in the shape that the service documents."""
        title = catalogue()[name].title
        try:
            url = httpx2.URL(with_path(self.url(name), path)).copy_merge_params(request.pop("params", {}))
            sent = httpx2.Request("POST" if "json" in request else "GET", url, **request)
        except httpx2.InvalidURL:
            raise Unreachable(f"The address given for {name} in service_urls is not valid.") from None
        sent.headers["Accept"] = "application/json"
        reply = await self.web.exchange(sent, title, seconds)
        if reply.status in (429, 503):
            wait = reply.headers.get("retry-after", "")
            raise Throttled(title, float(wait) if wait.isdecimal() else None)
        if reply.status != 200:
            raise Unreachable(f"{title} answered HTTP {reply.status}. {_advice(name, reply.status)}")
        try:
            return msgspec.json.decode(reply.body, type=shape)
        except (msgspec.DecodeError, UnicodeDecodeError):
            raise Unreachable(f"{title} sent a reply that is not in its documented form.") from None

    async def listed(self, name: str, query: str, item: type[T], find: Callable[[], Awaitable[list[T]]]) -> list[T]:
        """Return what `find` finds, from the cache where the service allows, and waiting out a short refusal."""
        key, days = f"{name} {self.url(name)} {query}", catalogue()[name].keep_days
        if known := self.recall(key, list[item], days):
            return known
        async with self._places[name]:
            for attempt in range(1, _TRIES + 1):
                try:
                    known = await find()
                    break
                except Throttled as refusal:
                    wait = 2**attempt * self.settings().fetch_pause if refusal.wait is None else refusal.wait
                    if attempt == _TRIES or wait > _LONGEST_WAIT:
                        raise
                    await asyncio.sleep(wait)
        if known and days:
            self.keep(key, known)
        return known or []

    def recall(self, key: str, kind: type[T], days: int = KEEP_DAYS) -> T | None:
        path = self._path(key)
        if (stamp := files.stamp(path)) and time.time() - stamp[0] / 1e9 >= days * 86_400:
            path.unlink(missing_ok=True)
        return files.load(path, kind)

    def keep(self, key: str, value: object) -> None:
        files.save(self._path(key), value)

    def _path(self, key: str) -> Path:
        return web_cache(self.home) / f"{digest(key)}.json"


def _advice(name: str, status: int) -> str:
    if name == "searxng" and status == 403:
        return "Add json to search.formats in that server's settings."
    if status in (402, 432, 433):
        return "The plan's allowance is used up."
    if status in (401, 403) and (key := catalogue()[name].key):
        return f"It did not accept the key; check {key}."
    return "Try again later, or choose another service."
