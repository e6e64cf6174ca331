"""The format of a language's table: what its tree-sitter nodes mean.

Rules point at a node's parts with paths. A path is steps joined by `/`, and of several paths
joined by `|` the first that finds anything counts.

    name          the children in that field
    :identifier   the children of that type
    0, -1         one named child
    *             all named children
    ..  .         the parent; the node itself
    <             the named sibling before it
    >=            the named children that follow that token
    left,right    what each of these steps finds
    a/b+c         what each of these paths finds

In place of a rule, a table may hold a function that takes the `Syntax` node and returns a rule,
or None. docs/languages.md explains how to write a table.
"""

from collections.abc import Callable, Mapping
from typing import Any, Literal, TypeVar, Union

from msgspec import Struct

_Rule = TypeVar("_Rule")
Rules = Mapping[str, _Rule | Callable[[Any], _Rule | None]]
"""By node type: a rule, or a function that chooses one for a `Syntax` node."""


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def each(names: str, rule: _Rule) -> dict[str, _Rule]:
    """The same rule for several names."""
    return dict.fromkeys(names.split(), rule)


# Scopes


class Block(Struct, frozen=True):
    """Holds local names."""

    type_parameters: str = ""


class Locals(Block, frozen=True):
    """Holds type parameters and what is marked `is_local`, and leaves the rest to its scope."""


class Namespace(Block, frozen=True):
    """Holds names that are reached through its own. A file is one."""


class Type(Block, frozen=True):
    """Holds members. It needs no name: an anonymous class or an object literal is one too."""

    bases: str = ""
    """What it inherits from or embeds."""
    adds_to: str = ""
    """The type that gets its members, for an `impl` block or an extension."""
    elements: str = ""
    """The type of what a subscript of it gives."""
    call_signatures: str = ""
    """The functions that say how its instances are called."""
    positions: str = ""
    """The types of its fields that have no names."""
    is_mixin: bool = False
    """A library's type may be given its members."""
    is_structural: bool = False
    """Any type that has all its methods implements it."""
    is_literal: bool = False
    """A value whose keys also fill the type that is expected of it."""


class Function(Block, frozen=True):
    """A function, a lambda or a function type."""

    parameters: str = "parameters/*"
    returns: str = ""
    """Its declared result. Several nodes make a tuple."""
    body: str = "body"
    takes_self: Literal["", "instance", "class"] = ""
    """What a method's first parameter receives, where it is written out."""
    is_getter: bool = False
    """Naming it calls it."""
    is_wrapped: bool = False
    """A decorator may have changed its parameters, or made it a getter."""
    may_change: bool = False
    """Unless its result is declared, an override may return something of another type."""
    receiver: str = ""
    """The type whose members it sees, though it is written outside that type."""
    receiver_value: str = ""
    """The same, as a value."""
    is_trailing: bool = False
    """A lambda after a call's brackets. It goes to the last parameter, and gets its receiver."""
    rebinds_self: bool = False
    """Unless it is a method, `this` in it is not that of the code around it."""


# Declarations

DeclarationKind = Literal[
    "variable",
    "parameter",
    "function",
    "constructor",
    "class",
    "type",
    "alias",
    "type_parameter",
    "module",
    "outer",
]


class Declares(Struct, frozen=True):
    """Introduces names. Where they stand decides the rest: a variable in a type is a field.

    A `class`, `type`, `function` or `module` should also be among the scopes. An `alias` stands
    for its `type`. `outer` says that a name belongs to a scope further out, as `global` does.
    """

    kind: DeclarationKind
    name: str = "name"
    """Names, or patterns that hold them."""
    type: str = ""
    value: str = ""
    takes: Literal["value", "item", "key", "element", "entered"] = "value"
    """What it gets of the value: all of it, what a loop over it yields, its key, what a
    subscript gives, or what `with` gives."""
    owner: str = ""
    """The type that it is a member of, when it is written outside that type."""
    extends: str = ""
    """The type on which it can be used like a member, without being one."""
    hoisted_to: Literal["", "function", "type", "file"] = ""
    is_local: bool = False
    """It is no member and no definition, wherever it stands."""
    is_part: bool = False
    """The same thing may be declared again elsewhere, as after a prototype or a partial class."""
    shadows: bool = False
    """It hides the earlier declarations of its name in its scope."""
    is_also_use: bool = False
    """Its name spells its type too, as that of an embedded field does."""
    is_optional: bool = False
    """A parameter that may be left out. One with a value always may."""
    is_rest: bool = False
    """A parameter that takes any number of arguments."""
    may_change: bool = False
    """It may come to hold something of another type than its value's."""
    needs_receiver: bool = False
    """A field that a bare name never means, though it may mean other members."""
    is_alias: bool = False
    """Its value is a member of the same name, which its uses mean too."""


class Pattern(Struct, frozen=True):
    """Stands between a declaration and its names, and hands each `part` some of the value."""

    parts: str = "*"
    by: Literal["whole", "position", "key", "rest", "self", "unknown"] = "whole"
    """`self` makes the name a field of the enclosing type, as in `self.x = 1`."""
    key: str = "."
    """From a part to the name of the member that it takes."""
    type: str = ""
    """The type that it takes apart, where it names one."""


# Expressions, of values and of types


class Member(Struct, frozen=True):
    """`object.name`"""

    object: str
    name: str


class Call(Struct, frozen=True):
    """`callee(arguments)`, or `object.callee(arguments)` where one node holds it all."""

    callee: str = "function"
    arguments: str | None = "arguments/*"
    """None when they aren't written here, as for a decorator."""
    object: str = ""
    type_arguments: str = ""
    constructs: bool = False
    """The callee is a type, as after `new`."""
    otherwise: str = ""
    """What it returns if that is an instance of the project's, and the callee isn't declared."""
    is_reference: bool = False
    """It only names the callee, to be called later, as `Type::method` does."""


class Cast(Struct, frozen=True):
    """Has the given type, whatever its value."""

    type: str = "type"
    value: str = ""


class Same(Struct, frozen=True):
    """Stands for its part, as parentheses or a pointer do, or for any one of several."""

    parts: str = "0"


class Qualified(Same, frozen=True):
    """A top-level name after its namespace, which is no expression: `A\\B\\name`, or `::name`."""


class Index(Struct, frozen=True):
    """`container[key]`. As a type it is read like `Generic`."""

    container: str
    key: str = ""


class Await(Struct, frozen=True):
    value: str = "0"


class Generic(Struct, frozen=True):
    """`base<arguments>`"""

    base: str
    arguments: str


class Builtin(Struct, frozen=True):
    """A literal or a type of the language's own. `tuple` keeps its parts apart by position."""

    name: str
    parts: str = ""
    """Its items; for a type, its arguments, with the element last."""


class TypeOf(Struct, frozen=True):
    """The type of a value."""

    value: str = "0"


class Key(Struct, frozen=True):
    """`name: value`, where the name is a member of something that `owner` leads to."""

    name: str
    value: str
    owner: str
    of: Literal["literal", "pattern", "value", "callee", "props"]
    """The type expected of a literal; what a pattern takes apart; the owner's own value; the
    class that a call makes; or the first parameter of a component."""
    may_be_variable: bool = False
    """It is an ordinary name if the owner has no such member."""
    is_hint: bool = False
    """It may be any type's member if the owner has none such."""


class Assign(Struct, frozen=True):
    """An assignment that declares nothing."""

    left: str = "left"
    right: str = "right"


class Return(Struct, frozen=True):
    value: str = "0"


class TypeTest(Struct, frozen=True):
    """Narrows a variable, as `x instanceof T` does: after it or, if it is a scope, in it."""

    value: str
    type: str


class Renames(Struct, frozen=True):
    """`name as alias`, where both mean what the name does."""

    name: str = "name"


class Embedded(Struct, frozen=True):
    """Text to be parsed as code, such as a quoted annotation."""

    is_export: bool = False
    is_inside: bool = False
    """Its first and last character are no part of the code."""


Keyword = Literal["self", "super", "null", "module", "file", "argument", "label", "by_name"]
"""`module` is an import as an expression, `file` the module that it stands in, and `argument` a
lambda's unnamed parameter. A `label`, and the names directly in one, refer to nothing. A name
that is `by_name` may mean anything that is so called."""

Expression = Union[  # noqa: UP007
    Member, Call, Cast, Same, Index, Await, Generic, Builtin, TypeOf, Key, Assign, Return, Renames,
    Embedded, Keyword,
]  # fmt: skip

Gives = Literal[
    "same", "element", "key", "keys", "elements", "entries", "mapped", "text", "number",
    "argument", "instance", "item", "items", "listed", "numbered", "zipped",
]  # fmt: skip
"""What a library's function returns.

Of its receiver: the `same` again; one `element` or `key`; a list of its `keys`, `elements` or
`entries`; a list of what a callback returns (`mapped`); `text` or a `number`. Of its arguments:
the first `argument`; an `instance` of that type; an `item` of it; a list of its `items`, or of
those `numbered`; a list of all arguments (`listed`), or of their items `zipped`.
"""


class Table(Struct, frozen=True):
    """A language, for the resolver. What a table leaves out is guessed."""

    names: frozenset[str]
    """The leaves that are names."""
    scopes: Rules[Block]
    declarations: Rules[Declares | tuple[Declares, ...]]
    expressions: Rules[Expression]
    patterns: Rules[Pattern] = {}
    type_tests: Rules[TypeTest] = {}
    type_names: frozenset[str] = frozenset()
    """Those of `names` that can't mean a variable or a function."""
    quoted_names: Mapping[str, Callable[[Any], bool]] = {}
    """Leaves that are names only in some places, as in `a["b"]`."""
    imports: frozenset[str] = frozenset()
    """Import statements. The index says where they lead."""
    import_source: str = ""
    """From an import statement to its module's name, where that is made of `names`."""
    token_trees: frozenset[str] = frozenset()
    """Nested brackets of mere tokens. The outermost should be `Embedded`."""
    interpolates: str = ""
    """The character before a name that is code, though it stands in a string."""
    name_depth: int = 3
    """How far below its declaration a name may stand, patterns aside."""
    wanted: Callable[[Any], Any] | None = None
    """From a name to what it can refer to there: a `roles.Wanted`."""
    spreads: frozenset[str] = frozenset()
    """Arguments that stand for any number of them."""
    suffixes: frozenset[str] = frozenset()
    """Nodes that a grammar puts after what they apply to. Each counts as the parent of the
    sibling before it, and stands in its place."""

    visibility: Literal["imports", "package", "project"] = "project"
    """Where a name that a file neither defines nor imports may come from."""
    bare_members: Literal["never", "in_type_body", "always"] = "never"
    """Where a type's members are visible without a receiver."""
    sees_outer_methods: bool = True
    """Code in a nested type can call the methods of the types around it."""
    guesses_unfound: bool = False
    """Macros, mixins or implicit receivers may bring a name that no lookup finds."""
    has_namespaces: bool = False
    """An import or a path names a declared package, and not a file."""
    has_extensions: bool = False
    has_markup: bool = False
    """A file is a component, whose markup holds code and sees all that its script defines."""
    has_includes: bool = False
    """A file sees all that it imports, and all that those files import."""
    types_vary: bool = False
    """A type may have other names or convert to another, so two spellings may well match."""
    fields_override: bool = False
    calls_need_no_brackets: bool = False
    is_typed: bool = False
    """Declared types are enforced, so a library returns only its own types or those it is given."""
    runs_in_order: bool = False
    """Even a class or a function exists only after the statement that makes it."""
    has_overloads: bool = False
    methods_apart: bool = False
    """A method and a variable of one name don't hide each other."""
    types_apart: bool = False
    """Only `type_names` can mean a type."""
    files_are_types: bool = False
    checks_arguments: bool = True
    """A call with the wrong number of arguments is an error."""
    spreads_results: bool = False
    """A lone argument may be a call whose results fill all the parameters."""
    rest_is_list: bool = False
    """The type of a rest parameter is that of the whole list, and not of each argument."""
    bases_are_embedded: bool = False
    """A method hides that of a base, and doesn't override it."""
    has_open_types: bool = False
    """Types may get members elsewhere, through `Declares.owner` or `Type.adds_to`."""
    has_mapped_types: bool = False
    """A library's generic type may have the members of its argument."""
    passes_on_imports: bool = False
    """What a file imports can be imported from it."""
    modules_are_values: bool = False
    ignores_case: bool = False
    sigils: str = ""
    """Leading characters that are no part of a name."""
    path_separator: str = ""
    """Set where code may spell out a module's path in place of importing it."""
    constructors: frozenset[str] = frozenset()
    """The names of the methods that making an object runs, unless they are named after it."""

    builtins: frozenset[str] = frozenset()
    """Names that need no import, and members that every object has."""
    standard_modules: frozenset[str] = frozenset()
    """Modules that are a library's for sure, whatever the project's files are called."""
    any_types: frozenset[str] = frozenset()
    """Types that say nothing of a value."""
    empty_bases: frozenset[str] = frozenset()
    """Library classes that give their heirs no members to speak of."""
    maps: frozenset[str] = frozenset()
    """Containers over which a loop yields the keys."""
    entry_maps: frozenset[str] = frozenset()
    """Containers over which a loop yields pairs of a key and an element."""
    type_operators: Mapping[str, Literal["first", "any", "class", "items", "self"]] = {}
    """Generic types that stand for their first argument, any of them, its class or a list of
    it; and `Self`."""
    protocols: Mapping[str, str] = {}
    """The methods that give an object's `item`, `element` or what is `entered`."""
    methods: Mapping[str, Gives] = {}
    functions: Mapping[str, Gives] = {}
    converts_to: Mapping[str, frozenset[str]] = {}
    """For choosing among overloads: all that each basic type can be passed as."""
    named_in_heirs: frozenset[str] = frozenset()
    """Library types whose heirs end in their names, as `ArrayList` does."""
    primitives: frozenset[str] = frozenset()
    """The basic types that can't be null."""
    top_type: str = ""
    """The type that takes anything, and has no members but its own."""
    text_type: str = "string"

    exports: Callable[[Any], Mapping[str, Any]] | None = None
    """From a file's root to the nodes that it offers under other names than their own."""
    submodules: Callable[[str, str], list[str]] | None = None
    """From a file's path and a name to the paths that a module of that name in it may have."""
    shares_globals: Callable[[Any], bool] | None = None
    """Whether the file of this root is a script, which sees what other scripts define."""
    is_injected: Callable[[Any, Any], bool] | None = None
    """Whether a framework may hand a parameter, by its name, what another name declares."""
    private_to: Callable[[Any], Literal["file", "package"] | None] | None = None
    """How far the declaration of this name is visible, if not everywhere."""
    is_mixed_in: Callable[[Any], bool] | None = None
    """Whether types may get the member of this name without saying so in their own text."""
