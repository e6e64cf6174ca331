"""Lua. A table is a type, whose members may be added after it is made."""

from typing import Literal

from citepack.index.symbols.syntax import Syntax
from citepack.index.symbols.table import (
    Block,
    Builtin,
    Call,
    Declares,
    Expression,
    Function,
    Member,
    Same,
    Table,
    Type,
    each,
    words,
)

_NAMES = ":variable_list/name"
_VALUES = ":expression_list/value"


def _function(node: Syntax) -> Declares:
    if node.first("name/table"):
        return Declares("function", "name/field|name/method", owner="name/table")
    return Declares("function", hoisted_to="" if node.first(":local") else "function")


def _assignment(node: Syntax) -> Declares | None:
    """Only at the top of a file, or for a function, does a plain assignment define something."""
    value = node.first(_VALUES)
    if node.parent and node.parent.type == "variable_declaration":
        return Declares("variable", _NAMES, value=_VALUES, may_change=_is_placeholder(value))
    is_at_top = node.parent is node.file.root
    if not node.first(":variable_list/0/field"):
        return Declares("variable", _NAMES, value=_VALUES) if is_at_top else None
    if value and not value.is_name and (is_at_top or value.type == "function_definition"):
        member = ":variable_list/0"
        return Declares("variable", f"{member}/field", value=_VALUES, owner=f"{member}/table")
    return None


def _is_placeholder(value: Syntax | None) -> bool:
    return value is None or value.type in ("nil", "false")


def _call(node: Syntax) -> Expression:
    return "module" if node.text_of("name") == "require" else Call("name")


def _exports(root: Syntax) -> dict[str, Syntax]:
    """What the file returns, and the locals that it puts in that table."""
    returned = root.first(":return_statement/0/0")
    if returned is None:
        return {}
    pairs = [(one.first("name"), one.first("value")) for one in returned.select(":field")]
    pairs += [
        (one.first(f"{_NAMES}/field"), one.first(_VALUES))
        for one in root.select(":assignment_statement")
        if returned.is_name and one.text_of(f"{_NAMES}/table") == returned.text
    ]
    named = {key.text: value for key, value in pairs if key and value and value.is_name}
    return {**named, "": returned}


def _private_to(name: Syntax) -> Literal["file"] | None:
    is_local = name.first("../:local|../../../:local|../../:local") and not name.first("../table")
    offered = (one.text for key, one in _exports(name.file.root).items() if key)
    return "file" if is_local and name.text not in offered else None


LUA = Table(
    names=words("identifier"),
    scopes={
        **each("function_declaration function_definition", Function()),
        "table_constructor": Type(is_literal=True),
        **each("block for_statement", Block()),
    },
    declarations={
        "function_declaration": _function,
        "assignment_statement": _assignment,
        **each("variable_declaration for_generic_clause", Declares("variable", _NAMES)),
        "for_numeric_clause": Declares("variable"),
        "parameters": Declares("parameter"),
        "field": lambda node: None if node.first(":[") else Declares("variable", value="value"),
    },
    expressions={
        "identifier": lambda node: "self" if node.text == "self" else None,
        "dot_index_expression": Member("table", "field"),
        "method_index_expression": Member("table", "method"),
        "function_call": _call,
        **each("parenthesized_expression expression_list", Same("*")),
        "string": Builtin("string"),
        **each("goto_statement label_statement", "label"),
    },
    visibility="imports",
    runs_in_order=True,
    checks_arguments=False,
    has_open_types=True,
    modules_are_values=True,
    builtins=words("string table math os io coroutine debug utf8 setmetatable vim love ngx"),
    functions={"setmetatable": "argument"},
    exports=_exports,
    shares_globals=lambda _root: True,
    private_to=_private_to,
)
