"""Tree-sitter rules for definitions and sourced files in shell scripts."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from citepack.index.languages.chunking import NamedRange
from citepack.index.languages.definitions import block_span, inside, named, span_of, titled
from citepack.index.languages.outline import Definition, Import
from citepack.index.languages.syntax import Grammar, ParsedSource, first_line

_BLOCKS = (
    "declaration_command if_statement elif_clause else_clause case_statement case_item list "
    "redirected_statement"
)
_BATS_TEST = re.compile(rb"(?m)^[ \t]*+(@test [^\n]*)\{[ \t]*+(?:#[^\n{]*+)?$")
_LOADS = re.compile(rb"(?<![^\s;&|({])(?:source|\.|load)(?=[ \t]++\S)")
_UP_TO_LAST_EXPANSION = re.compile(r"(?s).*(?:[)}`]|\$\w+)")


def _variable(source: ParsedSource, node: Node) -> NamedRange | None:
    name = node.child_by_field_name("name")
    if name is None or name.type != "variable_name":
        return None
    return span_of(source.text(name), "constant", node, None)


def _braces(source: ParsedSource, node: Node) -> NamedRange | list[Node]:
    before = source.before(node)
    if before.startswith("@test "):
        return block_span(titled("test", before.removeprefix("@test ")), node, node)
    return node.named_children


def _sourced(source: ParsedSource, _definitions: list[Definition]) -> Iterator[Import]:
    """What comes before a path's last expansion is unknown, and is written as `$`."""
    for match in _LOADS.finditer(source.data):
        word = source.root.named_descendant_for_byte_range(*match.span())
        name = word and word.parent
        if name and name.type == "command_name" and name.parent:
            written = re.sub("[\"']", "", source.field(name.parent, "argument")[:500])
            path = _UP_TO_LAST_EXPANSION.sub("$", written, count=1)
            if path.strip("$/"):
                yield Import(path, (("*", "*"),), first_line(name), "source")


SHELL = Grammar(
    "tree_sitter_bash:language",
    definitions={
        **dict.fromkeys(_BLOCKS.split(), inside),
        "function_definition": named("function"),
        "variable_assignment": _variable,
        "compound_statement": _braces,
    },
    hidden=_BATS_TEST,
    imports=_sourced,
)
