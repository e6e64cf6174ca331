"""Go."""

from typing import Literal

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
    Return,
    Same,
    Table,
    Type,
    TypeTest,
    each,
    words,
)

_TYPE_PARAMETERS = "type_parameters/*/name"
_FUNCTION = Function(_TYPE_PARAMETERS, returns="result/:parameter_declaration/type|result")
_BASIC_TYPES = (
    "bool byte complex64 complex128 error float32 float64 int int8 int16 int32 int64 rune string "
    "uint uint8 uint16 uint32 uint64 uintptr"
)


def _shape(shape: Syntax | None, path: str) -> Type:
    """A struct's bases are its embedded fields. Any other named type builds on what it names."""
    if shape and shape.type == "interface_type":
        return Type(_TYPE_PARAMETERS, bases=f"{path}/:type_elem", is_structural=True)
    if shape and shape.type == "struct_type":
        fields = shape.select("0/*")
        embedded = ",".join(str(n) for n, field in enumerate(fields) if not field.first("name"))
        return Type(_TYPE_PARAMETERS, bases=f"{path}/0/{embedded}/type" if embedded else "")
    return Type(_TYPE_PARAMETERS, bases=path)


def _anonymous(node: Syntax) -> Type | None:
    return None if node.parent and node.parent.type == "type_spec" else _shape(node, ".")


def _field(node: Syntax) -> Declares:
    """An embedded field is named after its type."""
    if node.first("name"):
        return Declares("variable", type="type")
    name = "type/type/name|type/name|type/type|type"
    return Declares("variable", name, type="type", is_also_use=True)


def _range(node: Syntax) -> tuple[Declares, ...] | None:
    if not node.first("::="):
        return None
    return (
        Declares("variable", "left/0", value="right", takes="key"),
        Declares("variable", "left/1", value="right", takes="element"),
    )


def _receive(node: Syntax) -> Declares | None:
    return Declares("variable", "left/*", value="right") if node.first("::=") else None


def _receiver_arguments(node: Syntax) -> Declares | None:
    """In `func (s *Set[T])`, the receiver declares `T`."""
    parameters = next((one for one in node.ancestors() if one.type == "parameter_list"), None)
    is_receiver = parameters is not None and parameters.first("../receiver") is parameters
    return Declares("type_parameter", "*/0") if is_receiver else None


def _unary(node: Syntax) -> Expression:
    return Index("operand") if node.text_of("operator") == "<-" else Same("operand")


def _call(node: Syntax) -> Expression:
    function = node.first("function")
    is_maker = function and function.is_name and function.text in ("make", "new")
    return Cast("arguments/0") if is_maker else Call(type_arguments="type_arguments/*")


def _conversion(node: Syntax) -> Expression:
    """The grammar reads `Map[int](x)` as a conversion too."""
    return Call("type", "operand") if node.first(":generic_type") else Cast()


def _private_to(name: Syntax) -> Literal["package"] | None:
    return None if name.text[:1].isupper() else "package"


GO = Table(
    names=words("identifier field_identifier type_identifier package_identifier"),
    imports=words("import_declaration"),
    spreads=words("variadic_argument"),
    scopes={
        **each("function_declaration method_declaration method_elem", _FUNCTION),
        **each("func_literal function_type", _FUNCTION),
        "type_spec": lambda node: _shape(node.first("type"), "type"),
        **each("struct_type interface_type", _anonymous),
        **each("block if_statement for_statement expression_switch_statement", Block()),
        **each("type_switch_statement expression_case type_case default_case", Block()),
        "communication_case": Block(),
    },
    declarations={
        **each("function_declaration method_elem", Declares("function")),
        "method_declaration": Declares("function", owner="receiver/0/type"),
        "type_spec": Declares("type"),
        "type_alias": Declares("alias", type="type"),
        "type_parameter_declaration": Declares("type_parameter", type="type"),
        "type_arguments": _receiver_arguments,
        "field_declaration": _field,
        **each("var_spec const_spec", Declares("variable", type="type", value="value/*")),
        "short_var_declaration": Declares("variable", "left/*", value="right/*"),
        "range_clause": _range,
        "receive_statement": _receive,
        "type_switch_statement": Declares("variable", "alias/*", value="value"),
        "parameter_declaration": Declares("parameter", type="type"),
        "variadic_parameter_declaration": Declares("parameter", type="type", is_rest=True),
    },
    expressions={
        "selector_expression": Member("operand", "field"),
        "qualified_type": Member("package", "name"),
        "call_expression": _call,
        "composite_literal": Call("type", None, constructs=True),
        "type_conversion_expression": _conversion,
        "type_assertion_expression": Cast(),
        "keyed_element": Key("key/0", "value", "..", "literal", may_be_variable=True),
        "literal_value": Builtin("literal", ":literal_element"),
        "index_expression": Index("operand", "index"),
        "generic_type": Generic("type", "type_arguments/*"),
        "type_instantiation_expression": Same("type"),
        "slice_expression": Same("operand"),
        "unary_expression": _unary,
        "binary_expression": Same("left"),
        **each("parenthesized_expression parenthesized_type pointer_type literal_element", Same()),
        **each("type_elem type_constraint", Same("*")),
        **each("slice_type array_type implicit_length_array_type", Builtin("array", "element")),
        "map_type": Builtin("map", "*"),
        "channel_type": Builtin("chan", "value,value"),
        "assignment_statement": Assign("left/0", "right/0"),
        "return_statement": Return("0/0"),
        **each("interpreted_string_literal raw_string_literal", Builtin("string")),
        **each("int_literal float_literal rune_literal true false iota", Builtin("int")),
        "nil": "null",
        "package_clause": "label",
    },
    type_tests={"type_case": TypeTest("../alias/0", "type")},
    visibility="package",
    is_typed=True,
    spreads_results=True,
    bases_are_embedded=True,
    has_open_types=True,
    builtins=words(
        f"{_BASIC_TYPES} any append cap clear close comparable copy delete len make max min new "
        "panic print println recover _"
    ),
    any_types=words("any"),
    methods={"Load": "element"},
    functions={"append": "argument", "Clone": "argument"},
    converts_to={
        **each("byte uint8", words("byte uint8")),
        **each("rune int32", words("rune int32")),
    },
    private_to=_private_to,
)
