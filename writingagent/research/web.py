"""Fetching what someone else pointed to: public addresses only, politely, and within limits."""

import asyncio
import socket
import ssl
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from functools import cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx2
from msgspec import Struct
from protego import Protego

from .. import __version__
from ..domain.addresses import without_login
from ..domain.errors import WritingAgentError
from ..domain.settings import Settings
from ..hosts.logs import mask_logged_addresses

AGENT = f"WritingAgent/{__version__} (research for an author; obeys robots.txt)"
MOST_BYTES = 10 * 2**20
SECONDS = 20.0
_MOST_REDIRECTS = 5
_LONGEST_DELAY = 10
_NAT64, _GLOBAL_UNICAST = ip_network("64:ff9b::/96"), ip_network("2000::/3")

Resolver = Callable[[str, int], Awaitable[list[str]]]

mask_logged_addresses()


class Unreachable(WritingAgentError):
    """A page or a service gave nothing usable. The message never holds a key."""


class NotPublic(Unreachable):
    """The address is not one that a stranger may send this machine to."""


class Fetched(Struct, frozen=True):
    url: str
    status: int
    headers: httpx2.Headers
    body: bytes


async def system_resolver(host: str, port: int) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
    return [str(address[0]) for *_, address in found]


def is_public(address: str) -> bool:
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        inner = IPv4Address(ip.packed[-4:]) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour
        return is_public(str(inner)) if inner else ip.is_global and ip in _GLOBAL_UNICAST
    return ip.is_global and not ip.is_multicast


@cache
def _tls() -> ssl.SSLContext:
    return httpx2.create_ssl_context()


class Web:
    def __init__(
        self,
        settings: Callable[[], Settings],
        resolve: Resolver = system_resolver,
        transport: httpx2.AsyncBaseTransport | None = None,
    ) -> None:
        self._settings, self._resolve, self._transport = settings, resolve, transport
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._last: dict[str, float] = {}
        self._robots: dict[tuple[str, bytes], Protego] = {}

    async def get(self, url: str, *, robots: bool = True, own: bool = False) -> Fetched:
        """Fetch a page. Every address on the way is checked, and so is each site's robots.txt.

        Only the author's `own` address may hold a name and password, and they go to that site alone.
        """
        login = _login(url) if own else b""
        target = first = _parsed(without_login(url) if own else url)
        for _ in range(_MOST_REDIRECTS + 1):
            rules = await self._rules(target) if robots else Protego.parse("")
            if not rules.can_fetch(str(target), AGENT):
                raise Unreachable(f"{target.host} does not let programs read that page (robots.txt).")
            same_site = (target.scheme, target.netloc) == (first.scheme, first.netloc)
            reply = await self._visit(target, rules.crawl_delay(AGENT) or 0, login if same_site else b"")
            if reply.status not in (301, 302, 303, 307, 308) or "location" not in reply.headers:
                return reply
            target = _parsed(reply.headers["location"], target)
        raise Unreachable(f"The page redirects more than {_MOST_REDIRECTS} times.")

    async def exchange(self, request: httpx2.Request, name: str, seconds: float = 0) -> Fetched:
        """Send one request as it is, following no redirect. A fresh client keeps no cookies and reuses no socket."""
        request.headers.update({"User-Agent": AGENT, "Accept-Encoding": "identity"})
        seconds, body = seconds or SECONDS, bytearray()
        try:
            async with (
                asyncio.timeout(seconds),
                httpx2.AsyncClient(verify=_tls(), transport=self._transport, timeout=None) as client,
            ):
                response = await client.send(request, stream=True)
                async for chunk in response.aiter_bytes():
                    body += chunk
                    if len(body) > MOST_BYTES:
                        raise Unreachable(f"{name} sent more than the limit of {MOST_BYTES >> 20} MB.")
        except TimeoutError:
            raise Unreachable(f"{name} did not answer within {seconds:g} seconds.") from None
        except (httpx2.HTTPError, httpx2.InvalidURL, OSError) as error:
            raise Unreachable(f"{name} could not be reached ({type(error).__name__}).") from None
        return Fetched(str(request.url), response.status_code, response.headers, bytes(body))

    async def _visit(self, url: httpx2.URL, delay: float, login: bytes) -> Fetched:
        if delay > _LONGEST_DELAY:
            raise Unreachable(f"{url.host} asks programs to wait {delay:g} seconds between pages, so it is left alone.")
        address = await self._address(url)
        async with self._turns[url.host]:
            if url.host in self._last:
                await asyncio.sleep(self._last[url.host] + max(delay, self._settings().fetch_pause) - time.monotonic())
            self._last[url.host] = time.monotonic()
        # The connection goes to the address that was checked, so a second look-up cannot swap it.
        request = httpx2.Request(
            "GET",
            url.copy_with(host=address, userinfo=login),
            headers={"Host": url.netloc.decode()},
            extensions={"sni_hostname": url.raw_host.decode()},
        )
        reply = await self.exchange(request, url.host)
        return Fetched(str(url), reply.status, reply.headers, reply.body)

    async def _address(self, url: httpx2.URL) -> str:
        port = url.port or (443 if url.scheme == "https" else 80)
        try:
            addresses = await asyncio.wait_for(self._resolve(url.raw_host.decode(), port), SECONDS)
        except (OSError, UnicodeError):
            raise Unreachable(f"{url.host} was not found. Check the address and your connection.") from None
        trusted = {url.host, f"{url.host}:{port}"} & set(
            self._settings().trusted_hosts.lower().replace(",", " ").split()
        )
        if not trusted and not all(map(is_public, addresses)):
            raise NotPublic(
                f"{url.host} is not a public address. If it is yours, add {url.host}:{port} to trusted_hosts."
            )
        return min(addresses, key=lambda address: ":" in address)

    async def _rules(self, url: httpx2.URL) -> Protego:
        """As RFC 9309 has it: a missing file allows everything, and a failing server nothing."""
        site = url.scheme, url.netloc
        async with self._turns[f"robots of {site}"]:
            if site not in self._robots:
                reply = await self.get(str(url.join("/robots.txt")), robots=False)
                if reply.status >= 500 or reply.status == 429:
                    raise Unreachable(f"{url.host} is failing (HTTP {reply.status} for its robots.txt).")
                text = reply.body[: 2**19].decode("utf-8-sig", "replace") if reply.status == 200 else ""
                self._robots[site] = Protego.parse(text)
        return self._robots[site]


def _login(url: str) -> bytes:
    try:
        return httpx2.URL(url).userinfo
    except (httpx2.InvalidURL, ValueError):
        raise NotPublic("That address cannot be read. In a password, write / as %2F, # as %23 and ? as %3F.") from None


def _parsed(url: str, base: httpx2.URL | None = None) -> httpx2.URL:
    try:
        parsed = base.join(url) if base else httpx2.URL(url)
        if (
            parsed.scheme in ("http", "https")
            and parsed.host
            and not parsed.userinfo
            and 0 < (parsed.port or 80) < 2**16
        ):
            return parsed
    except (httpx2.InvalidURL, ValueError):
        pass
    raise NotPublic("That is not a plain http or https address.")
