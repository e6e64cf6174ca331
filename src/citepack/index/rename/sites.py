"""The places that a rename changes."""

from collections.abc import Iterator

from citepack.index.rename import shorthand
from citepack.index.rename.group import Group
from citepack.index.rename.model import Site
from citepack.index.symbols import roles
from citepack.index.symbols.declarations import declaration_of
from citepack.index.symbols.modules import exports_of
from citepack.index.symbols.signatures import parameters_of
from citepack.index.symbols.sources import Sources
from citepack.index.symbols.syntax import Syntax
from citepack.index.symbols.values import Library
from citepack.index.symbols.words import word_pattern


class Sites:
    def __init__(self, group: Group) -> None:
        self._group = group
        self._sources = group.resolver.files.sources
        self.shared = [name for name in group.resolved if self._may_be_a_librarys(name)]
        """Uses that also mean something of a library's, which keeps its name."""
        self.uses = {name: self._at(name) for name in group.resolved if name not in self.shared}
        self.keys = {name: self._at(name) for name in (*self._export_keys(), *self._keywords())}
        """Names that follow the definition's, though they aren't counted as its uses."""

    def all(self) -> list[Site]:
        return sorted({*self.uses.values(), *self.keys.values(), *self._unparsed()})

    def _may_be_a_librarys(self, name: Syntax) -> bool:
        if declaration_of(name) or roles.key_of(name):
            return False
        return any(isinstance(one, Library) for one in self._group.resolver.meanings(name))

    def _at(self, name: Syntax) -> Site:
        group, path = self._group, name.file.path
        old, pair = name.text[-len(group.name) :], shorthand.pair_around(name)
        site = Site(path, offset_of(self._sources, name), old)
        declaration = declaration_of(name)
        if pair is None or (declaration and group.resolver.modules.imported_by(declaration)):
            return site
        key, variable = (
            any(map(group.is_own, side)) for side in shorthand.sides(name, group.meant_by(name))
        )
        if key == variable:
            return site
        if variable:
            return Site(path, site.offset, old, before=f"{old}: ")
        whole = pair.text if pair.end == name.end else old  # with Rust's `ref mut`
        return Site(path, site.offset + len(old) - len(whole), whole, after=f": {whole}")

    def _export_keys(self) -> Iterator[Syntax]:
        """Find the first name in `exports.name = name` and in `exports = {name: name}`."""
        for name in self.uses:
            is_exported = exports_of(name.file).get(name.text) is name
            if is_exported and name.parent and not declaration_of(name):
                around = name.parent.find(name.text)
                yield from (one for one in around if one.is_name and one not in self.uses)

    def _keywords(self) -> Iterator[Syntax]:
        """Find the keyword arguments for a constructor's parameter that is also the field."""
        fields = [one for one in self._group.declarations if one.kind == "parameter"]
        for name, outcome in self._group.outcomes.items() if fields else ():
            if outcome == "ruled out" and any(
                parameter.holds(one.name)
                for parameter in parameters_named_by(self._group, name)
                for one in fields
            ):
                yield name

    def _unparsed(self) -> Iterator[Site]:
        """Find the places in languages that have no table, of which only the lines are known."""
        group = self._group
        parsed = {(name.file.path, name.line) for name in group.outcomes}
        for one in group.found.references:
            if one.confidence == "resolved" and (one.path, one.line) not in parsed:
                text = self._sources.text(one.path)
                offset = line_start(text, one.line) + one.column - 1
                if match := word_pattern(group.name, ignore_case=True).match(text, offset):
                    yield Site(one.path, offset, match[0])
        for node in group.undeclared:
            text = self._sources.text(node.path)
            if match := word_pattern(group.name).search(text, line_start(text, node.line)):
                yield Site(node.path, match.start(), match[0])


def parameters_named_by(group: Group, name: Syntax) -> list[Syntax]:
    """The project's parameters that a keyword argument gives a value to."""
    key, resolver = roles.key_of(name), group.resolver
    if key is None or key[1].of != "callee":
        return []
    pair, rule = key
    return [
        parameter.node
        for callee in resolver.value(pair.first(rule.owner))
        for function in resolver.calls.functions_run(callee, pair)
        for parameter in parameters_of(function.scope)
        if parameter.name == name.text
    ]


def offset_of(sources: Sources, name: Syntax) -> int:
    """Where a name starts in its file's text, in characters and after any sigil."""
    data = sources.text(name.file.path).encode(errors="replace")
    return len(data[: name.end].decode(errors="replace")) - len(name.word)


def line_start(text: str, line: int) -> int:
    return len(text) - len(text.split("\n", line - 1)[-1])
