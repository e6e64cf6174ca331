"""Tree-sitter rules for definitions and `require` in Ruby."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from citepack.index.languages.chunking import NamedRange
from citepack.index.languages.definitions import block_span, inside, span_of, titled
from citepack.index.languages.outline import Definition, Import
from citepack.index.languages.syntax import Grammar, ParsedSource, Rule, first_line, last_line

_BLOCKS = "body_statement block_body singleton_class if unless elsif else then begin rescue"
_TITLES = ("string", "simple_symbol", "constant", "scope_resolution")
_LOADERS = ("require", "require_relative", "require_dependency", "autoload", "load")
_LITERAL = re.compile(r"""["'](?:#\{(?:__dir__|File\.dirname\(__FILE__\))\})?([^"'#]*)["']""")


def _definition(kind: str) -> Rule:
    def rule(source: ParsedSource, node: Node) -> NamedRange:
        name = node.child_by_field_name("name") or node
        last = node.child_by_field_name("parameters") or name
        dotted = source.field(node, "name").replace("::", ".").strip(".")
        # The comment above a first method is a child of the class, not of its body.
        return NamedRange(dotted, kind, first_line(node), last_line(last), node)

    return rule


def _assignment(source: ParsedSource, node: Node) -> NamedRange | None:
    left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
    if left is None or right is None or left.type != "constant":
        return None
    maker = source.field(right, "receiver")
    if maker in ("Struct", "Class", "Data", "Module"):
        return span_of(source.text(left), "class", node, right.child_by_field_name("block"))
    return span_of(source.text(left), "constant", node, None)


def _call(source: ParsedSource, node: Node) -> NamedRange | list[Node]:
    """`private def x`, a block with a title such as `it "works" do`, or any other block."""
    listed = node.child_by_field_name("arguments")
    arguments = listed.named_children if listed else []
    block = node.child_by_field_name("block")
    if block is None:
        return [child for child in arguments if child.type in ("method", "singleton_method")]
    name = ""
    if arguments and arguments[0].type in _TITLES:
        name = titled(source.field(node, "method"), source.text(arguments[0]).lstrip(":"))
    return block_span(name, node, block)


def _imports(source: ParsedSource, _definitions: list[Definition]) -> Iterator[Import]:
    for word in source.around(b"require", b"load"):
        call, loader = word.parent, source.text(word)
        if loader not in _LOADERS or call is None or call.child_by_field_name("method") != word:
            continue
        arguments = call.child_by_field_name("arguments")
        is_kernel = source.field(call, "receiver") in ("", "Kernel") or loader == "autoload"
        for last in arguments.named_children[-1:] if is_kernel and arguments else ():
            if path := _loaded_path(source, last, loader):
                yield Import(path, (), first_line(call))


def _loaded_path(source: ParsedSource, argument: Node, loader: str) -> str:
    """The path that an argument spells, with `./` before one that starts at the file's folder."""
    written = source.text(argument)[:500]
    path = "/".join(_LITERAL.findall(written))
    if not path or "#{" in _LITERAL.sub("", written):
        return ""
    if "__dir__" in written or "dirname(__FILE__)" in written:
        return f"./{path.lstrip('/')}"
    if "__FILE__" in written:  # `File.expand_path("../a", __FILE__)`
        return f"./{path.removeprefix('../')}"
    if argument.type != "string":
        return ""
    return f"./{path}" if loader == "require_relative" else path.removeprefix("./")


RUBY = Grammar(
    "tree_sitter_ruby:language",
    definitions={
        **dict.fromkeys(_BLOCKS.split(), inside),
        "class": _definition("class"),
        "module": _definition("module"),
        "method": _definition("function"),
        "singleton_method": _definition("method"),
        "assignment": _assignment,
        "call": _call,
    },
    imports=_imports,
)
