"""What a name means in a file: its own definitions, its imports and its package."""

import re
from collections.abc import Iterator

from citepack.index.graph.imports.tree import child, name_of
from citepack.index.graph.language_groups import family_of
from citepack.index.graph.model import Node
from citepack.index.graph.sources import GraphSources
from citepack.index.import_edges import Confidence, ImportEdge

Meaning = list[tuple[Node, Confidence]]
"""What a name may stand for. A file's node stands for it as a module."""

TYPES = ("class", "type")
_MAX_RE_EXPORTS = 40
_DEFAULT_EXPORT = (
    r"(?m)^\s*(?:export\s+default|module\.exports\s*=|export\s*=)\s+"
    r"(?:(?:async|abstract|function\*?|class)\s+|[\w.]+\()*([\w$]+)"
)
_RENAMED_EXPORT = r"\bexport\s*\{{[^}}]*?([\w$]+)\s+as\s+{name}\b[^}}]*\}}(?!\s*from)"
_BASES = {
    "python": r"\bclass\s+\w+(?:\[[^\]]*\])?\s*\(([^:]*)",
    "javascript": r"\bextends\s+([^{]*)",
    "java": r"\b(?:extends|implements)\s+([^{]*)",
}


def weakened(meaning: Meaning, confidence: Confidence) -> Meaning:
    return meaning if confidence == "resolved" else [(node, "guessed") for node, _ in meaning]


class Scopes:
    def __init__(self, sources: GraphSources) -> None:
        self._sources = sources
        self._known: dict[tuple[str, str, bool], Meaning] = {}
        self._asked: set[tuple[str, str, bool]] = set()
        self._depth = 0
        self._bindings: dict[str, dict[str, list[tuple[ImportEdge, str]]]] = {}
        self._bases: dict[Node, Meaning] = {}

    def lookup(self, path: str, parts: list[str]) -> Meaning:
        """A dotted name, as code at the top of a file would use it."""
        for size in range(1, len(parts) + 1):  # Python's `import a.b` binds two parts at once
            meaning = self._name(path, ".".join(parts[:size]), outside=False)
            if meaning and (meaning := self.members(meaning, parts[size:])):
                return meaning
        return []

    def members(self, meaning: Meaning, parts: list[str]) -> Meaning:
        for part in parts:
            found = (weakened(self._member(node, part), sure) for node, sure in meaning)
            meaning = list(dict.fromkeys(one for some in found for one in some))
        return meaning

    def through(self, edge: ImportEdge, name: str) -> Meaning:
        """What one of an import's names stands for."""
        module: Meaning = [(Node(edge.target), edge.confidence)]
        return self.members(module, [part for part in name.split(".") if part and part != "*"])

    def _member(self, node: Node, name: str) -> Meaning:
        if not node.symbol:
            return self._name(node.path, name, outside=True)
        for owner, confidence in self.lineage(node):
            if found := self._own_member(owner, name):
                return weakened(found, confidence)
        return []

    def _own_member(self, owner: Node, name: str) -> Meaning:
        symbol = f"{owner.symbol}.{name}"
        if found := self._defined(owner.path, symbol):
            return found
        if family_of(owner.path) not in ("go", "rust"):
            return []
        # Their methods may be written in another file than their type.
        return [
            (node, "resolved")
            for node in self._sources.named(family_of(owner.path), name)
            if node.symbol == symbol and any(owner == one for one, _ in self.owner_of(node))
        ]

    def owner_of(self, member: Node) -> Meaning:
        """The type that a method belongs to."""
        own = self._defined(member.path, member.owner)
        return own or self.lookup(member.path, [member.owner.rpartition(".")[2]])

    def lineage(self, node: Node) -> Iterator[tuple[Node, Confidence]]:
        """A type, then those of ours that it inherits from."""
        waiting: Meaning = [(node, "resolved")]
        seen = set()
        while waiting:
            current, confidence = waiting.pop()
            if current not in seen:
                seen.add(current)
                yield current, confidence
                waiting += reversed(weakened(self.bases(current), confidence))

    def bases(self, node: Node) -> Meaning:
        pattern = _BASES.get(family_of(node.path))
        if node.kind not in TYPES or not pattern:
            return []
        if node not in self._bases:
            self._bases[node] = []
            signature = self._sources.signature(node)
            while signature != (plain := re.sub(r"<[^<>]*>|\[[^\[\]]*\]", "", signature)):
                signature = plain
            match = re.search(pattern, signature)
            listed = match[1] if match else ""
            self._bases[node] = [
                (base, "guessed" if "(" in listed else confidence)  # a call makes the base
                for name in re.findall(r"(?<![=\w$.])[\w$.]+", listed)
                for base, confidence in self.nested(node, name) or self._imported_or_own(node, name)
                if base.kind in TYPES and base != node
            ]
        return self._bases[node]

    def _imported_or_own(self, node: Node, name: str) -> Meaning:
        if name == node.symbol:  # `class Field(Field)` extends the imported one
            return self._imported(node.path, name, outside=False)
        return self.lookup(node.path, name.split("."))

    def nested(self, inside: Node, dotted: str) -> Meaning:
        """A name defined within the definitions that enclose `inside`, or within itself."""
        head, *rest = dotted.split(".")
        sees_members = family_of(inside.path) not in ("python", "javascript", "go", "rust", "php")
        scope = inside.symbol
        while scope:
            for owner in self._sources.defined(inside.path, scope)[:1]:
                if owner.kind not in TYPES:
                    found = self._defined(owner.path, f"{scope}.{head}")
                elif sees_members:
                    inherits = inside.kind not in TYPES
                    found = (self._member if inherits else self._own_member)(owner, head)
                else:
                    continue
                if found:
                    return self.members(found, rest)
            scope = scope.rpartition(".")[0]
        return []

    def _defined(self, path: str, symbol: str) -> Meaning:
        return [(node, "resolved") for node in self._sources.defined(path, symbol)]

    def _name(self, path: str, name: str, *, outside: bool) -> Meaning:
        """`outside` asks what the file offers to others, rather than what its own code sees."""
        key = (path, name, outside)
        if key in self._known:
            return self._known[key]
        if key in self._asked or self._depth >= _MAX_RE_EXPORTS:
            return []
        self._asked.add(key)
        self._depth += 1
        meaning = (
            self._defined(path, name)
            or self._imported(path, name, outside=outside)
            or (self._offered(path, name) if outside else self._in_package(path, name))
            or self._imported(path, name, outside=outside, starred=True)
        )
        self._depth -= 1
        if not self._depth:
            self._asked.clear()
        # Files may re-export each other, so finding nothing midway isn't yet an answer.
        if meaning or not self._depth:
            self._known[key] = meaning
        return meaning

    def _imported(self, path: str, name: str, *, outside: bool, starred: bool = False) -> Meaning:
        family = family_of(path)
        if outside and family in ("go", "java"):
            return []
        found: Meaning = []
        for edge, original in self._bindings_of(path).get("*" if starred else name, []):
            if family == "javascript" and edge.kind == "export" and not outside:
                continue
            meaning = self.through(edge, original)
            if starred and (meaning := self.members(meaning, [name])):
                return meaning
            found += meaning
        return found

    def _bindings_of(self, path: str) -> dict[str, list[tuple[ImportEdge, str]]]:
        if path not in self._bindings:
            bindings = self._bindings[path] = {}
            for edge in self._sources.imports(path).edges:
                for name, local in edge.names:
                    bindings.setdefault(local or name, []).append((edge, name))
        return self._bindings[path]

    def _offered(self, path: str, name: str) -> Meaning:
        """What a module offers under a name that it neither defines nor imports."""
        if name_of(path) == "__init__.py":
            base = child(path.removesuffix("__init__.py").rstrip("/"), name)
            forms = (f"{base}/__init__.py", f"{base}.py")
            return [(Node(form), "resolved") for form in forms if form in self._sources.files][:1]
        if family_of(path) != "javascript":
            return []
        patterns = [_RENAMED_EXPORT.format(name=re.escape(name))]
        for pattern in patterns + [_DEFAULT_EXPORT] * (name == "default"):
            if match := re.search(pattern, self._sources.text(path)):
                return self._name(path, match[1], outside=False)
        return []

    def _in_package(self, path: str, name: str) -> Meaning:
        if not self._sources.package(path):
            return []
        return [
            (node, "resolved")
            for node in self._sources.named(family_of(path), name)
            if node.symbol == name and self._sources.shares_package(path, node.path)
        ]
