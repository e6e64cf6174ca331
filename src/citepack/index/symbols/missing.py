"""Targets without a declaration: a definition that is gone, and a name that has none."""

from citepack.index.languages.registry import family_of
from citepack.index.symbols import roles
from citepack.index.symbols.declarations import declaration_naming
from citepack.index.symbols.definitions import Definitions
from citepack.index.symbols.model import Node, Verdict
from citepack.index.symbols.plausibility import why_guessed
from citepack.index.symbols.resolver import Resolver
from citepack.index.symbols.syntax import Syntax
from citepack.index.symbols.target import Outcome, Target, kind_of_use
from citepack.index.symbols.values import Absent, Declared, Library, Module, Unknown


class MissingTarget(Target):
    def __init__(
        self, path: str, symbol: str, resolver: Resolver, definitions: Definitions
    ) -> None:
        self._node = Node(path, 0, symbol, "missing")
        super().__init__([self._node], resolver, definitions)

    def judge(self, name: Syntax) -> Outcome:
        meanings = self._resolver.meanings(name)
        if any(isinstance(one, Declared | Module) for one in meanings):
            return "ruled out"
        kind = kind_of_use(name, self._resolver, is_type=False)
        unknown = [one for one in meanings if isinstance(one, Unknown)]
        places = (place for one in meanings if isinstance(one, Absent) for place in one.places)
        if any(self._was_in(place, name) for place in places):
            doubts = [one.why for one in unknown if one.why]
            if name.text in name.table.builtins or any(
                isinstance(one, Library) and one.receiver for one in meanings
            ):
                doubts.append("a library may have one of that name")
            return Verdict(kind, doubts[0] if doubts else "")
        has_receiver = bool(roles.access_of(name) or roles.key_of(name))
        for one in unknown:
            if one.why or (has_receiver and self._node.owner):
                return Verdict(kind, why_guessed(name, one))
        return "ruled out"

    def _was_in(self, place: str | Syntax, name: Syntax) -> bool:
        node, sources = self._node, self._resolver.files.sources
        if isinstance(place, str):
            is_beside = name.table.visibility == "project" or (
                name.table.visibility == "package" and sources.shares_package(place, node.path)
            )
            return not node.owner and (place == node.path or is_beside)
        named = declaration_naming(place)
        owner = self._definitions.node_of(named) if named else None
        if owner is None or owner.symbol != node.owner:
            return False
        is_open = place.table.has_open_types
        return owner.path == node.path or (
            is_open and sources.shares_package(node.path, owner.path)
        )


class BareName(Target):
    """A name that the project doesn't define: every occurrence in code may be a use."""

    def __init__(self, name: str, resolver: Resolver, definitions: Definitions) -> None:
        super().__init__([Node("", 0, name, "missing")], resolver, definitions)
        paths = resolver.files.sources.mentioning(name)
        self.families = set(filter(None, map(family_of, paths)))

    def judge(self, name: Syntax) -> Outcome:
        return Verdict(kind_of_use(name, self._resolver, is_type=False), "by name")
