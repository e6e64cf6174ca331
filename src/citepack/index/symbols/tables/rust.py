"""Rust."""

from citepack.index.symbols import roles
from citepack.index.symbols.declarations import Declaration
from citepack.index.symbols.syntax import Syntax
from citepack.index.symbols.table import (
    Assign,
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
    Namespace,
    Pattern,
    Same,
    Table,
    Type,
    each,
    words,
)

_TYPE_PARAMETERS = "type_parameters/:type_parameter/name"
_FUNCTION = Function(_TYPE_PARAMETERS, returns="return_type")
_WRAPPERS = "Box Rc Arc Pin Cow Ref RefMut RefCell Mutex RwLock MutexGuard Lazy LazyLock"
_KEEP_TYPE = words("clone to_owned as_ref as_mut borrow borrow_mut deref lock unwrap expect")
# Their callbacks aren't given the receiver's elements.
_OTHER_CALLBACKS = words("map_err or_else unwrap_or_else map_or_else inspect_err fold try_fold")


def _is_macro(declaration: Declaration) -> bool:
    return declaration.node.type == "macro_definition"


def _wanted(name: Syntax) -> roles.Wanted:
    around = name.parent.type if name.parent else ""
    if name.file.source.data.startswith(b"!", name.end) and name.first("../macro|../../macro"):
        return _is_macro
    if roles.import_around(name) or around == "macro_definition":
        return "any"
    if name.type == "type_identifier" or (roles.is_receiver(name) and around != "field_expression"):
        return "type"
    if name.type == "field_identifier":
        return "function" if roles.call_of(name) else "variable"
    if "shorthand" in name.type or "shorthand" in around:
        return "variable"
    is_path = roles.follows_path(name)
    return lambda one: not (_is_macro(one) or (is_path and one.node.type == "field_declaration"))


def _bound_parts(node: Syntax) -> str:
    """The path to a pattern's parts, without the constants and variants that it compares with."""
    parts, skipped = node.select("*"), node.select("type,condition")
    return ",".join(
        str(number)
        for number, part in enumerate(parts)
        if part not in skipped and not (part.is_name and part.text[:1].isupper())
    )


def _tuple_pattern(node: Syntax) -> Pattern:
    parts = _bound_parts(node)
    if node.first(":remaining_field_pattern") or node.text_of("type") == "Err":
        return Pattern(parts, "unknown")
    is_wrapper = node.text_of("type") in ("", "Some", "Ok")
    return Pattern(parts, "position", type="" if is_wrapper else "type")


def _binding(node: Syntax, rule: Declares) -> Declares | None:
    name = node.first("pattern")
    is_constant = name is not None and (
        name.type == "self" or (name.is_name and name.text[0].isupper())
    )
    return None if is_constant else rule


def _call(node: Syntax) -> Call:
    method = node.text_of("function/field")
    is_maker = node.text_of("function/name") in ("default", "from")
    return Call(
        arguments=None if method in _OTHER_CALLBACKS else "arguments/*",
        type_arguments="function/type_arguments/*",
        otherwise="function/value" if method in _KEEP_TYPE else "function/path" * is_maker,
    )


def _path_start(node: Syntax) -> Expression | None:
    """`super` in an inline module, as in `mod tests`, is most often the file itself."""
    if not (roles.is_receiver(node) and node.first("../path")):
        return "self" if node.type == "self" else None
    is_inline = node.enclosing(Namespace) is not node.file.root
    return "file" if node.type == "self" or is_inline else None


RUST = Table(
    names=words(
        "identifier type_identifier field_identifier shorthand_field_identifier crate super"
    ),
    imports=words("use_declaration extern_crate_declaration"),
    token_trees=words("token_tree token_repetition"),
    interpolates="{",
    wanted=_wanted,
    scopes={
        **each("function_item function_signature_item", _FUNCTION),
        "function_type": Function(parameters="", returns="return_type"),
        "closure_expression": Function(returns="return_type"),
        **each("struct_item union_item enum_item", Type(_TYPE_PARAMETERS, positions="body/type")),
        "enum_variant": Type(bases="../../name", positions="body/type"),
        "trait_item": Type(_TYPE_PARAMETERS, bases="bounds/*", is_mixin=True),
        "impl_item": Type(_TYPE_PARAMETERS, bases="trait", adds_to="type"),
        "type_item": Block(_TYPE_PARAMETERS),
        "mod_item": lambda node: Namespace() if node.first("body") else None,
        # Outside a function, braces are a macro's, such as those of `cfg_if!`.
        "block": lambda node: Block() if node.enclosing(Function) else None,
        **each("if_expression while_expression for_expression match_arm", Block()),
    },
    declarations={
        **each("function_item function_signature_item macro_definition", Declares("function")),
        **each("struct_item union_item enum_item enum_variant trait_item", Declares("type")),
        **each("type_item associated_type", Declares("alias", type="type")),
        "mod_item": lambda node: Declares("module") if node.first("body") else None,
        "type_parameter": Declares("type_parameter", type="bounds/*"),
        "const_parameter": Declares("type_parameter"),
        **each("const_item static_item field_declaration", Declares("variable", type="type")),
        **each(
            "let_declaration let_condition",
            lambda node: _binding(
                node, Declares("variable", "pattern", "type", "value", shadows=True)
            ),
        ),
        "for_expression": Declares("variable", "pattern", value="value", takes="item"),
        "match_arm": Declares("variable", "pattern", value="../../value"),
        "parameter": lambda node: _binding(node, Declares("parameter", "pattern", type="type")),
        "closure_parameters": Declares("parameter", "*"),
    },
    patterns={
        **each("tuple_pattern tuple_struct_pattern", _tuple_pattern),
        "struct_pattern": Pattern(":field_pattern", "key", key="name", type="type"),
        "field_pattern": Pattern("pattern|name"),
        "slice_pattern": lambda node: Pattern(_bound_parts(node), "unknown"),
        **each(
            "match_pattern or_pattern ref_pattern mut_pattern reference_pattern captured_pattern",
            lambda node: Pattern(_bound_parts(node)),
        ),
    },
    expressions={
        "field_expression": Member("value", "field"),
        **each("scoped_identifier scoped_type_identifier", Member("path", "name")),
        "call_expression": _call,
        "macro_invocation": lambda node: (
            Builtin("String") if node.text_of("macro") == "format" else Call("macro", None)
        ),
        "token_tree": lambda node: Embedded(is_inside=node.node.child(0).type == "{"),
        "struct_expression": Call("name", None, constructs=True),
        "field_initializer": Key("field", "value", "..", "literal"),
        "shorthand_field_initializer": Key("0", "0", "..", "literal"),
        "field_pattern": Key("name", "", "../type", "value"),
        **each("generic_type generic_type_with_turbofish", Generic("type", "type_arguments/*")),
        "generic_function": Same("function"),
        "type_cast_expression": Cast(value="value"),
        "try_expression": Index("0"),
        "index_expression": lambda node: Same() if node.first(":range_expression") else Index("0"),
        "await_expression": Await(),
        **each("reference_type pointer_type type_binding", Same("type")),
        **each("abstract_type dynamic_type", Same("trait")),
        "bounded_type": Same("*"),
        "reference_expression": Same("value"),
        **each("parenthesized_expression unary_expression unsafe_block bracketed_type", Same()),
        "qualified_type": Cast("alias"),
        "block": lambda node: Same("-1") if node.first("-1") and not node.first("-1/:;") else None,
        "if_expression": Same("consequence"),
        "assignment_expression": Assign(),
        "return_expression": "null",
        **each("tuple_expression tuple_type", Builtin("tuple", "*")),
        "array_expression": Builtin("array", "0"),
        "array_type": Builtin("array", "element"),
        **each("string_literal raw_string_literal primitive_type", Builtin("String")),
        **each("integer_literal float_literal boolean_literal char_literal", Builtin("int")),
        **each("self super", _path_start),
        **each("identifier type_identifier", lambda node: "self" if node.text == "Self" else None),
        **each("label lifetime attribute", "label"),
    },
    visibility="imports",
    guesses_unfound=True,
    is_typed=True,
    methods_apart=True,
    fields_override=True,
    has_open_types=True,
    passes_on_imports=True,
    path_separator="::",
    builtins=words("std core alloc"),
    any_types=words("_"),
    entry_maps=words("HashMap BTreeMap IndexMap"),
    type_operators={**each(_WRAPPERS, "first"), "Result": "items"},
    methods={
        **each("unwrap expect unwrap_or unwrap_or_else unwrap_or_default or_default", "element"),
        **each("get get_mut first last last_mut pop pop_front pop_back next peek find", "elements"),
        **each("values values_mut into_values", "elements"),
        **each("iter iter_mut into_iter drain", "items"),
        **each("clone cloned copied to_vec as_ref as_mut as_deref as_slice take filter", "same"),
        **each("ok ok_or ok_or_else map_err or or_else context with_context", "same"),
        **each("rev skip peekable chain borrow borrow_mut", "same"),
        "keys": "keys",
        "enumerate": "numbered",
        "map": "mapped",
        **each("to_string as_str trim", "text"),
    },
    functions={
        **each("Box.new Rc.new Arc.new Rc.clone Arc.clone RefCell.new Mutex.new", "argument"),
        **each("Some Ok", "listed"),
    },
    text_type="String",
)
