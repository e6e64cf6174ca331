"""What a member's own text and its type's bases say about overriding."""

import builtins
import enum
import re

from citepack.index.languages.registry import family_of
from citepack.index.symbols.declarations import Declaration
from citepack.index.symbols.resolver import Resolver
from citepack.index.symbols.syntax import Syntax
from citepack.index.symbols.values import Library, Object

_MARKED = re.compile(r"(?i)\boverride\b")
_ABSTRACT = re.compile(r"\babstract(?:method)?\b")
_INTERFACES = ("interface_declaration", "trait_item", "object_type")
_ANNOTATIONS = ("annotation", "decorator")
_PYTHON_BASES = {
    **{name: one for name, one in vars(builtins).items() if isinstance(one, type)},
    **{one.__name__: one for one in (enum.Enum, enum.IntEnum, enum.StrEnum, enum.Flag)},
}


def _head(member: Declaration) -> str:
    """A member's decorators and modifiers."""
    node, name = member.node, member.name
    above = node.select("../:decorator") if node.type == "function_definition" else node.select("<")
    start = min(one.start for one in (node, *above) if one is node or one.type in _ANNOTATIONS)
    end = name.start
    if name.table.has_includes:  # C++ puts `override` after the parameters
        end = body.start if (body := node.first("body")) else node.end
    return node.file.source.data[start:end].decode(errors="replace")


def claims_to_override(member: Declaration) -> bool:
    """Whether a compiler or a type checker insists that some base has this member."""
    implements_trait = member.scope.type == "impl_item" and member.scope.first("trait") is not None
    return implements_trait or _MARKED.search(_head(member)) is not None


def is_abstract(member: Declaration) -> bool:
    """Whether every heir has to supply this method."""
    function = member.function
    if function is None or function.first(":?"):  # TypeScript's optional method
        return False
    is_in_interface = member.scope.type in _INTERFACES or function.type == "method_elem"
    is_bodiless = function.first("body") is None and not function.text.endswith("}")
    return (is_in_interface and is_bodiless) or _ABSTRACT.search(_head(member)) is not None


def has_foreign_base(resolver: Resolver, scope: Syntax, member: str = "") -> bool:
    """Whether a type inherits from one that isn't the project's, and that may have a member."""
    foreign = (one for one in resolver.types.lineage(Object(scope)) if not isinstance(one, Object))
    return any(not isinstance(one, Library) or _may_have(one, member, scope) for one in foreign)


def _may_have(base: Library, member: str, scope: Syntax) -> bool:
    if base.name in scope.table.empty_bases:
        return False
    is_known = member and family_of(scope.file.path) == "python" and base.name in _PYTHON_BASES
    return not is_known or member in ("name", "value") or hasattr(_PYTHON_BASES[base.name], member)


def may_replace_a_library_member(member: Declaration) -> bool:
    """Whether a base's member of this name may show once this one is gone.

    Where overrides are marked, one that isn't hides nothing.
    """
    table = member.name.table
    marks_overrides = table.is_typed and not (table.bases_are_embedded or table.has_includes)
    return claims_to_override(member) or not marks_overrides


def inherited(resolver: Resolver, member: Declaration, name: str) -> list[Declaration]:
    """The members of a name in the bases of a member's type."""
    types = resolver.types
    owner = types.owner_of(member)
    if not isinstance(owner, Object):
        return []
    traits = types.bases(Object(member.scope)) if member.scope is not owner.scope else ()
    starts = [owner, *(one for one in traits if isinstance(one, Object))]
    bases = (one for start in starts for one in types.lineage(start) if isinstance(one, Object))
    scopes = dict.fromkeys(one.scope for one in bases if one.scope is not owner.scope)
    return [found for scope in scopes for found in types.own_members(scope, name)]
