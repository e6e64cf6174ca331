"""C and C++. Namespaces are no scopes: the index leaves them out of a symbol too."""

from typing import Literal

from msgspec.structs import replace

from citepack.index.symbols import roles
from citepack.index.symbols.declarations import TYPES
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
    Locals,
    Member,
    Qualified,
    Return,
    Same,
    Table,
    Type,
    each,
    words,
)

_TYPE_PARAMETERS = "../parameters/*/:type_identifier"
_RECORDS = "class_specifier struct_specifier union_specifier"
_DECLARATIONS = (
    "function_definition declaration field_declaration type_definition parameter_declaration "
    "optional_parameter_declaration variadic_parameter_declaration for_range_loop"
)
_SOURCES = (".c", ".cc", ".cpp", ".cxx", ".c++", ".cu")
_MAX_DECLARATORS = 8


def _declarator(node: Syntax, path: str) -> tuple[str, str, str]:
    """The paths to a declarator's name, to its owner, and to its parameters if it has them."""
    owner = parameters = ""
    for _ in range(_MAX_DECLARATORS):
        inner = node.first(path)
        if inner is None or inner.is_name:
            break
        if inner.type == "function_declarator":
            parameters = f"{path}/parameters"
        elif inner.type == "pointer_declarator":  # after the parameters, it points to a function
            parameters = ""
        elif inner.type == "qualified_identifier":
            owner = f"{path}/scope" if inner.first("scope") else ""
        step = next((one for one in ("declarator", "name") if inner.first(one)), "-1")
        path = f"{path}/{step}"
    return path, owner, parameters


def _is_prototype(node: Syntax, parameters: str) -> bool:
    """In a function, `Cart cart(items);` makes a variable."""
    return bool(parameters) and not (node.type == "declaration" and node.enclosing(Function))


def _function(node: Syntax) -> Function | None:
    _, owner, parameters = _declarator(node, "declarator")
    if not _is_prototype(node, parameters):
        return None
    return Function(_TYPE_PARAMETERS, f"{parameters}/*", returns="type", receiver=owner)


def _declared(node: Syntax) -> tuple[Declares, ...]:
    declarators = node.select("declarator")
    if "parameter" in node.type:
        is_void = not declarators and node.text == "void"
        if is_void or not declarators:
            return () if is_void else (Declares("parameter", "", "type", "default_value"),)
    children = node.select("*")
    return tuple(
        _one_declared(node, str(children.index(one))) for one in declarators if one in children
    )


def _one_declared(node: Syntax, path: str) -> Declares:
    name, owner, parameters = _declarator(node, path)
    declared = "" if node.first("type/:auto") else "type"
    if node.type == "type_definition":
        return Declares("alias", name, "type")
    if "parameter" in node.type:
        return Declares(
            "parameter", name, declared, "default_value", is_rest="variadic" in node.type
        )
    if _is_prototype(node, parameters):
        kind: Literal["function", "constructor"] = (
            "function" if node.first("type") else "constructor"
        )
        is_macro = kind == "constructor" and not owner and not node.enclosing(Type)
        if is_macro or node.first(f"{name}/../:~"):  # `TEST(Cart, Adds) {}`, or a destructor
            return Declares("function", "")
        return Declares(kind, name, owner=owner, is_part=not node.first("body"))
    if node.type == "for_range_loop":
        return Declares("variable", name, declared, "right", takes="item")
    is_part = bool(owner) or node.text_of(":storage_class_specifier") == "extern"
    return Declares("variable", name, declared, f"{path}/value|value", owner=owner, is_part=is_part)


def _record(node: Syntax) -> Type | None:
    """The fields of a union or a struct that has no name at all belong to the one around it."""
    is_named = node.first("name|../declarator") is not None
    if node.first("body") is None or not is_named:
        return None
    bases = ":base_class_clause/:type_identifier,:template_type,:qualified_identifier"
    return Type(_TYPE_PARAMETERS, bases=bases)


def _tag(node: Syntax) -> Declares | None:
    if node.first("body") is None:
        return None
    name, owner, _ = _declarator(node, "name")
    return Declares("type" if node.type == "enum_specifier" else "class", name, owner=owner)


def _qualified(node: Syntax) -> Expression:
    return Member("scope", "name") if node.first("scope") else Qualified("name")


def _call(node: Syntax) -> Expression:
    if node.text_of("function/name").endswith("_cast"):
        return Cast("function/arguments/0")
    return Call(
        type_arguments="function/arguments/*",
        otherwise="function/argument" * (node.text_of("function/field") == "get"),
    )


def _construction(node: Syntax) -> Call | None:
    """`Cart cart(items);` calls a constructor."""
    lists = "declarator/value/../:argument_list|declarator/parameters"
    if node.opens or node.first(lists) is None or node.first("declarator/:pointer_declarator"):
        return None
    return Call("type", "declarator/value/*|declarator/parameters/*", constructs=True)


def _wanted(name: Syntax) -> roles.Wanted:
    around = name.parent.type if name.parent else ""
    if name.type == "namespace_identifier" or around.endswith("_specifier"):
        return "type"
    if around == "field_initializer":
        return lambda one: one.kind in TYPES or (one.is_member and one.kind == "variable")
    if name.type == "type_identifier" and around in ("declaration", "field_declaration"):
        return lambda one: one.kind in TYPES or one.node.type == "preproc_def"
    return "any"


def _private_to(name: Syntax) -> Literal["file"] | None:
    if not name.file.path.endswith(_SOURCES):
        return None
    for node in name.ancestors():
        is_static = node.text_of(":storage_class_specifier") == "static"
        is_hidden = node.type == "namespace_definition" and node.first("name") is None
        if (is_static and node.scope is name.file.root) or node.type.endswith("_def"):
            return "file"
        if is_hidden and name.enclosing(Type) is None:
            return "file"
    return None


CPP = Table(
    names=words("identifier type_identifier field_identifier namespace_identifier"),
    spreads=words("parameter_pack_expansion"),
    name_depth=7,
    wanted=_wanted,
    scopes={
        **each("function_definition declaration field_declaration", _function),
        "lambda_expression": Function(parameters="declarator/parameters/*"),
        **each(_RECORDS, _record),
        "enum_specifier": lambda node: (
            Type() if node.first(":class") and node.first("body") else None
        ),
        "template_declaration": Locals(),
        # The parameters of a function's own declarator are that function's.
        "parameter_list": lambda node: (
            Block()
            if node.first("../:parenthesized_declarator") or not node.enclosing(Function)
            else None
        ),
        # Outside a function, braces are those of a namespace that a macro has hidden.
        "compound_statement": lambda node: Block() if node.enclosing(Function) else None,
        **each("for_statement for_range_loop if_statement while_statement catch_clause", Block()),
    },
    declarations={
        **each(_DECLARATIONS, _declared),
        **each(f"{_RECORDS} enum_specifier", _tag),
        "alias_declaration": Declares("alias", type="type"),
        "concept_definition": Declares("type"),
        "enumerator": Declares("variable"),
        "preproc_def": Declares("variable", hoisted_to="file"),
        "preproc_function_def": Declares("function", hoisted_to="file"),
        "structured_binding_declarator": Declares("variable", "*"),
        **each(
            "type_parameter_declaration optional_type_parameter_declaration "
            "variadic_type_parameter_declaration",
            Declares("type_parameter", "0"),
        ),
    },
    expressions={
        "field_expression": Member("argument", "field"),
        "qualified_identifier": _qualified,
        "call_expression": _call,
        "declaration": _construction,
        "new_expression": Call("type", constructs=True),
        "compound_literal_expression": Call("type", None, constructs=True),
        "cast_expression": Cast(value="value"),
        "initializer_pair": Key("designator/0", "value", "..", "literal"),
        **each("template_type template_function template_method", Generic("name", "arguments/*")),
        "subscript_expression": Index("argument"),
        "type_descriptor": Same("type"),
        **each(
            f"{_RECORDS} enum_specifier", lambda node: None if node.first("body") else Same("name")
        ),
        "pointer_expression": Same("argument"),
        "parenthesized_expression": Same(),
        "conditional_expression": Same("consequence,alternative"),
        "assignment_expression": Assign(),
        "return_statement": Return(),
        **each("primitive_type sized_type_specifier", lambda node: Builtin(node.text)),
        "number_literal": Builtin("int"),
        **each("true false", Builtin("bool")),
        **each("string_literal concatenated_string", Builtin("char")),
        "this": "self",
        "null": "null",
        "preproc_arg": "by_name",
        **each("preproc_params namespace_definition nested_namespace_specifier", "label"),
    },
    bare_members="always",
    guesses_unfound=True,
    has_includes=True,
    is_typed=True,
    types_vary=True,
    has_overloads=True,
    checks_arguments=False,
    has_open_types=True,
    builtins=words("std"),
    any_types=words("iterator const_iterator reverse_iterator value_type void"),
    entry_maps=words("map unordered_map multimap"),
    type_operators=each("unique_ptr shared_ptr optional atomic", "first"),
    methods=each("at front back top", "element"),
    functions={"std.move": "argument"},
    private_to=_private_to,
)
# A subscript of a pointer or an array gives what the type names.
C = replace(
    CPP,
    has_overloads=False,
    expressions={**CPP.expressions, "subscript_expression": Same("argument")},
)
