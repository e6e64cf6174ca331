"""Tree-sitter rules for definitions and imports in Rust."""

import re
from collections.abc import Iterator

from tree_sitter import Node, Range

from citepack.index.languages.chunking import NamedRange
from citepack.index.languages.definitions import inside, named, span_of
from citepack.index.languages.outline import Definition, Import
from citepack.index.languages.syntax import Grammar, ParsedSource, child_of_type, first_line

_ITEM_WORDS = frozenset(
    ["fn", "struct", "enum", "impl", "trait", "mod", "use", "const", "static", "type"]
)


def _type(source: ParsedSource, node: Node) -> NamedRange:
    return span_of(source.field(node, "name"), "type", node, node.child_by_field_name("body"))


def _impl(source: ParsedSource, node: Node) -> NamedRange:
    target = node.child_by_field_name("type")
    while target and (inner := target.child_by_field_name("type")):
        target = inner
    name = source.field(target, "name") or source.text(target) if target else ""
    span = span_of(" ".join(name.split()), "type", node, node.child_by_field_name("body"))
    span.defines, span.keeps_head = False, False
    return span


def _module(source: ParsedSource, node: Node) -> NamedRange | None:
    body = node.child_by_field_name("body")
    return span_of(source.field(node, "name"), "module", node, body) if body else None


def _macro_rules(source: ParsedSource, node: Node) -> NamedRange:
    line = first_line(node)
    return NamedRange(source.field(node, "name"), "function", line, line)


def _macro_block(source: ParsedSource, node: Node) -> list[Node]:
    """Parse a macro's braces again, as the grammar sees only tokens in `cfg_if! { fn f() {} }`."""
    if source.data[node.start_byte] != ord("{"):
        return []
    children = node.children
    if not any(child.type in _ITEM_WORDS for child in children):
        return node.named_children
    opening, closing = children[0], children[-1]
    part = Range(opening.end_point, closing.start_point, opening.end_byte, closing.start_byte)
    return source.parse(part).named_children


def _macro_statement(_source: ParsedSource, node: Node) -> list[Node]:
    return [child for child in node.named_children if child.type == "macro_invocation"]


def _imports(source: ParsedSource, definitions: list[Definition]) -> Iterator[Import]:
    module_at = {
        line: found.name
        for found in definitions
        if found.kind == "module"
        for line in range(found.start_line, found.end_line + 1)
    }
    for node in source.around(b"use", b"mod", b"extern"):
        if node.type not in ("use_declaration", "mod_item", "extern_crate_declaration"):
            continue
        line = first_line(node)
        inline = module_at[line].split(".") if line in module_at else []
        name = source.field(node, "name").removeprefix("r#")
        if node.type == "use_declaration":
            yield from _use(source, node, inline)
        elif node.type == "extern_crate_declaration":
            yield Import(name, (("", source.field(node, "alias") or name),), line)
        elif node.child_by_field_name("body") is None:
            if path := next(_path_attribute(source, node), None):
                yield Import(path, (("", name),), line, "mod")
            else:
                yield Import("::".join([*inline, name]), (), line, "mod")


def _path_attribute(source: ParsedSource, module: Node) -> Iterator[str]:
    node = module.prev_named_sibling
    while node is not None and node.type in source.grammar.prefixes:
        if match := re.match(r'#\[\s*path\s*=\s*"([^"]+)"', source.text(node)):
            yield match[1]
        node = node.prev_named_sibling


def _use(source: ParsedSource, node: Node, inline: list[str]) -> Iterator[Import]:
    by_module: dict[str, list[tuple[str, str]]] = {}
    for path, alias in _use_paths(source, node):
        if path[-1] == "self" and len(path) > 1:
            path.pop()
        alias = alias or path[-1]
        *module, name = _from_file(path, inline)
        if not module or name == "super":
            module, name = [*module, name], ""
        by_module.setdefault("::".join(module), []).append((name, alias))
    kind = "export" if child_of_type(node, "visibility_modifier") else "import"
    for joined, names in by_module.items():
        yield Import(joined, tuple(names), first_line(node), kind)


def _use_paths(source: ParsedSource, declaration: Node) -> Iterator[tuple[list[str], str]]:
    """Each full path in a tree such as `a::{b, c::{d as e}}`, with its alias."""
    pending = [("", declaration.child_by_field_name("argument"))]
    while pending:
        prefix, node = pending.pop()
        if node is None or node.type in source.grammar.prefixes or len(prefix) > 1000:
            continue
        if node.type == "scoped_use_list":
            path = f"{prefix}::{source.field(node, 'path')}"
            pending.append((path, node.child_by_field_name("list")))
        elif node.type == "use_list":
            pending += [(prefix, child) for child in reversed(node.named_children)]
        else:
            last = source.field(node, "path") if node.type == "use_as_clause" else source.text(node)
            if parts := re.findall(r"(?:r#)?(\w+|\*)", f"{prefix}::{last}"):
                yield parts, source.field(node, "alias")


def _from_file(path: list[str], inline: list[str]) -> list[str]:
    """Rewrite a path that is relative to an inline module so that it is relative to the file."""
    if not inline or path[0] not in ("self", "super"):
        return path
    base, rest = list(inline), path[path[0] == "self" :]
    while base and rest[:1] == ["super"]:
        base, rest = base[:-1], rest[1:]
    return rest if rest[:1] == ["super"] else ["self", *base, *rest]


RUST = Grammar(
    "tree_sitter_rust:language",
    definitions={
        "function_item": named("function"),
        "function_signature_item": named("function"),
        "macro_definition": _macro_rules,
        "struct_item": _type,
        "enum_item": _type,
        "union_item": _type,
        "type_item": _type,
        "trait_item": _type,
        "impl_item": _impl,
        "mod_item": _module,
        "const_item": named("constant"),
        "static_item": named("constant"),
        "foreign_mod_item": inside,
        "declaration_list": inside,
        "expression_statement": _macro_statement,
        "macro_invocation": inside,
        "token_tree": _macro_block,
    },
    prefixes=frozenset({"line_comment", "block_comment", "attribute_item"}),
    hidden=re.compile(rb"static (ref) "),  # in `lazy_static!`
    imports=_imports,
)
