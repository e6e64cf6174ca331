"""Key paths in JSON, YAML and TOML."""

from collections import Counter
from collections.abc import Iterator, Sequence

import yaml
from msgspec.structs import replace
from tree_sitter import Node

from citepack.core.identity import sha256_hex
from citepack.index.languages.outline import ParseLimitError
from citepack.index.languages.scopes.model import Scope, squeeze
from citepack.index.languages.syntax import Grammar, ParsedSource, first_line, last_line

_MAX_DEPTH = 50
_MAX_YAML_LINES = 32_000  # the grammar counts lines in 16 bits
_PAIRS = ("pair", "block_mapping_pair", "flow_pair")
_LISTS = ("array", "block_sequence", "flow_sequence")
_MAPPINGS = ("object", "block_mapping", "flow_mapping", "inline_table")
_TABLES = ("table", "table_array_element")
_WRAPPERS = ("document", "block_node", "flow_node", "block_sequence_item", "plain_scalar")
_STRINGS = ("string", "string_scalar", "double_quote_scalar", "single_quote_scalar")
# The first of these keys that a list's item has identifies it.
_NAMING_KEYS = "name id key title label env environment profile host repo path url".split()


def data_scopes(language: str, lines: Sequence[str]) -> list[Scope] | None:
    """Find a data file's scopes. None if it doesn't parse, as a template, or is too large."""
    grammar = Grammar(f"tree_sitter_{language}:language", {})
    text = "\n".join(lines) + "\n"
    if language == "yaml" and not (len(lines) < _MAX_YAML_LINES and is_shallow_yaml(text)):
        return None
    try:
        source = ParsedSource(grammar, text)
    except ParseLimitError:
        return None
    if source.has_error:
        return None
    walk = _Walk(source, lines)
    if language == "yaml":
        walk.documents(source.root)
    elif language == "toml":
        walk.tables(source.root)
    else:
        for value in source.root.named_children:
            walk.value(value, 0)
    return walk.scopes


def is_shallow_yaml(text: str) -> bool:
    """Check that it parses and isn't deeply nested: 250 levels make the grammar's scanner crash."""
    depth = 0
    try:
        for event in yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > _MAX_DEPTH:
                return False
    except (yaml.YAMLError, ValueError):
        return False
    return True


def _unwrap(node: Node) -> Node:
    """Step through the nodes that YAML's grammar puts around a value."""
    while node.type in _WRAPPERS and (inner := _children(node)):
        node = inner[-1]
    return node


def _children(node: Node) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"]


def _comments(source: ParsedSource) -> Iterator[Scope]:
    pending = [source.root]
    while pending:
        node = pending.pop()
        if node.type == "comment":
            yield Scope(
                "comment", "", first_line(node) + bool(source.before(node)), last_line(node)
            )
        elif first_line(node) < last_line(node):
            pending += node.named_children


class _Walk:
    def __init__(self, source: ParsedSource, lines: Sequence[str]) -> None:
        self._source, self._lines = source, lines
        self.scopes = list(_comments(source))

    def documents(self, stream: Node) -> None:
        """Add YAML documents: a Kubernetes object by its kind and name, others by their strings."""
        for document in _children(stream):
            body = _unwrap(document)
            values = dict(self._pairs(body))
            name = ""
            if "kind" in values and "metadata" in values:
                metadata = dict(self._pairs(values["metadata"]))
                parts = (values["kind"], metadata.get("namespace"), metadata.get("name"))
                name = "/".join(self._text(part) for part in parts if part)
            signature = self._naming_pair(values) or " ".join(self._strings(body, _MAX_DEPTH))
            self.scopes.append(Scope("item", name, *self._range(document), signature))
            self.value(body, 0)

    def tables(self, document: Node) -> None:
        """Add TOML tables. `[a.b]` below `[[a]]` belongs to it, though they parse as siblings."""
        elements: list[tuple[str, int]] = []
        counts: Counter[str] = Counter()
        for node in _children(document):
            if node.type not in _TABLES:
                self.value(node, 0)
                continue
            key, (start, end) = self._key(node.named_children[0]), self._range(node)
            elements = [(name, at) for name, at in elements if key.startswith(f"{name}.")]
            for _, at in elements:
                self.scopes[at] = replace(self.scopes[at], end_line=end)
            own = key.removeprefix(f"{elements[-1][0]}.") if elements else key
            if node.type == "table":
                self.scopes.append(Scope("key", own, start, end, label=own))
            else:
                item = self._item(node, counts[key])
                elements.append((key, len(self.scopes)))
                counts[key] += 1
                self.scopes.append(
                    replace(item, kind="key", name=f"{own} {item.name}", label=own + item.label)
                )
            for pair in _children(node)[1:]:
                self.value(pair, 0)

    def value(self, node: Node, depth: int) -> None:
        node = _unwrap(node)
        start, end = self._range(node)
        if node.type in _PAIRS:
            key, *value = _children(node) or [node]
            name = self._key(key)
            self.scopes.append(Scope("key", name, start, end, label=name))
            children = value if start < end else []
        elif node.type in (*_STRINGS, "block_scalar"):
            self.scopes.append(Scope("string", "", start + 1, end))
            return
        else:
            children = _children(node)
        for position, child in enumerate(children if depth < _MAX_DEPTH else ()):
            if node.type in _LISTS and _unwrap(child).type in (*_MAPPINGS, *_LISTS):
                self.scopes.append(self._item(child, position))
            self.value(child, depth + 1)

    def _item(self, node: Node, position: int) -> Scope:
        """Identify a list's item by its name, or else by its strings, since positions shift."""
        body, (start, end) = _unwrap(node), self._range(node)
        values = dict(self._pairs(body))
        name = self._naming_pair(values) or " ".join(sorted(self._strings(body, 1)))
        label = name if name.startswith(("name=", "id=")) else position
        signature = sha256_hex(self._text(body).encode())
        if "uses" in values:
            # A workflow's step stays the same step when its title or its action's version changes.
            signature = name if "name" in values else signature
            name = self._text(values["uses"]).partition("@")[0]
        return Scope("item", name, start, end, signature, f"[{label}]")

    def _naming_pair(self, values: dict[str, Node]) -> str:
        by_key = {
            key.lower(): value
            for key, value in values.items()
            if value.type in _STRINGS or not value.named_child_count
        }
        key = next((key for key in _NAMING_KEYS if key in by_key), None)
        return f"{key}={self._text(by_key[key])}" if key else ""

    def _strings(self, mapping: Node, levels: int) -> Iterator[str]:
        for key, value in self._pairs(mapping):
            if value.type in _STRINGS:
                yield f"{key}:{self._text(value)}"
            elif levels > 1:
                yield from self._strings(value, levels - 1)

    def _pairs(self, mapping: Node) -> Iterator[tuple[str, Node]]:
        for pair in mapping.named_children:
            if pair.type in _PAIRS and len(parts := _children(pair)) > 1:
                yield self._key(parts[0]), _unwrap(parts[-1])

    def _key(self, node: Node) -> str:
        return self._text(node)[:200]

    def _text(self, node: Node) -> str:
        return squeeze(self._source.text(node)).strip("\"'")

    def _range(self, node: Node) -> tuple[int, int]:
        """Return a node's lines, less trailing blanks and comments: they belong to the next."""
        start, end = first_line(node), min(last_line(node), len(self._lines))
        while end > start and self._lines[end - 1].lstrip()[:1] in ("", "#"):
            end -= 1
        return start, end
