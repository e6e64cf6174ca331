"""Definitions: those that the index stores, and the fields and nested ones that it leaves out."""

from collections.abc import Iterable, Iterator

from citepack.index.symbols.declarations import (
    FUNCTIONS,
    Declaration,
    declaration_naming,
    declaration_of,
    declarations_around,
    declarations_under,
    declared_in,
)
from citepack.index.symbols.files import Files
from citepack.index.symbols.model import Node
from citepack.index.symbols.syntax import Syntax
from citepack.index.symbols.table import Type

_MAX_NESTING = 16
_KINDS = {"class": "class", "type": "type", "alias": "type", "module": "module"}


class Definitions:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._sources = files.sources
        self._stored: dict[str, dict[str, list[Node]]] = {}
        self._declared: dict[Node, list[Declaration]] = {}
        self._unstored: dict[str, dict[Node, Declaration]] = {}

    def unstored_in(self, path: str) -> dict[Node, Declaration]:
        """A file's definitions that the index leaves out. This walks its whole tree."""
        if path not in self._unstored:
            file = self._files.with_table(path)
            self._unstored[path] = self._unstored_of(declarations_under(file.root) if file else ())
        return self._unstored[path]

    def unstored_around(self, path: str, line: int) -> dict[Node, Declaration]:
        """Those of them whose declarations hold a line."""
        file = self._files.with_table(path)
        return self._unstored_of(declarations_around(file.root, line) if file else ())

    def _unstored_of(self, declarations: Iterable[Declaration]) -> dict[Node, Declaration]:
        return {
            node: found
            for found in declarations
            if not self._stored_node(found) and (node := self.node_of(found))
            if node.line == found.name.line
        }

    def named_in(self, path: str, name: str) -> list[Node]:
        nodes = map(self.node_of, self._declarations(path, name))
        return list(dict.fromkeys(node for node in nodes if node and node.name == name))

    def declarations_of(self, node: Node) -> list[Declaration]:
        """A definition's declarations. A variable has one for each assignment to it."""
        if node not in self._declared:
            found = self._declarations(node.path, node.name)
            self._declared[node] = [one for one in found if self.node_of(one) == node]
        return self._declared[node]

    def _declarations(self, path: str, name: str) -> Iterator[Declaration]:
        file = self._files.with_table(path)
        names = (node for node in file.root.find(name) if node.is_name) if file else ()
        return filter(None, map(declaration_of, names))

    def node_of(self, declaration: Declaration) -> Node | None:
        """The definition that a declaration makes. A parameter or a local variable makes none."""
        if stored := self._stored_node(declaration):
            return stored
        if not _is_definition(declaration) or self._is_import(declaration):
            return None
        if declaration.kind in ("variable", "parameter"):
            siblings = declared_in(declaration.scope, declaration.name.name)
            apart = declaration.name.table.methods_apart
            siblings = [one for one in siblings if not (apart and one.kind in FUNCTIONS)]
            first = min(siblings, key=lambda one: one.is_assigned, default=declaration)
            if first is not declaration and not declaration.rule.owner:
                return self.node_of(first)
        name = declaration.name
        symbol = ".".join([*self._qualifiers(name, declaration.scope), name.word])
        return Node(declaration.path, name.line, symbol, _kind(declaration))

    def _is_import(self, declaration: Declaration) -> bool:
        """Whether it only names what another file defines, as `local a = require("a")` does."""
        node, name = declaration.node, declaration.name.text
        return declaration.kind == "variable" and any(
            node.line <= one.line <= node.last_line and any(name == to for _, to in one.names)
            for one in self._sources.written_imports(declaration.path)
        )

    def _stored_node(self, declaration: Declaration) -> Node | None:
        if declaration.kind in ("parameter", "outer") or declaration.is_assigned:
            return None
        path, name = declaration.path, declaration.name
        if path not in self._stored:
            by_name = self._stored[path] = {}
            for node in self._sources.nodes(path):
                by_name.setdefault(node.name, []).append(node)
        namesakes = self._stored[path].get(name.word, [])
        found = [one for one in namesakes if declaration.node.line <= one.line <= name.line]
        if len(found) > 1:  # they share a line
            found = [one for one in found if bool(one.owner) == declaration.is_member] or found
        if found and declaration.kind == "variable" and found[-1].kind in ("function", "method"):
            first = next(self._declarations_on_line(name), declaration)
            return found[-1] if first is declaration else None
        return found[-1] if found else None

    def _declarations_on_line(self, name: Syntax) -> Iterator[Declaration]:
        return (
            one
            for one in self._declarations(name.file.path, name.text)
            if one.name.line == name.line
        )

    def _qualifiers(self, name: Syntax, scope: Syntax) -> list[str]:
        """The names of the definitions around a scope, from the outside in."""
        names: list[str] = []
        for around in [scope, *scope.scopes()][:-1]:
            named = declaration_naming(around)
            if named and named.name is not name and len(names) < _MAX_NESTING:
                if stored := self._stored_node(named):
                    return [stored.symbol, *reversed(names)]
                names.append(named.name.text)
            elif not named and isinstance(around.opens, Type) and not around.opens.adds_to:
                names.append("<anonymous>")
        return names[::-1]


def _is_definition(declaration: Declaration) -> bool:
    if declaration.kind in ("type_parameter", "outer") or declaration.name.text == "_":
        return not declaration.is_local and declaration.kind == "type_parameter"
    if declaration.rule.is_local:
        return False
    scope = declaration.scope
    if isinstance(scope.opens, Type) and scope.opens.is_literal:
        named = declaration_naming(scope)
        is_method = declaration.kind in FUNCTIONS
        return is_method or (named is not None and not named.is_local and _is_definition(named))
    if declaration.kind in ("variable", "parameter"):
        is_function = declaration.kind == "variable" and declaration.function is not None
        return is_function or not declaration.is_local
    return True


def _kind(declaration: Declaration) -> str:
    if declaration.kind in _KINDS:
        return _KINDS[declaration.kind]
    if declaration.kind in FUNCTIONS or declaration.function:
        return "method" if declaration.is_member else "function"
    return "field" if declaration.is_member else "constant"
