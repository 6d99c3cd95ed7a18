"""Only the browser that was given this launch's link gets in, and only from the cockpit's own page."""

import secrets
from collections.abc import Awaitable, Callable

from aiohttp import web

ADDRESS = "127.0.0.1"


class Guard:
    def __init__(self, port: int) -> None:
        self.token = secrets.token_urlsafe(32)
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in (ADDRESS, "localhost")}
        # Browsers share cookies between a host's ports.
        self._cookie = f"writingagent-{port}"

    @web.middleware
    async def check(
        self, request: web.Request, handler: Callable[[web.Request], Awaitable[web.StreamResponse]]
    ) -> web.StreamResponse:
        host = request.headers.get("Host", "").lower()
        origin = request.headers.get("Origin")
        if host not in self._hosts:
            raise web.HTTPForbidden(text=f"Writing Agent answers only at {ADDRESS}.")
        if origin != f"http://{host}" and (origin is not None or request.path == "/ws"):
            raise web.HTTPForbidden(text="Writing Agent answers only its own page.")
        if not (self._is_token(request.query.get("token")) or self._is_token(request.cookies.get(self._cookie))):
            raise web.HTTPForbidden(
                text="Open the whole link that `writing-agent web` printed. Each launch has a new one."
            )
        response = await handler(request)
        if request.path == "/":
            response.set_cookie(self._cookie, self.token, httponly=True, samesite="Strict")
        return response

    async def restrict(self, request: web.Request, response: web.StreamResponse) -> None:
        """Have the browser itself refuse anything from elsewhere, and refuse to frame the page."""
        sockets = " ".join(f"ws://{host}" for host in sorted(self._hosts))
        response.headers["Content-Security-Policy"] = (
            f"default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; connect-src {sockets}; "
            "frame-ancestors 'none'; base-uri 'none'"
        )
        response.headers.update(
            {"Referrer-Policy": "no-referrer", "X-Content-Type-Options": "nosniff", "Cache-Control": "no-store"}
        )

    def _is_token(self, given: str | None) -> bool:
        return secrets.compare_digest((given or "").encode(errors="replace"), self.token.encode())
