"""Calls, read from the live files when asked for and tied to the definitions that they mean."""

import re
from collections.abc import Iterator

from msgspec import Struct, structs

from citepack.index.graph.heuristic_calls import Guesser
from citepack.index.graph.imports.tree import shared_depth
from citepack.index.graph.language_groups import family_of
from citepack.index.graph.model import Edge, Node
from citepack.index.graph.scopes import TYPES, Meaning, Scopes
from citepack.index.graph.sources import GraphSources
from citepack.index.languages.outline import Call, Import

MAX_GUESSES = 3
"""A call that could mean more definitions than this says little about any one of them."""
MAX_CHARS_PARSED = 5_000_000
"""For one name's callers: a few seconds."""

_SELF = ("self", "this", "cls", "Self", "$this", "static")
_CONSTRUCTORS = ("__init__", "constructor", "initialize", "__construct")


def _is_constructor(node: Node) -> bool:
    return node.name in (*_CONSTRUCTORS, node.owner.rpartition(".")[2])


def runs_with(inner: Node, outer: Node) -> bool:
    """Making an object runs its constructor, but not its other methods."""
    return outer.kind not in TYPES or inner == outer or _is_constructor(inner)


class Callers(Struct):
    edges: list[Edge]
    files_left: int = 0
    """Files that mention the name, but were over the limit."""
    untied: int = 0
    """Calls of a method by this name on something whose type we can't tell."""


class Calls:
    def __init__(self, sources: GraphSources) -> None:
        self._sources = sources
        self.scopes = Scopes(sources)
        self._guesser = Guesser(sources, self.scopes)

    def made_in(self, path: str) -> Iterator[Edge]:
        for call in self._sources.calls(path):
            yield from self._edges(path, call, MAX_GUESSES)

    def made_by(self, node: Node) -> list[Edge]:
        first, last = self._sources.extent(node)
        calls = (call for call in self._sources.calls(node.path) if first <= call.line <= last)
        return [edge for call in calls for edge in self._edges(node.path, call, MAX_GUESSES)]

    def made_to(self, target: Node) -> Callers:
        """Weak guesses are kept too: whoever asks for callers wants none missed."""
        wanted = {target}
        if _is_constructor(target):
            wanted |= {owner for owner, _ in self.scopes.owner_of(target)}
        spellings = self._spellings(wanted)
        sources = self._sources
        near = {target.path, *sources.importers(target.path)}
        paths = sorted(
            spellings,
            key=lambda path: (
                path not in near,
                sources.is_test(path),
                -shared_depth(path, target.path),
                path,
            ),
        )
        found, chars = Callers([]), 0
        for path in paths:
            chars += len(sources.text(path))
            if chars > MAX_CHARS_PARSED:
                found.files_left += 1
                continue
            for call in sources.calls(path):
                if call.name in spellings[path]:
                    edges = self._edges(path, call, None)
                    found.untied += bool(target.owner and call.receiver and not edges)
                    found.edges += self._reaching(target, wanted, edges, call)
        return found

    def _reaching(
        self, target: Node, wanted: set[Node], edges: list[Edge], call: Call
    ) -> list[Edge]:
        """A call of an inherited or an interface's method may arrive at the target as well."""
        for edge in edges:
            if edge.target in wanted:
                return [structs.replace(edge, target=target)]
        for edge in edges:
            if self._overrides(target, edge.target) and not self._is_super(edge.source, call):
                why = f"through {edge.target.symbol}"
                return [structs.replace(edge, target=target, confidence="guessed", why=why)]
        return []

    def _overrides(self, method: Node, other: Node) -> bool:
        if (
            not (method.owner and other.owner)
            or method.name != other.name
            or _is_constructor(method)
        ):
            return False
        theirs = {owner for owner, _ in self.scopes.owner_of(other)}
        if family_of(method.path) in ("go", "rust"):
            signatures = " ".join(map(self._sources.signature, theirs))
            return re.search(r"\b(?:interface|trait)\b", signatures) is not None
        return any(
            base in theirs and base != owner
            for owner, _ in self.scopes.owner_of(method)
            for base, _ in self.scopes.lineage(owner)
        )

    def _spellings(self, targets: set[Node]) -> dict[str, set[str]]:
        """The files that may call the targets, and the names that they would use."""
        spellings: dict[str, set[str]] = {}
        for target in targets:
            family = family_of(target.path)
            names, waiting = {target.name}, [target.name]
            while waiting:
                name = waiting.pop()
                for path in self._sources.mentioning(name):
                    if family_of(path) != family:
                        continue
                    aliases = self._aliases(path, name, target)
                    waiting += aliases - names
                    names |= aliases
                    if self._may_call(path, name):
                        spellings.setdefault(path, set()).add(name)
        return spellings

    def _aliases(self, path: str, name: str, target: Node) -> set[str]:
        """Other names under which this file, or one that imports it, knows the target."""
        users = [path]
        if family_of(path) == "javascript" and not target.owner:
            users += self._sources.importers(path)  # a default export is imported by any name
        return {
            local
            for user in users
            for edge in self._sources.imports(user).edges
            for original, local in edge.names
            if local not in ("", "*", "default", name)
            and (original.endswith(name) or user != path)
            and any(node == target for node, _ in self._called(self.scopes.through(edge, original)))
        }

    def _may_call(self, path: str, name: str) -> bool:
        """Looking at the text is far cheaper than parsing it."""
        text = self._sources.text(path)
        if family_of(path) in ("python", "go"):
            return (
                re.search(rf"{re.escape(name)}\s*[(\[{{]|@[\w.]*{re.escape(name)}", text)
                is not None
            )
        return name in text

    def _edges(self, path: str, call: Call, max_guesses: int | None) -> list[Edge]:
        inside = self._sources.enclosing(path, call.line)
        if meaning := self._called(self._resolve(inside, call)):
            return [Edge(inside, node, "calls", call.line, sure) for node, sure in meaning]
        guesses, why = self._guesser.guess(inside, call)
        count = len({(node.path, node.symbol) for node in guesses})
        if max_guesses and count > max_guesses:
            return []
        return [
            Edge(inside, node, "calls", call.line, "guessed", why, rivals=count - 1)
            for node in guesses
        ]

    def _called(self, meaning: Meaning) -> Meaning:
        """To call a CommonJS module is to call what it exports."""
        called: Meaning = []
        for one in meaning:
            called += [one] if one[0].symbol else self.scopes.members([one], ["default"])
        return [one for one in called if one[0].symbol]

    def _resolve(self, inside: Node, call: Call) -> Meaning:
        parts = [*filter(None, call.receiver.replace("::", ".").split(".")), call.name]
        if self._is_super(inside, call):
            owners = self._own_type(inside)
            bases = [base for owner, _ in owners for base in self.scopes.bases(owner)]
            return next(
                filter(None, (self.scopes.members([one], [call.name]) for one in bases)), []
            )
        if parts[0] == "?":
            return []
        if len(parts) > 1 and self._is_self(inside, parts[0]):
            own = self.scopes.members(self._own_type(inside), parts[1:])
            sibling = self._sources.defined(inside.path, ".".join([inside.owner, *parts[1:]]))
            return own or [(node, "resolved") for node in sibling] or self._by_path(inside, parts)
        if self._guesser.is_parameter(inside, parts[0]):
            return []
        return (
            self.scopes.nested(inside, ".".join(parts))
            or self.scopes.lookup(inside.path, parts)
            or self._by_path(inside, parts)
        )

    def _by_path(self, inside: Node, parts: list[str]) -> Meaning:
        """Rust and Java may spell out a path where others would import it."""
        separator = {"rust": "::", "java": "."}.get(family_of(inside.path))
        if not separator or len(parts) < 2:
            return []
        wanted = Import(separator.join(parts[:-1]), ((parts[-1], parts[-1]),), inside.line)
        edges = self._sources.resolver.resolve(inside.path, [wanted]).edges
        if not edges and parts[0] in ("crate", "super"):  # it leads back to this very file
            return self.scopes.lookup(inside.path, parts[1:])
        return [one for edge in edges for one in self.scopes.through(edge, edge.names[0][0])]

    def _is_super(self, inside: Node, call: Call) -> bool:
        if call.receiver == "super":
            return family_of(inside.path) != "rust"
        line = (
            self._sources.lines(inside.path, call.line, call.line) if call.receiver == "?" else ""
        )
        return bool(re.search(rf"\bsuper\([^()]*\)\.{re.escape(call.name)}\b", line))

    def _is_self(self, inside: Node, name: str) -> bool:
        if family_of(inside.path) == "go":
            receiver = re.match(r"\s*func\s*\(\s*(\w+)\s", self._sources.signature(inside))
            return receiver is not None and receiver[1] == name
        return name in _SELF

    def _own_type(self, inside: Node) -> Meaning:
        """The innermost type around some code."""
        if inside.kind in TYPES:
            return [(inside, "resolved")]
        while inside.owner:
            if types := [one for one in self.scopes.owner_of(inside) if one[0].kind in TYPES]:
                return types
            inside = Node(inside.path, inside.line, inside.owner)
        return []
