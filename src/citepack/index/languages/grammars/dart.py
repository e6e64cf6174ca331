"""Tree-sitter rules for definitions and imports in Dart."""

from collections.abc import Iterator

from tree_sitter import Node

from citepack.index.languages.chunking import NamedRange
from citepack.index.languages.definitions import block_span, inside, span_of, titled
from citepack.index.languages.outline import Definition, Import
from citepack.index.languages.syntax import (
    Grammar,
    ParsedSource,
    child_of_type,
    first_line,
    last_line,
)

_BLOCKS = (
    "method_signature declaration static_final_declaration_list initialized_identifier_list block"
)
_SIGNATURES = (
    "function_signature getter_signature setter_signature operator_signature constructor_signature "
    "constant_constructor_signature factory_constructor_signature "
    "redirecting_factory_constructor_signature"
)
_TYPES = (
    "class_definition mixin_declaration enum_declaration extension_declaration "
    "extension_type_declaration"
)
_TEST_CALLS = ("group", "test", "testWidgets")
_EVERYTHING = (("*", "*"),)


def _type(source: ParsedSource, node: Node) -> NamedRange:
    holder = child_of_type(node, "mixin_application_class") or node
    name = child_of_type(holder, "identifier")
    body = child_of_type(node, "class_body", "enum_body", "extension_body")
    extended = source.field(node, "class") if node.type == "extension_declaration" else ""
    span = span_of(extended or source.text(name), "class", name or node, body)
    span.defines = span.keeps_head = not extended
    return span


def _alias(source: ParsedSource, node: Node) -> NamedRange:
    """The name comes before `=`, or in the old form before the parameters."""
    names = []
    for child in node.children:
        if child.type == "=":
            break
        names += [child] if child.type == "type_identifier" else []
    return span_of(source.text(names[-1] if names else None), "type", node, None)


def _function(source: ParsedSource, node: Node) -> NamedRange:
    """The grammar puts a function's body after its signature, not in it."""
    names = [child for child in node.named_children if child.type == "identifier"]
    if "constructor" in node.type:
        names = names[:2]
    name = source.text(names[-1]) if names else ""
    if node.type == "operator_signature":
        name = source.text(node).partition("(")[0].rpartition("operator")[2].strip()
        name = f"operator{name}"
    whole = node.parent if node.parent and node.parent.type == "method_signature" else node
    body = whole.next_named_sibling
    body = body if body and body.type == "function_body" else None
    span = span_of(name, "function", names[-1] if names else node, body)
    span.end = last_line(body or node.parent or node) if body or whole is not node else 0
    span.is_open = name == "main"  # it holds a test file's tests
    return span


def _variable(source: ParsedSource, node: Node) -> NamedRange:
    return span_of(source.text(child_of_type(node, "identifier")), "constant", node, None)


def _test(source: ParsedSource, node: Node) -> NamedRange | None:
    """`test("adds", () {})`, or a group of them."""
    function = source.text(child_of_type(node, "identifier"))
    arguments: Node | None = node
    for part in ("selector", "argument_part", "arguments"):
        arguments = arguments and child_of_type(arguments, part)
    if function not in _TEST_CALLS or not arguments or not arguments.named_children:
        return None
    for argument in arguments.named_children:
        callback = child_of_type(argument, "function_expression")
        if callback and (body := callback.child_by_field_name("body")):
            span = block_span(
                titled(function, source.text(arguments.named_children[0])), node, body
            )
            span.is_open = function == "group"
            return span
    return None


def _imports(source: ParsedSource, _definitions: list[Definition]) -> Iterator[Import]:
    for node in source.root.named_children:
        if node.type in ("part_directive", "part_of_directive"):
            # A library and its parts see each other, and its users see them all.
            kind = "export" if node.type == "part_directive" else "import"
            yield from (
                Import(uri, _EVERYTHING, first_line(node), kind) for uri in _uris(source, node)
            )
        elif node.type == "import_or_export" and node.named_children:
            directive = node.named_children[-1]
            kind = "export" if directive.type == "library_export" else "import"
            directive = child_of_type(directive, "import_specification") or directive
            for uri in _uris(source, directive):
                yield Import(uri, _names(source, directive), first_line(directive), kind)


def _uris(source: ParsedSource, node: Node) -> Iterator[str]:
    """A conditional import has several."""
    for child in node.named_children:
        if child.type == "uri":
            yield source.text(child).removeprefix("r").strip("'\"")
        elif child.type in ("configurable_uri", "configuration_uri"):
            yield from _uris(source, child)


def _names(source: ParsedSource, directive: Node) -> tuple[tuple[str, str], ...]:
    if prefix := child_of_type(directive, "identifier"):
        return (("", source.text(prefix)),)
    shown = [
        source.text(name)
        for child in directive.named_children
        if child.type == "combinator" and child.children[0].type == "show"
        for name in child.named_children
        if name.type == "identifier"
    ]
    return tuple((name, name) for name in shown) or _EVERYTHING


DART = Grammar(
    "tree_sitter_dart:language",
    definitions={
        **dict.fromkeys(_BLOCKS.split(), inside),
        **dict.fromkeys(_TYPES.split(), _type),
        **dict.fromkeys(_SIGNATURES.split(), _function),
        "type_alias": _alias,
        "static_final_declaration": _variable,
        "initialized_identifier": _variable,
        "expression_statement": _test,
    },
    prefixes=frozenset({"comment", "documentation_comment", "annotation"}),
    imports=_imports,
)
