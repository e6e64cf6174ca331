"""The names and routes that a protobuf or OpenAPI contract declares."""

import re

from msgspec import Struct

from citepack.index.graph.routes import RouteString, route

_IS_OPENAPI = r"""(?m)(?:^|[{,]\s*"|^\s+")["']?(?:openapi|swagger)["']?\s*:\s*["']?\d"""
_PROTO = r"(?m)^[ \t]*(service|rpc|message|enum)\s+(\w+)"
_OPERATION = r"""\b(operationId)["']?\s*:\s*["']?([\w.-]+)"""
_SCHEMA = r"#/(components/schemas|definitions)/(\w+)"
_PATH = r"""(?m)(?:^[ \t]+["']?|[{,]\s*")(/[^\s"']*?)["']?\s*:(?:\s|\{)"""
_GENERATED_FOR_SERVICE = ("Client", "Stub", "Server", "Servicer", "Grpc")


class ContractName(Struct, frozen=True):
    written: str
    line: int
    is_operation: bool
    spellings: tuple[str, ...]
    """As generated code would spell it in each language."""


class Contract(Struct, frozen=True):
    names: list[ContractName]
    routes: list[RouteString]


def read_contract(path: str, text: str) -> Contract | None:
    if path.endswith(".proto"):
        patterns, routes = [_PROTO], []
    elif re.search(_IS_OPENAPI, text):
        patterns = [_OPERATION, _SCHEMA]
        routes = [
            route(match[1], text.count("\n", 0, match.start(1)) + 1, served=True)
            for match in re.finditer(_PATH, text)
        ]
    else:
        return None
    names: dict[str, ContractName] = {}
    for match in (match for pattern in patterns for match in re.finditer(pattern, text)):
        kind, written = match.groups()
        if written not in names and (spellings := _spellings(kind, written)):
            line = text.count("\n", 0, match.start(2)) + 1
            names[written] = ContractName(written, line, kind in ("rpc", "operationId"), spellings)
    return Contract(list(names.values()), [one for one in routes if one])


def _spellings(kind: str, written: str) -> tuple[str, ...]:
    """A single word, such as `Order`, is everywhere and so is left out."""
    if kind == "service":
        return tuple(written + suffix for suffix in _GENERATED_FOR_SERVICE)
    words = [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z0-9]+", written)]
    if len(words) < 2:
        return ()
    if kind not in ("rpc", "operationId"):
        return (written,)
    pascal = "".join(map(str.capitalize, words))
    return tuple(
        dict.fromkeys((written, pascal, words[0] + pascal[len(words[0]) :], "_".join(words)))
    )
