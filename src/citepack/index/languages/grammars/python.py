"""Tree-sitter rules for definitions and imports in Python."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from citepack.index.languages.chunking import NamedRange
from citepack.index.languages.definitions import inside, span_of
from citepack.index.languages.grammars.python_bodies import without_short_bodies
from citepack.index.languages.outline import Definition, Import
from citepack.index.languages.syntax import Grammar, ParsedSource, blank, first_line, last_line

_BLOCKS = (
    "block if_statement elif_clause else_clause try_statement except_clause finally_clause "
    "with_statement"
)
_ASSIGNED = re.compile(rb"([\w\x80-\xff]+) *(?::|=(?!=))")
_BRACKET_TOKENS = (
    rb"""#.*|(\"\"\"|''')(?s:\\.|(?!\1).)*+\1?|"(?:\\.|[^"\n])*+"?|'(?:\\.|[^'\n])*+'?"""
    rb"|(?P<open>[(\[{])|(?P<close>[)\]}])|(?P<definition>\n[ \t]*+(?:async def|def|class) )"
)


def _function(source: ParsedSource, node: Node) -> NamedRange:
    name = node.child_by_field_name("name") or node
    last = node.child_by_field_name("return_type") or node.child_by_field_name("parameters") or name
    return NamedRange(source.text(name), "function", first_line(name), last_line(last), node)


def _class(source: ParsedSource, node: Node) -> NamedRange:
    name = node.child_by_field_name("name") or node
    last = node.child_by_field_name("superclasses") or name
    # The comment above a first method is a child of the class, not of its block.
    return NamedRange(source.text(name), "class", first_line(name), last_line(last), node)


def _decorated(source: ParsedSource, node: Node) -> NamedRange | None:
    inner = node.child_by_field_name("definition")
    if inner is None:
        return None
    return (_class if inner.type == "class_definition" else _function)(source, inner)


def _assignment(source: ParsedSource, node: Node) -> NamedRange | None:
    """Define a constant: any name at a module's left margin, or an indented one in capitals."""
    match = _ASSIGNED.match(source.data, node.start_byte)
    if match is None:
        return None
    name = match[1].decode(errors="replace")
    row, column = node.start_point
    if column and not name.isupper():
        return None
    return NamedRange(name, "constant", row + 1, row + 1, is_minor=True)


def _type_alias(source: ParsedSource, node: Node) -> NamedRange:
    return span_of(source.field(node, "left").partition("[")[0], "type", node, None)


def _without_open_brackets(data: bytes) -> bytes:
    """Blank each statement whose bracket never closes; it would swallow all that follows."""
    repaired = bytearray(data)
    depth = opened = 0
    for token in re.finditer(_BRACKET_TOKENS, data):
        if token["open"]:
            opened = opened if depth else token.start()
            depth += 1
        elif token["close"]:
            depth = max(0, depth - 1)
        elif token["definition"] and depth:
            start = data.rfind(b"\n", 0, opened) + 1
            repaired[start : token.start()] = blank(data[start : token.start()])
            depth = 0
    return bytes(repaired)


def _imports(source: ParsedSource, _definitions: list[Definition]) -> Iterator[Import]:
    for node in source.around(b"import"):
        if node.type == "import_statement":
            for module, alias in _names(source, node):
                yield Import(module, (("", alias),), first_line(node))
        elif node.type == "import_from_statement":
            names = tuple((name, alias or name) for name, alias in _names(source, node))
            module = "".join(source.field(node, "module_name").split())
            yield Import(module, names or (("*", "*"),), first_line(node))


def _names(source: ParsedSource, statement: Node) -> Iterator[tuple[str, str]]:
    for node in statement.children_by_field_name("name"):
        if node.type == "aliased_import":
            yield source.field(node, "name"), source.field(node, "alias")
        else:
            yield source.text(node), ""


PYTHON = Grammar(
    "tree_sitter_python:language",
    definitions={
        **dict.fromkeys(_BLOCKS.split(), inside),
        "function_definition": _function,
        "class_definition": _class,
        "decorated_definition": _decorated,
        "expression_statement": _assignment,
        "type_alias_statement": _type_alias,
    },
    # The lexer scans to the end of a run of comments from each of its lines.
    hidden=re.compile(rb"\n((?:[ \t]*+#.*\n){200,}+)"),
    skim=without_short_bodies,
    repair=_without_open_brackets,
    imports=_imports,
)
