"""textual-serve's server, with a guard, our own page, and one cockpit for every connection."""

import asyncio
import socket
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from urllib.parse import quote

import aiohttp_jinja2
from aiohttp import web
from textual_serve.server import Server, to_int

from ..domain.assets import asset
from ..domain.errors import BadInput
from .guard import ADDRESS, Guard
from .process import CockpitProcess

_LARGEST_SCREEN = 1000


class _CockpitServer(Server):
    def __init__(self, port: int, words: Sequence[str], environment: Mapping[str, str]) -> None:
        super().__init__("", ADDRESS, port, templates_path=asset("web"))
        self.guard = Guard(port)
        self._cockpit = CockpitProcess(words, environment, self.download_manager)
        self._attaching = asyncio.Lock()

    async def application(self) -> web.Application:
        app = await self._make_app()
        app.router.add_get("/page.js", self._script)
        app.middlewares.append(self.guard.check)
        app.on_response_prepare.extend([self.guard.restrict, self._name_download])
        return app

    async def on_startup(self, app: web.Application) -> None:
        """The command announces the link, so the library's banner is left out."""

    async def on_shutdown(self, app: web.Application) -> None:
        await self._cockpit.end()

    async def handle_index(self, request: web.Request) -> web.Response:  # pyright: ignore[reportIncompatibleVariableOverride]
        size = to_int(request.query.get("fontsize", ""), 16)
        values = {"app_websocket_url": f"ws://{request.host}/ws", "font_size": size}
        return aiohttp_jinja2.render_template("index.html", request, values)

    async def handle_websocket(self, request: web.Request) -> web.WebSocketResponse:
        page = web.WebSocketResponse(heartbeat=15, timeout=2)
        await page.prepare(request)
        width, height = (
            min(max(1, to_int(request.query.get(name, ""), usual)), _LARGEST_SCREEN)
            for name, usual in (("width", 80), ("height", 24))
        )
        async with self._attaching:
            await self._cockpit.attach(page, width, height)
        await self._process_messages(page, self._cockpit)
        return page

    async def _script(self, request: web.Request) -> web.Response:
        return web.Response(body=asset("web", "page.js").read_bytes(), content_type="text/javascript")

    async def _name_download(self, request: web.Request, response: web.StreamResponse) -> None:
        """The library gives the name bare, which breaks on spaces and on other scripts."""
        if name := response.headers.get("Content-Disposition", "").partition("filename=")[2]:
            response.headers["Content-Disposition"] = f"attachment; filename*=UTF-8''{quote(name, safe='')}"


@asynccontextmanager
async def serving(port: int, words: Sequence[str], environment: Mapping[str, str]) -> AsyncIterator[str]:
    """Serve the cockpit, started with the given options, and yield the link to it. Port 0 is any free one."""
    try:
        listener = socket.create_server((ADDRESS, port))
    except (OSError, OverflowError) as error:
        raise BadInput(f"Port {port} cannot be used ({error}). Leave out --port to take a free one.") from error
    with listener:
        server = _CockpitServer(listener.getsockname()[1], words, environment)
        runner = web.AppRunner(await server.application(), access_log=None, shutdown_timeout=2)
        await runner.setup()
        try:
            await web.SockSite(runner, listener).start()
            yield f"{server.public_url}/?token={server.guard.token}"
        finally:
            await runner.cleanup()
