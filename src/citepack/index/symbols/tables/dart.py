"""Dart. Its grammar puts selectors and bodies after what they belong to, so they are suffixes."""

from itertools import takewhile

from citepack.index.symbols.syntax import Syntax
from citepack.index.symbols.table import (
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
    Same,
    Table,
    Type,
    each,
    words,
)

_TYPE_PARAMETERS = ":type_parameters/*/0"
_TYPES = ("type_identifier", "type_arguments", "function_type", "record_type")
_SELECTORS = "unconditional_assignable_selector conditional_assignable_selector"
_BASES = "superclass,interfaces,:mixins,:type_identifier"


def _type_in(node: Syntax | None, path: str = ".") -> str:
    """The path to a declared type, the last of the types among a node's children."""
    types = [one for one in node.select("*") if one.type in _TYPES] if node else []
    return f"{path}/{node.path_to(types[-1])}" if node and types else ""


def _signature(node: Syntax) -> tuple[Syntax, str] | None:
    """The signature of a body or of a bare declaration, and the path to it."""
    for path in ("<", "</0") if node.type == "function_body" else ("0", "1"):
        found = node.first(path)
        if found and found.type.endswith("_signature") and found.type != "method_signature":
            return found, path
    return None


def _function(node: Syntax) -> Function | None:
    if not (found := _signature(node)):
        return None
    signature, path = found
    is_constructor = "constructor" in signature.type
    return Function(
        f"{path}/{_TYPE_PARAMETERS}",
        f"{path}/:formal_parameter_list/*",
        f"{path}/{signature.path_to(signature.select(':identifier')[0])}"
        if is_constructor and signature.first(":identifier")
        else _type_in(signature, path),
        body="",
        is_getter=signature.type == "getter_signature",
    )


def _declaration(node: Syntax) -> Declares | None:
    found = _signature(node)
    names = found[0].select(":identifier")[:2] if found else []
    if not (found and names):
        return None
    is_unnamed = "constructor" in found[0].type and len(names) == 1
    name = f"{found[1]}/{found[0].path_to(names[-1])}"
    return Declares("constructor" if is_unnamed else "function", name)


def _variable(node: Syntax) -> Declares:
    """A field's type stands before the list that holds its name."""
    before = node.first("../<")
    before = before.first("<") if before and before.type == "nullable_type" else before
    path = "../<" if before is node.first("../<") else "../</<"
    return Declares("variable", "0", path if before and before.type in _TYPES else "", "1")


def _parameter(node: Syntax) -> Declares | None:
    """Those of a function type declare nothing."""
    is_ours = node.scope is not None and isinstance(node.scope.opens, Function)
    return Declares("parameter", ":identifier", _type_in(node)) if is_ours else None


def _alias(node: Syntax) -> Declares:
    is_new_form = node.first(":=")
    return Declares("alias", "0", ">=") if is_new_form else Declares("alias", _type_in(node))


def _in_pattern(node: Syntax) -> Declares | None:
    is_declared = any(one.type == "pattern_variable_declaration" for one in node.ancestors())
    return Declares("variable", ":identifier") if is_declared else None


def _selector(node: Syntax) -> Expression | None:
    """What `.a`, `[a]`, `(a)` or `!` makes of the expression before it."""
    if not node.first("<"):
        return None
    inner = (node.first("0") if node.type == "selector" else None) or node
    if inner.type == "argument_part":
        return Call("<", None)
    if inner.first(":identifier"):
        return Member("<", ":identifier" if inner is node else "0/:identifier")
    return Index("<") if inner.first(":index_selector") else Same("<")


def _cascaded(node: Syntax) -> Member:
    steps = [one.type for one in node.ancestors()].index("cascade_section") + 1
    return Member("../" * steps + "<", ":identifier")


def _name(node: Syntax) -> Key | None:
    """A name after a dot outside an expression: `prefix.Type`, `new Type.named`."""
    around = node.parent.type if node.parent else ""
    if (
        around == "field_initializer" and not node.first("<")
    ) or around == "super_formal_parameter":
        depth = len(list(takewhile(lambda one: one.type != "class_body", node.ancestors())))
        return Key(".", "", "../" * (depth + 1) + "..", "value", is_hint=True)
    is_selected = around.endswith(("selector", "_signature", "constructor_param"))
    return (
        Key(".", "", "<", "value", is_hint=True) if node.follows_dot and not is_selected else None
    )


def _named_argument(node: Syntax) -> Key:
    is_made = node.text_of("../../0") and not node.first("../../../:argument_part")
    return Key("0/0", "", "../../:type_identifier" if is_made else "../../../<", "callee")


def _construction(node: Syntax) -> Call:
    return Call(_type_in(node), None, constructs=True)


DART = Table(
    names=words("identifier type_identifier identifier_dollar_escaped"),
    imports=words("import_or_export library_name"),
    suffixes=words(
        f"selector {_SELECTORS} argument_part cascade_section type_arguments function_body"
    ),
    scopes={
        **each(
            "class_definition mixin_declaration enum_declaration", Type(_TYPE_PARAMETERS, _BASES)
        ),
        "extension_type_declaration": Type(_TYPE_PARAMETERS, _BASES),
        "extension_declaration": lambda node: Type(_TYPE_PARAMETERS, adds_to=_type_in(node)),
        **each("function_body declaration", _function),
        "function_expression": Function(),
        **each("block for_statement for_element try_statement switch_statement_case", Block()),
        "type_alias": Block(_TYPE_PARAMETERS),
    },
    declarations={
        **each(
            "class_definition mixin_declaration enum_declaration", Declares("class", ":identifier")
        ),
        **each("extension_declaration extension_type_declaration", Declares("class")),
        "type_alias": _alias,
        "type_parameter": Declares("type_parameter", "0", ":type_bound/0"),
        **each("function_body declaration", _declaration),
        **each("static_final_declaration initialized_identifier", _variable),
        "initialized_variable_definition": lambda node: Declares(
            "variable", type=_type_in(node), value="value"
        ),
        "for_loop_parts": lambda node: Declares(
            "variable", type=_type_in(node), value="value", takes="item"
        ),
        "enum_constant": Declares("variable"),
        "formal_parameter": _parameter,
        "catch_parameters": Declares("variable", "*"),
        "variable_pattern": lambda node: Declares("variable", ":identifier", _type_in(node)),
        "constant_pattern": _in_pattern,
    },
    expressions={
        **each("identifier type_identifier", _name),
        **each(f"selector {_SELECTORS} argument_part", _selector),
        "cascade_section": Same("<"),
        "cascade_selector": _cascaded,
        "constructor_param": Member("-2", "-1"),
        "annotation": lambda node: Call("name", None) if node.first(":arguments") else None,
        "named_argument": _named_argument,
        **each("new_expression const_object_expression", _construction),
        "type_arguments": Generic("<", "*"),
        "type_cast_expression": lambda node: Cast(_type_in(node.first(":type_cast"), ":type_cast")),
        "await_expression": Await(),
        **each("parenthesized_expression assignable_expression if_null_expression", Same("*")),
        **each("superclass interfaces mixins", Same("*")),
        "unary_expression": Same("-1"),
        "string_literal": Builtin("String"),
        "this": "self",
        "super": "super",
        "null_literal": "null",
        "label": "label",
    },
    visibility="imports",
    bare_members="always",
    checks_arguments=False,
    has_open_types=True,
    builtins=words("String int double num bool List Map Set Future Stream Object dynamic Function"),
    any_types=words("dynamic Object Function"),
    maps=words("Map"),
    type_operators={"FutureOr": "first"},
    methods={"toList": "same", "where": "same", "firstWhere": "element"},
    text_type="String",
    # A part has its library's imports.
    shares_globals=lambda root: root.first(":part_of_directive") is not None,
)
