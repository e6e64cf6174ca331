"""Tree-sitter rules for definitions and imports in Haskell."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from citepack.index.languages.chunking import NamedRange
from citepack.index.languages.definitions import inside, span_of, with_clauses
from citepack.index.languages.outline import Definition, Import
from citepack.index.languages.syntax import Grammar, ParsedSource, child_of_type, first_line

_CLAUSES = ("signature", "function", "bind")
_TYPES = "data_type newtype type_synonym type_family data_family"
_EVERYTHING = ("*", "*")


def _bound_name(source: ParsedSource, node: Node) -> str:
    if node.type not in _CLAUSES:
        return ""
    infix = None if node.child_by_field_name("name") else child_of_type(node, "infix")
    name = source.field(infix, "operator") if infix else source.field(node, "name")
    return name.strip("()`")


def _function(source: ParsedSource, node: Node) -> NamedRange | None:
    """A signature and the equations below it."""
    name = _bound_name(source, node)
    span = NamedRange(name, "function", first_line(node), first_line(node))
    if node.type == "signature":
        span.signature_end = node.end_point[0] + 1
        span.is_minor = node.parent is not None and node.parent.type == "class_declarations"
    return with_clauses(span, node, lambda one: _bound_name(source, one) == name) if name else None


def _type(source: ParsedSource, node: Node) -> NamedRange:
    span = span_of(
        source.field(node, "name"), "type", node, node.child_by_field_name("declarations")
    )
    span.is_minor = node.type == "type_synonym"
    return span


def _instance(source: ParsedSource, node: Node) -> NamedRange:
    """Its methods are its class's, so it is one chunk and defines nothing."""
    head = " ".join(f"{source.field(node, 'name')} {source.field(node, 'patterns')}".split())
    line = first_line(node)
    return NamedRange(f"instance {head}", "class", line, line, defines=False)


def _imports(source: ParsedSource, definitions: list[Definition]) -> Iterator[Import]:
    """The names that the module passes on come in an import of their own, of kind `export`."""
    imports, header = child_of_type(source.root, "imports"), child_of_type(source.root, "header")
    exports = header and header.child_by_field_name("exports")
    entries = [one for one in exports.named_children if not one.is_extra] if exports else []
    whole = {source.field(one, "module") for one in entries if one.type == "module_export"}
    listed = {word for one in entries for word in re.findall(r"\w[\w'.]*", source.text(one))}
    foreign = listed - {one.name.rpartition(".")[2] for one in definitions} - whole - {"module"}
    for node in imports.named_children if imports else ():
        if module := source.field(node, "module"):
            qualifier, line = source.field(node, "alias") or module, first_line(node)
            names = list(dict.fromkeys(_unqualified(source, node)))
            passed = [
                pair
                for pair in names
                if qualifier in whole or pair[0] in foreign or (pair == _EVERYTHING and foreign)
            ]
            qualified = (word.rpartition(".") for word in sorted(foreign))
            passed += [(name, name) for before, _, name in qualified if before == qualifier]
            # The grammar takes a qualifier's dot for a part of it.
            kept = [("", f"{qualifier}."), *(pair for pair in names if pair not in passed)]
            yield Import(module, tuple(kept), line)
            if passed:
                yield Import(module, tuple(passed), line, "export")


def _unqualified(source: ParsedSource, node: Node) -> Iterator[tuple[str, str]]:
    words = {child.type for child in node.children}
    listed = node.child_by_field_name("names")
    if "qualified" in words:
        return
    if listed is None or "hiding" in words:
        yield _EVERYTHING
        return
    pending = listed.named_children[::-1]
    while pending:
        part = pending.pop()
        pending += reversed(part.named_children)
        if part.type == "all_names":  # `T(..)`
            yield _EVERYTHING
        elif part.type in ("variable", "name", "constructor"):
            yield source.text(part), source.text(part)


def _module(source: ParsedSource) -> str:
    header = child_of_type(source.root, "header")
    return source.field(header, "module") if header else ""


HASKELL = Grammar(
    "tree_sitter_haskell:language",
    definitions={
        "declarations": inside,
        **dict.fromkeys(_CLAUSES, _function),
        **dict.fromkeys([*_TYPES.split(), "class"], _type),
        "instance": _instance,
    },
    prefixes=frozenset({"comment", "haddock"}),
    # Shown these, the grammar reads only the first branch of an `#if`.
    hidden=re.compile(rb"(?m)^(# *(?:if|el|endif)(?:.*\\\n)*+.*)"),
    imports=_imports,
    package=_module,
)
