"""Finds a file's calls by its grammar's table."""

from collections.abc import Iterator

from tree_sitter import Node

from citepack.index.languages.outline import Call
from citepack.index.languages.syntax import CallRule, Grammar, ParsedSource, first_line

_MAX_PATH_PARTS = 16


def calls_in(grammar: Grammar, text: str) -> list[Call]:
    source = ParsedSource(grammar, text)
    found: list[Call] = []
    pending = [source.root]
    while pending:
        node = pending.pop()
        if rule := grammar.calls.get(node.type):
            found += rule(source, node)
        pending += reversed(node.named_children)
    return sorted(found, key=lambda call: call.line)


def callee(*fields: str) -> CallRule:
    """The rule for a call whose receiver and name are in these fields, or in its first child."""

    def rule(source: ParsedSource, node: Node) -> Iterator[Call]:
        nodes = [node.child_by_field_name(field) for field in fields] or node.named_children[:1]
        if nodes and nodes[-1] is not None:
            yield from call_to(source, [part for part in nodes if part is not None])

    return rule


def call_to(source: ParsedSource, pending: list[Node]) -> Iterator[Call]:
    """The call to the path that these nodes spell, if it ends in a name."""
    grammar = source.grammar
    names: list[str] = []
    line = 0
    while pending:
        node = pending.pop()
        children = node.named_children
        if children and node.type in grammar.paths:
            first = node.child(0)  # C#'s `this` is a keyword, and so not among the named
            owner = first if first.type in ("this", "base") else children[0]
            pending += [owner] if owner == children[-1] else [owner, children[-1]]
        elif children and node.type in grammar.wrappers:
            pending.append(children[0])
        elif len(names) < _MAX_PATH_PARTS and not children and _is_name(name := source.text(node)):
            names.append(name)
            line = line or first_line(node)
        else:
            names[1:] = ["?"] if names else []
            break
    if names:
        yield Call(names[0], ".".join(reversed(names[1:])), line)


def _is_name(text: str) -> bool:
    return text.lstrip("#@").rstrip("?!").replace("$", "_").isidentifier()
