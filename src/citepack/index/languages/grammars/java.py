"""Tree-sitter rules for definitions and imports in Java."""

from collections.abc import Iterator

from tree_sitter import Node

from citepack.index.languages.chunking import NamedRange
from citepack.index.languages.definitions import inside, named, span_of
from citepack.index.languages.outline import Definition, Import
from citepack.index.languages.syntax import Grammar, ParsedSource, child_of_type, first_line


def _field(source: ParsedSource, node: Node) -> NamedRange | None:
    modifiers = source.text(child_of_type(node, "modifiers")).split()
    declarator = node.child_by_field_name("declarator")
    is_constant = node.type == "constant_declaration" or {"static", "final"} <= set(modifiers)
    if declarator is None or not is_constant:
        return None
    return span_of(source.field(declarator, "name"), "constant", declarator, None)


def _imports(source: ParsedSource, _definitions: list[Definition]) -> Iterator[Import]:
    for node in source.root.named_children:
        if node.type == "import_declaration":
            path = source.text(child_of_type(node, "scoped_identifier", "identifier"))
            module, _, name = path.rpartition(".")
            if child_of_type(node, "asterisk"):
                module, name = path, "*"
            yield Import(module, ((name, name),), first_line(node))


def _package(source: ParsedSource) -> str:
    clause = child_of_type(source.root, "package_declaration")
    return source.text(clause and child_of_type(clause, "scoped_identifier", "identifier"))


JAVA = Grammar(
    "tree_sitter_java:language",
    definitions={
        "class_declaration": named("class"),
        "record_declaration": named("class"),
        "enum_declaration": named("class"),
        "enum_body_declarations": inside,
        "interface_declaration": named("type"),
        "annotation_type_declaration": named("type"),
        "annotation_type_element_declaration": named("method"),
        "method_declaration": named("method"),
        "constructor_declaration": named("method"),
        "compact_constructor_declaration": named("method"),
        "field_declaration": _field,
        "constant_declaration": _field,
    },
    prefixes=frozenset({"line_comment", "block_comment"}),
    imports=_imports,
    package=_package,
)
