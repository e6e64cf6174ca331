"""Scala."""

from citepack.index.symbols.syntax import Syntax
from citepack.index.symbols.table import (
    Block,
    Builtin,
    Call,
    Cast,
    Declares,
    Expression,
    Function,
    Generic,
    Key,
    Member,
    Same,
    Table,
    Type,
    each,
    words,
)

_TYPE_PARAMETERS = ":type_parameters/name|:type_parameters/*/name"
_TYPE = Type(_TYPE_PARAMETERS, bases="extend,body/type,:self_type")
_PATTERNS = "case_class_pattern tuple_pattern infix_pattern capture_pattern repeat_pattern"


def _function(node: Syntax) -> Function:
    lists = node.select(":parameters")
    is_getter = all(one.first(":implicit|:using") for one in lists)
    return Function(_TYPE_PARAMETERS, ":parameters/*", "return_type", is_getter=is_getter)


def _anonymous_class(node: Syntax) -> Type | None:
    around = node.parent.type if node.parent else ""
    bases = {"instance_expression": "../0", "given_definition": "../return_type"}.get(around)
    return Type(bases=bases) if bases else None


def _definition(node: Syntax) -> Declares:
    is_extension = node.scope is not None and node.scope.type == "extension_definition"
    return Declares("function", hoisted_to="type" if is_extension else "")


def _bound(node: Syntax, parts: str = "*") -> Declares:
    """In a pattern, a name in lower case is a new variable, and any other is compared with."""
    names = (
        one for one in node.select(parts) if one.type == "identifier" and one.text[:1].islower()
    )
    return Declares("variable", ",".join(map(node.path_to, names)))


def _enumerator(node: Syntax) -> Declares:
    return Declares("variable", "0", value="1", takes="item" if node.first(":<-") else "value")


def _identifier(node: Syntax) -> Expression | None:
    return "self" if node.text == "this" else "super" if node.text == "super" else None


def _assignment(node: Syntax) -> Key | None:
    """A named argument may be a field of the class that is made, or that `copy` is called on."""
    if node.parent is None or node.parent.type != "arguments":
        return None
    if node.text_of("../../function/field") == "copy":
        return Key("left", "", "../../function/value", "value", is_hint=True)
    return Key("left", "", "../../0", "callee")


def _infix(node: Syntax) -> Call:
    is_right = node.text_of("operator").endswith(":")
    return Call("operator", None, object="right" if is_right else "left")


def _is_mixed_in(name: Syntax) -> bool:
    """Whether an implicit conversion may give other types this member."""
    for scope in name.scopes():
        if scope.type == "extension_definition":
            return True
        if scope.type in ("class_definition", "trait_definition"):
            is_wrapper = scope.text_of("name").endswith(("Ops", "Syntax"))
            head = scope.text_of(":modifiers") + scope.text_of("extend")
            return is_wrapper or "implicit" in head or "AnyVal" in head
    return False


SCALA = Table(
    names=words("identifier type_identifier operator_identifier"),
    type_names=words("type_identifier"),
    imports=words("import_declaration"),
    scopes={
        **each("class_definition object_definition trait_definition", _TYPE),
        **each("enum_definition full_enum_case", _TYPE),
        "template_body": _anonymous_class,
        **each("function_definition function_declaration", _function),
        "lambda_expression": Function(parameters="parameters/*|parameters", body="-1"),
        **each("block indented_block case_clause for_expression extension_definition", Block()),
        "type_definition": Block(_TYPE_PARAMETERS),
        "given_definition": Function(
            _TYPE_PARAMETERS, ":parameters/*", "return_type", is_getter=True
        ),
    },
    declarations={
        **each("class_definition object_definition enum_definition", Declares("class")),
        "full_enum_case": Declares("class"),
        "trait_definition": Declares("type"),
        "type_definition": Declares("alias", type="type"),
        **each("type_parameters covariant_type_parameter", Declares("type_parameter")),
        "contravariant_type_parameter": Declares("type_parameter"),
        **each("function_definition function_declaration", _definition),
        **each("val_definition var_definition", Declares("variable", "pattern", "type", "value")),
        **each(
            "val_declaration var_declaration simple_enum_case", Declares("variable", type="type")
        ),
        "given_definition": Declares("function"),
        **each("parameter binding", Declares("parameter", type="type")),
        "class_parameter": Declares("variable", type="type"),
        "lambda_expression": Declares("parameter", "parameters"),
        "enumerator": _enumerator,
        "typed_pattern": Declares("variable", "pattern", "type"),
        "case_clause": lambda node: _bound(node, "pattern"),
        **each(_PATTERNS, _bound),
    },
    expressions={
        "identifier": _identifier,
        "field_expression": Member("value", "field"),
        **each("stable_identifier stable_type_identifier postfix_expression", Member("0", "-1")),
        "projected_type": Member("type", "selector"),
        "call_expression": Call(arguments=None),
        "infix_expression": _infix,
        "instance_expression": Call("0", None, constructs=True),
        "assignment_expression": _assignment,
        "generic_type": Generic("type", "type_arguments/*"),
        **each("generic_function parenthesized_expression lazy_parameter_type", Same()),
        "annotated_type": Same(),
        "self_type": lambda node: Same("1") if node.first("1") else "null",
        "compound_type": Same("*"),
        "ascription_expression": Cast("-1"),
        **each("string interpolated_string_expression", Builtin("String")),
        "package_identifier": "label",
    },
    visibility="package",
    bare_members="always",
    checks_arguments=False,
    builtins=words(
        "String Int Long Double Float Boolean Unit Char Byte List Vector Seq Set Map Array Option "
        "Some None Either Left Right Any AnyRef AnyVal Product Serializable Exception"
    ),
    any_types=words("Any AnyRef"),
    empty_bases=words("AnyVal Product Serializable"),
    maps=words("Map"),
    text_type="String",
    # A bare name may be imported from an object or a value, which no file's imports tell.
    shares_globals=lambda _root: True,
    is_mixed_in=_is_mixed_in,
)
