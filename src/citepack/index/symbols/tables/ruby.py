"""Ruby."""

from msgspec.structs import replace

from citepack.index.symbols import roles
from citepack.index.symbols.syntax import Syntax
from citepack.index.symbols.table import (
    Assign,
    Block,
    Builtin,
    Call,
    Declares,
    Expression,
    Function,
    Locals,
    Member,
    Pattern,
    Qualified,
    Same,
    Table,
    Type,
    each,
    words,
)

_MIXINS = ("include", "extend", "prepend")
_ATTRIBUTES = ("attr_reader", "attr_writer", "attr_accessor", "attr")
_PARAMETERS = (
    "optional_parameter keyword_parameter splat_parameter hash_splat_parameter block_parameter"
)
_LOCAL = Declares("parameter", is_local=True)


def _class(node: Syntax) -> Type:
    mixins = [
        f"body/{number}/arguments/*"
        for number, call in enumerate(node.select("body/*"))
        if call.type == "call" and call.text_of("method") in _MIXINS
    ]
    return Type(bases="+".join([*reversed(mixins), "superclass/0"]))


def _class_name(node: Syntax) -> Declares:
    if node.first("name/name"):
        owner = "name/scope" if node.first("name/scope") else ""
        return Declares("class", "name/name", owner=owner, is_part=True)
    return Declares("class", is_part=True)


def _block(node: Syntax) -> Block:
    """A block with methods in it, as for `Class.new` or `describe`, is a class's body."""
    return Type() if node.first("body/:method,:singleton_method") else Locals()


def _assignment(node: Syntax) -> Declares | None:
    left = node.first("left")
    if left is None or left.type in ("call", "element_reference", "scope_resolution"):
        return None
    if left.type in ("instance_variable", "class_variable"):
        return Declares("variable", "left", value="right", hoisted_to="type")
    return Declares("variable", "left", value="right", is_local=left.type != "constant")


def _attributes(node: Syntax) -> Declares | None:
    is_attribute = node.text_of("method") in _ATTRIBUTES
    return Declares("variable", "arguments/:simple_symbol") if is_attribute else None


def _call(node: Syntax) -> Call:
    receiver = node.first("receiver")
    if (
        node.text_of("method") == "new"
        and receiver
        and receiver.type in ("constant", "scope_resolution")
    ):
        return Call("receiver", constructs=True)
    return Call("method", object="receiver")


def _symbol(node: Syntax) -> Expression | None:
    """A symbol may name a method, as in `send(:total)`, unless it is a key."""
    around = node.parent or node
    if around.type == "pair" and around.first("key") is node:
        return "label" if around.first("value") else None
    return "label" if around.type == "element_reference" else "by_name"


def _wanted(name: Syntax) -> roles.Wanted:
    if name.type.endswith("_variable"):
        return lambda one: one.is_member and one.kind == "variable"
    if roles.call_of(name) or name.type == "simple_symbol":
        return lambda one: not (one.is_assigned or one.is_local)
    return lambda one: not one.is_assigned


RUBY = Table(
    names=words(
        "identifier constant instance_variable class_variable simple_symbol hash_key_symbol"
    ),
    wanted=_wanted,
    scopes={
        **each("class module", _class),
        **each("method singleton_method", Function()),
        **each("block do_block", _block),
        "lambda": Locals(),
    },
    declarations={
        **each("class module", _class_name),
        **each(
            "method singleton_method",
            lambda node: Declares("function", "name/name|name", is_part=bool(node.enclosing(Type))),
        ),
        "alias": Declares("function"),
        **each("assignment operator_assignment", _assignment),
        "call": _attributes,
        **each(_PARAMETERS, _LOCAL),
        **each("method_parameters block_parameters lambda_parameters", replace(_LOCAL, name="*")),
        **each("exception_variable destructured_parameter", replace(_LOCAL, name="*")),
        "for": replace(_LOCAL, name="pattern"),
    },
    patterns=each(
        "left_assignment_list destructured_left_assignment rest_assignment", Pattern(by="unknown")
    ),
    expressions={
        "call": _call,
        "scope_resolution": lambda node: (
            Member("scope", "name") if node.first("scope") else Qualified("name")
        ),
        "parenthesized_statements": Same("-1"),
        "assignment": Assign(),
        **each("string array hash integer float", lambda node: Builtin(node.type.capitalize())),
        **each("simple_symbol hash_key_symbol", _symbol),
        "self": "self",
        "nil": "null",
    },
    bare_members="always",
    sees_outer_methods=False,
    guesses_unfound=True,
    calls_need_no_brackets=True,
    methods_apart=True,
    checks_arguments=False,
    has_open_types=True,
    sigils="@:",
    constructors=words("initialize"),
)
