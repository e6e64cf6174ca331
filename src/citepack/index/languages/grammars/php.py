"""Tree-sitter rules for definitions in PHP."""

from tree_sitter import Node

from citepack.index.languages.chunking import NamedRange
from citepack.index.languages.definitions import inside, named, span_of
from citepack.index.languages.syntax import Grammar, ParsedSource, child_of_type

_BLOCKS = (
    "namespace_definition compound_statement if_statement else_clause else_if_clause colon_block "
    "const_declaration"
)


def _constant(source: ParsedSource, node: Node) -> NamedRange:
    return span_of(source.text(child_of_type(node, "name")), "constant", node, None)


PHP = Grammar(
    "tree_sitter_php:language_php",
    definitions={
        **dict.fromkeys(_BLOCKS.split(), inside),
        "class_declaration": named("class"),
        "trait_declaration": named("class"),
        "enum_declaration": named("class"),
        "interface_declaration": named("type"),
        "function_definition": named("function"),
        "method_declaration": named("method"),
        "const_element": _constant,
    },
)
