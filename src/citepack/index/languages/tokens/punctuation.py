"""Decides which parentheses, commas, semicolons and line breaks mean nothing.

The tree's shape is compared too, so dropping parentheses can't hide a change of precedence. But
the grammars have some precedences wrong, so only the common cases are listed.
"""

import re

from tree_sitter import Node

from citepack.index.languages.syntax import ParsedSource

_OPTIONAL_SEMICOLONS = ("python", "javascript", "go", "kotlin", "ruby")
_LOOP_HEADS = ("for_statement", "for_clause")
_TYPE_BODIES = ("object_type", "interface_body")
_OPTIONAL_PARENTHESES = ("import_from_statement", "with_clause", "tuple", "tuple_pattern")
# One item and a comma make a tuple in most other places.
_LISTS = re.compile(
    r"\w*(?:arguments|parameters)|(?:argument|parameter|use|\w*initializer|enum\w*)_list"
    r"|(?:list|array|object|struct)(?:_pattern|_expression|_creation_expression)?|set|dictionary"
    r"|named_imports|export_clause|import_from_statement|with_clause|enum_body|literal_value|hash"
    r"|field_declaration_list|match_arm|flow_sequence|flow_mapping"
)
# Nodes in which any expression can stand bare.
_SLOTS = re.compile(
    r"\w+_statement|\w+_clause|\w*assignment(?:_expression|_pattern)?|\w+_declaration|\w*arguments?"
    r"|\w+_list|\w*parameter|variable_declarator|\w*field_definition|with_item|pair|list|set|tuple"
    r"|array|arrow_function|lambda|jsx_expression|parenthesized_expression|type|\w+_comprehension"
    r"|generator_expression"
)
_OPERANDS = re.compile(
    r"identifier|attribute|call|subscript|(?:member|call|subscript|new)_expression|jsx_\w*element"
    r"|\w*string|integer|float|number|true|false|none|null|list|dictionary|set|tuple|array"
    r"|\w+_comprehension|parenthesized_expression"
)
_OPERATIONS = (
    "conditional_expression",
    "ternary_expression",
    "comparison_operator",
    "not_operator",
)
_OPERATORS = frozenset("and or && || + - * / % == != === !== <= >=".split())
_ENDED_BY_LINE_BREAK = ("return", "throw", "yield", "break", "continue", "async")


def is_wrapper(source: ParsedSource, family: str, parent: Node, children: list[Node]) -> bool:
    """Whether the parentheses that are the first and last of `children` are redundant."""
    if family in ("c", "ruby") or len(children) != 3:  # a macro or `decltype` can tell
        return False
    inner = children[1]
    if _SLOTS.fullmatch(parent.type):
        # `("use strict")` is no directive.
        return not (parent.type == "expression_statement" and inner.type == "string")
    if family not in ("python", "javascript"):
        return False
    if _is_common_operation(parent):
        return _is_common_operation(inner) or _OPERANDS.fullmatch(inner.type) is not None
    # Parentheses end an optional chain, and decide what `new` calls.
    is_chain = parent.type in ("new_expression", "decorator") or "?." in source.text(inner)
    return _OPERANDS.fullmatch(inner.type) is not None and not is_chain


def _is_common_operation(node: Node) -> bool:
    if node.type in ("binary_expression", "binary_operator", "boolean_operator"):
        operator = node.child_by_field_name("operator")
        return operator is not None and operator.type in _OPERATORS
    return node.type in _OPERATIONS


def is_optional(family: str, node: Node, children: list[Node], index: int) -> bool:
    """Whether a token among the node's children is one that formatters add and remove."""
    kind = children[index].type
    if kind in (",", ";") and family == "javascript" and node.type in _TYPE_BODIES:
        return True
    if kind == ";":
        return family in _OPTIONAL_SEMICOLONS and node.type not in _LOOP_HEADS
    if kind in ("(", ")"):
        return family == "python" and node.type in _OPTIONAL_PARENTHESES and len(children) > 2
    if kind != "," or not index or children[index - 1].type in (",", "["):  # a hole in an array
        return False
    if index + 1 < len(children) and children[index + 1].type not in (")", "]", "}", ">"):
        return False
    return bool(_LISTS.fullmatch(node.type)) or any(c.type == "," for c in children[:index])


def may_end_statement(source: ParsedSource, family: str, before: Node, after: Node) -> bool:
    """Whether a line break between two siblings may end a statement that the grammar reads on."""
    if (
        family not in ("javascript", "kotlin", "ruby")
        or before.end_point[0] == after.start_point[0]
    ):
        return False
    if before.type in _ENDED_BY_LINE_BREAK:
        return after.type != ";"
    return family != "javascript" and before.is_named and source.data[after.start_byte] in b"([{+-*"
