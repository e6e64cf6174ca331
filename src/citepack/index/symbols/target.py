"""The definitions that a search is for, and whether an occurrence of their name means them."""

from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from typing import Literal

from citepack.index.symbols import roles
from citepack.index.symbols.declarations import (
    FUNCTIONS,
    TYPES,
    Declaration,
    declaration_naming,
    declaration_of,
    declared_in,
)
from citepack.index.symbols.definitions import Definitions
from citepack.index.symbols.model import TYPE_KINDS, Node, ReferenceKind, Relative, Verdict
from citepack.index.symbols.modules import exports_of
from citepack.index.symbols.plausibility import Plausibility, why_guessed
from citepack.index.symbols.resolver import Resolver
from citepack.index.symbols.syntax import Syntax
from citepack.index.symbols.table import Embedded
from citepack.index.symbols.values import (
    Absent,
    Declared,
    Exported,
    Library,
    Meanings,
    Object,
    Unknown,
)

Outcome = Verdict | Literal["definition", "ruled out"]
_AMONG_SEVERAL = ("several ", "it has overloads")


class Target:
    """Definitions that share a name."""

    def __init__(self, nodes: Sequence[Node], resolver: Resolver, definitions: Definitions) -> None:
        self.nodes = nodes
        self.name = nodes[0].name
        self.families = {resolver.files.family(node.path) for node in nodes}
        self._resolver = resolver
        self._definitions = definitions
        self._plausibility = Plausibility(resolver)
        by_node = {node: definitions.declarations_of(node) for node in nodes}
        self.undeclared = [node for node in nodes if not by_node[node]]
        """Those that no table finds: their language has none, or they are gone."""
        self._defining = {
            min(found, key=lambda one: (one.name.line != node.line, one.is_assigned)).name
            for node, found in by_node.items()
            if found
        }
        own = [one for found in by_node.values() for one in found]
        self.declarations = list(dict.fromkeys(twin for one in own for twin in _twins(one)))
        self._declared = set(self.declarations)
        self._relations: dict[Declaration, Relative] = {}

    @cached_property
    def constructed_types(self) -> list[Declaration]:
        """The types whose calls run the target, if it is a constructor."""
        owners = (
            self._resolver.types.owner_of(one)
            for one in self.declarations
            if one.kind == "constructor" or self.name in one.name.table.constructors
        )
        types = (declaration_naming(one.scope) for one in owners if isinstance(one, Object))
        return [one for one in types if one]

    def judge(self, name: Syntax) -> Outcome:
        """What an occurrence in code is to the target."""
        if name in self._defining:
            return "definition"
        meanings = self._meanings(name)
        declaration = declaration_of(name)
        if (
            declaration
            and not declaration.is_assigned
            and not roles.key_of(name)
            and (verdict := self._judge_declaration(declaration))
        ):
            return verdict
        kind = self._kind(name)
        found = [one.declaration for one in meanings if isinstance(one, Declared)]
        doubts = [one.why for one in meanings if isinstance(one, Unknown) and one.casts_doubt]
        exported = [one.node for one in meanings if isinstance(one, Exported)]
        if any(map(self._is_own, found)) or any(map(self._is_unnamed, exported)):
            if len(found) > 1 and all(map(self._is_own, found)):  # no matter which it means
                doubts = [why for why in doubts if not why.startswith(_AMONG_SEVERAL)]
            return Verdict(kind, doubts[0] if doubts else "")
        if name.name != name.file.spelling(self.name):
            return self._judge_alias(name, meanings, kind)
        for other in found:
            if through := self._relation(other):
                access = roles.access_of(name)
                if through == "base" and access and access[1].rule == "super":
                    through = "super"
                return Verdict(kind, "".join(doubts[:1]), through, self._symbol_of(other))
        why = self._why_related(found) or self._why_possible(name, meanings)
        return Verdict(kind, why) if why else "ruled out"

    def _judge_alias(self, name: Syntax, meanings: Meanings, kind: ReferenceKind) -> Outcome:
        """An alias that wasn't resolved to the target may mean it only if its import is lost."""
        whys = (one.why for one in meanings if isinstance(one, Unknown) and not one.casts_doubt)
        why = "" if roles.access_of(name) else next(filter(None, whys), "")
        return Verdict(kind, why) if why else "ruled out"

    def _meanings(self, name: Syntax) -> Meanings:
        """What a name refers to, and for a class that is called also its constructor."""
        resolver = self._resolver
        meanings = resolver.meanings_in_use(name)
        if (call := roles.call_of(name)) and self.constructed_types:
            for made in resolver.calls.callees(call):
                if isinstance(made, Object):
                    meanings += resolver.calls.overloads.choose(
                        tuple(resolver.types.constructors(made)), call
                    )
        return meanings

    @cached_property
    def _is_misread(self) -> bool:
        """Whether a syntax error may have put the target in the wrong type, or in none."""
        return any(
            node.node.is_error
            for one in self.declarations
            if one.name.table.guesses_unfound and one.name.table.has_overloads
            for node in one.node.ancestors()
        )

    def _is_own(self, declaration: Declaration) -> bool:
        is_same = self._resolver.types.is_same
        return declaration in self._declared or any(
            is_same(declaration, own) for own in self.declarations
        )

    def _is_unnamed(self, exported: Syntax) -> bool:
        """Whether an export without a name is a target, which the index calls `default`."""
        return self.name == "default" and any(one.path == exported.file.path for one in self.nodes)

    def _judge_declaration(self, declaration: Declaration) -> Verdict | None:
        if declaration.kind == "constructor" and not self._is_own(declaration):
            named = declaration_naming(declaration.scope)
            is_of_target = declaration.rule.owner or (named and self._is_own(named))
            return Verdict("type") if is_of_target else None
        if self._is_own(declaration) and declaration.kind != "variable":
            return Verdict("override")
        relation = self._relation(declaration)
        if relation == "base":
            return Verdict("override", through="base", relative=self._symbol_of(declaration))
        if relation:
            return Verdict("override")
        why = self._why_related([declaration])
        return Verdict("override", why) if why else None

    def _relation(self, other: Declaration) -> Relative:
        """`override` for a member that overrides the target; `base` for one that it overrides."""
        if other not in self._relations:
            overrides = self._resolver.overriding.overrides
            is_heir = any(overrides(other, own) for own in self.declarations)
            is_base = not is_heir and any(overrides(own, other) for own in self.declarations)
            self._relations[other] = "override" if is_heir else "base" if is_base else ""
        return self._relations[other]

    def _why_related(self, found: list[Declaration]) -> str:
        overrides = self._resolver.overriding.overrides
        for other in found:
            if other.name.table.bases_are_embedded and any(
                overrides(own, other, maybe=True) or overrides(other, own, maybe=True)
                for own in self.declarations
            ):
                return (
                    f"through {self._symbol_of(other)}, if a library's type has the other methods"
                )
        return ""

    def _symbol_of(self, declaration: Declaration) -> str:
        node = self._definitions.node_of(declaration)
        return node.symbol if node else declaration.name.text

    def _why_possible(self, name: Syntax, meanings: Meanings) -> str:
        """Why an occurrence that wasn't resolved to the target may mean it all the same."""
        plausible = self._plausibility
        if name.is_in_error and not all(one.is_local for one in self.declarations):
            return "the code around it doesn't parse"
        is_injected = name.table.is_injected
        if is_injected and any(is_injected(name, own.name) for own in self.declarations):
            return "a parameter of this name is given it"
        unknown = [one for one in meanings if isinstance(one, Unknown)]
        for one in unknown:
            if one.casts_doubt and any(isinstance(other, Declared) for other in meanings):
                continue
            if any(plausible.could_mean(name, own, one) for own in self.declarations):
                return why_guessed(name, one)
        if self.undeclared and any(isinstance(one, Unknown | Absent) for one in meanings):
            return why_guessed(name, unknown[0] if unknown else Unknown())
        if any(plausible.is_mixed_in(name, own, meanings) for own in self.declarations):
            return "an extension may give the receiver this member"
        return self._why_unseen(name, meanings)

    def _why_unseen(self, name: Syntax, meanings: Meanings) -> str:
        """Why a name may mean the target in some way that the code doesn't spell out."""
        plausible = self._plausibility
        is_inherited = any(isinstance(one, Absent) for one in meanings)
        found = [one.declaration for one in meanings if isinstance(one, Declared)]
        if not found and any(
            plausible.may_be_unfound(name, own, is_absent=is_inherited) for own in self.declarations
        ):
            return "by name"
        if plausible.may_construct(name) and any(one in found for one in self.constructed_types):
            return "a value of the type may be made here"
        if self._is_misread and not (declaration_of(name) or any(one.is_local for one in found)):
            return "the code around its definition doesn't parse"
        for lead in meanings:
            for own in self.declarations:
                if isinstance(lead, Absent) and plausible.is_in_heir(name, own, lead):
                    return "a subclass of the receiver's type has it"
                if (
                    isinstance(lead, Library)
                    and not is_inherited
                    and plausible.extends_library(name, own, lead)
                ):
                    return "it extends the receiver's type, which is a library's"
        return ""

    def _kind(self, name: Syntax) -> ReferenceKind:
        is_type = all(node.kind in TYPE_KINDS for node in self.nodes)
        return kind_of_use(name, self._resolver, is_type=is_type)


def kind_of_use(name: Syntax, resolver: Resolver, *, is_type: bool) -> ReferenceKind:
    declaration = declaration_of(name)
    if roles.import_around(name) or (declaration and resolver.modules.imported_by(declaration)):
        return "import"
    if roles.is_called(name):
        return "call"
    if (not declaration or roles.key_of(name)) and _is_export(name):
        return "import"
    return "type" if is_type or name.type in name.table.type_names else "value"


def _is_export(name: Syntax) -> bool:
    is_listed = Embedded(is_export=True) in (one.rule for one in islice(name.ancestors(), 3))
    return is_listed or name in exports_of(name.file).values()


def _twins(declaration: Declaration) -> list[Declaration]:
    """A declaration, and those in its scope that declare the same thing again."""
    table = declaration.name.table
    if declaration.rule.owner or (table.has_overloads and declaration.kind in FUNCTIONS):
        return [declaration]

    def sort(one: Declaration) -> tuple[bool, bool]:
        is_type = bool(table.type_names) and one.kind in TYPES
        return is_type, table.methods_apart and one.kind in FUNCTIONS

    siblings = declared_in(declaration.scope, declaration.name.name)
    same = (one for one in siblings if sort(one) == sort(declaration) and not one.rule.owner)
    return [declaration, *same]
