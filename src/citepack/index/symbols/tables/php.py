"""PHP."""

from msgspec.structs import replace

from citepack.index.symbols import roles
from citepack.index.symbols.declarations import TYPES, Declaration
from citepack.index.symbols.syntax import Syntax
from citepack.index.symbols.table import (
    Assign,
    Builtin,
    Call,
    Declares,
    Expression,
    Function,
    Member,
    Pattern,
    Qualified,
    Same,
    Table,
    Type,
    each,
    words,
)

_CLASSES = "class_declaration trait_declaration enum_declaration interface_declaration"
_BASES = "body/:use_declaration/:name,:qualified_name+:base_clause,:class_interface_clause/*"
_FUNCTION = Function(returns="return_type")
_PARAMETER = Declares("parameter", type="type", value="default_value")


def _assignment(node: Syntax) -> Declares:
    if node.text_of("left/object") == "$this" and node.first("left/:name"):
        return Declares("variable", "left/name", value="right", hoisted_to="type")
    return Declares("variable", "left", value="right", hoisted_to="function", is_local=True)


def _is_variable(declaration: Declaration) -> bool:
    return declaration.kind in ("variable", "parameter") and not _is_constant(declaration)


def _is_constant(declaration: Declaration) -> bool:
    return declaration.node.type in ("const_element", "enum_case")


def _wanted(name: Syntax) -> roles.Wanted:
    around = name.parent.type if name.parent else ""
    if roles.import_around(name):
        return "any"
    if around == "variable_name" or around.endswith("member_access_expression"):
        return _is_variable
    if (call := roles.call_of(name)) and call.type.endswith("call_expression"):
        return lambda one: one.kind == "function"
    return lambda one: one.kind in TYPES or _is_constant(one)


def _name(node: Syntax) -> Expression | None:
    around = node.parent.type if node.parent else ""
    if around == "argument" and node.first("../name") is node:
        return "by_name"  # it may be a property that a constructor declares
    return "self" if node.text in ("self", "static") and around != "variable_name" else None


PHP = Table(
    names=words("name"),
    imports=words("namespace_use_declaration"),
    wanted=_wanted,
    scopes={
        **each(f"{_CLASSES} anonymous_class", Type(bases=_BASES)),
        **each(
            "function_definition method_declaration anonymous_function arrow_function", _FUNCTION
        ),
    },
    declarations={
        **each(_CLASSES, Declares("class")),
        **each("function_definition method_declaration", Declares("function")),
        "const_element": Declares("variable", "0", value="1"),
        "enum_case": Declares("variable", type="../../name"),
        "property_element": Declares("variable", type="../type"),
        "simple_parameter": _PARAMETER,
        "variadic_parameter": replace(_PARAMETER, is_rest=True),
        "property_promotion_parameter": replace(_PARAMETER, hoisted_to="type"),
        "assignment_expression": _assignment,
        "catch_clause": Declares("variable", type="type/*", hoisted_to="function", is_local=True),
        "foreach_statement": Declares("variable", "1", hoisted_to="function", is_local=True),
    },
    patterns={
        **each("variable_name by_ref", Pattern("0")),
        **each("list_literal pair", Pattern(by="unknown")),
    },
    expressions={
        **each(
            "member_access_expression nullsafe_member_access_expression", Member("object", "name")
        ),
        "scoped_property_access_expression": Member("scope", "name/0"),
        "class_constant_access_expression": Member("0", "1"),
        "qualified_name": Qualified(":name"),
        "function_call_expression": Call(),
        **each(
            "member_call_expression nullsafe_member_call_expression",
            Call("name", object="object"),
        ),
        "scoped_call_expression": Call("name", object="scope"),
        **each("object_creation_expression attribute", Call("0", ":arguments/*", constructs=True)),
        "variable_name": lambda node: "self" if node.text == "$this" else Same(),
        "relative_scope": lambda node: "super" if node.text == "parent" else "self",
        **each("named_type optional_type parenthesized_expression clone_expression", Same()),
        **each("union_type intersection_type", Same("*")),
        "binary_expression": lambda node: (
            Same("left,right") if node.text_of("operator") == "??" else None
        ),
        "argument": Same("-1"),
        "assignment_expression": Assign(),
        "primitive_type": lambda node: "null" if node.text == "null" else Builtin(node.text),
        "name": _name,
        "null": "null",
        "namespace_name": "label",
    },
    guesses_unfound=True,
    has_namespaces=True,
    methods_apart=True,
    fields_override=True,
    checks_arguments=False,
    constructors=words("__construct"),
    any_types=words("mixed object callable iterable"),
)
