"""Tree-sitter rules for definitions and imports in Go."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from citepack.index.languages.chunking import NamedRange
from citepack.index.languages.definitions import inside, named, span_of
from citepack.index.languages.outline import Definition, Import
from citepack.index.languages.syntax import Grammar, ParsedSource, child_of_type, first_line


def _method(source: ParsedSource, node: Node) -> NamedRange:
    receiver = re.search(r"(\w+)\s*(?:\[[^\[]*\])?[\s,]*\)$", source.field(node, "receiver")[-500:])
    name = source.field(node, "name")
    body = node.child_by_field_name("body")
    return span_of(f"{receiver[1]}.{name}" if receiver else name, "method", node, body)


def _type(source: ParsedSource, node: Node) -> NamedRange:
    shape = node.child_by_field_name("type")
    has_members = shape is not None and shape.type in ("struct_type", "interface_type")
    return span_of(source.field(node, "name"), "type", node, shape if has_members else None)


def _value(source: ParsedSource, node: Node) -> NamedRange | None:
    name = source.field(node, "name")
    return None if name == "_" else span_of(name, "constant", node, None)


def _imports(source: ParsedSource, _definitions: list[Definition]) -> Iterator[Import]:
    pending = source.root.named_children[::-1]
    while pending:
        node = pending.pop()
        if node.type in ("import_declaration", "import_spec_list"):
            pending += reversed(node.named_children)
        elif node.type == "import_spec":
            names = (("", source.field(node, "name")),)
            yield Import(source.field(node, "path").strip('"`'), names, first_line(node))


def _package(source: ParsedSource) -> str:
    clause = child_of_type(source.root, "package_clause")
    return source.text(clause and child_of_type(clause, "package_identifier"))


GO = Grammar(
    "tree_sitter_go:language",
    definitions={
        "function_declaration": named("function"),
        "method_declaration": _method,
        "method_elem": named("method"),
        "type_declaration": inside,
        "type_spec": _type,
        "type_alias": _type,
        "const_declaration": inside,
        "const_spec": _value,
        "var_declaration": inside,
        "var_spec_list": inside,
        "var_spec": _value,
    },
    imports=_imports,
    package=_package,
)
