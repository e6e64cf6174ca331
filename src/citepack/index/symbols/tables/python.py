"""Python."""

import builtins
import sys
from itertools import islice

from citepack.index.symbols.syntax import Syntax
from citepack.index.symbols.table import (
    Await,
    Block,
    Builtin,
    Call,
    Cast,
    Declares,
    Embedded,
    Expression,
    Function,
    Generic,
    Index,
    Key,
    Member,
    Pattern,
    Return,
    Same,
    Table,
    Type,
    TypeTest,
    each,
    words,
)

_TYPE_PARAMETERS = "type_parameters/*"
_PLAIN = words("staticmethod classmethod abstractmethod overload override final")
_TYPE_PARTS = words("type type_parameter list tuple binary_operator keyword_argument")
_GENERICS = words(
    "Union Optional Callable Type List Dict Set Tuple Sequence Mapping Iterable Iterator "
    "type list dict set tuple"
)


def _function(node: Syntax) -> Function:
    decorators = " ".join(one.text for one in node.select("../:decorator"))
    is_of_class = "classmethod" in decorators or node.text_of("name") == "__new__"
    return Function(
        _TYPE_PARAMETERS,
        returns="return_type",
        is_wrapped=any(
            one.text.rpartition(".")[2].lstrip("@") not in _PLAIN
            for one in node.select("../:decorator")
        ),
        may_change=node.scope is not None and node.scope.type == "class_definition",
        takes_self="" if "staticmethod" in decorators else "class" if is_of_class else "instance",
        is_getter="property" in decorators or ".setter" in decorators,
    )


def _assignment(node: Syntax) -> Declares:
    if node.text_of("right/function").endswith("TypeVar"):
        return Declares("type_parameter", "left", type="right/arguments/:keyword_argument/value")
    if node.text_of("type").endswith("TypeAlias"):
        return Declares("alias", "left", type="right")
    # A class's attribute may be a descriptor, an enum's member, or replaced by an heir.
    in_class = node.scope is not None and node.scope.type == "class_definition"
    return Declares("variable", "left", type="type", value="right", may_change=in_class)


def _typed_parameter(node: Syntax) -> Declares:
    is_rest = node.first(":identifier") is None
    return Declares("parameter", "0/0" if is_rest else "0", type="type", is_rest=is_rest)


def _splat(node: Syntax) -> Declares | None:
    is_parameter = node.parent is not None and node.parent.type.endswith("parameters")
    return Declares("parameter", "0", is_rest=True) if is_parameter else None


def _as_pattern(node: Syntax) -> Declares:
    if node.parent and node.parent.type == "with_item":
        return Declares("variable", "alias/0", value="0", takes="entered")
    if node.parent and node.parent.type == "except_clause":
        return Declares("variable", "alias/0", type=":tuple/*|0")
    return Declares("variable", "alias/0|:identifier", type="0/:class_pattern/0")


def _type_parameter(node: Syntax) -> Declares | None:
    is_declared = node in node.select("../type_parameters")
    return Declares("type_parameter", "*/:identifier") if is_declared else None


def _on_self(node: Syntax) -> Pattern | None:
    return Pattern("attribute", "self") if node.text_of("object") in ("self", "cls") else None


def _call(node: Syntax) -> Expression:
    function = node.first("function")
    name = function.text if function and function.end - function.start < 20 else ""
    if name == "super":
        return "super"
    if name in ("cast", "t.cast", "typing.cast"):
        return Cast("arguments/0")
    return Call(arguments="arguments/*" if node.first(":argument_list") else "arguments")


def _subscript(node: Syntax) -> Expression:
    return Same("value") if node.first(":slice") else Index("value", "subscript")


def _string(node: Syntax) -> Expression:
    content = node.first(":string_content")
    return Same(":string_content") if content and content.rule else Builtin("string")


def _string_content(node: Syntax) -> Embedded | None:
    """A string is code where it spells a type, and in `__all__`."""
    for around in islice(node.ancestors(), 1, 8):
        if around.type in ("subscript", "generic_type"):
            base = around.text_of("0").rpartition(".")[2]
            if base in ("Literal", "Annotated"):
                return None
            if base in _GENERICS:
                return Embedded()
        elif around.type in ("assignment", "augmented_assignment"):
            if around.text_of("left") == "__all__":
                return Embedded(is_export=True)
            return Embedded() if "TypeAlias" in around.text_of("type") else None
        elif around.type == "argument_list":
            return Embedded() if _is_type_argument(node, around) else None
        elif around.type == "type" and around.parent and around.parent.type != "type_parameter":
            return Embedded()
        elif around.type not in _TYPE_PARTS:
            return None
    return None


def _is_type_argument(node: Syntax, arguments: Syntax) -> bool:
    function = arguments.text_of("../function").rpartition(".")[2]
    is_first = arguments.select("0")[0].holds(node)
    return function == ("cast" if is_first else "TypeVar")


def _operator(node: Syntax) -> Expression | None:
    if node.text_of("operator") == "|":
        return Same("*")
    return Builtin("string") if node.first("left/:string_start") else None


def _isinstance(node: Syntax) -> TypeTest | None:
    is_test = node.text_of("function") == "isinstance"
    return TypeTest("arguments/0", "arguments/:tuple/*|arguments/1") if is_test else None


def _is_fixture_of(parameter: Syntax, function: Syntax) -> bool:
    """pytest hands a fixture to the parameters of that name, in its file or below its conftest."""
    if not any("fixture" in one.text for one in function.select("../../:decorator")):
        return False
    is_parameter = any(one.type == "parameters" for one in islice(parameter.ancestors(), 2))
    return is_parameter and parameter.file.path.startswith(
        function.file.path.removesuffix("conftest.py")
    )


def _submodules(path: str, name: str) -> list[str]:
    folder, _, file = path.rpartition("/")
    stem = f"{folder}/{name}".lstrip("/")
    return [f"{stem}/__init__.py", f"{stem}.py"] if file.startswith("__init__.py") else []


_COMPREHENSIONS = "list_comprehension set_comprehension generator_expression"

PYTHON = Table(
    names=words("identifier"),
    imports=words("import_statement import_from_statement future_import_statement"),
    import_source="module_name",
    spreads=words("list_splat dictionary_splat"),
    scopes={
        "class_definition": Type(
            f"{_TYPE_PARAMETERS}|superclasses/:subscript/subscript", bases="superclasses/*"
        ),
        "function_definition": _function,
        "lambda": Function(),
        **each(f"{_COMPREHENSIONS} dictionary_comprehension", Block()),
    },
    declarations={
        "class_definition": Declares("class"),
        "function_definition": Declares("function"),
        "type_alias_statement": Declares("alias", "left/:identifier|left/0/0", type="right"),
        "type_parameter": _type_parameter,
        "assignment": _assignment,
        "named_expression": Declares("variable", value="value", hoisted_to="function"),
        **each("for_statement for_in_clause", Declares("variable", "left", "", "right", "item")),
        "as_pattern": _as_pattern,
        **each("parameters lambda_parameters", Declares("parameter", ":identifier")),
        "default_parameter": Declares("parameter", value="value"),
        "typed_default_parameter": Declares("parameter", type="type", value="value"),
        "typed_parameter": _typed_parameter,
        **each("list_splat_pattern dictionary_splat_pattern", _splat),
        **each("global_statement nonlocal_statement", Declares("outer", "*")),
    },
    patterns={
        **each("pattern_list tuple_pattern list_pattern tuple", Pattern(by="position")),
        "attribute": _on_self,
    },
    expressions={
        "attribute": Member("object", "attribute"),
        "member_type": Member("0", "1"),
        "dotted_name": lambda node: Member("0", "1") if node.first("1") else Same(),
        "call": _call,
        "decorator": lambda node: None if node.first(":call") else Call("0", None),
        "keyword_argument": Key("name", "value", "../../function", "callee"),
        "keyword_pattern": Key("0", "1", "../../0", "value"),
        "subscript": _subscript,
        "generic_type": Generic("0", "1/*"),
        **each("type parenthesized_expression list_splat", Same()),
        **each("boolean_operator union_type", Same("*")),
        "conditional_expression": Same("0,2"),
        "binary_operator": _operator,
        "assignment": Same("right"),
        "named_expression": Same("value"),
        "await": Await(),
        "return_statement": Return(),
        "string": _string,
        "string_content": _string_content,
        "concatenated_string": Builtin("string"),
        **each("integer float true false comparison_operator not_operator", Builtin("int")),
        **each("none ellipsis", "null"),
        **each("list set", Builtin("list", "*")),
        **each("tuple expression_list", Builtin("tuple", "*")),
        **each(_COMPREHENSIONS, Builtin("list", "body")),
        **each("dictionary dictionary_comprehension", Builtin("dict")),
    },
    type_tests={"call": _isinstance},
    visibility="imports",
    bare_members="in_type_body",
    runs_in_order=True,
    passes_on_imports=True,
    modules_are_values=True,
    path_separator=".",
    constructors=words("__init__"),
    builtins=frozenset(vars(builtins)) - {"_"},
    any_types=words("Any object Callable"),
    empty_bases=words("ABC Generic Protocol"),
    maps=words("dict Dict Mapping MutableMapping defaultdict DefaultDict OrderedDict"),
    type_operators={
        **each("Optional Annotated ClassVar Final Required NotRequired InitVar", "first"),
        **each("Generator AsyncGenerator", "items"),
        "Union": "any",
        **each("type Type", "class"),
        "Self": "self",
    },
    protocols={
        "item": "__iter__ __aiter__",
        "element": "__getitem__",
        "entered": "__enter__ __aenter__",
    },
    methods={
        **each("get pop popleft setdefault", "element"),
        "copy": "same",
        "keys": "keys",
        "values": "elements",
        "items": "entries",
        **each("join format strip lstrip rstrip lower upper replace decode encode", "text"),
        **each("split rsplit splitlines", "text"),
    },
    functions={
        **each("copy deepcopy replace", "argument"),
        **each("next min max", "item"),
        **each("list tuple set frozenset sorted reversed iter", "items"),
        "enumerate": "numbered",
        "zip": "zipped",
        **each("str repr", "text"),
    },
    converts_to=each("dict list set tuple bytes int float bool len open range", frozenset()),
    standard_modules=sys.stdlib_module_names,
    is_injected=_is_fixture_of,
    submodules=_submodules,
)
