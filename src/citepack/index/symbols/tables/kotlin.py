"""Kotlin."""

from typing import Literal

from msgspec.structs import replace

from citepack.index.symbols import roles
from citepack.index.symbols.declarations import Declaration
from citepack.index.symbols.syntax import Syntax
from citepack.index.symbols.table import (
    Assign,
    Block,
    Builtin,
    Call,
    Cast,
    Declares,
    Expression,
    Function,
    Generic,
    Index,
    Key,
    Member,
    Same,
    Table,
    Type,
    each,
    words,
)

_TYPE_PARAMETERS = ":type_parameters/*/:identifier"
_BASES = ":delegation_specifiers/*/0/:user_type+:delegation_specifiers/*/:user_type"
_TYPES = ":user_type,:nullable_type,:function_type,:parenthesized_type"
# Their lambdas aren't given the receiver's elements.
_SCOPE_FUNCTIONS = words("let also apply run takeIf takeUnless use fold")


def _after(node: Syntax, token: str) -> str:
    """The path to the child that follows a token or a child of some type."""
    start = next((one.end_byte for one in node.node.children if one.type == token), node.end)
    children = node.select("*")
    return next((str(number) for number, one in enumerate(children) if one.start >= start), "")


def _receiver(node: Syntax) -> str:
    """The path to the type before the dot in `fun Cart.total()` or `Cart.() -> Unit`."""
    dot = node.first(":.")
    before = [number for number, one in enumerate(node.select("*")) if dot and one.end <= dot.start]
    return str(before[-1]) if before else ""


def _function(node: Syntax) -> Function:
    parameters = ":function_value_parameters/:parameter"
    returns = _after(node, ":") if node.type != "secondary_constructor" else ""
    body = ":function_body|:block"
    return Function(_TYPE_PARAMETERS, parameters, returns, body, receiver=_receiver(node))


def _lambda(node: Syntax) -> Function:
    callee = node.text_of("../../0/1")
    given = "../../0/0" if callee in ("apply", "run") else ""
    given = "../../0/1/0/0" if node.text_of("../../0/0")[:5] == "with" else given
    is_trailing = node.first("../../:annotated_lambda") is node.parent
    parameters = ":lambda_parameters/*"
    return Function(
        "", parameters, body="-1", receiver_value=given * is_trailing, is_trailing=is_trailing
    )


def _parameter(node: Syntax) -> Declares:
    before, after = node.node.prev_sibling, node.node.next_sibling
    is_rest = (
        before is not None and b"vararg" in node.file.source.data[before.start_byte : node.start]
    )
    is_optional = after is not None and after.type == "="
    return Declares("parameter", "0", "1", is_optional=is_optional, is_rest=is_rest)


def _class_parameter(node: Syntax) -> Declares:
    is_property = node.first(":val,:var") is not None
    kind: Literal["variable", "parameter"] = "variable" if is_property else "parameter"
    name = str(int(_after(node, ":") or 1) - 1)
    return Declares(kind, name, _after(node, ":"), is_local=not is_property)


def _variable(node: Syntax) -> Declares | None:
    around = node.parent or node
    rule = Declares("variable", ":identifier", _TYPES)
    if around.type == "lambda_parameters":
        return replace(rule, kind="parameter")
    if around.type == "for_statement":
        return replace(rule, value=f"../{_after(around, 'in')}", takes="item")
    value, receiver = _after(around, "="), _receiver(around)
    lazy = "../:property_delegate/0/:annotated_lambda/0/-1" * (
        around.text_of(":property_delegate/0/0") == "lazy"
    )
    return replace(
        rule, value=f"../{value}" if value else lazy, extends=receiver and f"../{receiver}"
    )


def _call(node: Syntax) -> Expression:
    """The grammar reads `f(a) { }` as a call of `f(a)`."""
    around = node.parent or node
    if (
        around.type == node.type
        and around.first("0") is node
        and not around.first(":value_arguments")
    ):
        return Same()
    inner = "0/" * (node.text_of("0/:value_arguments") != "" and not node.first(":value_arguments"))
    method = node.text_of(f"{inner}0/1")
    is_uncounted = method in _SCOPE_FUNCTIONS or node.first(
        f"{inner}:value_arguments/*/:=,:spread_expression"
    )
    return Call(
        "0",
        None if is_uncounted else f"{inner}:value_arguments/*+:annotated_lambda/-1",
        type_arguments=f"{inner}:type_arguments/*",
        otherwise=f"{inner}0/0" * (method in ("apply", "also", "copy", "takeIf")),
    )


def _user_type(node: Syntax) -> Expression:
    count = len(node.select(":identifier"))
    if count > 1:
        last = len(node.select("*")) - 1 - (node.select("*")[-1].type == "type_arguments")
        return Member(str(last - 1), str(last))
    return Generic(":identifier", ":type_arguments/*")


def _name(node: Syntax) -> Expression | None:
    text = node.text
    if text in ("null", "true", "false"):
        return "null" if text == "null" else Builtin("Boolean")
    return "argument" if text == "it" else None


def _wanted(name: Syntax) -> roles.Wanted:
    if roles.import_around(name) or name.first("../:::"):
        return "any"
    if name.parent and name.parent.type == "user_type":
        return "type"
    return _is_callable if roles.call_of(name) else "variable"


def _is_callable(declaration: Declaration) -> bool:
    """A variable hides a function of its name only if it holds a function too."""
    if declaration.kind not in ("variable", "parameter"):
        return True
    return "->" in (declaration.type.text if declaration.type else "") or bool(declaration.function)


def _private_to(name: Syntax) -> Literal["file"] | None:
    modifiers = name.select("../:modifiers/*|../../:modifiers/*")
    return "file" if any(one.text == "private" for one in modifiers) else None


KOTLIN = Table(
    names=words("identifier"),
    imports=words("import package_header"),
    interpolates="$",
    wanted=_wanted,
    scopes={
        **each(
            "class_declaration object_declaration object_literal",
            Type(_TYPE_PARAMETERS, bases=_BASES),
        ),
        "class_body": lambda node: (
            Type(bases="../../../name") if node.parent.type == "enum_entry" else None
        ),
        **each("function_declaration secondary_constructor anonymous_function", _function),
        **each(
            "getter setter",
            lambda node: Function(
                parameters="",
                body=":function_body",
                receiver=(path := _receiver(node.parent)) and f"../{path}",
            ),
        ),
        "function_type": lambda node: Function(
            "", ":function_type_parameters/*", "-1", receiver=_receiver(node)
        ),
        "lambda_literal": _lambda,
        "type_alias": Block(_TYPE_PARAMETERS),
        **each("block for_statement catch_block when_expression", Block()),
    },
    declarations={
        **each("class_declaration object_declaration", Declares("class")),
        "type_alias": Declares("alias", "type", type="-1"),
        "function_declaration": lambda node: Declares("function", extends=_receiver(node)),
        "type_parameter": Declares("type_parameter", ":identifier", type=_TYPES),
        "enum_entry": Declares("variable", ":identifier", type="../../name"),
        "variable_declaration": _variable,
        "class_parameter": _class_parameter,
        "parameter": _parameter,
        "user_type": lambda node: (
            Declares("parameter", "", ".")
            if node.parent.type == "function_type_parameters"
            else None
        ),
        **each("catch_block setter", Declares("parameter", ":identifier", type=_TYPES)),
    },
    expressions={
        "navigation_expression": Member("0", "-1"),
        "user_type": _user_type,
        "call_expression": _call,
        "infix_expression": Call("1", "2", object="0"),
        "constructor_invocation": Call("0", None, constructs=True),
        "callable_reference": lambda node: Call("-1", None, object="0", is_reference=True),
        "value_argument": lambda node: (
            Key("0", "1", "../../0", "callee") if node.first(":=") else Same()
        ),
        "as_expression": Cast("right", "left"),
        "index_expression": Index("0"),
        **each("parenthesized_expression parenthesized_type nullable_type", Same()),
        "type_projection": Same("-1"),
        "function_body": lambda node: Same() if node.first(":=") else None,
        "unary_expression": Same("argument"),
        "binary_expression": lambda node: (
            Same("left") if node.text_of("operator") == "?:" else None
        ),
        "assignment": Assign(),
        **each("string_literal multiline_string_literal", Builtin("String")),
        "number_literal": Builtin("Int"),
        "identifier": _name,
        "this_expression": lambda node: Cast("0") if node.first("0") else "self",
        "super_expression": "super",
    },
    visibility="package",
    bare_members="always",
    guesses_unfound=True,
    has_namespaces=True,
    has_extensions=True,
    is_typed=True,
    types_vary=True,
    has_overloads=True,
    methods_apart=True,
    fields_override=True,
    path_separator=".",
    any_types=words("Any"),
    entry_maps=words("Map MutableMap HashMap LinkedHashMap"),
    methods={
        **each(
            "get getValue first last single firstOrNull lastOrNull singleOrNull find", "element"
        ),
        **each("filter filterNot toList toSet sortedBy distinct asSequence take drop", "same"),
        "map": "mapped",
        "toString": "text",
    },
    functions={
        **each("listOf setOf mutableListOf arrayOf", "listed"),
        **each("requireNotNull checkNotNull", "argument"),
    },
    text_type="String",
    private_to=_private_to,
)
