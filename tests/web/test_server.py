import asyncio
import socket
from urllib.parse import unquote

import aiohttp
import pytest

from writingagent.domain.errors import BadInput
from writingagent.web.server import serving


@pytest.fixture
async def site(writer):
    writer.book("The gulls were late.")
    async with serving(0, [], writer.environment) as link:
        jar = aiohttp.CookieJar(unsafe=True)
        async with aiohttp.ClientSession(cookie_jar=jar) as http:
            yield http, link, link.partition("/?")[0]


async def status(http, url, **headers):
    async with http.get(url, headers=headers) as response:
        return response.status


async def drawn_until(page, words):
    drawn = b""
    async with asyncio.timeout(90):
        while words.encode() not in drawn:
            message = await page.receive()
            assert message.type in (aiohttp.WSMsgType.BINARY, aiohttp.WSMsgType.TEXT), drawn[-500:]
            drawn += message.data if isinstance(message.data, bytes) else message.data.encode()
    return message.data


@pytest.mark.parametrize(
    "path", ["/", "/?token=", "/?token=wrong", "/?token=é", "/static/js/textual.js", "/download/x"]
)
async def test_nothing_is_served_without_the_token(site, path):
    http, _, origin = site
    assert await status(http, origin + path) == 403


async def test_the_link_lets_a_browser_in_and_the_page_names_no_other_site(site):
    http, link, origin = site
    async with http.get(link) as response:
        page, policy = await response.text(), response.headers["Content-Security-Policy"]
    assert "textual.js" in page and "http" not in page and policy.startswith("default-src 'self'")
    assert [await status(http, origin + path) for path in ("/", "/page.js", "/static/js/textual.js")] == [200] * 3


async def test_a_foreign_host_or_origin_is_refused_even_with_the_token(site):
    http, link, origin = site
    assert await status(http, link) == 200
    assert await status(http, link, Host=f"rebound.invalid:{origin.rpartition(':')[2]}") == 403
    assert await status(http, link, Origin="http://other.invalid") == 403
    for foreign in ("http://other.invalid", "http://127.0.0.1:1", "null", None):
        with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
            await http.ws_connect(f"{origin}/ws", origin=foreign)


async def test_a_socket_without_the_token_is_refused(site):
    http, _, origin = site
    with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
        await http.ws_connect(f"{origin}/ws", origin=origin)


async def test_a_reloaded_page_finds_the_cockpit_as_it_was_and_gets_its_export(site, tmp_path):
    http, link, origin = site
    await status(http, link)
    async with http.ws_connect(f"{origin}/ws?width=200&height=30", origin=origin) as page:
        await drawn_until(page, "gulls")
        await page.send_json(["focus"])
        await page.send_json(["stdin", f':export md --output "{tmp_path / "Моя книга.md"}"'])
        await drawn_until(page, "книга")
    async with http.ws_connect(f"{origin}/ws?width=200&height=30", origin=origin) as page:
        await drawn_until(page, "книга")
        await page.send_json(["stdin", "\r"])
        key = (await drawn_until(page, "deliver_file_start")).split('"')[3]
        async with http.get(f"{origin}/download/{key}") as download:
            assert "The gulls were late." in await download.text("utf-8")
            assert unquote(download.headers["Content-Disposition"]).endswith("Моя книга.md")


async def test_a_port_in_use_is_explained(writer):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(BadInput, match="Leave out --port"):
        await writer.do("web", port=taken.getsockname()[1])
