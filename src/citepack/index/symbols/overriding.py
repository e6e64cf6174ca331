"""Which members override or implement which."""

from citepack.index.symbols.declarations import (
    Declaration,
)
from citepack.index.symbols.signatures import may_match, parameters_of, results_of
from citepack.index.symbols.syntax import Syntax
from citepack.index.symbols.table import Function, Type
from citepack.index.symbols.types import Types
from citepack.index.symbols.values import (
    Evaluator,
    Library,
    Object,
)


class Overriding:
    def __init__(self, types: Types, evaluator: Evaluator) -> None:
        self._types = types
        self._evaluator = evaluator

    def overrides(self, member: Declaration, other: Declaration, *, maybe: bool = False) -> bool:
        """Whether one member overrides or implements another of the same name.

        With `maybe`, a library's type that is embedded is taken to have any method.
        """
        if member is other or not (member.is_member and other.is_member):
            return False
        if "constructor" in (member.kind, other.kind):
            return False
        owner, base = self._types.owner_of(member), self._types.owner_of(other)
        if not (isinstance(owner, Object) and isinstance(base, Object)):
            return False
        table = member.name.table
        are_methods = member.kind == other.kind == "function"
        are_fields = table.fields_override and "function" not in (member.kind, other.kind)
        if table.methods_apart and not (are_methods or are_fields):
            return False
        if table.private_to and table.private_to(other.name) == "file":
            return False
        if self._types.is_same_type(owner.scope, base.scope) or (
            table.has_overloads and not are_fields and not may_match(member, other)
        ):
            return False
        if isinstance(base.scope.opens, Type) and base.scope.opens.is_structural:
            return self._implements(owner, base, maybe)
        if table.bases_are_embedded:
            return False
        implemented = (
            self._types.bases(Object(member.scope)) if member.scope is not owner.scope else ()
        )
        starts = [owner, *(one for one in implemented if isinstance(one, Object))]
        return any(self._types.inherits(one, base.scope) for one in starts)

    def _implements(self, owner: Object, interface: Object, maybe: bool) -> bool:
        """Whether a type has all of an interface's methods, each with a fitting signature."""
        lineage = self._types.lineage(owner)
        is_open = maybe and not all(isinstance(one, Object) for one in lineage)
        scopes = [one.scope for one in lineage if isinstance(one, Object)]
        for wanted in self._types.methods(interface):
            own = (
                one for scope in scopes for one in self._types.own_members(scope, wanted.name.text)
            )
            found = next(own, None)
            if not (self._same_signature(found, wanted) if found else is_open):
                return False
        return True

    def _same_signature(self, method: Declaration, other: Declaration) -> bool:
        ours, theirs = _signature(method), _signature(other)
        return (
            ours is not None
            and theirs is not None
            and all(
                len(some) == len(others) and not any(map(self._differ, some, others))
                for some, others in zip(ours, theirs, strict=True)
            )
        )

    def _differ(self, one: Syntax | None, other: Syntax | None) -> bool:
        """Whether two nodes surely spell different types."""
        match self._evaluator.type(one), self._evaluator.type(other):
            case (Object() as first,), (Object() as second,):
                return first.scope.text_of("name") != second.scope.text_of("name")
            case (Library(name=first_name),), (Library(name=second_name),):
                alike = one.table.converts_to.get(first_name, ()) if one else ()
                return first_name != second_name and second_name not in alike
            case ((Object(),), (Library(),)) | ((Library(),), (Object(),)):
                return True
        return False


def _signature(method: Declaration) -> tuple[list[Syntax | None], ...] | None:
    """The types of a method's parameters, and of its results."""
    function = method.function
    if function is None or not isinstance(function.opens, Function):
        return None
    return [one.type for one in parameters_of(function)], [*results_of(function)]
