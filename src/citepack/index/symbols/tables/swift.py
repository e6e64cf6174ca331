"""Swift."""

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

_TYPE_PARAMETERS = ":type_parameters/*/:type_identifier"
_BASES = ":inheritance_specifier/0"
_FUNCTION = Function(_TYPE_PARAMETERS, ":parameter", returns=">->")
_ANNOTATED = ":type_annotation/-1"


def _is_extension(node: Syntax) -> bool:
    return node.text_of("declaration_kind") == "extension"


def _class(node: Syntax) -> Type:
    return Type(_TYPE_PARAMETERS, _BASES, adds_to="name" if _is_extension(node) else "")


def _property(node: Syntax) -> Declares:
    if len(node.select("name")) > 1:
        return Declares("variable", "name/bound_identifier")
    return Declares("variable", "name/bound_identifier", _ANNOTATED, "value")


def _unwrapped(node: Syntax) -> tuple[Declares, ...]:
    """`if let a = b`. With `if let a` and `if let a = a`, the name goes on meaning the same."""
    names, values = node.select("bound_identifier"), node.select(">=")
    return tuple(
        Declares("variable", node.path_to(name), value=node.path_to(value))
        for value in values
        if (name := value.first("<")) in names and name and name.text != value.text
    )


def _pattern(node: Syntax) -> Declares | None:
    """The names after `let` in a `case`, and those in a tuple that is taken apart."""
    parent, name = node.parent, node.first("bound_identifier|:simple_identifier")
    if not (parent and name) or name.follows_dot or parent.type.endswith("property_declaration"):
        return None
    if parent.type == "for_statement":
        return Declares("variable", "-1", value="../collection", takes="item")
    binds = node.first(
        ":value_binding_pattern|../:value_binding_pattern|../../:value_binding_pattern"
    )
    return Declares("variable", "-1") if binds or parent.first("../item") else None


def _identifier(node: Syntax) -> Expression | None:
    """`.red`, whose type is left to its place, and what a closure or a setter gets unnamed."""
    if node.text.startswith("$") or node.text in ("newValue", "oldValue"):
        return Cast("")
    if not node.follows_dot or node.parent is None or node.parent.type == "navigation_suffix":
        return None
    if node.parent.type == "pattern":
        owner = "<|../../../../expr" if node.first("../../../:switch_pattern") else "<"
        return Key(".", "", owner, "value", is_hint=True)
    return Key(".", "", "..", "literal", is_hint=True)


def _type_name(node: Syntax) -> Key | None:
    return Key(".", "", "<", "value", is_hint=True) if node.follows_dot else None


def _user_type(node: Syntax) -> Expression:
    last = node.first("-1")
    return Generic("-2", "-1/*") if last and last.type == "type_arguments" else Same("-1")


def _call(node: Syntax) -> Expression:
    is_subscript = node.first(":call_suffix/:value_arguments/:[")
    return Index("0") if is_subscript else Call("0", ":call_suffix/:value_arguments/*")


def _operation(node: Syntax) -> Same | None:
    """The grammar reads `a + b.c()` as a call of `a + b.c`."""
    is_cut_short = node.first("../0") is node and node.first(
        "../:call_suffix|../:navigation_suffix"
    )
    return Same("-1") if is_cut_short else None


def _argument(node: Syntax) -> Expression:
    """A label names a field where it goes to a struct's own initializer."""
    if not node.first("name"):
        return Same("value")
    is_in_call = node.first("../../../:call_suffix") and node.first("../:(")
    return Key("name/0", "value", "../../../0", "callee") if is_in_call else Same("value")


def _private_to(name: Syntax) -> Literal["file"] | None:
    modifiers = name.select("../:modifiers/*|../../:modifiers/*")
    return "file" if any(one.text in ("private", "fileprivate") for one in modifiers) else None


def _is_mixed_in(name: Syntax) -> bool:
    owner = name.enclosing(Type)
    return owner is not None and (owner.type == "protocol_declaration" or _is_extension(owner))


SWIFT = Table(
    names=words("simple_identifier type_identifier init"),
    type_names=words("type_identifier"),
    imports=words("import_declaration"),
    scopes={
        **each("class_declaration protocol_declaration", _class),
        **each("function_declaration protocol_function_declaration", _FUNCTION),
        **each("init_declaration subscript_declaration", _FUNCTION),
        "lambda_literal": Function(parameters="type/0/*", body=":statements"),
        **each("statements if_statement while_statement for_statement", Block()),
        **each("switch_entry catch_block", Block()),
    },
    declarations={
        "class_declaration": lambda node: None if _is_extension(node) else Declares("class"),
        "protocol_declaration": Declares("type"),
        "typealias_declaration": Declares("alias", ">typealias", ">="),
        "associatedtype_declaration": Declares("alias", ">associatedtype", ">:"),
        "type_parameter": Declares("type_parameter", "0", ">:"),
        **each("function_declaration protocol_function_declaration", Declares("function", ">func")),
        "init_declaration": Declares("function", ":init"),
        **each("property_declaration protocol_property_declaration", _property),
        "enum_entry": Declares("variable"),
        "parameter": lambda node: Declares(
            "parameter", "1" if node.first("external_name") else "0", "-1"
        ),
        "lambda_parameter": Declares("parameter", ":simple_identifier", ">:"),
        **each("if_statement guard_statement while_statement", _unwrapped),
        "pattern": _pattern,
    },
    expressions={
        "simple_identifier": _identifier,
        "type_identifier": _type_name,
        "navigation_expression": Member("target", "suffix/suffix"),
        "call_expression": _call,
        "constructor_expression": Call("0", None, constructs=True),
        "value_argument": _argument,
        **each("additive_expression multiplicative_expression prefix_expression", _operation),
        "as_expression": Cast("-1"),
        "user_type": _user_type,
        **each("optional_type postfix_expression directly_assignable_expression", Same()),
        **each("try_expression await_expression opaque_type existential_type", Same("-1")),
        "tuple_expression": lambda node: None if node.first("1") else Same(),
        "protocol_composition_type": Same("*"),
        "array_type": Builtin("Array", "0"),
        "dictionary_type": Builtin("Dictionary", "*"),
        "line_string_literal": Builtin("String"),
        "assignment": Assign("target", "result"),
        "control_transfer_statement": Return("result"),
        "self_expression": "self",
        "super_expression": "super",
        **each("parameter value_argument_label", "label"),
    },
    bare_members="always",
    checks_arguments=False,
    has_open_types=True,
    constructors=words("init"),
    builtins=words(
        "String Int Double Float Bool Array Dictionary Set Data URL Date Void Error Self NSObject "
        "Any AnyObject Equatable Hashable Codable Sendable CaseIterable XCTestCase"
    ),
    any_types=words("Any AnyObject Error"),
    empty_bases=words("AnyObject Equatable Hashable Codable Sendable"),
    maps=words("Dictionary"),
    type_operators={"Self": "self", "Optional": "first"},
    text_type="String",
    # A bare name may be a member that an extension's `where` or a conformance elsewhere brings.
    shares_globals=lambda _root: True,
    private_to=_private_to,
    is_mixed_in=_is_mixed_in,
)
