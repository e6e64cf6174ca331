"""Reads a file as logical lines, each with a hash that no change of layout or comments alters.

A logical line is a statement, or a part of one between its blocks, such as `} else {`. Its hash
covers the statement's tokens and tree, and those of every statement around it, less their blocks.
"""

import ast
import re
import warnings
from collections import Counter
from dataclasses import dataclass, field

from msgspec import Struct, msgpack
from tree_sitter import Node

from citepack.core.identity import sha256_hex
from citepack.index.languages.parsing import ParseLimitError, grammar_of
from citepack.index.languages.registry import language_of
from citepack.index.languages.scopes.data import is_shallow_yaml
from citepack.index.languages.syntax import Grammar, ParsedSource, first_line, last_line
from citepack.index.languages.tokens import directives, has_free_layout, punctuation, strings

_MAX_CHARS = 500_000
_MAX_LINES = 30_000  # YAML's grammar counts lines in 16 bits
_BLOCKS = frozenset(
    "block statement_block compound_statement statement_list class_body interface_body "
    "constructor_body declaration_list field_declaration_list".split()
)
_RUBY_BLOCKS = frozenset({"body_statement", "block_body", "then"})
_DECORATORS = ("decorator", "attribute_item")
_TYPE_ALIASES = {"expression_list": "tuple", "pattern_list": "tuple_pattern"}
# A statement that changes what those after it mean.
_SECTION = re.compile(
    r"(?:return|raise|throw|break|continue|goto)\b|(?:public|protected|private|module_function)\Z"
    r"|(?:namespace|package) [\w.\\]+;?\Z|#!\[cfg.*"
)
# Such a YAML scalar depends on white space outside its node.
_KEEPS_SPACE = re.compile(r"[|>]-?[+\d]")
_TEXT_FOLLOWS = re.compile(rb"[ \t]*[\w(\[{]")


def digest(*parts: object) -> str:
    return sha256_hex(msgpack.encode(parts))[:16]


class Token(Struct):
    text: str
    start_line: int
    end_line: int


class Comment(Token):
    position: int
    """How many tokens of its logical line come before it."""
    is_trailing: bool
    is_directive: bool

    @property
    def key(self) -> str:
        return digest(self.text, self.position, self.is_trailing)


class LogicalLine(Struct):
    depth: int
    tokens: list[Token] = []
    comments: list[Comment] = []
    """Those above it, inside it and at its end."""
    key: str = ""
    """Unique in its file: equal statements in one block are numbered."""


@dataclass(eq=False)
class _Statement:
    place: tuple[int, str] = (0, "")
    """Which of the parent's blocks it is in, and in which section of that."""
    depth: int = 0
    words: list[str] = field(default_factory=list)
    """Its tokens and the edges of its nodes, outside its blocks."""
    lines: list[LogicalLine] = field(default_factory=list)
    children: "list[_Statement]" = field(default_factory=list)


def tokenize(path: str, text: str) -> list[LogicalLine] | None:
    """The file's logical lines, or None when its layout can't be told from its meaning."""
    language = language_of(path)
    if not (language and has_free_layout(path)):
        return None
    if len(text) > _MAX_CHARS or text.count("\n") > _MAX_LINES:
        return None
    if language.name == "yaml" and (_KEEPS_SPACE.search(text) or not is_shallow_yaml(text)):
        return None
    if language.name == "python" and not _is_valid_python(text):
        return None
    data_grammar = Grammar(f"tree_sitter_{language.name}:language", {})
    try:
        source = ParsedSource(
            grammar_of(language, text) if language.is_code else data_grammar, text
        )
        family = "kotlin" if language.name == "kotlin" else language.family  # not Java's syntax
        return None if source.has_error else _Walk(source, family, language.is_code).lines
    except (ParseLimitError, RecursionError):
        return None


def _is_valid_python(text: str) -> bool:
    """The grammar accepts stray indentation and line breaks, which Python doesn't."""
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


class _Walk:
    def __init__(self, source: ParsedSource, family: str, is_code: bool) -> None:
        self._source, self._family = source, family
        self._blocks = (_RUBY_BLOCKS if family == "ruby" else _BLOCKS) if is_code else frozenset()
        self._has_cgo = family == "go" and b'import "C"' in source.data  # its comments are C
        # Kotlin's semicolons are no nodes.
        self._space = b" \t\n\f\\" + (b";" if family == "kotlin" else b"")
        self._read_to = 0
        self._comments: list[Comment] = []
        """Those that wait for the next token."""
        self.lines: list[LogicalLine] = []
        self._statement = file = _Statement()
        self._children(source.root, is_block=is_code)
        self._skip_to(len(source.data))
        self.lines.append(LogicalLine(0, [], self._comments))
        file.lines.append(self.lines[-1])
        for_file = [c.text for c in self.lines[0].comments if c.is_directive and not c.position]
        _set_keys(file, digest(family, for_file, file.words))

    def _node(self, node: Node, parent: Node) -> None:
        kind = node.type
        if kind.endswith("comment"):
            self._comment(node)
        elif kind == "line_continuation":
            self._drop(node)
        elif strings.is_literal(node):
            self._token(strings.spell(self._source, self._family, node, parent), node)
            for child in node.children if kind == "concatenated_string" else ():
                if child.type == "comment":
                    self._comment(child)
        elif not node.child_count:
            text = self._source.text(node)
            if node.is_named or text.strip():
                self._token(text, node)
        elif (inner := self._unwrapped(node, parent)) is not None:
            for child in node.children:
                if child == inner or child.type.endswith("comment"):
                    self._node(child, parent if kind == "parenthesized_expression" else node)
                else:
                    self._drop(child)
        else:
            self._statement.words.append(f"({_TYPE_ALIASES.get(kind, kind)}")
            if kind == "jsx_element":
                self._jsx_children(node)
            else:
                self._children(node, is_block=kind in self._blocks)
            self._statement.words.append(")")

    def _unwrapped(self, node: Node, parent: Node) -> Node | None:
        """The one child that matters in `(a)`, in the `(a)` of `(a) => b`, and in `| A`."""
        if node.type == "parenthesized_expression":
            code = _code(node.children)
            if punctuation.is_wrapper(self._source, self._family, parent, code):
                return code[1]
        elif node.type == "formal_parameters" and parent.type == "arrow_function":
            named = _code(node.named_children)
            if len(named) == 1 and self._source.text(named[0]).isidentifier():
                return named[0]
        elif node.type == "required_parameter" and node.child_count == 1:
            return node.children[0]
        elif node.type == "union_type" and node.children[0].type == "|":
            return _code(node.children)[1]
        return None

    def _children(self, node: Node, *, is_block: bool) -> None:
        owner, section, code, index = self._statement, "", _code(node.children), -1
        for child in node.children:
            if index + 1 == len(code) or child is not code[index + 1]:
                self._node(child, node)  # a comment, or a backslash that continues the line
                continue
            index += 1
            if is_block and child.is_named:
                if child.type == "empty_statement":
                    self._drop(child)
                    continue
                self._skip_to(child.start_byte)
                if not (index and code[index - 1].type in _DECORATORS and owner.children):
                    place = (len(owner.words), section)
                    owner.children.append(_Statement(place, owner.depth + 1))
                self._statement = owner.children[-1]
                self._node(child, node)
                self._statement = owner
                if opened := _SECTION.match(self._source.text(child)):
                    section += opened[0]
            elif not child.is_named and punctuation.is_optional(self._family, node, code, index):
                self._drop(child)
            else:
                edge = (self._source, self._family, code[index - 1], child)
                if index and not is_block and punctuation.may_end_statement(*edge):
                    owner.words.append("\n")
                self._node(child, node)

    def _jsx_children(self, node: Node) -> None:
        """Read text from the source, since wrapping it turns spaces into `{" "}` and back."""
        data, text, start = self._source.data, "", node.start_byte
        position = start
        for child in node.children:
            if child.type in ("jsx_text", "html_character_reference"):
                continue
            text += strings.jsx_text(data[position : child.start_byte].decode(errors="replace"))
            position = child.end_byte
            if data[child.start_byte : position] in (b'{" "}', b"{' '}"):
                text += " "
                continue
            if text.strip():
                self._add(f'"{text}', *self._lines_of(start, child.start_byte))
            elif text:
                self._statement.words.append(text)
            if child.start_byte > start:
                self._read_to = child.start_byte
            self._node(child, node)
            text, start = "", position

    def _lines_of(self, start: int, end: int) -> tuple[int, int]:
        """The first and last line with text between two offsets."""
        data, text = self._source.data, self._source.data[start:end]
        first = data.count(b"\n", 0, end - len(text.lstrip())) + 1
        return first, first + text.strip().count(b"\n")

    def _skip_to(self, offset: int) -> None:
        """Keep any text that no node covers, such as a macro that was hidden from the parser."""
        if skipped := self._source.data[self._read_to : offset].strip(self._space):
            self._add(skipped.decode(errors="replace"), *self._lines_of(self._read_to, offset))
        self._read_to = max(self._read_to, offset)

    def _pass(self, node: Node) -> None:
        self._skip_to(node.start_byte)
        self._read_to = max(self._read_to, node.end_byte)

    def _drop(self, node: Node) -> None:
        self._pass(node)
        if node.type == ")":
            self.lines[-1].tokens[-1].end_line = last_line(node)

    def _token(self, text: str, node: Node) -> None:
        self._pass(node)
        self._add(text, first_line(node), max(first_line(node), last_line(node)))

    def _add(self, text: str, start: int, end: int) -> None:
        statement = self._statement
        if not (statement.lines and statement.lines[-1] is self.lines[-1]):
            self.lines.append(LogicalLine(statement.depth))
            statement.lines.append(self.lines[-1])
        line = self.lines[-1]
        for comment in self._comments:
            comment.position = len(line.tokens)
        line.comments += self._comments
        self._comments = []
        line.tokens.append(Token(text, start, end))
        statement.words.append(f"'{text}")

    def _comment(self, node: Node) -> None:
        self._pass(node)
        start, end = first_line(node), last_line(node)
        text = "\n".join(line.strip() for line in self._source.text(node).strip().split("\n"))
        above = self._comments[-1] if self._comments else None
        is_below = above is not None and above.end_line + 1 == start
        is_continued = above is not None and directives.continues_below(above.text)
        is_directive = self._has_cgo or is_continued or directives.is_directive(text)
        if not is_directive:
            text = re.sub("^(#|//) ", r"\1", text)
        elif directives.depends_on_its_line(text):
            text += f" on line {start}"
        is_inline = text.startswith("/*") and _TEXT_FOLLOWS.match(self._source.data, node.end_byte)
        if self.lines and not (above or is_inline) and self._source.before(node):
            line = self.lines[-1]
            line.comments.append(Comment(text, start, end, len(line.tokens), True, is_directive))
        elif above and is_below and (is_continued or not (is_directive or above.is_directive)):
            above.text, above.end_line = f"{above.text}\n{text}", end
        else:
            self._comments.append(Comment(text, start, end, 0, False, is_directive))


def _code(nodes: list[Node]) -> list[Node]:
    return [node for node in nodes if not node.type.endswith(("comment", "line_continuation"))]


def _set_keys(statement: _Statement, key: str) -> None:
    for number, line in enumerate(statement.lines):
        obeyed = [comment.key for comment in line.comments if comment.is_directive]
        line.key = digest(key, number, len(line.tokens), obeyed)
    own = [digest(child.place, child.words) for child in statement.children]
    equals, seen = Counter(own), Counter[str]()
    for child, words in zip(statement.children, own, strict=True):
        seen[words] += 1
        _set_keys(child, digest(key, words, seen[words], equals[words]))
