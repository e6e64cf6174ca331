"""Things that are declared more than once: prototypes, partial and reopened classes."""

from citepack.index.symbols.declarations import FUNCTIONS, TYPES, Declaration
from citepack.index.symbols.signatures import may_match


def may_be_parts(one: Declaration, other: Declaration) -> bool:
    """Whether two declarations are of one thing, if they have the same owner or namespace."""
    if not (one.rule.is_part or other.rule.is_part) or one.is_local or other.is_local:
        return False
    if one.name.name != other.name.name or any(
        (one.kind in kinds) != (other.kind in kinds) for kinds in (TYPES, FUNCTIONS)
    ):
        return False
    if one.path != other.path and (is_private(one) or is_private(other)):
        return False
    has_overloads = one.name.table.has_overloads and other.name.table.has_overloads
    return may_match(one, other) if has_overloads and one.kind in FUNCTIONS else True


def is_private(declaration: Declaration) -> bool:
    """Whether only its own file can use a declaration."""
    private_to = declaration.name.table.private_to
    return private_to is not None and private_to(declaration.name) == "file"
