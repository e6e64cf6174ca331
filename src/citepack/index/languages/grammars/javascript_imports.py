"""Finds the imports, re-exports and `require` calls in JavaScript and TypeScript."""

from collections.abc import Iterator

from tree_sitter import Node

from citepack.index.languages.outline import Definition, Import
from citepack.index.languages.syntax import ParsedSource, child_of_type, first_line

_Names = tuple[tuple[str, str], ...]


def imports(source: ParsedSource, _definitions: list[Definition]) -> Iterator[Import]:
    for node in source.around(b"import", b"from", b"require"):
        if node.type in ("import_statement", "export_statement", "import_require_clause"):
            if module := source.field(node, "source")[1:-1]:
                kind = "export" if node.type == "export_statement" else "import"
                yield Import(module, tuple(_listed(source, node)), first_line(node), kind)
        elif node.type in ("import", "identifier") and source.text(node) in ("import", "require"):
            yield from _loaded(source, node.parent)


def _listed(source: ParsedSource, statement: Node) -> Iterator[tuple[str, str]]:
    pending = statement.children[::-1]
    while pending:
        node = pending.pop()
        if node.type in ("import_clause", "named_imports", "export_clause"):
            pending += reversed(node.named_children)
        elif node.type in ("import_specifier", "export_specifier"):
            name = source.field(node, "name").strip("\"'")
            yield name, source.field(node, "alias").strip("\"'") or name
        elif node.type in ("namespace_import", "namespace_export"):
            yield "", source.text(node.children[-1])
        elif node.type == "identifier":
            yield "default" if statement.type == "import_statement" else "", source.text(node)
        elif node.type == "*":
            yield "*", "*"


def _loaded(source: ParsedSource, call: Node | None) -> Iterator[Import]:
    """`require("m")` or `import("m")`, with the names that its result is bound to."""
    arguments = call.child_by_field_name("arguments") if call else None
    literal = child_of_type(arguments, "string", "template_string") if arguments else None
    if call is None or arguments is None or literal is None:
        return
    module = source.text(literal)[1:-1]
    if not module or "${" in module:
        return
    owner, member = call.parent, ""
    while owner is not None and owner.type in ("await_expression", "parenthesized_expression"):
        owner = owner.parent
    if owner is not None and owner.type == "member_expression":
        member, owner = source.field(owner, "property"), owner.parent
    names: _Names = ()
    kind = "import"
    if owner is not None and owner.type == "variable_declarator":
        names = _pattern(source, owner.child_by_field_name("name") or owner, member)
    elif owner is not None and owner.type == "assignment_expression":
        target = source.field(owner, "left").removeprefix("module.")
        if target == "exports" and not member:
            names, kind = (("*", "*"),), "export"
        elif target.startswith("exports."):
            names, kind = ((member, target.removeprefix("exports.")),), "export"
    yield Import(module, names, first_line(call), kind)


def _pattern(source: ParsedSource, pattern: Node, member: str) -> _Names:
    if pattern.type == "identifier":
        return ((member, source.text(pattern)),)
    names = []
    for node in () if member else pattern.named_children:
        if node.type == "pair_pattern":
            key, value = source.field(node, "key"), source.field(node, "value")
            names.append((key, value if value.isidentifier() else key))
        elif node.type in ("shorthand_property_identifier_pattern", "object_assignment_pattern"):
            name = source.field(node, "left") or source.text(node)
            names.append((name, name))
    return tuple(names)
