"""What a name or an expression may stand for. An answer is a tuple of such alternatives."""

from collections.abc import Iterable, Mapping
from typing import Protocol, TypeVar

from msgspec import Struct, structs

from citepack.index.symbols.declarations import Declaration
from citepack.index.symbols.syntax import Syntax

_MAX_ALTERNATIVES = 48
_Item = TypeVar("_Item")


class Unknown(Struct, frozen=True):
    """It could be anything."""

    why: str = ""
    """Set where more can be said than that a type is unknown. It may then be a module too."""
    casts_doubt: bool = False
    """The alternatives beside it are guesses."""


class Library(Struct, frozen=True):
    """Something that the project doesn't define."""

    name: str = ""
    arguments: tuple["Values", ...] = ()
    """Its type arguments, with the element last."""
    path: str = ""
    """The dotted way to it, for what may be a module or is directly in one."""
    receiver: "Library | None" = None
    """What it is a member of."""


class Module(Struct, frozen=True):
    """A file, or the files of a package."""

    paths: tuple[str, ...]


class Object(Struct, frozen=True):
    """An instance of one of the project's types, or the type or namespace itself."""

    scope: Syntax
    arguments: tuple["Values", ...] = ()
    is_class: bool = False
    is_self: bool = False
    """It stands for whatever a method is called on."""


class Callable(Struct, frozen=True):
    scope: Syntax
    receiver: Object | None = None
    bindings: tuple[tuple["TypeVariable", "Values"], ...] = ()


class TypeVariable(Struct, frozen=True):
    declaration: Declaration


class Declared(Struct, frozen=True):
    """A name's declaration, and for a member how it was reached."""

    declaration: Declaration
    owner: Object | None = None
    """The type that declares it, with its type arguments."""
    receiver: Object | None = None


class Exported(Struct, frozen=True):
    """An expression that a module offers without naming it."""

    node: Syntax


class Absent(Struct, frozen=True):
    """Where a name was looked for in vain: files by their paths, and types."""

    places: tuple[str | Syntax, ...]


Value = Unknown | Library | Module | Object | Callable | TypeVariable
Values = tuple[Value, ...]
Meaning = Unknown | Library | Module | Declared | Exported | Absent
Meanings = tuple[Meaning, ...]
Bindings = Mapping[TypeVariable, Values]

UNKNOWN = (Unknown(),)


class Evaluator(Protocol):
    """The resolver as its parts see it, since each of them needs the others' answers."""

    def meanings(self, name: Syntax) -> Meanings:
        """What a name refers to."""

    def value(self, node: Syntax | None) -> Values:
        """What an expression evaluates to."""

    def type(self, node: Syntax | None) -> Values:
        """What has the type that a node spells."""

    def expected(self, node: Syntax) -> Values:
        """The type that its surroundings ask of an expression. Empty if they ask for none."""

    def returned(self, function: Callable) -> Values:
        """What a function returns."""

    def member(self, owners: Values, name: str, use: Syntax) -> Meanings:
        """What a name means as a member of these values."""

    def value_of(self, meanings: Meanings, use: Syntax) -> Values:
        """What a name with these meanings evaluates to."""


def union(groups: Iterable[Iterable[_Item]]) -> tuple[_Item | Unknown, ...]:
    found = tuple(dict.fromkeys(one for group in groups for one in group))
    return found if len(found) <= _MAX_ALTERNATIVES else (*found[:_MAX_ALTERNATIVES], *UNKNOWN)


def doubt(why: str) -> tuple[Unknown]:
    return (Unknown(why, casts_doubt=True),)


def listing(items: Values, name: str = "list") -> Values:
    return (Library(name, (items,)),)


def tuple_of(*parts: Values) -> Values:
    return (Library("tuple", parts),)


def instances(values: Values) -> Values:
    """The instances of those values that are classes."""
    return tuple(
        structs.replace(one, is_class=False) if isinstance(one, Object) else one for one in values
    )


def classes(values: Values) -> Values:
    return tuple(
        structs.replace(one, is_class=True) if isinstance(one, Object) else one for one in values
    )


def substitute(values: Values, bindings: Bindings, receiver: Object | None = None) -> Values:
    """Put type arguments in place of type variables, and the receiver in place of `self`."""
    if not bindings and not receiver:
        return values

    def replaced(value: Value) -> Values:
        match value:
            case TypeVariable():
                return bindings.get(value, (value,))
            case Object(is_self=True) if receiver:
                return (structs.replace(receiver, is_class=value.is_class),)
            case Object(arguments=arguments) | Library(arguments=arguments) if arguments:
                inner = tuple(substitute(one, bindings, receiver) for one in arguments)
                return (structs.replace(value, arguments=inner),)
            case Callable() if bindings:
                own = {key: substitute(one, bindings) for key, one in value.bindings}
                return (structs.replace(value, bindings=tuple({**bindings, **own}.items())),)
        return (value,)

    return union(map(replaced, values))
