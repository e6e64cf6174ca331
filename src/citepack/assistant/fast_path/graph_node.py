"""Removing a node and its edges from Python that builds a graph with `add_node` and `add_edge`."""

import ast
import re
import warnings
from collections.abc import Iterator
from itertools import accumulate

from msgspec import Struct

_TERMINALS = ("START", "END")
_NAME_KEYWORDS = ("node", "name", "id", "key")


class WithoutNode(Struct, frozen=True):
    text: str
    sources: list[str]
    targets: list[str]
    """Where the removed edges came from, and where they led."""


def parse(text: str) -> ast.Module | None:
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(text)
        except (SyntaxError, ValueError, RecursionError):
            return None


def defines_node(text: str, name: str) -> bool:
    """Whether the file adds this node. One that doesn't parse is assumed to."""
    tree = parse(text)
    return tree is None or any(_node_name(call) == name for call in _calls(tree, "add_node"))


def remove_node(text: str, name: str) -> WithoutNode | None:
    """Remove the node and its edges. None unless every use of its name is accounted for."""
    tree = parse(text)
    nodes = [call for call in _calls(tree, "add_node") if _node_name(call) == name] if tree else []
    if tree is None or len(nodes) != 1:
        return None
    ends = {call: _ends(call) for call in _calls(tree, "add_edge")}
    if any(pair is None for pair in ends.values()) or _may_route_anywhere(tree):
        return None
    edges = {call: pair for call, pair in ends.items() if pair and name in pair}
    removed = {*nodes, *edges}
    scopes = {(_scope(tree, call), ast.dump(_graph_of(call))) for call in removed}
    if len(scopes) > 1 or any(_is_kept_as_a_value(tree, call) for call in removed):
        return None
    result = _cut(text, tree, removed)
    after = parse(result)
    if after is None or ast.dump(after) != ast.dump(_Without(removed).visit(tree)):
        return None
    if any(isinstance(node, ast.Constant) and node.value == name for node in ast.walk(after)):
        return None
    sources = [source for source, _ in edges.values() if source != name]
    return WithoutNode(result, sources, [target for _, target in edges.values() if target != name])


def _calls(tree: ast.AST, method: str) -> Iterator[ast.Call]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and getattr(node.func, "attr", None) == method:
            yield node


def _receiver(call: ast.Call) -> ast.expr:
    assert isinstance(call.func, ast.Attribute)
    return call.func.value


def _graph_of(expression: ast.expr) -> ast.expr:
    """What a chain of calls starts from."""
    while isinstance(expression, ast.Call) and isinstance(expression.func, ast.Attribute):
        expression = _receiver(expression)
    return expression


def _literal(node: ast.expr) -> str | None:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return node.value
    word = getattr(node, "id", None) or getattr(node, "attr", None)
    return word if word in _TERMINALS else None


def _node_name(call: ast.Call) -> str | None:
    if len(call.args) == 1 and not call.keywords and isinstance(call.args[0], ast.Name):
        return call.args[0].id  # a function alone names its node
    named = [*call.args[:1], *(k.value for k in call.keywords if k.arg in _NAME_KEYWORDS)]
    return _literal(named[0]) if named else None


def _ends(call: ast.Call) -> tuple[str, str] | None:
    """Return an edge's two nodes, or None if they aren't literals and could be any."""
    values = [*call.args, *(keyword.value for keyword in call.keywords)]
    source, target = map(_literal, values[:2]) if len(values) >= 2 else (None, None)
    return None if source is None or target is None else (source, target)


def _may_route_anywhere(tree: ast.Module) -> bool:
    """Whether some conditional edge doesn't list where it can lead."""
    for call in _calls(tree, "add_conditional_edges"):
        listed = [*call.args[2:], *(k.value for k in call.keywords if k.arg == "path_map")]
        choices = listed and (
            getattr(listed[0], "values", None) or getattr(listed[0], "elts", None)
        )
        if not choices or not all(map(_literal, [*call.args[:1], *choices])):
            return True
    return False


def _scope(tree: ast.Module, call: ast.Call) -> int:
    functions = (n for n in ast.walk(tree) if isinstance(n, ast.FunctionDef | ast.AsyncFunctionDef))
    holders = (f.lineno for f in functions if f.lineno <= call.lineno <= (f.end_lineno or 0))
    return max(holders, default=0)


def _is_kept_as_a_value(tree: ast.Module, call: ast.Call) -> bool:
    """Whether the result is used, as in `x = g.add_node(...)`. A chain only passes on the graph."""
    is_chained = isinstance(_receiver(call), ast.Call) and _receiver(call) is not _graph_of(call)
    return not is_chained and not any(
        (isinstance(node, ast.Expr) and node.value is call)
        or (isinstance(node, ast.Attribute) and node.value is call and _goes_on(node.attr))
        for node in ast.walk(tree)
    )


def _goes_on(method: str) -> bool:
    return method.startswith(("add_", "set_")) or method in ("build", "compile")


def _is_emptied(statement: ast.Expr, removed: set[ast.Call]) -> bool:
    value = statement.value
    while isinstance(value, ast.Call) and value in removed:
        value = _receiver(value)
    return value is not statement.value and not isinstance(value, ast.Call)


def _cut(text: str, tree: ast.Module, removed: set[ast.Call]) -> str:
    """Delete the calls: whole lines for a statement, `.add_edge(...)` alone in a chain."""
    data = text.encode()
    starts = [0, *accumulate(len(line) + 1 for line in data.split(b"\n"))]

    def end_of(node: ast.expr) -> int:
        return starts[(node.end_lineno or 1) - 1] + (node.end_col_offset or 0)

    spans = [
        (starts[node.lineno - 1], starts[node.end_lineno or node.lineno])
        for node in ast.walk(tree)
        if isinstance(node, ast.Expr) and _is_emptied(node, removed)
    ]
    for call in removed:
        start, end = end_of(_receiver(call)), end_of(call)
        before = re.match(rb"(?:[ \t]*(?:#[^\n]*)?\n)+", data[start:end])
        after = re.match(rb"[ \t]*(?:#[^\n]*)?\n", data[end:])
        # On lines of its own, it takes its own comment along and leaves those above it.
        spans.append(
            (start + before.end(), end + after.end()) if before and after else (start, end)
        )
    kept, done = b"", 0
    for start, end in sorted(spans):
        kept, done = kept + data[done:start], max(done, end)
    return (kept + data[done:]).decode()


class _Without(ast.NodeTransformer):
    """The tree that the cut text must parse to."""

    def __init__(self, removed: set[ast.Call]) -> None:
        self._doomed = removed

    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        return None if _is_emptied(node, self._doomed) else self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        return _receiver(node) if node in self._doomed else node
