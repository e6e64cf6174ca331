"""The part that a name plays in the code around it."""

from collections.abc import Callable, Iterable
from itertools import islice
from typing import Literal

from citepack.index.symbols.declarations import FUNCTIONS, TYPES, Declaration, declaration_of
from citepack.index.symbols.syntax import Syntax
from citepack.index.symbols.table import Call, Generic, Index, Key, Member, Same

Wanted = Literal["type", "function", "variable", "any"] | Callable[[Declaration], bool]
_MAX_IMPORT_DEPTH = 8


def access_of(name: Syntax) -> tuple[Syntax, Syntax] | None:
    """The expression `object.name` that ends in a name, and its object."""
    for node in islice(name.ancestors(), 3):
        match node.rule:
            case Member(object=owner, name=path) | Call(object=owner, callee=path) if owner:
                named, receiver = node.first(path), node.first(owner)
                if named and receiver and named is not receiver and _stands_for(named, name):
                    return node, receiver
    return None


def follows_path(name: Syntax) -> bool:
    """Whether a name comes after `::`, so that what is before it is a module or a type."""
    return name.file.source.data.endswith(b"::", 0, name.start)


def is_called(name: Syntax) -> bool:
    is_plain = name.table.calls_need_no_brackets and name.text[:1].islower()
    return call_of(name) is not None or (is_plain and declaration_of(name) is None)


def is_receiver(node: Syntax) -> bool:
    """Whether a node is the object in `object.name`."""
    parent = node.parent
    return bool(
        parent and isinstance(parent.rule, Member) and parent.first(parent.rule.object) is node
    )


def key_of(name: Syntax) -> tuple[Syntax, Key] | None:
    """The pair `name: value` that a name is the key of."""
    for node in (name, *islice(name.ancestors(), 2)):
        if isinstance(node.rule, Key) and node.first(node.rule.name) is name:
            return node, node.rule
    return None


def call_of(name: Syntax) -> Syntax | None:
    """The call that a name is the callee of."""
    part = name
    for node in name.ancestors():
        match node.rule:
            case Call(callee=path):
                return node if node.first(path) is part else None
            case Member(name=path) | Generic(base=path) if node.first(path) is part:
                part = node
            case Same(parts=path) if node.select(path) == [part]:
                part = node
            case None if node.parent and _is_member_named(node.parent, part):
                continue
            case _:
                return None
    return None


def callee_name(call: Syntax) -> Syntax | None:
    """The name that a call's callee ends in."""
    node: Syntax | None = call
    while node and not node.is_name:
        match node.rule:
            case Call(callee=path) if node is call:
                node = node.first(path)
            case Member(name=path) | Generic(base=path) | Same(parts=path):
                node = node.first(path)
            case _:
                return None
    return node


def arguments_of(call: Syntax) -> list[Syntax] | None:
    """A call's arguments, if they are written out and can be counted."""
    if not isinstance(call.rule, Call) or call.rule.arguments is None:
        return None
    arguments = call.select(call.rule.arguments)
    return None if any(one.type in call.table.spreads for one in arguments) else arguments


def import_around(name: Syntax) -> Syntax | None:
    statements = name.table.imports
    nearby = islice(name.ancestors(), _MAX_IMPORT_DEPTH)
    return next((node for node in nearby if node.type in statements), None)


def wanted_by(name: Syntax) -> Wanted:
    """What kind of declaration a name can refer to."""
    if name.table.wanted:
        wanted: Wanted = name.table.wanted(name) if name.is_name else "any"
        return wanted
    if name.type in name.table.type_names:
        return "type"
    if not name.table.methods_apart or not name.is_name or import_around(name):
        return "any"
    if (key := key_of(name)) and not key[1].may_be_variable:
        return "any"
    call = call_of(name)
    if call and isinstance(call.rule, Call):
        return "type" if call.rule.constructs else "function"
    return "variable"


def fitting(declarations: Iterable[Declaration], wanted: Wanted) -> list[Declaration]:
    """Those declarations that a name in this position can refer to."""
    if callable(wanted):
        return list(filter(wanted, declarations))
    if wanted == "type":
        return [one for one in declarations if one.kind in TYPES or _may_be_literal_type(one)]
    if wanted == "function":  # a record's components are read by calling them
        return [
            one
            for one in declarations
            if one.kind == "function" or (one.kind == "parameter" and one.is_member)
        ]
    if wanted == "variable":
        return [one for one in declarations if one.kind not in FUNCTIONS]
    return [one for one in declarations if one.kind != "constructor"]


def _may_be_literal_type(declaration: Declaration) -> bool:
    """TypeScript's `Color.Red` is a type too."""
    is_field = declaration.kind == "variable" and declaration.is_member
    return is_field and not declaration.rule.type and declaration.name.table.has_mapped_types


def _stands_for(node: Syntax, name: Syntax) -> bool:
    match node.rule:
        case Generic(base=path) | Index(container=path) if node is not name:
            return node.first(path) is name
    return node is name


def _is_member_named(node: Syntax, name: Syntax) -> bool:
    return isinstance(node.rule, Member) and node.first(node.rule.name) is name
