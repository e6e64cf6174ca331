"""Gathering the routes into an application, and serving it."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import cache
from socket import socket

import uvicorn
from fastapi import FastAPI
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp

from citepack.areas import AREAS
from citepack.core.errors import CitepackError, from_os_error
from citepack.server.access import AccessControl
from citepack.server.errors import UNEXPECTED, HttpError, error_response
from citepack.server.listener import Listener
from citepack.server.openapi import describe
from citepack.server.projects import Projects
from citepack.server.request_parsing import read_arguments
from citepack.server.routes import assistant, changes, evidence, knowledge
from citepack.server.routing import Route, RouteCall, json_response

_METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "TRACE", "QUERY"]
_SECONDS_TO_FINISH = 5
MAX_MESSAGE_BYTES = 80_000_000
"""The most that a page can send at once over its WebSocket."""


def find_routes() -> tuple[list[Route], dict[str, CitepackError]]:
    """List every route, and by route prefix the error of each area whose extra is missing."""
    routes = [*assistant.routes(), *changes.routes(), *evidence.routes(), *knowledge.routes()]
    missing = {}
    for area in AREAS:
        try:
            routes += area.load("routes:routes")()
        except CitepackError as error:
            missing[area.route_prefix] = error
    return routes, missing


def create_app(projects: Projects) -> FastAPI:
    # FastAPI's own documentation pages load their scripts from a CDN.
    app = FastAPI(openapi_url=None)
    routes, missing = find_routes()
    description = cache(lambda: describe(routes))

    async def unrouted(request: Request) -> Response:
        path = request.scope["path"]
        if allowed := ", ".join(route.method for route in routes if route.path == path):
            wrong = HttpError(405, "bad_method", f"{path} takes {allowed}.")
            response = error_response(request, wrong)
            response.headers["Allow"] = allowed
            return response
        unknown = HttpError(404, "no_such_route", f"There is no {path}.", hint="See /openapi.json.")
        return error_response(request, missing.get(path.split("/")[2], unknown))

    for route in routes:
        app.add_route(route.path, _endpoint(route, projects), [route.method])
    app.add_route("/api/{rest:path}", unrouted, _METHODS)
    app.add_route("/openapi.json", lambda _: json_response(description()))
    app.add_exception_handler(Exception, lambda request, _: error_response(request, UNEXPECTED))
    return app


def serve(app: ASGIApp, listener: Listener, projects: Projects) -> None:
    """Serve until interrupted. There is no access log, since a URL may contain the token."""
    config = uvicorn.Config(
        AccessControl(app, listener),
        log_level="warning",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        ws_max_size=MAX_MESSAGE_BYTES,
        timeout_graceful_shutdown=_SECONDS_TO_FINISH,
    )

    class Server(uvicorn.Server):
        async def shutdown(self, sockets: list[socket] | None = None) -> None:
            projects.cancel_tasks()
            await super().shutdown(sockets)

    with suppress(KeyboardInterrupt):
        Server(config).run([listener.socket])


def _endpoint(route: Route, projects: Projects) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        try:
            arguments = await read_arguments(request, route.accepts)
            return await route.answer(RouteCall(request, arguments, projects))
        except ClientDisconnect:
            return Response(status_code=400)
        except CitepackError as error:
            return error_response(request, error)
        except OSError as error:
            return error_response(request, from_os_error(error))

    return endpoint
