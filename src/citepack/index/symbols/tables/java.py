"""Java."""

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
    each,
    words,
)

_TYPE_PARAMETERS = "type_parameters/*/:type_identifier"
_TYPE = Type(_TYPE_PARAMETERS, bases="superclass,interfaces,:extends_interfaces/0")
_NUMBERS = ["byte", "short", "int", "long", "float", "double"]
_BOXES = {
    **{name: name.capitalize() for name in (*_NUMBERS, "boolean")},
    "int": "Integer",
    "char": "Character",
}


def _conversions() -> dict[str, frozenset[str]]:
    """Widening, boxing and unboxing."""
    found = {
        "String": words("CharSequence Comparable Serializable"),
        "array": words("Serializable Cloneable"),
    }
    for name, box in _BOXES.items():
        wider = _NUMBERS[_NUMBERS.index(name) :] if name in _NUMBERS else [name]
        wider += _NUMBERS[2:] if name == "char" else []
        found[name] = found[box] = frozenset([*wider, box, "Number", "Comparable", "Serializable"])
    return found | {"Class": words("Type AnnotatedElement Serializable"), "Object": frozenset()}


def _anonymous_class(node: Syntax) -> Type | None:
    around = node.parent.type if node.parent else ""
    if around == "object_creation_expression":
        return Type(bases="../type")
    return Type(bases="../../../name") if around == "enum_constant" else None


def _typed(node: Syntax, path: str, rule: Declares) -> Declares:
    """`var` leaves the type to the value."""
    if node.first("dimensions"):  # `int a[]`
        return Declares(rule.kind)
    declared = "" if node.text_of(path) == "var" else path
    return Declares(rule.kind, type=declared, value=rule.value, takes=rule.takes)


def _field_access(node: Syntax) -> Expression:
    return Cast("object") if node.text_of("field") == "this" else Member("object", "field")


def _method_reference(node: Syntax) -> Call:
    if node.first(":new"):
        return Call("0", None, constructs=True, is_reference=True)
    return Call("-1", None, object="0", is_reference=True)


def _binary(node: Syntax) -> Expression:
    operator = node.text_of("operator")
    if operator in ("==", "!=", "<", ">", "<=", ">=", "&&", "||"):
        return Builtin("boolean")
    is_text = operator == "+" and (
        node.first(":string_literal") or node.first("left/:string_literal")
    )
    return Builtin("String") if is_text else Same("left,right")


def _number(node: Syntax) -> Builtin:
    if "floating" in node.type:
        return Builtin("float" if node.text[-1] in "fF" else "double")
    return Builtin("long" if node.text[-1] in "lL" else "int")


def _private_to(name: Syntax) -> Literal["file"] | None:
    return "file" if name.first("../:modifiers/:private|../../:modifiers/:private") else None


JAVA = Table(
    names=words("identifier type_identifier"),
    type_names=words("type_identifier"),
    imports=words("import_declaration package_declaration"),
    scopes={
        **each("class_declaration interface_declaration enum_declaration", _TYPE),
        **each("record_declaration annotation_type_declaration", _TYPE),
        "class_body": _anonymous_class,
        **each(
            "method_declaration annotation_type_element_declaration",
            Function(_TYPE_PARAMETERS, returns="type"),
        ),
        "constructor_declaration": Function(_TYPE_PARAMETERS),
        "compact_constructor_declaration": Function(parameters="../../parameters/*"),
        "lambda_expression": Function(parameters="parameters/*|:identifier"),
        **each("block for_statement enhanced_for_statement catch_clause switch_block", Block()),
        **each("try_with_resources_statement switch_rule", Block()),
    },
    declarations={
        **each("class_declaration enum_declaration record_declaration", Declares("class")),
        **each("interface_declaration annotation_type_declaration", Declares("type")),
        **each("method_declaration annotation_type_element_declaration", Declares("function")),
        **each("constructor_declaration compact_constructor_declaration", Declares("constructor")),
        "type_parameter": Declares("type_parameter", ":type_identifier", type=":type_bound/*"),
        "enum_constant": Declares("variable", type="../../name"),
        "variable_declarator": lambda node: (
            _typed(node, "../type", Declares("variable", value="value"))
            if node.first("../type")
            else None
        ),
        "resource": lambda node: _typed(node, "type", Declares("variable", value="value")),
        "enhanced_for_statement": lambda node: _typed(
            node, "type", Declares("variable", value="value", takes="item")
        ),
        "instanceof_expression": Declares("variable", type="right"),
        **each("type_pattern record_pattern_component", Declares("variable", "1", type="0")),
        "formal_parameter": lambda node: _typed(node, "type", Declares("parameter")),
        "catch_formal_parameter": Declares("parameter", type=":catch_type/*"),
        "spread_parameter": Declares("parameter", "-1/name", type="-2", is_rest=True),
        "inferred_parameters": Declares("parameter", "*"),
        "lambda_expression": Declares("parameter", "parameters"),
    },
    expressions={
        "field_access": _field_access,
        "scoped_identifier": Member("scope", "name"),
        "scoped_type_identifier": Member("0", "-1"),
        "method_invocation": Call("name", object="object", type_arguments="type_arguments/*"),
        "object_creation_expression": Call("type", constructs=True),
        "method_reference": _method_reference,
        "cast_expression": Cast(value="value"),
        "element_value_pair": Key("key", "value", "../../name", "value"),
        "switch_label": lambda node: Key(
            "0", "", "../../../condition", "value", may_be_variable=True
        ),
        "generic_type": Generic("0", "1/*"),
        "array_access": Index("array"),
        **each("parenthesized_expression update_expression", Same()),
        **each("wildcard annotated_type", Same("-1")),
        "type_list": Same("*"),
        "unary_expression": Same("operand"),
        "ternary_expression": Same("consequence,alternative"),
        "binary_expression": _binary,
        "assignment_expression": Assign(),
        "return_statement": Return(),
        "array_type": Builtin("array", "element"),
        "array_creation_expression": Builtin("array", "type"),
        "class_literal": Builtin("Class", "0"),
        "string_literal": Builtin("String"),
        "character_literal": Builtin("char"),
        **each("true false instanceof_expression", Builtin("boolean")),
        **each("decimal_integer_literal hex_integer_literal octal_integer_literal", _number),
        **each("binary_integer_literal decimal_floating_point_literal", _number),
        **each(
            "integral_type floating_point_type boolean_type void_type",
            lambda node: Builtin(node.text),
        ),
        "this": "self",
        "super": "super",
        "null_literal": "null",
        **each("labeled_statement break_statement continue_statement", "label"),
    },
    visibility="package",
    bare_members="always",
    is_typed=True,
    has_overloads=True,
    methods_apart=True,
    path_separator=".",
    builtins=words(
        "String Object Byte Short Integer Long Float Double Character Boolean Class Exception "
        "Override System Math "
        "equals hashCode toString getClass clone name ordinal values valueOf compareTo"
    ),
    named_in_heirs=words("InputStream OutputStream Reader Writer Exception List Map Set"),
    primitives=frozenset(_BOXES),
    top_type="Object",
    methods={
        **each("get getValue getOrDefault remove put putIfAbsent computeIfAbsent", "element"),
        **each("next peek poll pop take first last getFirst getLast removeFirst", "element"),
        **each("removeLast peekFirst peekLast orElse orElseGet orElseThrow join", "element"),
        **each("cast newInstance apply call", "element"),
        **each("stream iterator listIterator filter sorted distinct limit skip subList", "same"),
        **each("findFirst findAny toList reversed clone valueOf", "same"),
        "values": "elements",
        "entrySet": "entries",
        **each("length size indexOf lastIndexOf ordinal hashCode intValue", "number"),
        "keySet": "keys",
        "getKey": "key",
        "map": "mapped",
        **each("toString substring trim toLowerCase toUpperCase getName getMessage", "text"),
    },
    functions={
        **each(
            "requireNonNull checkNotNull spy verify unmodifiableList unmodifiableSet", "argument"
        ),
        **each("unmodifiableMap copyOf", "argument"),
        **each("mock assertThrows assertInstanceOf", "instance"),
        **each("List.of Set.of Stream.of Optional.of Optional.ofNullable singletonList", "listed"),
        "Arrays.stream": "items",
        **each("String.format String.valueOf", "text"),
    },
    converts_to=_conversions(),
    text_type="String",
    private_to=_private_to,
)
