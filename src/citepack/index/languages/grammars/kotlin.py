"""Tree-sitter rules for definitions and imports in Kotlin."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from citepack.index.languages.chunking import NamedRange
from citepack.index.languages.definitions import inside, span_of
from citepack.index.languages.outline import Definition, Import
from citepack.index.languages.syntax import Grammar, ParsedSource, child_of_type, first_line

_TYPE_LINE = re.compile(rb"\b(?:class|object|interface)\b.*")
_WHERE = re.compile(rb"\bwhere(?=[?.(!]| [={])")
_GUARD = re.compile(rb"(?m)^([ \t]*+!?is (?:[\w.<>*?]|, )++ )if(?=.*->)")
_LAST_MEMBER = re.compile(rb"(?<=[^\s;,{])(?<!->) \}")


def _class(source: ParsedSource, node: Node) -> NamedRange:
    name = node.child_by_field_name("name") or node
    kind = "type" if any(child.type == "interface" for child in node.children) else "class"
    body = child_of_type(node, "class_body", "enum_class_body")
    span = span_of(source.field(node, "name"), kind, name, body)
    span.is_minor = False  # a data class has no body
    return span


def _function(source: ParsedSource, node: Node) -> NamedRange:
    name = node.child_by_field_name("name")
    body = child_of_type(node, "function_body")
    return span_of(source.text(name).strip("`"), "function", name or node, body)


def _constructor(_source: ParsedSource, node: Node) -> NamedRange:
    name = "init" if node.type == "anonymous_initializer" else "constructor"
    return span_of(name, "method", node, child_of_type(node, "block"))


def _property(source: ParsedSource, node: Node) -> NamedRange | None:
    variable = child_of_type(node, "variable_declaration")
    if variable is None:
        return None
    return span_of(source.text(child_of_type(variable, "identifier")), "constant", variable, None)


def _alias(source: ParsedSource, node: Node) -> NamedRange:
    return span_of(source.field(node, "type"), "type", node, None)


def _imports(source: ParsedSource, _definitions: list[Definition]) -> Iterator[Import]:
    for node in source.root.named_children:
        if node.type == "import":
            path = source.text(child_of_type(node, "qualified_identifier"))
            module, _, name = path.rpartition(".")
            if any(child.type == "*" for child in node.children):
                module, name = path, "*"
            alias = source.text(child_of_type(node, "identifier"))
            yield Import(module, ((name, alias or name),), first_line(node))


def _package(source: ParsedSource) -> str:
    header = child_of_type(source.root, "package_header")
    return source.text(header and child_of_type(header, "qualified_identifier"))


def _repaired(data: bytes) -> bytes:
    """Rewrite what the grammar can't read: `where` as a name, a guard in `when`, and
    `object A { val b = 1 }`, in which it wants a line break or `;` after the last member."""
    data = _GUARD.sub(rb"\1, ", _WHERE.sub(b"wher_", data))
    return _TYPE_LINE.sub(lambda line: _LAST_MEMBER.sub(b";}", line[0]), data)


KOTLIN = Grammar(
    "tree_sitter_kotlin:language",
    definitions={
        "class_declaration": _class,
        "object_declaration": _class,
        "companion_object": inside,
        "class_body": inside,
        "block": inside,
        "function_declaration": _function,
        "secondary_constructor": _constructor,
        "anonymous_initializer": _constructor,
        "property_declaration": _property,
        "type_alias": _alias,
    },
    prefixes=frozenset({"line_comment", "block_comment"}),
    repair=_repaired,
    imports=_imports,
    package=_package,
)
