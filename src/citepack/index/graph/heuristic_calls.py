"""Guessing by name what a call means when no import or scope says. Never across languages."""

import re

from citepack.index.graph.language_groups import family_of
from citepack.index.graph.model import Node
from citepack.index.graph.scopes import TYPES, Scopes
from citepack.index.graph.sources import GraphSources
from citepack.index.languages.outline import Call

# In these languages a bare name that is neither in scope nor imported is built in, or a variable.
_EXPLICIT_IMPORTS = ("python", "javascript", "go", "rust", "java")
# Mostly methods of strings, collections and the like, so the name alone is no evidence.
_EVERYDAY = """
    add append apply as_ref as_str bind build call catch clear clone close collect concat contains
    copy count decode default delete encode endswith entries equals error exec extend filter find
    flush fmt foreach format from get get_mut group has hashcode includes index insert into
    is_empty isempty items iter iterator join keys kind len length lock log lower map match new
    next now open parse pop push put read remove replace reverse run search set size slice sort
    split start startswith string strip test then to_string tostring trim unlock unwrap update
    upper values wait write
"""
_TYPE = r"((?:\w+(?:\.|::))*_?[A-Z]\w*)"
# How a variable, NAME, gets its type.
_DECLARATIONS = {
    "python": rf"""\bNAME\s*(?::\s*["']?|=\s*(?=[\w.]+\()){_TYPE}""",
    "javascript": rf"\bNAME[?!]?\s*(?::\s*|=\s*new\s+){_TYPE}",
    "java": rf"\b{_TYPE}(?:<[^;=()]*>)?\s+NAME\s*[=;,):]",
    "go": rf"\bNAME(?: +\*?|\s*:?=\s*&?(?=[\w.]+{{)){_TYPE}",
    "rust": rf"\bNAME\s*(?::\s*&?(?:'\w+ )?(?:mut )?|=\s*(?=\w+::new\(|\w+ {{)){_TYPE}",
}


class Guesser:
    def __init__(self, sources: GraphSources, scopes: Scopes) -> None:
        self._sources = sources
        self._scopes = scopes
        self._everyday = frozenset(_EVERYDAY.split())
        self._libraries: dict[str, set[str]] = {}
        self._types: dict[tuple[Node, str], str] = {}

    def guess(self, inside: Node, call: Call) -> tuple[list[Node], str]:
        """The likeliest definitions, and the grounds for them."""
        family = family_of(inside.path)
        candidates = self._sources.named(family, call.name)
        receiver = call.receiver.replace("::", ".").split(".")
        head = receiver[0] or call.name
        if not candidates or head in self._library_names(inside.path):
            return [], ""
        candidates = [node for node in candidates if self._can_see(inside.path, node.path)]
        if not self._has_explicit_imports(inside.path, head):
            bare = family in _EXPLICIT_IMPORTS and not call.receiver
            if call.receiver and call.name.lower() in self._everyday:
                return [], ""
            return [node for node in candidates if not (bare and node.owner)], "by name"
        if not call.receiver:
            return [], ""
        if declared := self._declared_type(inside, receiver):
            parts = declared.replace("::", ".").split(".")
            types = self._scopes.nested(inside, ".".join(parts)) or self._scopes.lookup(
                inside.path, parts
            )
            if members := self._scopes.members(types, [call.name]):
                return [node for node, _ in members], f"`{receiver[-1]}` seems to be a {declared}"
            if not types and family in ("java", "go"):
                return [], ""  # a library's type
        return self._methods(inside, call, receiver, [node for node in candidates if node.owner])

    def _methods(
        self, inside: Node, call: Call, receiver: list[str], methods: list[Node]
    ) -> tuple[list[Node], str]:
        methods = [node for node in methods if node.kind != "function" or not self._is_local(node)]
        word = receiver[-1].replace("_", "").lower()
        if alike := [node for node in methods if node.owner.rpartition(".")[2].lower() == word]:
            return alike, f"`{receiver[-1]}` is named like its class"
        is_type = len(receiver) == 1 and receiver[0][:1].isupper()
        if is_type or call.name.lower() in self._everyday:
            return [], ""
        words = self._sources.words(inside.path)
        familiar = [node for node in methods if node.owner.rpartition(".")[2] in words]
        return familiar or methods, "by name"

    def _is_local(self, node: Node) -> bool:
        owners = self._sources.defined(node.path, node.owner)
        return any(owner.kind in ("function", "method") for owner in owners)

    def is_parameter(self, inside: Node, name: str) -> bool:
        if inside.kind in ("file", *TYPES) or family_of(inside.path) not in (
            "python",
            "javascript",
        ):
            return False
        signature = self._sources.signature(inside)
        return name in signature and bool(
            re.search(rf"[(,]\s*{re.escape(name)}\s*[,:=)?]", signature)
        )

    def _can_see(self, path: str, other: str) -> bool:
        """A test's definitions are for itself, and for whoever imports it."""
        return (
            other == path
            or not self._sources.is_test(other)
            or any(edge.target == other for edge in self._sources.imports(path).edges)
        )

    def _has_explicit_imports(self, path: str, name: str) -> bool:
        """Not so for a script that shares globals, nor for a name from an import that we lost."""
        family = family_of(path)
        if family == "javascript" and not self._sources.written_imports(path):
            return re.search(r"(?m)^export\s", self._sources.text(path)) is not None
        lost = self._sources.imports(path).unresolved
        return family in _EXPLICIT_IMPORTS and not any(
            name == (local or original) for one in lost for original, local in one.names
        )

    def _library_names(self, path: str) -> set[str]:
        """The names that a file's imports of other people's code bind."""
        if path not in self._libraries:
            resolved = self._sources.imports(path)
            ours = {edge.line for edge in resolved.edges} | {
                one.line for one in resolved.unresolved
            }
            self._libraries[path] = {"std", "console"} | {
                (local or original or re.sub(r".*/(?!v\d+$)|/v\d+$", "", one.module)).partition(
                    "."
                )[0]
                for one in self._sources.written_imports(path)
                if one.line not in ours and not one.module.startswith(("self", "super", "crate"))
                for original, local in one.names
            }
        return self._libraries[path]

    def _declared_type(self, inside: Node, receiver: list[str]) -> str:
        """The type that the text gives a variable: in the function, or for a field in the file."""
        name = receiver[-1]
        in_file = len(receiver) > 1 or family_of(inside.path) == "java"
        for scope in (inside, Node(inside.path))[: 1 + in_file]:
            if (scope, name) not in self._types:
                lines = [line for line in self._sources.body(scope).split("\n") if name in line]
                pattern = _DECLARATIONS[family_of(scope.path)].replace("NAME", re.escape(name))
                match = (
                    re.search(pattern, "\n".join(line[:500] for line in lines)) if lines else None
                )
                self._types[scope, name] = match[1] if match else ""
            if self._types[scope, name]:
                return self._types[scope, name]
        return ""
