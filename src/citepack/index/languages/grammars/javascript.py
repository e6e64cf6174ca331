"""Tree-sitter rules for definitions in JavaScript, TypeScript and TSX."""

import re

from tree_sitter import Node

from citepack.index.languages.chunking import NamedRange
from citepack.index.languages.definitions import block_span, inside, named, span_of, titled
from citepack.index.languages.grammars.javascript_imports import imports
from citepack.index.languages.syntax import Grammar, ParsedSource

_BLOCKS = (
    "lexical_declaration variable_declaration expression_statement statement_block "
    "ambient_declaration if_statement else_clause try_statement parenthesized_expression "
    "unary_expression sequence_expression return_statement"
)
_FUNCTIONS = ("arrow_function", "function_expression", "function", "generator_function")
_CASTS = ("parenthesized_expression", "as_expression", "satisfies_expression")
_PLAIN_PATH = re.compile(r"[\w$]+(?:\.[\w$#]+)*")
# What stands before the name in `module.exports.name = ...`.
_OWNERS = re.compile(r"^(?:module\.exports|exports|this|window|globalThis)\.|(?<=\.)prototype\.")


def _uncast(node: Node | None) -> Node | None:
    while node is not None and node.type in _CASTS:
        node = next((child for child in node.named_children if child.type != "comment"), None)
    return node


def _arguments(call: Node) -> list[Node]:
    listed = call.child_by_field_name("arguments")
    return [node for node in listed.named_children if node.type != "comment"] if listed else []


def _bound(source: ParsedSource, name: str, head: Node, value: Node | None) -> NamedRange | None:
    """What a name defines, by the value that it is given."""
    value = _uncast(value)
    if value is None:
        return span_of(name, "constant", head, None)
    if value.type in _FUNCTIONS:
        return span_of(name, "function", head, value.child_by_field_name("body"))
    if value.type == "class":
        return span_of(name, "class", head, value.child_by_field_name("body"))
    if value.type == "object" and any(map(_is_method, value.named_children)):
        return span_of(name, "class", head, value)
    if value.type == "call_expression":
        return _bound_to_call(source, name, head, value)
    return span_of(name, "constant", head, None)


def _bound_to_call(source: ParsedSource, name: str, head: Node, call: Node) -> NamedRange | None:
    if source.field(call, "function") == "require":
        return None
    if body := _called_at_once(call):
        return span_of(name, "module", head, body)
    # A wrapper such as `memo(forwardRef(() => {}))` or `defineComponent({ setup() {} })`.
    is_wrapper = not re.search(
        r"\.(?:map|filter|reduce|find|some|every|sort|then|flatMap)$",
        source.field(call, "function")[-20:],
    )
    for argument in _arguments(call) if is_wrapper else ():
        inner = _arguments(argument) if argument.type == "call_expression" else [argument]
        for value in inner:
            if value.type in (*_FUNCTIONS, "object"):
                span = _bound(source, name, head, value)
                if span and span.body:
                    return span
    return span_of(name, "constant", head, None)


def _is_method(member: Node) -> bool:
    value = member.child_by_field_name("value")
    return member.type == "method_definition" or (value is not None and value.type in _FUNCTIONS)


def _called_at_once(call: Node) -> Node | None:
    """The body in `(function () {})()` or `(function () {}).call(this)`."""
    function = _uncast(call.child_by_field_name("function"))
    if function is not None and function.type == "member_expression":
        function = _uncast(function.child_by_field_name("object"))
    if function is None or function.type not in _FUNCTIONS:
        return None
    return function.child_by_field_name("body")


def _variable(source: ParsedSource, node: Node) -> NamedRange | None:
    name = node.child_by_field_name("name")
    if name is None or name.type != "identifier":
        return None
    return _bound(source, source.text(name), node, node.child_by_field_name("value"))


def _member(source: ParsedSource, node: Node) -> NamedRange | None:
    """A class's field or an object's property, when it contains code."""
    name = next(filter(None, map(node.child_by_field_name, ("name", "property", "key"))), node)
    span = _bound(source, source.text(name).strip("\"'"), name, node.child_by_field_name("value"))
    return span if span and span.body else None


def _assignment(source: ParsedSource, node: Node) -> NamedRange | None:
    target, value = source.field(node, "left"), node.child_by_field_name("right")
    while value is not None and value.type == "assignment_expression":
        if target in ("exports", "module.exports"):
            target = source.field(value, "left")
        value = value.child_by_field_name("right")
    if value is None or not _PLAIN_PATH.fullmatch(target):
        return None
    if target in ("exports", "module.exports"):
        return _default(source, node, value)
    span = _bound(source, _OWNERS.sub("", target).removesuffix(".prototype"), node, value)
    if span and span.kind == "function" and ".prototype." in target:
        span.kind = "method"
    return span if span and (span.body or "exports." in target) else None


def _default(source: ParsedSource, head: Node, value: Node) -> NamedRange | None:
    """What a module exports as a whole. Without a name of its own it stands for the module."""
    name = source.field(value, "name")
    span = _bound(source, name or "default", head, value)
    if span is None or span.body is None:
        return None
    if not name:
        span.is_open, span.qualifies = True, value.type == "class"
        span.kind = "module" if span.kind == "class" and value.type != "class" else span.kind
    return span


def _export(source: ParsedSource, node: Node) -> NamedRange | list[Node] | None:
    value = node.child_by_field_name("value")
    return _default(source, node, value) if value else node.named_children


def _call(source: ParsedSource, node: Node) -> NamedRange | list[Node] | None:
    """A call as a statement: a module wrapper, a test, a route or another callback."""
    arguments = _arguments(node)
    functions = [value for value in map(_uncast, arguments) if value and value.type in _FUNCTIONS]
    bodies = [body for value in functions if (body := value.child_by_field_name("body"))]
    if wrapper := _called_at_once(node):
        return [wrapper, *bodies]
    if not bodies:
        return None
    name = ""
    function = _PLAIN_PATH.match(source.field(node, "function")[:200])
    if function and arguments[0].type in ("string", "template_string"):
        name = titled(function[0], source.text(arguments[0]))
    return block_span(name, node, bodies[-1])


def _namespace(source: ParsedSource, node: Node) -> NamedRange:
    name = source.field(node, "name").strip("\"'")
    return span_of(name, "module", node, node.child_by_field_name("body"))


def _grammar(library: str, hidden: re.Pattern[bytes] | None = None) -> Grammar:
    return Grammar(
        library,
        definitions={
            **dict.fromkeys(_BLOCKS.split(), inside),
            "function_declaration": named("function"),
            "generator_function_declaration": named("function"),
            "function_signature": named("function"),
            "class_declaration": named("class"),
            "abstract_class_declaration": named("class"),
            "method_definition": named("function"),
            "method_signature": named("method"),
            "abstract_method_signature": named("method"),
            "interface_declaration": named("type"),
            "type_alias_declaration": named("type"),
            "enum_declaration": named("type"),
            "internal_module": _namespace,
            "module": _namespace,
            "variable_declarator": _variable,
            "field_definition": _member,
            "public_field_definition": _member,
            "pair": _member,
            "assignment_expression": _assignment,
            "export_statement": _export,
            "call_expression": _call,
        },
        prefixes=frozenset({"comment", "decorator"}),
        hidden=hidden,
        imports=imports,
    )


JAVASCRIPT = _grammar("tree_sitter_javascript:language")
TYPESCRIPT = _grammar("tree_sitter_typescript:language_typescript")
TSX = _grammar("tree_sitter_typescript:language_tsx")
# Vue and Svelte: everything outside the script blocks is hidden.
COMPONENT = _grammar(
    TYPESCRIPT.library,
    re.compile(rb"""(?s)((?:\A|</script>).*?(?:<script\b(?:"[^"]*+"|[^>"<])*+>|\Z))"""),
)
