"""Tree-sitter rules for definitions and dependencies in Elixir, where all of them are calls."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from citepack.index.languages.chunking import NamedRange
from citepack.index.languages.definitions import block_span, inside, span_of, titled, with_clauses
from citepack.index.languages.outline import Definition, Import
from citepack.index.languages.syntax import Grammar, ParsedSource, child_of_type, first_line

MODULES = ("defmodule", "defprotocol")
FUNCTIONS = tuple("def defp defmacro defmacrop defguard defguardp defdelegate defn defnp".split())
_TYPES = ("type", "typep", "opaque")
_CALLBACKS = ("callback", "macrocallback")
_ABOUT_NEXT = ("doc", "spec", "impl", "tag", "deprecated", "typedoc")
_RESERVED = (
    *_ABOUT_NEXT,
    *"moduledoc behaviour derive compile dialyzer enforce_keys external_resource".split(),
    *"before_compile after_compile optional_callbacks moduletag describetag".split(),
)
_MODULE_NAME = re.compile(rb"(?<![\w.:])[A-Z]\w*+(?:\.[A-Z]\w*+)*+")


def arguments(call: Node) -> list[Node]:
    listed = child_of_type(call, "arguments")
    return [node for node in listed.named_children if not node.is_extra] if listed else []


def macro(source: ParsedSource, node: Node) -> str:
    """The name that a node calls without a module, if it does."""
    target = node.child_by_field_name("target")
    return source.text(target) if target and target.type == "identifier" else ""


def option(source: ParsedSource, call: Node, key: str) -> Node | None:
    """The value of a keyword argument."""
    for last in arguments(call)[-1:]:
        for pair in last.named_children if last.type == "keywords" else ():
            if source.field(pair, "key").strip() == f"{key}:":
                return pair.child_by_field_name("value")
    return None


def defined_name(call: Node) -> Node | None:
    """The `f` in `def f(x) when x > 0` and in `@spec f(x) :: y`."""
    head = next(iter(arguments(call)), None)
    while head and head.type == "binary_operator":
        operator = head.child_by_field_name("operator")
        is_wrapper = operator is not None and operator.type in ("when", "::")
        head = head.child_by_field_name("left") if is_wrapper else operator
    return head.child_by_field_name("target") if head and head.type == "call" else head


def module_name(source: ParsedSource, call: Node) -> str:
    """What a `defmodule` or a `defimpl` calls its module, within the module around it."""
    name = source.text(next(iter(arguments(call)), None)).removeprefix("__MODULE__.")
    subject = option(source, call, "for") if macro(source, call) == "defimpl" else None
    return f"{name}.{source.text(subject)}" if subject and subject.type == "alias" else name


def _function_name(source: ParsedSource, node: Node) -> str:
    name = defined_name(node) if macro(source, node) in FUNCTIONS else None
    return source.text(name).removeprefix("unquote")


def _attribute_name(source: ParsedSource, node: Node) -> str:
    operand = node.child_by_field_name("operand")
    return macro(source, operand) if operand and source.field(node, "operator") == "@" else ""


def _call(source: ParsedSource, node: Node) -> NamedRange | list[Node] | None:
    called, block = macro(source, node), child_of_type(node, "do_block")
    if called in (*MODULES, "defimpl"):
        return span_of(module_name(source, node), "module", node, block)
    if called in FUNCTIONS:
        name = _function_name(source, node)
        span = span_of(name, "function", node, block)
        span.start = _first_line_about(source, node)
        return with_clauses(span, node, lambda other: _function_name(source, other) == name)
    first = next(iter(arguments(node)), None)
    if block and called and first and first.type == "string":
        span = block_span(titled(called, source.text(first)), node, block)
        span.start = _first_line_about(source, node)
        return span
    return [block] if block else None


def _first_line_about(source: ParsedSource, node: Node) -> int:
    """Where the `@doc`, `@spec` and the like above a definition begin."""
    while (above := node.prev_named_sibling) and _attribute_name(source, above) in _ABOUT_NEXT:
        node = above
    return first_line(node)


def _attribute(source: ParsedSource, node: Node) -> NamedRange | None:
    name, call = _attribute_name(source, node), node.child_by_field_name("operand")
    if call is None or not name or name in _RESERVED:
        return None
    if name in (*_TYPES, *_CALLBACKS):
        kind = "type" if name in _TYPES else "method"
        span = span_of(source.text(defined_name(call)), kind, node, None)
        span.start = _first_line_about(source, node)
        return span
    return span_of(name, "constant", node, None)


class ModuleNames:
    """The full names of the modules that a file mentions."""

    def __init__(self, source: ParsedSource) -> None:
        self._source = source
        self._aliases: dict[str, list[tuple[int, int, str]]] = {}
        """By short name: the bytes in which it holds, and what it stands for."""
        words = source.around(b"alias", b"require", b"defmodule", b"defprotocol")
        for word in sorted(words, key=lambda word: word.start_byte):
            call = word.parent
            if word.type == "identifier" and call and call.parent and call.type == "call":
                for start, short, meant in list(self._aliases_made_by(call)):
                    self._aliases.setdefault(short, []).append((start, call.parent.end_byte, meant))

    def around(self, node: Node) -> list[str]:
        """The modules that hold a node, the innermost first."""
        names: list[str] = []
        outer = node.parent
        while outer:
            call = outer.parent if outer.type == "do_block" else None
            if call and macro(self._source, call) in (*MODULES, "defimpl"):
                names.insert(0, module_name(self._source, call))
            outer = outer.parent
        return [".".join(names[:size]) for size in range(len(names), 0, -1)]

    def of(self, node: Node) -> str:
        """The module that an expression names, or nothing if it is computed."""
        written = "".join(self._source.text(node).split())
        if node.type not in ("alias", "dot", "identifier") or not re.match("[A-Z_]", written):
            return ""
        group = node.parent.parent if node.parent and node.parent.type == "tuple" else None
        if group and group.type == "dot" and (left := group.child_by_field_name("left")):
            return f"{self.of(left)}.{written}"
        first, dot, rest = written.removeprefix("Elixir.").partition(".")
        if first == "__MODULE__":
            return "".join(self.around(node)[:1]) + dot + rest
        for start, end, meant in reversed(self._aliases.get(first, [])):
            if start <= node.start_byte < end:
                return meant + dot + rest
        return "" if first.startswith("_") else first + dot + rest

    def renamed(self, module: str) -> Iterator[tuple[str, str]]:
        """A module's short name, with each other one that `as:` gives it."""
        own = module.rpartition(".")[2]
        for short, meanings in self._aliases.items():
            if short != own and any(meant == module for _, _, meant in meanings):
                yield own, short

    def _aliases_made_by(self, call: Node) -> Iterator[tuple[int, str, str]]:
        source, called = self._source, macro(self._source, call)
        for first in arguments(call)[:1]:
            if called in MODULES and first.type == "alias":
                short = source.text(first).partition(".")[0]
                for outer in self.around(call)[:1]:
                    yield first.start_byte, short, f"{outer}.{short}"
            elif short_name := option(source, call, "as"):
                yield short_name.start_byte, source.text(short_name), self.of(first)
            elif called == "alias":
                group = child_of_type(first, "tuple")
                for meant in map(self.of, group.named_children if group else [first]):
                    yield call.end_byte, meant.rpartition(".")[2], meant


def _dependencies(source: ParsedSource, _definitions: list[Definition]) -> Iterator[Import]:
    """Any module may be used without an import, so each one's first mention counts as one."""
    names, seen = ModuleNames(source), set()
    lines: dict[str, int] = {}
    for match in _MODULE_NAME.finditer(source.data):
        if match[0] not in seen:
            node = source.root.named_descendant_for_byte_range(*match.span())
            if node and node.type == "alias":
                source.budget.check()
                seen.add(match[0])
                lines.setdefault(names.of(node), first_line(node))
    return (
        Import(module, tuple(names.renamed(module)), line)
        for module, line in lines.items()
        if module
    )


def _modules(source: ParsedSource) -> str:
    names, found = ModuleNames(source), []
    for word in source.around(*(name.encode() for name in MODULES)):
        if (call := word.parent) and macro(source, call) in MODULES:
            found.append(".".join([*names.around(call)[:1], module_name(source, call)]))
    return " ".join(name for name in dict.fromkeys(found) if re.fullmatch(r"[A-Z][\w.]*", name))


ELIXIR = Grammar(
    "tree_sitter_elixir:language",
    definitions={
        "call": _call,
        "unary_operator": _attribute,
        "do_block": inside,
        "else_block": inside,
    },
    imports=_dependencies,
    package=_modules,
)
