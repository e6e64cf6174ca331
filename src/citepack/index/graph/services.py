"""Guessed edges between files that no import joins, but a route string or a contract does."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from msgspec import Struct

from citepack.index.graph.imports.tree import name_of, nearest
from citepack.index.graph.model import Edge, Node
from citepack.index.graph.routes import RouteString, route, routes_in
from citepack.index.graph.sources import GraphSources
from citepack.index.languages.registry import family_of

CONTRACT_SUFFIXES = (".proto", ".yaml", ".yml", ".json")
_IS_OPENAPI = r"""(?m)(?:^|[{,]\s*"|^\s+")["']?(?:openapi|swagger)["']?\s*:\s*["']?\d"""
_PROTO = r"(?m)^[ \t]*(service|rpc|message|enum)\s+(\w+)"
_OPERATION = r"""\b(operationId)["']?\s*:\s*["']?([\w.-]+)"""
_SCHEMA = r"#/(components/schemas|definitions)/(\w+)"
_PATH = r"""(?m)(?:^[ \t]+["']?|[{,]\s*")(/[^\s"']*?)["']?\s*:(?:\s|\{)"""
_GENERATED_FOR_SERVICE = ("Client", "Stub", "Server", "Servicer", "Grpc")

_MAX_SERVERS = 3  # a route that more files serve than this belongs to none of them
_MAX_MENTIONS = 300  # nor does a word that more files contain say which of them to read
_SPEAKS_RPC = r"(?i)rpc|proto(?!type|col)|pb2?\b|stub|client|\bapi\.|openapi|swagger|request"

_Offers = list[tuple[str, RouteString]]
"""Routes, each with the file that declares it."""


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
    """The names and routes that a protobuf or OpenAPI contract declares."""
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
    """List a name's spellings in generated code. One word, such as `Order`, is too common."""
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


class Services:
    def __init__(self, sources: GraphSources) -> None:
        self._sources = sources
        self._routes: dict[str, list[RouteString]] = {}
        self._alike: dict[str, list[RouteString]] = {}
        self._edges: dict[str, list[Edge]] = {}
        self._used: dict[str, dict[str, tuple[str, ContractName]]] = {}
        self._served: dict[str, _Offers] = {}

    def edges_from(self, path: str) -> list[Edge]:
        if path not in self._edges:
            found = [*self._route_edges(path), *self._contract_edges(path)]
            self._edges[path] = list(dict.fromkeys(found)) if family_of(path) else []
        return self._edges[path]

    def edges_to(self, path: str) -> list[Edge]:
        contract = self.contracts.get(path)
        routes = contract.routes if contract else self._routes_in(path)
        words = {one.word for one in routes if one.served}
        if contract:
            names = contract.names
        else:
            defined = {node.name for node in self._sources.nodes(path)} if self._names else set()
            names = [name for word in defined for _, name in self._names.get(word, [])]
        words.update(spelling for name in names for spelling in name.spellings)
        users = sorted({user for word in words for user in self._code_mentioning(word)})
        served = [one for one in routes if one.served]
        edges = (
            edge
            for user in users
            for edge in (*self._route_edges(user, served), *self._contract_edges(user))
        )
        return list(dict.fromkeys(edge for edge in edges if edge.target.path == path))

    def served_by(self, path: str) -> list[RouteString]:
        """The routes that a file's code serves."""
        if not any(one.served for one in self._like_routes(path)):
            return []
        return [one for one in self._routes_in(path) if one.served]

    def is_served(self, request: RouteString) -> bool:
        """Whether any code outside the tests answers a request."""
        return any(
            self.answers(path, one, request)
            for word in request.words
            for path in self._sources.mentioning(word)
            if not self._sources.is_test(path)
            for one in self.served_by(path)
        )

    def answers(self, server: str, served: RouteString, request: RouteString) -> bool:
        """Whether a file's route answers a request, alone or under its repository's prefixes."""
        if not served.ends(request):
            return False
        rests = (request.below(mount) for _, mount in self.mounts_over(request, server))
        return served.answers(request) or any(
            rest and self.answers(server, served, rest) for rest in rests
        )

    def mounts_over(self, whole: RouteString, server: str) -> Iterator[tuple[str, RouteString]]:
        """Yield the prefixes of a route that a server's repository mounts, with their files."""
        owner = self._sources.snapshot.owner
        for path in self._sources.mentioning(whole.words[0]):
            if owner(path)[0] is owner(server)[0] and not self._sources.is_test(path):
                yield from ((path, one) for one in self.mounts_in(path) if one.begins(whole))

    def mounts_in(self, path: str) -> list[RouteString]:
        if not any(one.is_mount for one in self._like_routes(path)):
            return []
        return [one for one in self._routes_in(path) if one.is_mount]

    def requests_for(self, served: RouteString) -> Iterator[tuple[str, RouteString]]:
        """Yield each request that ends as a route does, with its file."""
        for path in self._sources.mentioning(served.word):
            yield from ((path, one) for one in self._requests(path, [served]))

    def _code_mentioning(self, word: str) -> list[str]:
        paths = [path for path in self._sources.mentioning(word) if family_of(path)]
        return paths if len(paths) <= _MAX_MENTIONS else []

    def _routes_in(self, path: str) -> list[RouteString]:
        if path not in self._routes:
            self._routes[path] = self._like_routes(path) and routes_in(self.code(path))
        return self._routes[path]

    def _like_routes(self, path: str) -> list[RouteString]:
        """Find routes in comments too. That takes no parse, and rules out most files."""
        if path not in self._alike:
            self._alike[path] = routes_in(self._sources.text(path)) if family_of(path) else []
        return self._alike[path]

    def code(self, path: str) -> str:
        from citepack.index.languages.comments import blank_comments  # loads tree-sitter

        return blank_comments(path, self._sources.text(path))

    def _served_with(self, word: str) -> _Offers:
        """Find the served routes with this word, ignoring servers in tests."""
        if word not in self._served:
            self._served[word] = [
                (path, one)
                for path in self._code_mentioning(word)
                if not self._sources.is_test(path)
                for one in self._routes_in(path)
                if one.served and one.word == word
            ]
        return self._served[word]

    def _requests(self, path: str, among: list[RouteString] | None) -> list[RouteString]:
        """A file's requests, or those that end as one of some routes does."""

        def is_wanted(found: RouteString) -> bool:
            is_request = not (found.served or found.is_mount)
            return is_request and (among is None or any(one.ends(found) for one in among))

        if not any(map(is_wanted, self._like_routes(path))):
            return []
        if self._sources.is_test(path) and self.served_by(path):
            return []  # it makes its requests of a server of its own
        return list(filter(is_wanted, self._routes_in(path)))

    def _route_edges(self, path: str, among: list[RouteString] | None = None) -> Iterator[Edge]:
        for request in self._requests(path, among):
            offered = [one for word in request.words for one in self._served_with(word)]
            answering = _answering(offered, request) or [
                (server, one) for server, one in offered if self.answers(server, one, request)
            ]
            handlers = self._own_first(answering, path)
            servers = {server for server, _ in handlers}
            source = self._sources.enclosing(path, request.line)
            if len(servers) <= _MAX_SERVERS and path not in servers:
                for server, one in handlers:  # a path may have one for each HTTP method
                    target = self._sources.enclosing(server, one.line)
                    yield Edge(source, target, "route", request.line, "guessed", one.written)
            for contract, one in self._own_first(_answering(self._contract_routes, request), path):
                yield Edge(source, Node(contract), "contract", request.line, "guessed", one.written)

    def _own_first(self, found: _Offers, client: str) -> _Offers:
        """A repository that has the route itself doesn't mean another's."""
        owner = self._sources.snapshot.owner
        return [(path, one) for path, one in found if owner(path)[0] is owner(client)[0]] or found

    def _contract_edges(self, path: str) -> Iterator[Edge]:
        for word, (contract, name) in self.names_in(path).items():
            if (mention := self._sources.first_mention(path, {word})) is None:
                continue
            line = mention[1]
            source = self._sources.enclosing(path, line)
            yield Edge(source, Node(contract), "contract", line, "guessed", name.written)
            servers = self._implementations(name, contract)
            if len(servers) <= 2 * _MAX_SERVERS and all(one.path != path for one in servers):
                for server in servers:
                    why = f"{name.written} in {contract}"
                    yield Edge(source, server, "contract", line, "guessed", why)

    def names_in(self, path: str) -> dict[str, tuple[str, ContractName]]:
        """Find a file's contract names. One alone counts only if it mentions clients or RPC."""
        if path not in self._used:
            self._used[path] = {}
            words = self._sources.words(path) if self._names and family_of(path) else set()
            shared = sorted(words & self._names.keys())
            counts = Counter(contract for word in shared for contract, _ in self._names[word])
            for word in shared:
                names = dict(self._names[word])
                most = max(counts[contract] for contract in names)
                if most > 1 or re.search(_SPEAKS_RPC, self._sources.text(path)):
                    contract = nearest((one for one in names if counts[one] == most), path)
                    self._used[path][word] = (contract, names[contract])
        return self._used[path]

    def _implementations(self, name: ContractName, contract: str) -> list[Node]:
        return [
            node
            for spelling in (name.spellings if name.is_operation else ())
            for node in self._sources.named(None, spelling)
            if node.kind in ("function", "method")
            and not self._sources.is_test(node.path)
            and (theirs := self.names_in(node.path).get(spelling))
            and self.are_same(theirs[0], contract)
            and theirs[1].written == name.written
        ]

    def are_same(self, contract: str, other: str) -> bool:
        """A client's repository and its server's may each keep a copy of their contract."""
        owner = self._sources.snapshot.owner
        are_apart = owner(contract)[0] is not owner(other)[0]
        return contract == other or (are_apart and name_of(contract) == name_of(other))

    @cached_property
    def contracts(self) -> dict[str, Contract]:
        described = {*self._sources.mentioning("openapi"), *self._sources.mentioning("swagger")}
        paths = {path for path in described if path.endswith(CONTRACT_SUFFIXES)}
        paths.update(path for path in self._sources.files if path.endswith(".proto"))
        read = {path: read_contract(path, self._sources.text(path)) for path in sorted(paths)}
        return {path: contract for path, contract in read.items() if contract}

    @cached_property
    def _contract_routes(self) -> _Offers:
        return [(path, one) for path, found in self.contracts.items() for one in found.routes]

    @cached_property
    def _names(self) -> dict[str, list[tuple[str, ContractName]]]:
        """For each spelling, the contracts that declare it."""
        names: dict[str, list[tuple[str, ContractName]]] = {}
        for path, contract in self.contracts.items():
            for name in contract.names:
                for spelling in name.spellings:
                    names.setdefault(spelling, []).append((path, name))
        return names


def _answering(offered: _Offers, request: RouteString) -> _Offers:
    """The routes that fit best: `/orders/new` is not a case of `/orders/{id}`."""
    fitting = [(path, one) for path, one in offered if one.answers(request)]
    fewest = min((one.segments.count("*") for _, one in fitting), default=0)
    return [(path, one) for path, one in fitting if one.segments.count("*") == fewest]
