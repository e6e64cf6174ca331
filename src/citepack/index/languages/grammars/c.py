"""Tree-sitter rules for definitions and includes in C and C++."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from citepack.index.languages.chunking import NamedRange
from citepack.index.languages.definitions import inside, named, span_of
from citepack.index.languages.outline import Definition, Import
from citepack.index.languages.syntax import Grammar, ParsedSource, blank, child_of_type

_BLOCKS = (
    "namespace_definition declaration_list linkage_specification friend_declaration "
    "preproc_if preproc_ifdef preproc_elif preproc_elifdef preproc_else"
)
_EXPORT_MACRO = re.compile(
    rb"(?:class|struct) ([A-Z][A-Z0-9_]++(?:\([^()\n]*+\))?) (?!final\b)\w++\s*+(?:final|[:{])"
)
_INCLUDE = re.compile(rb'#[ \t]*(?:include|import)[ \t]*(?:"([^"\n]++)"|(<[^<>\n]++>))')
# Clang's annotations for locks, as in `int count GUARDED_BY(mutex);`.
_LOCK_MACRO = re.compile(
    rb"\b(?=[A-Z_]*?(?:GUARDED_BY|LOCKS_|LOCK_FUNCTION|REQUIRES|EXCLUDES))[A-Z_]++\([^()]*+\)"
)
_CONDITION_IN_LIST = re.compile(rb"(?<=[:,]\n)(#if.*\n)((?:[^#\n].*\n){1,20})(#endif.*)")
_RECORDS = {
    "class_specifier": "class",
    "struct_specifier": "class",
    "union_specifier": "type",
    "enum_specifier": "type",
}


def _declared(source: ParsedSource, node: Node) -> tuple[str, Node | None]:
    """The name under a node's pointers and brackets, and the parameters if it is a function's."""
    parameters = None
    inner = node.child_by_field_name("declarator")
    while inner is not None and inner.type.endswith("declarator"):
        if inner.type == "function_declarator":
            parameters = inner.child_by_field_name("parameters")
        elif inner.type == "pointer_declarator":
            parameters = None
        inner = inner.child_by_field_name("declarator") or next(
            reversed(inner.named_children), None
        )
    return _dotted(source.text(inner)), parameters


def _dotted(name: str) -> str:
    """`Map<K, V>::operator<` becomes `Map.operator<`."""
    path, *operator = re.split(r"\b(?=operator\b)", name[:500], maxsplit=1)
    count = 1
    while count:
        path, count = re.subn(r"<[^<>]*>", "", path)
    # Where a macro confuses the grammar, the return type ends up before the name.
    path = re.sub(r"\s*::\s*", ".", path).split()[-1] if path.strip() else ""
    symbol = re.sub(r"(?<=.{9})\(.*", "", " ".join("".join(operator).split()))
    return path.lstrip(".") + symbol


def _function(source: ParsedSource, node: Node) -> NamedRange | list[Node]:
    name, parameters = _declared(source, node)
    body, returned = node.child_by_field_name("body"), node.child_by_field_name("type")
    if parameters is None and "operator" not in name:
        # After an unknown macro, a class or a namespace is read as a function.
        if returned is not None and returned.type in _RECORDS:
            return span_of(name, _RECORDS[returned.type], node, body)
        return body.named_children if body else []
    if returned is None and name.isupper() and parameters is not None:
        name += " ".join(source.text(parameters).split())  # TEST(Suite, Case)
    return span_of(name, "method" if "." in name else "function", node, body)


def _record(source: ParsedSource, node: Node) -> NamedRange | None:
    body = node.child_by_field_name("body")
    if body is None:
        return None
    return span_of(_dotted(source.field(node, "name")), _RECORDS[node.type], node, body)


def _typedef(source: ParsedSource, node: Node) -> NamedRange:
    shape = node.child_by_field_name("type")
    return span_of(
        _declared(source, node)[0], "type", node, shape and shape.child_by_field_name("body")
    )


def _declaration(source: ParsedSource, node: Node) -> NamedRange | None:
    """A record, a variable with a value, or a prototype, which only names its lines."""
    shape = node.child_by_field_name("type")
    if shape and shape.type in _RECORDS and (record := _record(source, shape)) and record.name:
        return record
    name, parameters = _declared(source, node)
    if parameters is not None:
        prototype = span_of(name, "function", node, None)
        prototype.defines = False
        return prototype
    if child_of_type(node, "init_declarator"):
        return span_of(name, "constant", node, None)
    return None


def _template(source: ParsedSource, node: Node) -> NamedRange | list[Node] | None:
    inner = node
    while inner.type == "template_declaration":
        inner = inner.named_children[-1]
    rule = source.grammar.definitions.get(inner.type)
    return rule(source, inner) if rule else None


def _macro(source: ParsedSource, node: Node) -> NamedRange | None:
    name = source.field(node, "name")
    if node.type == "preproc_function_def":
        return span_of(name, "function", node, None)
    # One without a value is an include guard or a switch.
    return span_of(name, "constant", node, None) if source.field(node, "value") else None


def _includes(source: ParsedSource, _definitions: list[Definition]) -> Iterator[Import]:
    """Read from the text, since the grammar loses an `#include` in the middle of a declaration."""
    line, offset = 1, 0
    for match in _INCLUDE.finditer(source.data):
        line += source.data.count(b"\n", offset, match.start())
        offset = match.start()
        node = source.root.named_descendant_for_byte_range(offset, offset + 1)
        if node and node.type not in ("comment", "string_content", "raw_string_content"):
            yield Import((match[1] or match[2]).decode(errors="replace"), (("*", "*"),), line)


def _repaired(data: bytes) -> bytes:
    """Hide annotations for locks, and an `#if` among initializers or arguments."""
    data = _LOCK_MACRO.sub(lambda macro: blank(macro[0]), data)
    return _CONDITION_IN_LIST.sub(lambda part: blank(part[1]) + part[2] + blank(part[3]), data)


def _grammar(library: str) -> Grammar:
    return Grammar(
        library,
        definitions={
            **dict.fromkeys(_BLOCKS.split(), inside),
            **dict.fromkeys(_RECORDS, _record),
            "labeled_statement": inside,  # `public:` in a class that was read as a function
            "compound_statement": inside,
            "function_definition": _function,
            "type_definition": _typedef,
            "alias_declaration": named("type"),
            "concept_definition": named("type"),
            "declaration": _declaration,
            "field_declaration": _declaration,
            "template_declaration": _template,
            "preproc_def": _macro,
            "preproc_function_def": _macro,
        },
        hidden=_EXPORT_MACRO,
        repair=_repaired,
        imports=_includes,
    )


C = _grammar("tree_sitter_c:language")
CPP = _grammar("tree_sitter_cpp:language")
