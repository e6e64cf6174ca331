"""An operation as a route: its request comes from the query or the body, its result is JSON."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from msgspec import Struct, structs
from starlette.requests import Request
from starlette.responses import Response

from citepack.operations.operation import Operation, client_fields
from citepack.server.errors import as_json
from citepack.server.projects import Projects

ROLE_HEADER = "X-Citepack-Role"
Method = Literal["GET", "POST"]


@dataclass(frozen=True)
class RouteCall:
    """One request, already read."""

    http: Request
    arguments: Any
    """An instance of the route's `accepts`."""
    projects: Projects

    @property
    def role(self) -> str | None:
        typed = self.http.headers.get(ROLE_HEADER, "")
        return typed.encode("latin-1").decode(errors="replace").strip() or None


@dataclass(frozen=True)
class Route:
    """An HTTP route. `get` and `post` make most; make one directly for a stream or download."""

    method: Method
    path: str
    summary: str
    accepts: type[Struct]
    returns: Any
    answer: Callable[[RouteCall], Awaitable[Response]]
    media_types: tuple[str, ...] = ("application/json",)


def get(path: str, operation: Operation[Any, Any], **fixed: object) -> Route:
    return _route("GET", path, operation, fixed)


def post(path: str, operation: Operation[Any, Any], **fixed: object) -> Route:
    """Make a POST route. `fixed` are request fields that the server sets, and a client can't."""
    return _route("POST", path, operation, fixed)


def json_response(result: object) -> Response:
    return Response(as_json(result), media_type="application/json")


def _route(
    method: Method, path: str, operation: Operation[Any, Any], fixed: Mapping[str, object]
) -> Route:
    request, result = operation.types()

    async def answer(call: RouteCall) -> Response:
        asked = request(**structs.asdict(call.arguments), **fixed)
        return json_response(await call.projects.run(operation, asked, call.role))

    summary = (operation.__doc__ or "").partition("\n")[0]
    return Route(method, path, summary, client_fields(request, *fixed), result, answer)
