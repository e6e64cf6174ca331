"""A name that is both a key and a variable, as in `{name}`. Renaming one of them parts the two."""

from collections.abc import Callable, Sequence

from citepack.index.symbols import roles
from citepack.index.symbols.declarations import Declaration, declaration_of
from citepack.index.symbols.modules import exports_of
from citepack.index.symbols.syntax import Syntax

IsOwn = Callable[[Declaration], bool]


def pair_around(name: Syntax) -> Syntax | None:
    """The node in which a name stands for both halves of `key: value`, if it does."""
    key = roles.key_of(name)
    if key is None or exports_of(name.file).get(name.text) is name:
        return None
    pair, rule = key
    takes_apart = rule.of in ("pattern", "value") and declaration_of(name) is not None
    return pair if takes_apart or pair.first(rule.value) is name else None


def own_side(name: Syntax, meant: Sequence[Declaration], is_own: IsOwn) -> list[Declaration]:
    """Of all that a name means, what must be renamed together."""
    if not pair_around(name):
        return [*meant]
    return [one for side in sides(name, meant) if any(map(is_own, side)) for one in side]


def sides(name: Syntax, meant: Sequence[Declaration]) -> tuple[list[Declaration], ...]:
    """What a shorthand means as a key, and what as a variable."""
    key = roles.key_of(name)
    is_literal = key is not None and key[1].of == "literal"

    def is_variable(one: Declaration) -> bool:
        if not is_literal:
            return one.name is name
        is_own_parameter = one.kind == "parameter" and one.node.scope in [*name.scopes()]
        return is_own_parameter or not one.is_member

    return [one for one in meant if not is_variable(one)], [*filter(is_variable, meant)]
