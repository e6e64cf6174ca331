"""Finds a file's definitions by its grammar's table, visiting only nodes that can contain one."""

import re
from bisect import bisect_left
from collections.abc import Callable

from tree_sitter import Node

from citepack.index.languages.chunking import Chunker, NamedRange
from citepack.index.languages.outline import Definition, Outline
from citepack.index.languages.syntax import Grammar, ParsedSource, Rule, first_line, last_line

_MAX_NESTING = 16
_MAX_NAME_CHARS = 200
_MAX_TITLE_CHARS = 80
_WHOLE_STATEMENT_LINES = 20
_GROUP = re.compile(r"(?:\w+\.)?[fx]?(?:describe|context|suite|feature|shared_\w+|namespace)\b")
_CALLABLE = ("function", "method")


def inside(_source: ParsedSource, node: Node) -> list[Node]:
    """The rule for a node that defines nothing itself but may contain definitions."""
    return node.named_children


def span_of(name: str, kind: str, head: Node, body: Node | None) -> NamedRange:
    """A definition whose signature runs from the line of `head` to where its body opens."""
    line = first_line(head)
    if body is not None:
        return NamedRange(name, kind, line, max(line, first_line(body)), body)
    return NamedRange(name, kind, line, line, is_minor=True)


def named(kind: str) -> Rule:
    """The rule for a node with a `name` field and, unless it is a mere declaration, a `body`."""

    def rule(source: ParsedSource, node: Node) -> NamedRange | None:
        name = node.child_by_field_name("name")
        if name is None:
            return None
        span = span_of(source.text(name), kind, name, node.child_by_field_name("body"))
        if span.body is None and (parameters := node.child_by_field_name("parameters")):
            span.signature_end = last_line(parameters)
        return span

    return rule


def titled(function: str, title: str) -> str:
    """The name of a block such as `it("works")`, which no identifier can be mistaken for."""
    words = " ".join(title.strip("\"'`").split())
    return f'{function}("{words[:_MAX_TITLE_CHARS]}")'


def block_span(name: str, call: Node, body: Node) -> NamedRange:
    """A function handed to a call, such as a test, a route or a group of either."""
    span = span_of(name, "function", call, body)
    span.is_open = not name or _GROUP.match(name) is not None
    span.keeps_head = False
    return span


def with_clauses(
    span: NamedRange, node: Node, is_clause: Callable[[Node], bool]
) -> NamedRange | None:
    """Stretch a function over its further clauses. Nothing for one that follows another."""

    def beside(node: Node, side: str) -> Node | None:
        other: Node | None = getattr(node, side)
        while other and other.is_extra:
            other = getattr(other, side)
        return other if other and is_clause(other) else None

    if beside(node, "prev_named_sibling"):
        return None
    while below := beside(node, "next_named_sibling"):
        node, span.end = below, last_line(below)
    return span


def outline_code(grammar: Grammar, text: str) -> Outline:
    skimmed = grammar.skim(text) if grammar.skim else text
    source = ParsedSource(grammar, skimmed)
    if source.has_error and skimmed != text:  # skimming may be what broke it
        source = ParsedSource(grammar, text)
    walk = _Walk(source, text)
    spans = walk.spans(source.root, "", "module", 0)
    walk.chunker.add_spans(spans, 1, len(walk.chunker.lines))
    imports = grammar.imports(source, walk.definitions) if grammar.imports else ()
    return Outline(
        walk.definitions,
        walk.chunker.chunks,
        sorted(dict.fromkeys(imports), key=lambda found: found.line),
        grammar.package(source) if grammar.package else "",
    )


class _Walk:
    def __init__(self, source: ParsedSource, text: str) -> None:
        self.source = source
        self.chunker = Chunker(text, _Statements(source).between)
        self.definitions: list[Definition] = []

    def spans(self, body: Node, prefix: str, scope: str, depth: int) -> list[NamedRange]:
        """What `body` defines. `scope` is the kind of the definition that it belongs to."""
        source = self.source
        rules, prefixes = source.grammar.definitions, source.grammar.prefixes
        spans: list[NamedRange] = []
        above: list[Node] = []
        pending = body.named_children[::-1]
        while pending:
            node = pending.pop()
            node_type = node.type
            if node_type in prefixes:
                above.append(node)
            elif rule := rules.get(node_type) or (inside if node_type == "ERROR" else None):
                found = rule(source, node)
                if isinstance(found, list):
                    pending += reversed(found)
                elif found and not (found.kind == "constant" and scope in _CALLABLE):
                    found.start = found.start or min(found.signature_start, first_line(node))
                    end = max(found.start, found.end, last_line(node))
                    found.end = min(end, len(self.chunker.lines))
                    if above:
                        found.start = self._start_above(found.start, above)
                        above = []
                    spans += self._enter(found, prefix, scope, depth)
        return spans

    def _start_above(self, start: int, above: list[Node]) -> int:
        """Take in the comments and attributes that touch a definition and begin their line."""
        for node in reversed(above):
            if last_line(node) < start - 1:
                break
            offset = node.start_byte
            row, column = node.start_point
            before = self.source.data[offset - min(column, 200) : offset].strip()
            if not before:
                start = min(start, row + 1)
            elif not before.startswith((b"#[", b"@")) and row + 1 < start:
                break
        return start

    def _enter(self, span: NamedRange, prefix: str, scope: str, depth: int) -> list[NamedRange]:
        """Record a definition and look inside it. A nameless one is replaced by its contents."""
        is_named = bool(span.name)
        is_callable = span.kind in _CALLABLE
        if is_named:
            span.name = prefix + span.name[:_MAX_NAME_CHARS]
            if is_callable and scope in ("class", "type") and span.keeps_head:
                span.kind = "method"
            elif scope in _CALLABLE and span.keeps_head and span.start == span.end:
                span.is_minor = True
            if span.defines:
                signature = span.signature_start, min(span.signature_end, span.end)
                self.definitions.append(
                    Definition(span.name, span.kind, span.start, span.end, *signature)
                )
        if span.body is None or depth >= _MAX_NESTING:
            return [span] if is_named else []
        if is_callable and not span.is_open and self.chunker.fits(span.start, span.end):
            return [span] if is_named else []
        inner_prefix = f"{span.name}." if is_named and span.qualifies else prefix
        inner = self.spans(span.body, inner_prefix, span.kind, depth + 1)
        if not is_named:
            return inner
        if not is_callable or _is_mostly(inner, span):
            span.inner = inner
        # Such as Django's `class Meta`: a few settings of the class around it.
        if scope == "class" and not is_callable and not inner:
            span.is_minor = True
        return [span]


def _is_mostly(inner: list[NamedRange], function: NamedRange) -> bool:
    """Whether a function is really a module, and so is better cut along its inner functions."""
    covered = sum(span.end - span.start + 1 for span in inner)
    return 2 * covered >= function.end - function.start - 1


class _Statements:
    """The lines on which statements start, the outermost first."""

    def __init__(self, source: ParsedSource) -> None:
        self.source = source

    def between(self, low: int, high: int) -> dict[int, int]:
        self.source.budget.check()
        prefixes = self.source.grammar.prefixes
        ranks: dict[int, int] = {}
        pending = [(self.source.root, 0)]
        while pending:
            parent, rank = pending.pop()
            children = parent.named_children
            index = bisect_left(children, low - 1, key=last_line)
            ended, is_prefix = first_line(parent), False
            for child in children[index : bisect_left(children, high + 1, key=first_line)]:
                start, end = first_line(child), last_line(child)
                if start > ended and start >= low and (not is_prefix or start > ended + 1):
                    ranks.setdefault(start, rank + (start > ended + 1))
                if end - start > _WHOLE_STATEMENT_LINES:
                    pending.append((child, rank - 2))
                ended, is_prefix = end, start > ended and child.type in prefixes
        return ranks
