"""Tree-sitter rules for definitions, namespaces and `using` in C#."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from citepack.index.languages.chunking import NamedRange
from citepack.index.languages.definitions import inside, named, span_of
from citepack.index.languages.outline import Definition, Import
from citepack.index.languages.syntax import Grammar, ParsedSource, child_of_type, first_line

_BLOCKS = (
    "namespace_declaration file_scoped_namespace_declaration declaration_list global_statement "
    "preproc_if preproc_elif preproc_else"
)


_NAMESPACES = ("namespace_declaration", "file_scoped_namespace_declaration")
_NO_MEMBERS = (*_NAMESPACES, "using_directive", "comment")


def _unnamed_member(source: ParsedSource, node: Node) -> NamedRange:
    name = {
        "operator_declaration": f"operator{source.field(node, 'operator')}",
        "conversion_operator_declaration": f"operator {source.field(node, 'type')}",
        "destructor_declaration": f"~{source.field(node, 'name')}",
        "indexer_declaration": "this[]",
    }[node.type]
    body = node.child_by_field_name("body") or node.child_by_field_name("accessors")
    return span_of(name, "method", node.child_by_field_name("parameters") or node, body)


def _field(source: ParsedSource, node: Node) -> NamedRange | None:
    modifiers = {source.text(child) for child in node.named_children if child.type == "modifier"}
    variables = child_of_type(node, "variable_declaration")
    variable = variables and child_of_type(variables, "variable_declarator")
    if variable and ("const" in modifiers or {"static", "readonly"} <= modifiers):
        return span_of(source.field(variable, "name"), "constant", variable, None)
    return None


def _imports(source: ParsedSource, _definitions: list[Definition]) -> Iterator[Import]:
    for node in source.around(b"using"):
        if node.type != "using_directive":
            continue
        words = {child.type for child in node.children}
        written = [child for child in node.named_children if child.type != "comment"][-1:]
        path = re.sub(r"(?s)\w+::|\s|<.*", "", source.text(written[0])) if written else ""
        alias = source.field(node, "name") if "=" in words else "*"
        module, _, name = path.rpartition(".")
        if "=" not in words and "static" not in words:
            module, name = path, "*"
        kind = "global" if "global" in words else "import"
        yield Import(module, ((name, alias),), first_line(node), kind)


def _package(source: ParsedSource) -> str:
    """Every namespace that the file puts something in."""
    found = []
    for node in source.around(b"namespace"):
        if node.type not in _NAMESPACES:
            continue
        body = node.child_by_field_name("body")
        if body is None or any(child.type not in _NO_MEMBERS for child in body.named_children):
            names, outer = [], node
            while outer.parent:
                names += [source.field(outer, "name")] if outer.type in _NAMESPACES else []
                outer = outer.parent
            found.append("".join(".".join(reversed(names)).split()))
    return " ".join(dict.fromkeys(found))


CSHARP = Grammar(
    "tree_sitter_c_sharp:language",
    definitions={
        **dict.fromkeys(_BLOCKS.split(), inside),
        "class_declaration": named("class"),
        "struct_declaration": named("class"),
        "record_declaration": named("class"),
        "interface_declaration": named("type"),
        "enum_declaration": named("type"),
        "delegate_declaration": named("type"),
        "method_declaration": named("method"),
        "constructor_declaration": named("method"),
        "property_declaration": named("method"),
        "event_declaration": named("method"),
        "local_function_statement": named("function"),
        "operator_declaration": _unnamed_member,
        "conversion_operator_declaration": _unnamed_member,
        "destructor_declaration": _unnamed_member,
        "indexer_declaration": _unnamed_member,
        "field_declaration": _field,
    },
    prefixes=frozenset({"comment", "documentation_comment"}),
    imports=_imports,
    package=_package,
)
