"""The declarations that must keep one name, and every occurrence of that name."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from citepack.index.rename import shorthand
from citepack.index.symbols.declarations import (
    FUNCTIONS,
    Declaration,
    declaration_naming,
    declaration_of,
)
from citepack.index.symbols.definitions import Definitions
from citepack.index.symbols.model import Node, References, Verdict
from citepack.index.symbols.resolver import Resolver
from citepack.index.symbols.search import Search
from citepack.index.symbols.signatures import may_match
from citepack.index.symbols.syntax import Syntax
from citepack.index.symbols.table import Type
from citepack.index.symbols.target import Outcome, Target
from citepack.index.symbols.values import Declared, Object


class Group(Target):
    """A search for some declarations, which remembers what it made of each name in code."""

    def __init__(
        self,
        nodes: Sequence[Node],
        declarations: Iterable[Declaration],
        resolver: Resolver,
        definitions: Definitions,
    ) -> None:
        super().__init__(nodes, resolver, definitions)
        self.declarations = list(dict.fromkeys([*self.declarations, *declarations]))
        self._declared = set(self.declarations)
        self.resolver = resolver
        self.outcomes: dict[Syntax, Outcome] = {}
        """Without aliases, which keep their spelling."""
        self.found: References = Search(self, resolver, None).run()

    def judge(self, name: Syntax) -> Outcome:
        outcome = super().judge(name)
        if name.name == name.file.spelling(self.name):
            self.outcomes[name] = outcome
        return outcome

    def is_own(self, declaration: Declaration) -> bool:
        return self._is_own(declaration)

    def meant_by(self, name: Syntax) -> list[Declaration]:
        meanings = self.resolver.meanings_in_use(name)
        return [one.declaration for one in meanings if isinstance(one, Declared)]

    @cached_property
    def resolved(self) -> list[Syntax]:
        """The names that surely mean one of the declarations, theirs included."""
        return [
            name
            for name, outcome in self.outcomes.items()
            if outcome == "definition" or (isinstance(outcome, Verdict) and not outcome.why)
        ]

    @cached_property
    def namesakes(self) -> list[Declaration]:
        """Other types' members of the same name, if any of the declarations is a member."""
        if not any(one.is_member for one in self.declarations):
            return []
        others = (name for name, outcome in self.outcomes.items() if outcome == "ruled out")
        found = filter(None, map(declaration_of, others))
        return [one for one in found if one.is_member and not self.is_own(one)]

    @cached_property
    def owners(self) -> list[Object]:
        """The types that the declarations are members of."""
        owners = (self.resolver.types.owner_of(one) for one in self.declarations if one.is_member)
        return list(dict.fromkeys(one for one in owners if isinstance(one, Object)))

    def tied(self) -> Iterator[Declaration]:
        """Find what else a use or an heir ties to the name."""
        for name in self.resolved:
            meant = shorthand.own_side(name, self.meant_by(name), self.is_own)
            yield from (one for one in meant if one.name.name == name.name)
            declaration = declaration_of(name)
            if declaration and not shorthand.pair_around(name):
                yield declaration  # an override, or a field that is named after its type
        yield from self._inherited_together()

    def _inherited_together(self) -> Iterator[Declaration]:
        """A class may get a member from one base, and with it override that of another."""
        types = self.resolver.types
        others = [
            (one, owner)
            for one in self.namesakes
            if not one.name.table.bases_are_embedded
            if any(_may_override(one, own) for own in self.declarations)
            if isinstance(owner := types.owner_of(one), Object)
        ]
        for heir in self.heirs if others else ():
            yield from (one for one, owner in others if types.inherits(heir, owner.scope))

    @cached_property
    def heirs(self) -> list[Object]:
        """The types that inherit from any of the owners."""
        files, types = self.resolver.files, self.resolver.types
        scopes = [owner.scope for owner in self.owners]
        for base in scopes:  # it grows as heirs are found
            named = declaration_naming(base)
            word = named.name.text if named else ""
            for path in files.sources.mentioning(word) if word else ():
                file = files.with_table(path)
                for name in file.root.find(word) if file else ():
                    scope = name.enclosing(Type)
                    if scope and scope not in scopes and types.inherits(Object(scope), base):
                        scopes.append(scope)
        return [Object(scope) for scope in scopes[len(self.owners) :]]


def gather(nodes: Sequence[Node], resolver: Resolver, definitions: Definitions) -> Group:
    """Search again and again, until no use ties another declaration to the name."""
    group = Group(nodes, (), resolver, definitions)
    while more := [one for one in group.tied() if one not in group.declarations]:
        group = Group(nodes, [*group.declarations, *more], resolver, definitions)
    return group


def _may_override(one: Declaration, other: Declaration) -> bool:
    table = one.name.table
    are_methods = one.kind in FUNCTIONS and other.kind in FUNCTIONS
    if table.has_overloads and are_methods:
        return may_match(one, other)
    return are_methods or not table.methods_apart
