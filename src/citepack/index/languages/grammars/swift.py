"""Tree-sitter rules for definitions and imports in Swift."""

from collections.abc import Iterator

from tree_sitter import Node

from citepack.index.languages.chunking import NamedRange
from citepack.index.languages.definitions import named, span_of
from citepack.index.languages.outline import Definition, Import
from citepack.index.languages.syntax import Grammar, ParsedSource, child_of_type, first_line


def _type(source: ParsedSource, node: Node) -> NamedRange:
    """A class, a struct, an enum, an actor or an extension."""
    name = node.child_by_field_name("name")
    body = node.child_by_field_name("body")
    span = span_of(source.text(name).partition("<")[0], "class", name or node, body)
    span.defines = span.keeps_head = source.field(node, "declaration_kind") != "extension"
    return span


def _unnamed_method(_source: ParsedSource, node: Node) -> NamedRange:
    name = node.type.removesuffix("_declaration")
    keyword = next((child for child in node.children if child.type == name), node)
    body = child_of_type(node, "function_body", "computed_property")
    return span_of(name, "method", keyword, body)


def _property(source: ParsedSource, node: Node) -> NamedRange | None:
    pattern = node.child_by_field_name("name")
    name = pattern and pattern.child_by_field_name("bound_identifier")
    if name is None:
        return None
    body = node.child_by_field_name("computed_value")
    return span_of(source.text(name), "function" if body else "constant", name, body)


def _imports(source: ParsedSource, _definitions: list[Definition]) -> Iterator[Import]:
    for node in source.root.named_children:
        if node.type == "import_declaration":
            module = source.text(child_of_type(node, "identifier")).partition(".")[0]
            yield Import(module, (("*", "*"),), first_line(node))


SWIFT = Grammar(
    "tree_sitter_swift:language",
    definitions={
        "class_declaration": _type,
        "protocol_declaration": named("type"),
        "typealias_declaration": named("type"),
        "associatedtype_declaration": named("type"),
        "function_declaration": named("function"),
        "protocol_function_declaration": named("method"),
        "init_declaration": _unnamed_method,
        "deinit_declaration": _unnamed_method,
        "subscript_declaration": _unnamed_method,
        "property_declaration": _property,
        "protocol_property_declaration": _property,
    },
    prefixes=frozenset({"comment", "multiline_comment"}),
    imports=_imports,
)
