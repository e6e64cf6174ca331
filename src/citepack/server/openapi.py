"""The OpenAPI description, from the routes' own types."""

import re
from collections.abc import Sequence
from types import UnionType
from typing import Any, get_args

import msgspec

from citepack.core.errors import ErrorReport
from citepack.core.version import __version__
from citepack.server.errors import DIAGNOSTICS_HEADER, Detail
from citepack.server.routing import ROLE_HEADER, Route

Json = dict[str, Any]
Error = Detail | ErrorReport
_HEADERS: list[Json] = [
    {
        "name": DIAGNOSTICS_HEADER,
        "in": "header",
        "description": "With `structured`, an error is an ErrorReport rather than a Detail.",
        "schema": {"type": "string", "enum": ["structured"]},
    },
    {
        "name": ROLE_HEADER,
        "in": "header",
        "description": "Act in this role, as `--role` does.",
        "schema": {"type": "string"},
    },
]


def describe(routes: Sequence[Route]) -> Json:
    wanted = [Error, *(kind for route in routes for kind in (route.accepts, route.returns))]
    types = [*dict.fromkeys(member for kind in wanted for member in _members(kind))]
    made, schemas = msgspec.json.schema_components(
        types,
        schema_hook=lambda _: {"description": "Any JSON"},
        ref_template="#/components/schemas/{name}",
    )

    def schema_of(kind: object) -> Json:
        choices = [made[types.index(member)] for member in _members(kind)]
        return {"anyOf": choices} if choices[1:] else choices[0]

    failure = {
        "description": "An error",
        "content": {"application/json": {"schema": schema_of(Error)}},
    }
    paths: dict[str, Json] = {}
    for route in routes:
        accepts, returns = schema_of(route.accepts), schema_of(route.returns)
        content = {m: {"schema": returns} if m.endswith("json") else {} for m in route.media_types}
        entry: Json = {
            "operationId": "_".join([route.method.lower(), *re.findall(r"\w+", route.path)[1:]]),
            "summary": route.summary,
            "tags": [route.path.split("/")[2]],
            "parameters": _HEADERS,
            "responses": {"200": {"description": "Done", "content": content}, "default": failure},
        }
        if route.method == "POST":
            entry["requestBody"] = {"content": {"application/json": {"schema": accepts}}}
        else:
            entry["parameters"] = _query(schemas[accepts["$ref"].rpartition("/")[2]]) + _HEADERS
        paths.setdefault(route.path, {})[route.method.lower()] = entry
    return {
        "openapi": "3.1.0",
        "info": {"title": "citepack", "version": __version__},
        "paths": paths,
        "security": [{"token": []}],
        "components": {
            "schemas": schemas,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _members(kind: object) -> tuple[object, ...]:
    """Split a union, since msgspec describes a union of Structs only when they are tagged."""
    return get_args(kind) if isinstance(kind, UnionType) else (kind,)


def _query(schema: Json) -> list[Json]:
    return [
        {"name": name, "in": "query", "required": name in schema["required"], "schema": shape}
        for name, shape in schema["properties"].items()
    ]
