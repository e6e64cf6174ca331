"""Blanks out a file's comments and docstrings, keeping every line's number."""

import re

from tree_sitter import Node

from citepack.index.languages.outline import ParseLimitError
from citepack.index.languages.parsing import grammar_of
from citepack.index.languages.registry import language_of
from citepack.index.languages.scopes.text import text_scopes
from citepack.index.languages.syntax import ParsedSource, blank

# Where one may begin. Asking the tree about these places is far cheaper than walking it.
_OPENER = re.compile(rb"""#|//|/\*|--|\{-|^=begin|^[ \t]*[ru]?["']|@\w*doc\b""", re.M)
_MARKUP_COMMENT = re.compile(rb"<!--.*?(?:-->|\Z)", re.S)
_MARKUP = ("vue", "svelte", "astro", "html")
_DOC_ATTRIBUTES = (b"@doc", b"@moduledoc", b"@typedoc")


def blank_comments(path: str, text: str, *, docstrings: bool = True) -> str:
    """Return the text with spaces in place of its comments, and by default its docstrings."""
    language = language_of(path)
    if language is None or not language.grammar:
        return _blank_by_looks(path, text)
    try:
        source = ParsedSource(grammar_of(language, text), text)
    except ParseLimitError:
        return _blank_by_looks(path, text)
    data, position = bytearray(source.data), 0
    while opener := _OPENER.search(source.data, position):
        position = opener.end()
        node = source.root.named_descendant_for_byte_range(position - 1, position)
        if comment := _comment_around(source, node, language.name if docstrings else ""):
            start, end = comment.start_byte, comment.end_byte
            data[start:end] = blank(source.data[start:end])
            position = max(position, end)
    if language.name in _MARKUP:
        return _MARKUP_COMMENT.sub(lambda found: blank(found[0]), data).decode(errors="replace")
    return data.decode(errors="replace")


def _comment_around(source: ParsedSource, node: Node | None, language: str) -> Node | None:
    """Find the comment, or the language's docstring, that a node is or begins."""
    found = None
    for _ in range(3):
        if node is None:
            break
        is_docstring = (
            language == "python"
            and node.type == "expression_statement"
            and [child.type for child in node.named_children] == ["string"]
        ) or (
            language == "elixir"
            and node.type == "unary_operator"
            and source.data.startswith(_DOC_ATTRIBUTES, node.start_byte)
        )
        if is_docstring or node.type.endswith(("comment", "haddock")):
            found = node
        node = node.parent
    return found


def _blank_by_looks(path: str, text: str) -> str:
    lines = text.split("\n")
    for scope in text_scopes(path, lines):
        if scope.kind == "comment":
            for index in range(scope.start_line - 1, min(scope.end_line, len(lines))):
                lines[index] = ""
    return "\n".join(lines)
