"""Tree-sitter rules for definitions and imports in Scala."""

from collections.abc import Iterator
from itertools import accumulate

from tree_sitter import Node

from citepack.index.languages.chunking import NamedRange
from citepack.index.languages.definitions import inside, named, span_of
from citepack.index.languages.outline import Definition, Import
from citepack.index.languages.syntax import Grammar, ParsedSource, first_line

_BLOCKS = "package_clause package_object template_body extension_definition"


def _class(source: ParsedSource, node: Node) -> NamedRange:
    name = node.child_by_field_name("name")
    kind = "type" if node.type == "trait_definition" else "class"
    span = span_of(source.text(name), kind, name or node, node.child_by_field_name("body"))
    span.is_minor = False  # a case class has no body
    return span


def _value(source: ParsedSource, node: Node) -> NamedRange | None:
    name = node.child_by_field_name("pattern") or node.child_by_field_name("name")
    if name is None or name.type != "identifier":
        return None
    return span_of(source.text(name), "constant", name, None)


def _package_clauses(source: ParsedSource) -> list[Node]:
    """Each is inside the one before it. A package object's members are its package's."""
    clauses: list[Node] = []
    body: Node | None = source.root
    while body:
        nodes, body = body.named_children, None
        clauses += [node for node in nodes if node.type == "package_clause"]
        others = [node for node in nodes if node.type.endswith(("_definition", "_object"))]
        if len(others) == 1 and others[0].type == "package_object":
            clauses.append(others[0])
        blocks = [node for node in clauses if node in nodes and node.child_by_field_name("body")]
        if blocks:
            del clauses[clauses.index(blocks[0]) + 1 :]
            body = blocks[0].child_by_field_name("body")
    return clauses


def _package(source: ParsedSource) -> str:
    return ".".join(source.field(clause, "name") for clause in _package_clauses(source))


def _imports(source: ParsedSource, definitions: list[Definition]) -> Iterator[Import]:
    clauses = _package_clauses(source)
    packages = accumulate((source.field(one, "name") for one in clauses), "{}.{}".format)
    for package, clause in zip(packages, clauses[:-1], strict=False):
        yield Import(package, (("*", "*"),), first_line(clause), "package")
    own = {one.name.rpartition(".")[2] for one in definitions}
    for node in source.around(b"import"):
        if node.type == "import_declaration":
            for path, names in _selections(source, node):
                # The members of an object or a value in scope are no other file's.
                if path and path[0] not in own and not path[0][:1].isupper():
                    module = ".".join(path).removeprefix("_root_.")
                    yield Import(module, tuple(names), first_line(node))


def _selections(
    source: ParsedSource, node: Node
) -> Iterator[tuple[list[str], list[tuple[str, str]]]]:
    """The path and the names of each part of `import a.B, c.{D => E}`."""
    parts: list[list[Node]] = [[]]
    for child in node.children:
        if child.type == ",":
            parts.append([])
        elif child.is_named and not child.is_extra:
            parts[-1].append(child)
    for *path, last in filter(None, parts):
        selectors = last.named_children if last.type == "namespace_selectors" else [last]
        names = [_selected(source, one) for one in selectors if not one.is_extra]
        yield [source.text(one) for one in path], [pair for pair in names if pair[1] != "_"]


def _selected(source: ParsedSource, selector: Node) -> tuple[str, str]:
    if alias := source.field(selector, "alias"):
        return source.field(selector, "name"), alias
    name = source.text(selector) if selector.type.endswith("identifier") else "*"
    return name, name


SCALA = Grammar(
    "tree_sitter_scala:language",
    definitions={
        **dict.fromkeys(_BLOCKS.split(), inside),
        "class_definition": _class,
        "object_definition": _class,
        "trait_definition": _class,
        "enum_definition": _class,
        "type_definition": named("type"),
        "function_definition": named("function"),
        "function_declaration": named("function"),
        "val_definition": _value,
        "val_declaration": _value,
        "var_definition": _value,
        "given_definition": _value,
    },
    prefixes=frozenset({"comment", "block_comment"}),
    imports=_imports,
    package=_package,
)
