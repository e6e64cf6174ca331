"""Reading a request's query or body into its Struct."""

from collections.abc import Iterator
from itertools import islice
from typing import get_origin, get_type_hints

import msgspec
from msgspec import Struct
from starlette.requests import Request

from citepack.core.text import decode
from citepack.server.errors import HttpError

MAX_BODY_BYTES = 32 * 1024 * 1024
_MAX_VALUES = 500_000
_MAX_INTEGER = 2**53


async def read_arguments(request: Request, shape: type[Struct]) -> Struct:
    try:
        if request.method == "POST":
            arguments = msgspec.json.decode(await _body(request) or "{}", type=shape)
        else:
            arguments = msgspec.convert(_query(request, shape), shape, strict=False)
        values = list(islice(_leaves(msgspec.to_builtins(arguments)), _MAX_VALUES + 1))
    except (msgspec.DecodeError, RecursionError) as error:
        fields = ", ".join(shape.__struct_fields__)
        hint = f"Its fields are {fields}." if fields else "It has no fields."
        raise _unusable(str(error), hint) from error
    if len(values) > _MAX_VALUES:  # going through more would hold up every other request
        raise HttpError(413, "body_too_large", f"The body holds over {_MAX_VALUES:,} values.")
    # Neither can reach an operation from a command line, and git and SQLite take neither.
    if any(isinstance(value, str) and "\0" in value for value in values):
        raise _unusable("it holds a NUL character")
    if any(isinstance(value, int) and abs(value) > _MAX_INTEGER for value in values):
        raise _unusable(f"it holds a number beyond {_MAX_INTEGER:,}")
    return arguments


def _unusable(cause: str, hint: str | None = None) -> HttpError:
    return HttpError(422, "bad_request", f"The request can't be used: {cause}.", hint=hint)


async def _body(request: Request) -> str:
    data = bytearray()
    async for piece in request.stream():
        data += piece
        if len(data) > MAX_BODY_BYTES:
            message = f"The body is over the limit of {MAX_BODY_BYTES:,} bytes."
            raise HttpError(413, "body_too_large", message)
    decoded = decode(bytes(data))
    # Guessing at a legacy encoding could put wrong characters into a proposal.
    if decoded is None or not decoded.encoding.startswith("utf"):
        raise _unusable("its body isn't UTF-8")
    return decoded.text.strip()


def _query(request: Request, shape: type[Struct]) -> dict[str, str | list[str]]:
    types = get_type_hints(shape)  # without `Annotated`, which would hide a list
    lists = {name for name, hint in types.items() if hasattr(get_origin(hint), "__iter__")}
    query = request.query_params
    return {
        name: query.getlist(name) if name in lists else query[name]
        for name in query
        if name != "token"
    }


def _leaves(value: object) -> Iterator[object]:
    if isinstance(value, dict | list | tuple):
        for inner in value.items() if isinstance(value, dict) else value:
            yield from _leaves(inner)
    else:
        yield value
