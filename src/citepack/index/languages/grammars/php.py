"""Tree-sitter rules for definitions, namespaces, `use` and `require` in PHP."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from citepack.index.languages.chunking import NamedRange
from citepack.index.languages.definitions import inside, named, span_of
from citepack.index.languages.documents.web import loaded_by_page
from citepack.index.languages.outline import Definition, Import
from citepack.index.languages.syntax import Grammar, ParsedSource, child_of_type, first_line

_BLOCKS = (
    "namespace_definition compound_statement if_statement else_clause else_if_clause colon_block "
    "const_declaration"
)
_LOADERS = ("require", "require_once", "include", "include_once")
_LOADED = re.compile(r"""(?s)[\s(]*+(?:(.*)\.\s*+)?["']([^"'$]++)["'][\s)]*+""")
_OWN_FOLDER = re.compile(r"((?:dirname\()*+)(__DIR__|__FILE__)(?:,(\d))?\)*+")


def _constant(source: ParsedSource, node: Node) -> NamedRange:
    return span_of(source.text(child_of_type(node, "name")), "constant", node, None)


def _imports(source: ParsedSource, _definitions: list[Definition]) -> Iterator[Import]:
    if b"<script" in source.data or b"<link" in source.data:  # it is a page's template too
        yield from loaded_by_page(source.data.decode(errors="replace"))
    for node in source.around(b"use", b"require", b"include"):
        if node.type == "namespace_use_declaration":
            group = node.child_by_field_name("body")
            prefix = source.text(child_of_type(node, "namespace_name")) if group else ""
            for clause in (group or node).named_children:
                if written := source.text(child_of_type(clause, "qualified_name", "name")):
                    module, _, name = _dotted(f"{prefix}\\{written}").rpartition(".")
                    alias = source.field(clause, "alias") or name
                    yield Import(module, ((name, alias),), first_line(clause))
        elif node.type.removesuffix("_expression") in _LOADERS:
            written = "".join(map(source.text, node.named_children[-1:]))
            if path := _loaded_path(written[:500]):
                yield Import(path, (), first_line(node))


def _loaded_path(written: str) -> str:
    """The path in `"a.php"` or `START . "/a.php"`. `./` is the file's folder, and `/` any other."""
    match = _LOADED.fullmatch(written)
    if match is None or match[1] is None:
        return match[2] if match else ""
    own = _OWN_FOLDER.fullmatch("".join(match[1].split()).lstrip("\\"))
    if own is None:
        return f"/{match[2].lstrip('/')}"
    levels = own[1].count("(") + int(own[3] or 1) - 1 - (own[2] == "__FILE__")
    return "./" + "../" * levels + match[2].lstrip("/")


def _package(source: ParsedSource) -> str:
    nodes = [node for node in source.root.named_children if node.type == "namespace_definition"]
    return " ".join(dict.fromkeys(_dotted(source.field(node, "name")) for node in nodes)).strip()


def _dotted(name: str) -> str:
    return ".".join(re.findall(r"[^\\\s]+", name))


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
    imports=_imports,
    package=_package,
)
