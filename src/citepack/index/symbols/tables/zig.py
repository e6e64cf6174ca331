"""Zig. A type is a value, and a file is a struct."""

from citepack.index.languages.grammars.zig import CONTAINERS
from citepack.index.symbols.syntax import Syntax
from citepack.index.symbols.table import (
    Block,
    Call,
    Cast,
    Declares,
    Expression,
    Function,
    Key,
    Member,
    Return,
    Same,
    Table,
    Type,
    each,
    words,
)

_BLOCKS = (
    "block if_statement if_expression for_statement for_expression while_statement "
    "while_expression switch_case catch_expression else_clause errdefer_statement"
)
# The grammar reads `[]a.B` as a member of `[]a`, so a slice has to stand for its element.
_WRAPPERS = (
    "pointer_type nullable_type slice_type array_type error_union_type try_expression "
    "unary_expression parenthesized_expression comptime_expression"
)


def _function(node: Syntax) -> Function:
    return Function(
        parameters=":parameters/*", returns="" if node.text_of("type") == "type" else "type"
    )


def _variable(node: Syntax) -> Declares | None:
    """The grammar takes an assignment for a declaration too."""
    if not node.first(":const|:var"):
        return None
    is_alias = node.text_of(">=/member") == node.text_of("0")
    return Declares("variable", "0", "type", ">=", is_alias=is_alias)


def _identifier(node: Syntax) -> Key | None:
    """`.name`, whose owner is the type that its place asks for."""
    if not node.follows_dot or node.first("../object"):
        return None
    if node.first("../../left") is node.parent:
        of_value = node.first("../../../../../:struct_initializer")
        return Key(".", "", "../../../..", "value" if of_value else "literal", is_hint=True)
    if node.first("../../../:switch_case") and node.first("../../>=>") is not node.parent:
        return Key(".", "", "../../../0", "value", is_hint=True)
    return Key(".", "", "..", "literal", is_hint=True)


def _builtin(node: Syntax) -> Expression | None:
    meanings: dict[str, Expression] = {"@import": "module", "@This": "self", "@as": Cast("1/0")}
    return meanings.get(node.text_of("0"))


ZIG = Table(
    names=words("identifier"),
    scopes={
        **dict.fromkeys((*CONTAINERS, "error_set_declaration"), Type()),
        **each("function_declaration function_signature", _function),
        **each(_BLOCKS, Block()),
    },
    declarations={
        "function_declaration": Declares("function"),
        "variable_declaration": _variable,
        "container_field": Declares("variable", type="type", needs_receiver=True),
        "error_set_declaration": Declares("variable", "*", needs_receiver=True),
        "parameter": Declares("parameter", type="type"),
        "payload": Declares("variable", "*"),
    },
    expressions={
        "identifier": _identifier,
        "field_expression": Member("object", "member"),
        "call_expression": Call(arguments=None),
        "builtin_function": _builtin,
        "struct_initializer": Cast("0"),
        "return_expression": Return(),
        **each(_WRAPPERS, Same("-1")),
        **each("null_coercion_expression dereference_expression index_expression", Same()),
        "catch_expression": Same(),
        **each("block_label break_label", "label"),
    },
    bare_members="always",
    checks_arguments=False,
    passes_on_imports=True,
    files_are_types=True,
)
