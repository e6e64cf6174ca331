"""Middleware that checks each request's host, origin and token, and sets security headers."""

import re

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from citepack.server.errors import HttpError, error_response
from citepack.server.listener import Listener

# Any port will do, since a tunnel may change it. It is the name that stops DNS rebinding.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:[0-9]{1,5})?", re.IGNORECASE)
_POLICY = (
    "default-src 'self'; img-src 'self' data: blob:; style-src 'self' 'unsafe-inline'; "
    # NiceGUI starts from an inline script, and evaluates its event handlers.
    "script-src 'self' 'unsafe-inline' 'unsafe-eval'; "
    "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_LOCKED_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Open the studio again · citepack</title>
<main style="max-width: 34em; margin: 18vh auto; padding: 0 1em; font: 16px/1.6 system-ui">
<h1 style="font-size: 1.4em">This tab needs the studio's new address</h1>
<p>The studio has been restarted, or this address is incomplete. Each start has an address of its
own, so that only you can use it.</p>
<p>Open the address that <code>citepack studio</code> printed in its terminal. What you had typed
is kept. After that, you can also <a href="">continue in this tab</a>.</p>
</main>
</html>
"""


class AccessControl:
    def __init__(self, app: ASGIApp, listener: Listener) -> None:
        self._app = app
        self._listener = listener
        # Browsers keep cookies by host alone, and two studios must not overwrite each other's.
        self._cookie = f"citepack_{listener.port}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        connection, by_url = HTTPConnection(scope), False

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
                if by_url:
                    cookie = f"{self._cookie}={self._listener.token}"
                    headers.append("Set-Cookie", f"{cookie}; Path=/; HttpOnly; SameSite=Strict")
            await send(message)

        try:
            _check_host_and_origin(connection)
            offered = connection.query_params.get("token", "")
            by_url = self._listener.is_token(offered) or self._listener.spend_ticket(offered)
            if not by_url:
                self._check_token(connection)
        except HttpError as refusal:
            if scope["type"] == "websocket":
                return await send({"type": "websocket.close", "code": 1008})
            answer = _refusal_response(connection, refusal)
            return await answer(scope, receive, send_with_headers)
        return await self._app(scope, receive, send_with_headers)

    def _check_token(self, connection: HTTPConnection) -> None:
        scheme, _, bearer = connection.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and self._listener.is_token(bearer.strip()):
            return
        if not self._listener.is_token(connection.cookies.get(self._cookie, "")):
            raise HttpError(
                401,
                "token_required",
                "This needs the token of this launch.",
                hint="Open the URL that `citepack studio` printed, or send its token as a bearer.",
            )
        # A page on another local port is "same-site": the browser adds our cookie to its
        # requests, and for an image or a link it names no origin.
        if connection.headers.get("sec-fetch-site", "none") not in ("same-origin", "none"):
            raise _foreign_origin()


def _refusal_response(connection: HTTPConnection, refusal: HttpError) -> Response:
    """Answer a browser's tab that lacks the token with a page, and all else with JSON."""
    is_api = connection.scope["path"].startswith(("/api/", "/openapi.json"))
    if refusal.status == 401 and not is_api and "text/html" in connection.headers.get("accept", ""):
        return HTMLResponse(_LOCKED_PAGE, 401, {"WWW-Authenticate": "Bearer"})
    return error_response(connection, refusal)


def _check_host_and_origin(connection: HTTPConnection) -> None:
    host = connection.headers.get("host", "")
    if not _LOOPBACK.fullmatch(host):
        raise HttpError(403, "foreign_host", "This server answers only as 127.0.0.1 or localhost.")
    origin = connection.headers.get("origin")
    if origin is not None and origin.lower() != f"http://{host.lower()}":
        raise _foreign_origin()


def _foreign_origin() -> HttpError:
    return HttpError(
        403, "foreign_origin", "This server takes no requests from other sites' pages."
    )
