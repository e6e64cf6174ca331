"""Tree-sitter rules for definitions and imports in Zig."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from citepack.index.languages.chunking import NamedRange
from citepack.index.languages.definitions import block_span, inside, span_of, titled
from citepack.index.languages.outline import Definition, Import
from citepack.index.languages.syntax import Grammar, ParsedSource, child_of_type, first_line

CONTAINERS = ("struct_declaration", "enum_declaration", "union_declaration", "opaque_declaration")
_BLOCKS = ("expression_statement", "return_expression", *CONTAINERS)
_ALIAS = re.compile(r'(?:@import\("(?P<module>[^"\n]*)"\)|(?P<head>\w+))(?P<path>(?:\.\w+)*)')


def _function(source: ParsedSource, node: Node) -> NamedRange:
    span = span_of(source.field(node, "name"), "function", node, node.child_by_field_name("body"))
    if source.field(node, "type") == "type":  # a generic type
        span.kind = "class"
    return span


def _variable(source: ParsedSource, node: Node) -> NamedRange | None:
    """The grammar takes an assignment for a declaration too."""
    if not any(child.type in ("const", "var") for child in node.children):
        return None
    name = source.text(child_of_type(node, "identifier"))
    if body := child_of_type(node, *CONTAINERS):
        return span_of(name, "class", node, body)
    alias = _alias(source, node)
    if alias and (alias["module"] or alias["path"].endswith(f".{name}")):
        return None
    kind = "type" if child_of_type(node, "error_set_declaration") else "constant"
    return span_of(name, kind, node, None)


def _test(source: ParsedSource, node: Node) -> NamedRange | None:
    body, title = child_of_type(node, "block"), child_of_type(node, "string", "identifier")
    return block_span(titled("test", source.text(title)), node, body) if body else None


def _alias(source: ParsedSource, declaration: Node) -> re.Match[str] | None:
    value = declaration.named_children[-1] if declaration.named_child_count > 1 else None
    is_short = value is not None and value.end_byte - value.start_byte < 500
    return _ALIAS.fullmatch(source.text(value)) if is_short else None


def _imports(source: ParsedSource, _definitions: list[Definition]) -> Iterator[Import]:
    """`const b = a.b` is an import too, where `a` is one."""
    bound: dict[str, tuple[str, str]] = {}
    lines = set()
    for node in source.around(b"const "):
        if node.type == "variable_declaration" and (alias := _alias(source, node)):
            module, path = bound.get(alias["head"], (alias["module"], ""))
            if module:
                name = source.text(child_of_type(node, "identifier"))
                original = (path + alias["path"]).lstrip(".")
                bound[name] = module, original
                lines.add(first_line(node))
                yield Import(module, ((original, name),), first_line(node))
    for word in source.around(b"@import", b"@embedFile"):
        call = word.parent if word.type == "builtin_identifier" else None
        arguments = call and child_of_type(call, "arguments")
        string = arguments and child_of_type(arguments, "string")
        if call and string and first_line(call) not in lines:
            is_mixed_in = call.parent and call.parent.type == "using_namespace_declaration"
            names = (("*", "*"),) if is_mixed_in else ()
            yield Import(source.text(string).strip('"'), names, first_line(call))


ZIG = Grammar(
    "tree_sitter_zig:language",
    definitions={
        **dict.fromkeys(_BLOCKS, inside),
        "function_declaration": _function,
        "variable_declaration": _variable,
        "test_declaration": _test,
    },
    imports=_imports,
)
