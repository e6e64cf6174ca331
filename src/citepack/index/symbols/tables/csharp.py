"""C#. Namespaces are no scopes: the index knows each file's."""

from typing import Literal

from msgspec.structs import replace

from citepack.index.symbols import roles
from citepack.index.symbols.declarations import TYPES
from citepack.index.symbols.syntax import Syntax
from citepack.index.symbols.table import (
    Assign,
    Await,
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
    Return,
    Same,
    Table,
    Type,
    each,
    words,
)

_TYPE_PARAMETERS = ":type_parameter_list/*/name"
_TYPES = "class_declaration struct_declaration record_declaration interface_declaration"
_FUNCTIONS = "method_declaration local_function_statement"


def _is_extension(node: Syntax) -> bool:
    return node.text_of("parameters/0/:modifier") == "this"


def _function(node: Syntax) -> Function:
    takes_self: Literal["", "instance"] = "instance" if _is_extension(node) else ""
    # The grammar puts a `params` parameter's parts directly in the list.
    parameters = "parameters/:parameter+parameters/name/.."
    return Function(_TYPE_PARAMETERS, parameters, "returns|type", takes_self=takes_self)


def _type(node: Syntax) -> Declares:
    """`Cart` and `Cart<T>` count as one, as overloads share a symbol."""
    is_partial = any(one.text == "partial" for one in node.select(":modifier"))
    is_part = is_partial or node.first(":type_parameter_list") is not None
    return Declares("type" if "interface" in node.type else "class", is_part=is_part)


def _typed(node: Syntax, path: str, rule: Declares) -> Declares:
    """`var` leaves the type to the value."""
    return rule if node.text_of(path) in ("var", "") else replace(rule, type=path)


def _parameter(node: Syntax) -> Declares:
    is_positional = node.first("../../:record") is not None
    is_optional = node.first(":=") is not None
    return Declares(
        "variable" if is_positional else "parameter", type="type", is_optional=is_optional
    )


def _call(node: Syntax) -> Call:
    """Named arguments may come in any order."""
    arguments = None if node.first("arguments/*/name") else "arguments/*"
    if node.type == "invocation_expression":
        return Call(
            arguments=arguments,
            type_arguments="function/name/:type_argument_list/*|function/:type_argument_list/*",
        )
    return Call("type", arguments if node.first("arguments") else None, constructs=True)


def _binding(node: Syntax) -> Expression:
    """In `a?.b.c()`, the grammar keeps `a` outside the chain."""
    path = ".."
    for around in node.ancestors():
        if around.type == "conditional_access_expression" and not around.select("condition")[
            0
        ].holds(node):
            return Member(f"{path}/condition", "name")
        path += "/.."
    return Member("..", "name")


def _assignment(node: Syntax) -> Expression:
    around = node.parent.type if node.parent else ""
    return (
        Key("left", "right", "../..", "value") if around == "initializer_expression" else Assign()
    )


def _name(node: Syntax) -> Expression | None:
    """The name of an argument or of an anonymous type's member refers to nothing."""
    around = node.parent.type if node.parent else ""
    if around == "anonymous_object_creation_expression":
        is_given = node.node.next_sibling is not None and node.node.next_sibling.type == "="
        return "label" if is_given else None
    if (
        around in ("attribute_argument", "subpattern", "with_initializer")
        and node.first("../0") is node
    ):
        return "by_name" if node.first("../1") else None
    is_named = around in ("argument", "tuple_element") or "namespace" in around
    return "label" if is_named and node.first("../name") is node else None


def _wanted(name: Syntax) -> roles.Wanted:
    whole = name.parent if name.parent and name.parent.type == "generic_name" else name
    around = whole.parent.type if whole.parent else ""
    if whole in whole.select("../type,returns") or around in (
        "base_list",
        "type_argument_list",
        "qualified_name",
    ):
        return "type"
    if roles.call_of(name):
        return lambda one: one.kind not in (*TYPES, "constructor")
    return "any"


CSHARP = Table(
    names=words("identifier implicit_parameter"),
    imports=words("using_directive"),
    wanted=_wanted,
    scopes={
        **each(_TYPES, Type(_TYPE_PARAMETERS, bases=":base_list/*")),
        "enum_declaration": Type(),
        **each(f"{_FUNCTIONS} constructor_declaration delegate_declaration", _function),
        **each("operator_declaration conversion_operator_declaration", _function),
        **each("indexer_declaration anonymous_method_expression accessor_declaration", Function()),
        "lambda_expression": Function(parameters="parameters/*|parameters"),
        **each("block for_statement foreach_statement catch_clause using_statement", Block()),
        **each(
            "switch_body switch_expression_arm query_expression arrow_expression_clause", Block()
        ),
    },
    declarations={
        **each(f"{_TYPES} enum_declaration", _type),
        "delegate_declaration": Declares("type"),
        **each(
            _FUNCTIONS,
            lambda node: Declares("function", extends="parameters/0/type" * _is_extension(node)),
        ),
        **each("constructor_declaration destructor_declaration", Declares("constructor")),
        **each("property_declaration event_declaration", Declares("variable", type="type")),
        "enum_member_declaration": Declares("variable", type="../../name"),
        "type_parameter": Declares("type_parameter"),
        "variable_declarator": lambda node: _typed(
            node, "../type", Declares("variable", value="1")
        ),
        "foreach_statement": lambda node: _typed(
            node, "type", Declares("variable", "left", value="right", takes="item")
        ),
        **each(
            "declaration_expression declaration_pattern catch_declaration from_clause",
            lambda node: _typed(node, "type", Declares("variable")),
        ),
        "parameter": _parameter,
        "parameter_list": Declares("parameter", type="type/type", is_rest=True),
        "lambda_expression": Declares("parameter", ":implicit_parameter"),
    },
    expressions={
        "member_access_expression": Member("expression", "name"),
        "qualified_name": Member("qualifier", "name"),
        "alias_qualified_name": Same("name"),
        "member_binding_expression": _binding,
        **each("conditional_access_expression argument", Same("-1")),
        **each("invocation_expression object_creation_expression", _call),
        "attribute": Call("name", None, constructs=True),
        "generic_name": Generic("0", "1/*"),
        "cast_expression": Cast(value="value"),
        "as_expression": Cast("right", "left"),
        "element_access_expression": Index("expression"),
        "await_expression": Await(),
        **each("parenthesized_expression postfix_unary_expression with_expression", Same()),
        **each("nullable_type ref_type primary_constructor_base_type", Same("type")),
        "conditional_expression": Same("consequence,alternative"),
        "binary_expression": lambda node: (
            Same("left") if node.text_of("operator") == "??" else None
        ),
        "assignment_expression": _assignment,
        "return_statement": Return(),
        "array_type": Builtin("array", "type"),
        "predefined_type": lambda node: Builtin(node.text),
        **each(
            "string_literal verbatim_string_literal interpolated_string_expression",
            Builtin("string"),
        ),
        "integer_literal": Builtin("int"),
        "boolean_literal": Builtin("bool"),
        "identifier": _name,
        "this": "self",
        "base": "super",
        "null_literal": "null",
    },
    bare_members="always",
    guesses_unfound=True,
    has_namespaces=True,
    has_extensions=True,
    is_typed=True,
    types_vary=True,
    has_overloads=True,
    fields_override=True,
    has_open_types=True,
    builtins=words("nameof"),
    any_types=words("object dynamic var"),
    entry_maps=words("Dictionary IDictionary IReadOnlyDictionary ConcurrentDictionary"),
    methods={
        **each("First FirstOrDefault Single SingleOrDefault Last Dequeue Pop Peek", "element"),
        **each("ToList ToArray Where OrderBy Take Skip", "items"),
        "ConfigureAwait": "same",
        "Select": "mapped",
        "ToString": "text",
    },
)
