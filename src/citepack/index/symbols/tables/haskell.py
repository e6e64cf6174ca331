"""Haskell. Constructors, fields and a class's methods are all names of their module."""

from typing import Literal

from citepack.index.symbols.syntax import Syntax
from citepack.index.symbols.table import (
    Block,
    Call,
    Declares,
    Expression,
    Function,
    Member,
    Pattern,
    Table,
    each,
    words,
)

_NESTED = "parens apply tuple list infix as strict irrefutable record unboxed_tuple"
_PARTS = ",".join(f":{one}" for one in f"variable field_pattern view_pattern {_NESTED}".split())
_CLAUSES = ("signature", "function", "bind")
_TYPE_HOLDERS = words(
    "data_type newtype type_synonym type_family context type_patterns type_params deriving_instance"
)


def _function(node: Syntax) -> Function | None:
    """A function's type is a `function` too."""
    is_function = node.first("match") and not _is_local_value(node)
    return Function(parameters="patterns/*", body="match") if is_function else None


def _is_local_value(node: Syntax) -> bool:
    is_local = node.parent is not None and node.parent.type == "local_binds"
    return is_local and node.type == "bind" and not node.first("binds")


def _clause(node: Syntax) -> tuple[Declares, ...]:
    """A signature, or else the first equation, declares a name. An instance declares none."""
    name = "name/0|name|:infix/operator/0|:infix/operator"
    above = node.first("<")
    follows = above and above.type in _CLAUSES and above.text_of(name) == node.text_of(name)
    is_in_instance = node.parent is not None and node.parent.type == "instance_declarations"
    own = () if follows or is_in_instance else (Declares("function", name),)
    if node.first("pattern"):
        takes: Literal["value", "item"] = "item" if node.first("match") else "value"
        return (Declares("variable", "pattern", value="expression", takes=takes),)
    if own and _is_local_value(node):
        return (Declares("variable", takes="item"),)
    if node.type == "signature" or not node.first("match"):
        return own if node.type == "signature" else ()
    return (*own, Declares("parameter", f"patterns/{_PARTS}|:infix"))


def _inner_pattern(node: Syntax) -> Pattern | None:
    return None if node.first(":constructor") else Pattern("pattern")


def _variable(node: Syntax) -> Expression | None:
    """In a type it is a type's variable."""
    if node.parent and node.parent.type == "field_name":
        return None
    for around in node.ancestors():
        if around.type in _TYPE_HOLDERS:
            return "label"
        if around.type == "signature":
            return "label" if any(one.holds(node) for one in around.select("type")) else None
        if around.type == "match":
            return None
    return None


def _private_to(name: Syntax) -> Literal["file"] | None:
    """A name that the list of exports leaves out. `T(..)` may bring any but a plain function."""
    exports = name.file.root.first(":header/exports")
    if exports is None or any(one.is_name for one in exports.find(name.text)):
        return None
    module = name.file.root.text_of(":header/module")
    if any(one.text == module for one in exports.select(":module_export/module")):
        return None
    is_plain = name.type == "name" or name.first("../..") is name.file.root.first("declarations")
    return "file" if is_plain or not exports.first("*/children/:all_names") else None


HASKELL = Table(
    names=words("variable constructor name operator constructor_operator module"),
    type_names=words("name"),
    imports=words("import"),
    import_source="module",
    scopes={
        **each("function bind", _function),
        "lambda": Function(parameters="patterns/*", body="expression"),
        **each("alternative let_in do list_comprehension", Block()),
    },
    declarations={
        **dict.fromkeys(_CLAUSES, _clause),
        **each("data_type newtype type_synonym type_family data_family class", Declares("type")),
        **each("record prefix newtype_constructor gadt_constructor", Declares("function")),
        "field": Declares("variable", "name/0"),
        "lambda": Declares("parameter", f"patterns/{_PARTS}"),
        "alternative": Declares("variable", f"{_PARTS}|patterns/{_PARTS}"),
        "generator": Declares("variable", "pattern", takes="item"),
        "pattern_guard": Declares("variable", "pattern", value="expression"),
    },
    patterns={
        **each(_NESTED, Pattern(_PARTS)),
        **each("field_pattern view_pattern", _inner_pattern),
    },
    expressions={
        "variable": _variable,
        "qualified": Member("module", "id"),
        "apply": Call(arguments=None),
        **each("header module_export", "label"),
    },
    visibility="imports",
    types_apart=True,
    checks_arguments=False,
    private_to=_private_to,
)
