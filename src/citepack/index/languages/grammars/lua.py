"""Tree-sitter rules for definitions and imports in Lua."""

from collections.abc import Iterator

from tree_sitter import Node

from citepack.index.languages.chunking import NamedRange
from citepack.index.languages.definitions import block_span, inside, span_of, titled
from citepack.index.languages.outline import Definition, Import
from citepack.index.languages.syntax import Grammar, ParsedSource, child_of_type, first_line

_BLOCKS = (
    "variable_declaration block do_statement if_statement elseif_statement else_statement "
    "return_statement expression_list table_constructor"
)


def _function(source: ParsedSource, name: Node | None, function: Node) -> NamedRange:
    written = source.text(name)
    kind = "method" if ":" in written else "function"
    span = span_of(written.replace(":", "."), kind, name or function, function)
    span.body = function.child_by_field_name("body")
    return span


def _declaration(source: ParsedSource, node: Node) -> NamedRange:
    return _function(source, node.child_by_field_name("name"), node)


def _assignment(source: ParsedSource, node: Node) -> NamedRange | None:
    names, values = child_of_type(node, "variable_list"), child_of_type(node, "expression_list")
    name = names and names.child_by_field_name("name")
    value = values and values.child_by_field_name("value")
    if name is None or value is None or "[" in source.text(name) or "(" in source.text(name):
        return None
    if value.type == "function_definition":
        return _function(source, name, value)
    is_alias = value.type == "identifier" and name.type != "identifier"
    if is_alias or source.text(value).startswith("require"):
        return None
    span = span_of(source.text(name), "constant", name, None)
    if any(_field(source, field) for field in value.named_children if field.type == "field"):
        span.kind, span.body, span.is_minor = "class", value, False
    return span


def _field(source: ParsedSource, node: Node) -> NamedRange | None:
    name, value = node.child_by_field_name("name"), node.child_by_field_name("value")
    if name and value and name.type == "identifier" and value.type == "function_definition":
        return _function(source, name, value)
    return None


def _call(source: ParsedSource, node: Node) -> NamedRange | None:
    """`describe("Cart", function() end)` and its like."""
    arguments = node.child_by_field_name("arguments")
    callback = arguments and child_of_type(arguments, "function_definition")
    body = callback and callback.child_by_field_name("body")
    if not (arguments and body):
        return None
    first = arguments.named_children[0]
    function = source.field(node, "name")
    is_titled = first.type == "string" and function.isidentifier()
    return block_span(titled(function, source.text(first)) if is_titled else "", node, body)


def _imports(source: ParsedSource, _definitions: list[Definition]) -> Iterator[Import]:
    for word in source.around(b"require"):
        node = word.parent
        if word.type != "identifier" or source.text(word) != "require" or node is None:
            continue
        is_protected = node.type == "arguments"  # `pcall(require, "a")`
        arguments = node if is_protected else node.child_by_field_name("arguments")
        if arguments and (string := child_of_type(arguments, "string")):
            names = () if is_protected else _bound(source, node)
            yield Import(source.field(string, "content"), names, first_line(node))


def _bound(source: ParsedSource, value: Node) -> tuple[tuple[str, str], ...]:
    """The name that `local a = require("m")` or `local a = require("m").b` makes."""
    member = ""
    if value.parent and value.parent.type == "dot_index_expression":
        member, value = source.field(value.parent, "field"), value.parent
    values = value.parent
    if not (values and values.type == "expression_list" and values.named_child_count == 1):
        return ()
    local = source.text(values.parent and child_of_type(values.parent, "variable_list"))
    return ((member, local),) if local.isidentifier() else ()


LUA = Grammar(
    "tree_sitter_lua:language",
    definitions={
        **dict.fromkeys(_BLOCKS.split(), inside),
        "function_declaration": _declaration,
        "assignment_statement": _assignment,
        "field": _field,
        "function_call": _call,
    },
    imports=_imports,
)
