"""One side of a change: its definitions' texts, and the fields that the index leaves out."""

import re
from collections.abc import Collection, Iterator, Sequence

from tree_sitter import Node as TreeNode

from citepack.index.diff.likeness import Features, token_pairs
from citepack.index.graph.graph import CodeGraph
from citepack.index.symbols.declarations import Declaration, declaration_of
from citepack.index.symbols.model import Node
from citepack.index.symbols.syntax import ParsedFile
from citepack.index.symbols.table import Function
from citepack.index.symbols.words import occurrences

CALLABLES = ("function", "method")
_WORD = re.compile(r"[^\W\d][\w$]*")
_MAY_SET_FIELD = re.compile(r"\b(?:self|this|cls)\.[#\w]+\s*[:=,]|@\w+\s*\|*=")
_MAX_LINE_CHARS = 400


class Version:
    def __init__(self, graph: CodeGraph) -> None:
        self._sources = graph.sources
        self._files = graph.symbols.resolver.files
        self._definitions = graph.symbols.declared
        self._own: dict[str, dict[Node, dict[int, str]]] = {}
        self._features: dict[Node, Features] = {}

    def definitions(self, path: str) -> list[Node]:
        """A file's indexed definitions, without those that only a function's own code can use."""
        nodes = self._sources.nodes(path)
        functions = {one.symbol for one in nodes if one.kind in CALLABLES and "(" not in one.symbol}
        return [
            one
            for one in nodes
            if not any(
                one.symbol[: dot.start()] in functions for dot in re.finditer(r"\.", one.symbol)
            )
        ]

    def own_lines(self, node: Node) -> dict[int, str]:
        """The lines of a definition or a file that aren't blank, and are none of its members'."""
        path = node.path
        if path not in self._own:
            own = self._own[path] = {one: {} for one in (Node(path), *self.definitions(path))}
            lines = self._sources.text(path).split("\n")
            holders: dict[int, tuple[int, list[Node]]] = {}
            for one in own:
                first, last = self._sources.extent(one)
                size = last - first + (not one.symbol)
                for number in range(first, min(last, len(lines)) + 1):
                    if number not in holders or size < holders[number][0]:
                        holders[number] = (size, [one])
                    elif size == holders[number][0]:  # they share a line
                        holders[number][1].append(one)
            for number, (_, nodes) in holders.items():
                for one in nodes if lines[number - 1].strip() else ():
                    own[one][number] = lines[number - 1]
        if node in self._own[path]:
            return self._own[path][node]
        return {node.line: self._sources.lines(path, node.line, node.line)}

    def features(self, node: Node) -> Features:
        if node not in self._features:
            is_stored = node in self._sources.defined(node.path, node.symbol)
            last = self._sources.extent(node)[1] if is_stored else node.line
            text = self._sources.lines(node.path, node.line, last)
            self._features[node] = token_pairs(text, node.name)
        return self._features[node]

    def tokens(self, node: Node, lines: Sequence[int]) -> Iterator[bytes]:
        """The tokens on some of a definition's own lines."""
        file, wanted = self._files.parsed(node.path) if lines else None, set(lines)
        if file is None:
            own = self.own_lines(node)
            return (word.encode() for number in lines for word in own[number].split())
        found = _tokens(file.source.root, lines[0] - 1, lines[-1] - 1)
        return (token for _, row, token in found if row + 1 in wanted)

    def signature(self, node: Node) -> list[bytes]:
        """The tokens of a function or a type, up to its body."""
        file = self._files.parsed(node.path)
        if file is None or node.kind in ("constant", "field"):
            return []
        end = self._body_start(file, node)
        found = _tokens(file.source.root, node.line - 1, file.source.data.count(b"\n", 0, end))
        return [token for start, row, token in found if start < end and row >= node.line - 1]

    def _body_start(self, file: ParsedFile, node: Node) -> int:
        for found in self._definitions.declarations_of(node)[:1]:
            whole = found.function or found.node
            rule = whole.opens
            if body := whole.first(rule.body if isinstance(rule, Function) else "body"):
                return body.start
        last = file.line_start(node.line + self._sources.signature(node).count("\n"))
        return (file.source.data + b"\n").index(b"\n", last)

    def fields(self, node: Node, besides: Collection[str]) -> set[Node]:
        """The unindexed definitions on a definition's own lines, other than those `besides`."""
        file = self._files.with_table(node.path)
        found = {
            self._definitions.node_of(declared)
            for number, line in self.own_lines(node).items()
            if file and line.strip() not in besides and len(line) < _MAX_LINE_CHARS
            if node.kind not in CALLABLES or number <= node.line or _MAY_SET_FIELD.search(line)
            for declared in _declared_in(file, number, line)
        }
        return {
            one
            for one in found
            if one and "<" not in one.symbol and not self._sources.defined(one.path, one.symbol)
        }

    def field(self, path: str, symbol: str) -> Node | None:
        """The definition of a symbol, whether or not the index has it."""
        named = self._definitions.named_in(path, symbol.rpartition(".")[2])
        return next((one for one in named if one.symbol == symbol), None)


def _declared_in(file: ParsedFile, number: int, line: str) -> Iterator[Declaration]:
    for word in occurrences(line.lstrip(" \t"), _WORD):
        start = file.line_start(number) + word.byte
        name = file.at(start, start + 1)
        if name.is_name and (found := declaration_of(name)) and not found.is_local:
            yield found


def _tokens(root: TreeNode, first: int, last: int) -> Iterator[tuple[int, int, bytes]]:
    """The start, row and text of each token in some rows, without comments and commas."""
    pending = [(root, 0)]
    while pending:
        node, depth = pending.pop()
        row = node.start_point[0]
        if row > last:
            return
        if node.end_point[0] < first or "comment" in node.type:
            continue
        if node.type.endswith("_statement"):  # in Python, only its depth shows where a block ends
            yield node.start_byte, row, b"%d" % depth
        if node.child_count and "string" not in node.type:
            pending += (
                (child, depth + (node.type == "block")) for child in reversed(node.children)
            )
        elif node.type != ",":
            yield node.start_byte, row, node.text or b""
