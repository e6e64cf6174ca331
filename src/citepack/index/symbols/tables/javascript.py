"""JavaScript, TypeScript and TSX."""

from typing import Literal

from msgspec.structs import replace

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
    Namespace,
    Pattern,
    Renames,
    Return,
    Same,
    Table,
    Type,
    TypeOf,
    TypeTest,
    each,
    words,
)
from citepack.index.symbols.tables.javascript_exports import exports, is_script

_TYPE_PARAMETERS = "type_parameters/*/name"
_FUNCTION = Function(_TYPE_PARAMETERS, "parameters/*|parameter", "return_type")
_FUNCTIONS = "function_declaration generator_function_declaration function_signature"
_FUNCTION_VALUES = "function_expression generator_function"
_METHODS = "method_definition method_signature abstract_method_signature"
_CLASSES = "class_declaration abstract_class_declaration class"
_LOOKUPS = ("subscript_expression", "lookup_type")
_CLASS = Type(
    _TYPE_PARAMETERS,
    bases=":class_heritage/:extends_clause,:implements_clause|:class_heritage/0",
)


def _is_typescript(node: Syntax) -> bool:
    return node.table is TYPESCRIPT


def _method(node: Syntax) -> Function:
    return replace(_FUNCTION, is_getter=node.first(":get") is not None)


def _block(node: Syntax) -> Block | None:
    """A body shares the scope of what it belongs to, and `declare global` that of the file."""
    around = node.parent
    return None if around and (around.opens or around.type == "ambient_declaration") else Block()


def _variable(node: Syntax) -> Declares:
    is_const = node.text_of("../kind") == "const"
    is_var = node.parent is not None and node.parent.type == "variable_declaration"
    return Declares(
        "variable",
        type="type",
        value="value",
        hoisted_to="function" if is_var else "",
        may_change=not is_const and not _is_typescript(node),
    )


def _loop(node: Syntax) -> Declares | None:
    takes: Literal["item", "key"] = "item" if node.text_of("operator") == "of" else "key"
    return Declares("variable", "left", value="right", takes=takes) if node.first("kind") else None


def _parameter(node: Syntax) -> Declares | None:
    if node.text_of("pattern") == "this":
        return None
    is_field = node.first(":accessibility_modifier,:readonly") is not None
    return Declares(
        "parameter",
        "pattern",
        type="type",
        value="value",
        hoisted_to="type" if is_field else "",
        is_optional=node.type == "optional_parameter",
        is_rest=node.first(":rest_pattern") is not None,
    )


def _assigned_member(node: Syntax) -> Declares | None:
    """`this.x = 1` makes a field, `A.prototype.f = () => {}` a method, and `exports.x = 1` a
    name of the module."""
    owner, value = node.text_of("left/object"), node.first("right")
    if owner in ("exports", "module.exports", "window", "globalThis"):
        is_renamed = value is not None and value.is_name and "exports" in owner
        return None if is_renamed else Declares("variable", "left/property", value="right")
    if owner == "this":
        if _is_typescript(node) or not node.enclosing(Type):
            return None
        return Declares("variable", "left/property", value="right", hoisted_to="type")
    if owner and value and isinstance(value.opens, Function) and not node.enclosing(Function):
        path = "left/object/object" if owner.endswith(".prototype") else "left/object"
        return Declares("variable", "left/property", value="right", owner=path)
    return None


def _call(node: Syntax) -> Expression:
    function = node.first("function")
    if function and function.end - function.start < 8 and function.text in ("require", "import"):
        return "module"
    is_tagged = node.first(":template_string") is not None
    return Call(arguments=None if is_tagged else "arguments/*", type_arguments="type_arguments/*")


def _element(node: Syntax) -> Expression:
    """`<div>` and its like name nothing."""
    name = node.first("name")
    if name is None or (name.is_name and name.text[0].islower()):
        return "label"
    return Same("name") if node.type == "jsx_closing_element" else Call("name", None)


def _cast(node: Syntax) -> Expression:
    return Cast("1", "0") if node.first("1") else Same()  # `as const` has no type


def _binary(node: Syntax) -> Expression:
    operator = node.text_of("operator")
    if operator in ("??", "||"):
        return Same("left,right")
    return Same("right") if operator == "&&" else Builtin("string")


def _lookup(node: Syntax) -> Expression:
    """`a["b"]` is `a.b`, for a value and for a type."""
    key = "1/:string_fragment|1/:string/:string_fragment"
    return Member("0", key) if node.text_of(key).isidentifier() else Index("0")


def _is_quoted_member(text: Syntax) -> bool:
    lookup = text.first("../..")
    lookup = lookup.parent if lookup and lookup.type == "literal_type" else lookup
    rule = lookup.rule if lookup and lookup.type in _LOOKUPS else None
    return lookup is not None and isinstance(rule, Member) and lookup.first(rule.name) is text


def _instanceof(node: Syntax) -> TypeTest | None:
    return TypeTest("left", "right") if node.first(":instanceof") else None


def _private_to(name: Syntax) -> Literal["file"] | None:
    return "file" if name.text.startswith("#") else None


def _private_to_component(name: Syntax) -> Literal["file"] | None:
    is_exported = any(node.type == "export_statement" for node in name.ancestors())
    return None if is_exported or name.enclosing(Type) else "file"


JAVASCRIPT = Table(
    names=words(
        "identifier type_identifier property_identifier private_property_identifier "
        "shorthand_property_identifier shorthand_property_identifier_pattern"
    ),
    type_names=words("type_identifier"),
    quoted_names={"string_fragment": _is_quoted_member},
    imports=words("import_statement export_clause namespace_export"),
    spreads=words("spread_element"),
    scopes={
        **each(_CLASSES, _CLASS),
        "interface_declaration": Type(
            _TYPE_PARAMETERS,
            bases=":extends_type_clause/*",
            elements="body/:index_signature/type",
            call_signatures="body/:call_signature",
        ),
        "enum_declaration": Type(),
        "object_type": Type(elements=":index_signature/type", call_signatures=":call_signature"),
        "object": Type(bases=":spread_element", is_literal=True),
        **each(f"{_FUNCTIONS} {_FUNCTION_VALUES}", replace(_FUNCTION, rebinds_self=True)),
        **each(_METHODS, _method),
        **each("arrow_function function_type constructor_type", _FUNCTION),
        **each("call_signature construct_signature", _FUNCTION),
        **each("internal_module module", Namespace()),
        "statement_block": _block,
        **each("for_statement for_in_statement catch_clause switch_body", Block()),
        **each("index_signature conditional_type", Block()),
        "type_alias_declaration": Block(_TYPE_PARAMETERS),
    },
    declarations={
        **each(_CLASSES, Declares("class")),
        **each("interface_declaration enum_declaration", Declares("type")),
        "type_alias_declaration": Declares("alias", type="value"),
        **each("internal_module module", Declares("module")),
        **each(f"{_FUNCTIONS} {_FUNCTION_VALUES} {_METHODS}", Declares("function")),
        "type_parameter": Declares("type_parameter", type="constraint/0"),
        "mapped_type_clause": Declares("type_parameter"),
        "infer_type": Declares("type_parameter", "0"),
        "variable_declarator": _variable,
        "for_in_statement": _loop,
        **each(
            "public_field_definition property_signature",
            Declares("variable", type="type", value="value"),
        ),
        "field_definition": Declares("variable", "property", value="value", may_change=True),
        "pair": Declares("variable", "key", value="value"),
        "object": Declares("variable", ":shorthand_property_identifier"),
        **each("enum_body enum_assignment", Declares("variable")),
        "assignment_expression": _assigned_member,
        **each("required_parameter optional_parameter", _parameter),
        "formal_parameters": Declares("parameter", "*"),
        **each("arrow_function catch_clause", Declares("parameter", "parameter")),
        "index_signature": Declares("parameter"),
    },
    patterns={
        "object_pattern": Pattern(by="key", key="key|left|."),
        "array_pattern": Pattern(by="position"),
        "pair_pattern": Pattern("value"),
        **each("assignment_pattern object_assignment_pattern", Pattern("left")),
        "rest_pattern": Pattern(by="rest"),
    },
    expressions={
        **each("member_expression nested_identifier", Member("object", "property")),
        "nested_type_identifier": Member("module", "name"),
        "call_expression": _call,
        "new_expression": Call("constructor", type_arguments="type_arguments/*", constructs=True),
        "decorator": lambda node: None if node.first(":call_expression") else Call("0", None),
        **each("jsx_opening_element jsx_self_closing_element jsx_closing_element", _element),
        "export_specifier": lambda node: None if node.first("../../source") else Renames(),
        "jsx_attribute": Key("0", "1", "../name", "props"),
        "pair": Key("key", "value", "..", "literal"),
        "method_definition": lambda node: (
            Key("name", ".", "..", "literal") if node.parent.type == "object" else None
        ),
        "shorthand_property_identifier": Key(".", ".", "..", "literal"),
        "pair_pattern": Key("key", "", "..", "pattern"),
        "shorthand_property_identifier_pattern": lambda node: Key(
            ".", "", ".." if node.parent.type == "object_pattern" else "../..", "pattern"
        ),
        "as_expression": _cast,
        "satisfies_expression": Cast("1", "0"),
        "type_assertion": Cast("0/0", "1"),
        "subscript_expression": _lookup,
        "generic_type": Generic("name", "type_arguments/*"),
        "extends_clause": Generic("value", "type_arguments/*"),
        "instantiation_expression": Same(),
        "type_query": TypeOf(),
        "spread_element": TypeOf(),
        **each("parenthesized_expression non_null_expression jsx_expression", Same()),
        **each(
            "type_annotation parenthesized_type readonly_type literal_type optional_type", Same()
        ),
        **each("union_type intersection_type implements_clause", Same("*")),
        **each("ternary_expression conditional_type", Same("consequence,alternative")),
        "sequence_expression": Same("-1"),
        "binary_expression": _binary,
        "assignment_expression": Assign(),
        "yield_expression": Assign(left="", right="0"),
        "lookup_type": _lookup,
        "await_expression": Await(),
        "return_statement": Return(),
        "array": Builtin("Array", "*"),
        "array_type": Builtin("Array", "0"),
        "tuple_type": Builtin("tuple", "*"),
        "predefined_type": lambda node: (
            "null" if node.text in ("void", "never") else Builtin(node.text)
        ),
        **each("string template_string template_literal_type", Builtin("string")),
        **each("number true false regex unary_expression", Builtin("number")),
        **each("this this_type", "self"),
        "super": "super",
        **each("null undefined", "null"),
    },
    type_tests={"binary_expression": _instanceof},
    visibility="imports",
    checks_arguments=False,
    rest_is_list=True,
    has_mapped_types=True,
    modules_are_values=True,
    has_open_types=True,
    constructors=words("constructor"),
    builtins=words(
        "Array Boolean Buffer Date Error JSON Map Math Number Object Promise Reflect RegExp Set "
        "String Symbol URL WeakMap clearTimeout console document fetch module parseInt process "
        "require setTimeout Record ReadonlyArray"
    ),
    any_types=words(
        "any unknown object Object Function Awaited ReturnType Parameters InstanceType"
    ),
    type_operators=each("Partial Required Readonly NonNullable Pick Omit Exclude Extract", "first"),
    methods={
        **each("get at find findLast pop shift", "element"),
        **each("filter slice concat sort reverse toSorted toReversed splice", "same"),
        "keys": "keys",
        "values": "elements",
        "entries": "entries",
        "map": "mapped",
        **each("join trim replace replaceAll toLowerCase toUpperCase toString substring", "text"),
        "split": "text",
    },
    functions={
        **each("Object.freeze Object.assign structuredClone Promise.resolve", "argument"),
        "Array.from": "items",
        "Object.values": "elements",
        **each("JSON.stringify Object.keys String", "text"),
    },
    exports=exports,
    shares_globals=is_script,
    private_to=_private_to,
)
TYPESCRIPT = TSX = replace(JAVASCRIPT, checks_arguments=True)
# Frameworks may import names for a component, so one that it lacks is guessed.
COMPONENT = replace(
    TYPESCRIPT, has_markup=True, shares_globals=lambda _root: True, private_to=_private_to_component
)
