"""Reads the list in brackets after a name, which every grammar shapes in its own way."""

import re
from collections.abc import Iterator

from msgspec import Struct
from tree_sitter import Node

from citepack.index.symbols.syntax import Syntax

_BEFORE_THE_LIST = re.compile(
    r"(?:type|template)_(?:argument|parameter)|^(?:::|\?\.?|optional_chain|comment)$"
)
_WITHOUT_BRACKETS = ("argument_list", "method_parameters")
_SEVERAL_ITEMS = ("parameter_declaration", "optional_formal_parameters")
_TEXT = re.compile(r"string|^char|^rune|regex|heredoc|sigil")
_OPENING, _CLOSING = "([{", ")]}"


class Items(Struct, frozen=True):
    texts: list[str]
    """Each item without its strings, and with nothing in its brackets: `a: list[] = f()`.

    Dart's `{` and `[`, which begin the optional parameters, are items too.
    """
    has_block: bool = False
    """A block follows the list."""


def items_after(name: Syntax) -> Items | None:
    """The parameters or arguments that follow a name. None if there is no list that parses."""
    node = _following(name.node)
    while node and (_BEFORE_THE_LIST.search(node.type) or _is_only_type_arguments(node)):
        node = _following(node)
    if node and node.type == "primary_constructor":  # Kotlin's may begin with modifiers
        node = node.children[-1]
    return items_from(node) if node else None


def items_from(node: Node) -> Items | None:
    """The list that a node begins with."""
    if node.type in _WITHOUT_BRACKETS and node.children and node.children[0].type != "(":
        return Items(_split(node.children))
    if node.type == "generator_expression":
        return Items(["()"])
    while node.child_count:
        node = node.children[0]
        if _BEFORE_THE_LIST.search(node.type) and node.next_sibling:
            node = node.next_sibling
    parent = node.parent
    if node.type != "(" or parent is None or parent.has_error or parent.type == "token_tree":
        return None
    inside = [one for one in parent.children if one.start_byte >= node.end_byte]
    end = next((number for number, one in enumerate(inside) if one.type == ")"), None)
    if end is None:
        return None
    after = _following(inside[end])
    return Items(_split(inside[:end]), after is not None and "lambda" in after.type)


def _is_only_type_arguments(node: Node) -> bool:
    return node.child_count == 1 and node.children[0].type == "type_arguments"


def _following(node: Node) -> Node | None:
    around: Node | None = node
    while around and around.next_sibling is None:
        around = around.parent
    return around.next_sibling if around else None


def _split(nodes: list[Node]) -> list[str]:
    items: list[list[Node]] = [[]]
    for node in nodes:
        for part in node.children if node.type in _SEVERAL_ITEMS else [node]:
            is_section = node.type == "optional_formal_parameters" and part.type in "{[]}"
            if part.type == "," or is_section:
                items += [[part], []] if is_section and part.type in _OPENING else [[]]
            else:
                items[-1].append(part)
    return list(filter(None, map(_skeleton, items)))


def _skeleton(nodes: list[Node]) -> str:
    text, depth, end = "", 0, 0
    for leaf in _leaves(nodes):
        word = (
            '""'
            if leaf.is_named and _TEXT.search(leaf.type)
            else (leaf.text or b"").decode(errors="replace")
        )
        depth -= word != "" and word in _CLOSING
        if depth <= 0:
            text += " " * (leaf.start_byte > end and not text.endswith(tuple(_OPENING))) + word
        depth += word != "" and word in _OPENING
        end = leaf.end_byte
    return text.strip()


def _leaves(nodes: list[Node]) -> Iterator[Node]:
    pending = nodes[::-1]
    while pending:
        node = pending.pop()
        children = node.children
        if node.is_extra or "comment" in node.type:
            continue
        if not children or (node.is_named and _TEXT.search(node.type)):
            yield node
        elif children[0].type == "{" and children[-1].type == "}":  # a body may be long
            yield from (children[0], children[-1])
        else:
            pending += reversed(children)
