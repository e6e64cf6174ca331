"""A parsed file and its nodes, which know what the language's table says of them."""

import re
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import islice, pairwise
from typing import Any, TypeVar

from msgspec import structs
from tree_sitter import Node, Range

from citepack.index.languages.outline import ParseLimitError
from citepack.index.languages.syntax import Grammar, ParseBudget, ParsedSource, last_line
from citepack.index.symbols.markup import as_script
from citepack.index.symbols.table import Block, Embedded, Expression, Namespace, Rules, Table

_Rule = TypeVar("_Rule")
_MAX_EMBEDDINGS = 8
_WORD = re.compile(rb"\w+")
# The grammars spell these node types much alike.
_TEXT = re.compile(
    r"comment|string|heredoc|nowdoc|regex|^(?:jsx_|raw_)?text$|^char(?:acter)?(?:_literal)?$"
    r"|^rune_literal$|^(?:hash_bang_line|shebang|haddock|sigil|charlist|quoted_content)$"
    r"|^(?:pragma|quasiquote_body)$"
)


class ParsedFile:
    def __init__(self, path: str, text: str, grammar: Grammar, table: Table) -> None:
        self.path = path
        self.table = table
        if table.has_markup:
            grammar, text = structs.replace(grammar, hidden=None), as_script(path, text)
        self.source = ParsedSource(grammar, text)
        self._searched = self.source.data.lower() if table.ignores_case else self.source.data
        self._nodes: dict[int, Syntax] = {}
        self.root = self.wrap(self.source.root)
        self.root.opens = Namespace()
        self.memo: dict[Any, Any] = {}
        """What other modules have worked out about this file."""

    def wrap(self, node: Node, parent: "Syntax | None" = None) -> "Syntax":
        found = self._nodes.get(node.id)
        if found is None:
            found = self._nodes[node.id] = Syntax(self, node)
            if parent and not self.table.suffixes:
                found.parent = parent
        return found

    def at(self, start: int, end: int) -> "Syntax":
        """The smallest node around a range of bytes, looking into embedded code."""
        table, found = self.table, self.root
        for _ in range(_MAX_EMBEDDINGS):
            found = holder = self.wrap(
                found.node.descendant_for_byte_range(start, end) or found.node
            )
            while table.token_trees and holder.parent and holder.parent.type in table.token_trees:
                holder = holder.parent
            if table.interpolates and (name := self._interpolated(found, start)):
                return name
            inner = None if holder.type in table.names else holder.embedded
            if inner is None or (holder is not found and found.is_text):
                return found
            found = inner
        return found

    def _interpolated(self, text: "Syntax", start: int) -> "Syntax | None":
        """The name in `"$name"` or `"{name}"`, which the grammar takes for part of the string."""
        data = self.source.data
        if data[start - 1 : start] != self.table.interpolates.encode() or "string" not in text.type:
            return None
        if ("interpolated", start) not in self.memo and (word := _WORD.match(data, start)):
            row, column = data.count(b"\n", 0, start), start - data.rfind(b"\n", 0, start) - 1
            part = Range((row, column), (row, column + len(word[0])), start, word.end())
            root = self.parse(part, text)
            node = root and root.node.descendant_for_byte_range(start, word.end())
            self.memo["interpolated", start] = node and self.wrap(node, text)
        name: Syntax | None = self.memo.get(("interpolated", start))
        return name if name and name.is_name else None

    def parse(self, part: Range, parent: "Syntax") -> "Syntax | None":
        """Parse a part again, with a budget of its own: the file's clock may have run out."""
        self.source.budget = ParseBudget(part.end_byte - part.start_byte)
        try:
            return self.wrap(self.source.parse(part), parent)
        except ParseLimitError:
            return None

    def next_holding(self, word: str, start: int, end: int) -> "tuple[Syntax, int] | None":
        """The node around a word's next occurrence in some bytes, and where that ends."""
        data, wanted = self._searched, word.encode(errors="replace")
        wanted = wanted.lower() if self.table.ignores_case else wanted
        while wanted and (start := data.find(wanted, start, end)) >= 0:
            after = start + len(wanted)
            if not (data[start - 1 : start].isalnum() or data[after : after + 1].isalnum()):
                return self.at(start, after), after
            start = after
        return None

    def at_line(self, line: int) -> "Syntax":
        """The first token of a line."""
        start = self.line_start(line)
        return self.at(start, start + 1)

    def line_start(self, line: int) -> int:
        """The byte at which a line begins, after its indentation."""
        return self._line_starts[min(line, len(self._line_starts)) - 1]

    @cached_property
    def _line_starts(self) -> list[int]:
        return [match.end() for match in re.finditer(rb"(?m)^[ \t]*", self.source.data)]

    def spelling(self, text: str) -> str:
        """A name in the form in which names are compared."""
        name = text.lstrip(self.table.sigils)
        return name.lower() if self.table.ignores_case else name


class Syntax:
    """A tree-sitter node. There is one for each, so they compare by identity."""

    def __init__(self, file: ParsedFile, node: Node) -> None:
        self.file = file
        self.node = node
        self.type = node.type
        self._head = node
        while self._head.type in file.table.suffixes and (before := _beside(self._head, -1)):
            self._head = before
        self.start, self.end = self._head.start_byte, node.end_byte

    def __repr__(self) -> str:
        return f"<{self.type} {self.text[:30]!r} at {self.file.path}:{self.line}>"

    @property
    def table(self) -> Table:
        return self.file.table

    @property
    def text(self) -> str:
        return self.file.source.data[self.start : self.end].decode(errors="replace")

    @property
    def name(self) -> str:
        return self.file.spelling(self.text)

    @property
    def word(self) -> str:
        """A name as it is written, without its sigil."""
        return self.text.lstrip(self.table.sigils)

    @property
    def is_name(self) -> bool:
        table = self.file.table
        if self.type in table.names:
            return True
        return self.type in table.quoted_names and table.quoted_names[self.type](self)

    @property
    def is_token(self) -> bool:
        return self.node.child_count == 0 and self.parent is not None

    @property
    def is_in_error(self) -> bool:
        """Whether the parser could make no sense of the code right around it."""
        around = [node.node for node in islice(self.ancestors(), 2)]
        if self.table.guesses_unfound:  # macros break the syntax beside a name too
            around += filter(None, (self.node.prev_sibling, self.node.next_sibling))
        return any(node.is_error for node in around) or (
            self.parent is not None and self.parent.type in self.table.token_trees
        )

    @property
    def is_keyword(self) -> bool:
        """Whether it is a token that its table knows to be no name, unlike a macro's whole body."""
        return (
            self.is_token and bool(self.table.names) and not self.is_name and self.rule != "by_name"
        )

    @property
    def line(self) -> int:
        return self._head.start_point[0] + 1

    @property
    def last_line(self) -> int:
        return last_line(self.node)

    @cached_property
    def parent(self) -> "Syntax | None":
        parent = self._suffix_after(self.node) or self.node.parent
        return self.file.wrap(parent) if parent else None

    def _suffix_after(self, node: Node) -> Node | None:
        suffixes = self.file.table.suffixes
        after = _beside(node, 1) if suffixes and node.is_named else None
        return after if after and after.type in suffixes else None

    def _with_suffixes(self, node: Node) -> Node:
        while after := self._suffix_after(node):
            node = after
        return node

    @property
    def follows_dot(self) -> bool:
        """Whether one dot comes right before it. Two are a range."""
        before = self.file.source.data[max(0, self.start - 2) : self.start]
        return before.endswith(b".") and before != b".."

    def path_to(self, child: "Syntax") -> str:
        """The path to a named child."""
        return str(self.select("*").index(child))

    def ancestors(self) -> Iterator["Syntax"]:
        node = self.parent
        while node:
            yield node
            node = node.parent

    def holds(self, other: "Syntax") -> bool:
        return self.start <= other.start and other.end <= self.end and self.file is other.file

    def select(self, path: str) -> list["Syntax"]:
        """The nodes that a table's path leads to."""
        if "+" in path:
            return [node for one in path.split("+") for node in self.select(one)]
        for steps in _alternatives(path):
            found = [self]
            for step in steps:
                if len(found) == len(step) == 1:  # by far the commonest case
                    found = found[0]._step(step[0])
                else:
                    found = [end for node in found for one in step for end in node._step(one)]
            if found:
                return found
        return []

    def first(self, path: str) -> "Syntax | None":
        found = self.select(path)
        return found[0] if found else None

    def text_of(self, path: str) -> str:
        found = self.first(path)
        return found.text if found else ""

    def _step(self, step: str | int) -> list["Syntax"]:
        if step == ".":
            return [self]
        if step == "..":
            return [self.parent] if self.parent else []
        if step == "<":
            return [self.file.wrap(before)] if (before := _beside(self.node, -1)) else []
        if isinstance(step, int) or step == "*":
            nodes = [node for node in self.node.named_children if not node.is_extra]
        elif step[0] == ">":
            children = (node for node in self.node.children if not node.is_extra)
            nodes = [b for a, b in pairwise(children) if a.type == step[1:] and b.is_named]
        elif step[0] == ":":
            nodes = [node for node in self.node.children if node.type == step[1:]]
        else:
            nodes = self.node.children_by_field_name(step)
            nodes = [node for node in nodes if node.is_named] or nodes
        if self.file.table.suffixes:
            nodes = list(dict.fromkeys(map(self._with_suffixes, nodes)))
        if isinstance(step, int):
            nodes = nodes[step : step + 1 or None]
        return [self.file.wrap(node, self) for node in nodes]

    def rule_in(self, rules: Rules[_Rule]) -> _Rule | None:
        rule = rules.get(self.type)
        # A keyword may be spelt like a node's type. In C#, `this` is a mere keyword.
        if rule is None or not (self.node.is_named or rule in ("self", "super")):
            return None
        return rule(self) if callable(rule) else rule

    @cached_property
    def rule(self) -> Expression | None:
        """What kind of expression it is."""
        return self.rule_in(self.file.table.expressions)

    @cached_property
    def opens(self) -> Block | None:
        """What kind of scope it is."""
        return self.rule_in(self.file.table.scopes)

    @cached_property
    def scope(self) -> "Syntax | None":
        """The innermost scope around it. Only the root has none."""
        scopes = self.file.table.scopes
        for node in self.ancestors():
            if node.type in scopes and node.opens:
                return node
            if "scope" in vars(node):
                return node.scope or node
        return None if self is self.file.root else self.file.root

    def scopes(self) -> Iterator["Syntax"]:
        """The scopes around it, from the inside out."""
        scope = self.scope
        while scope:
            yield scope
            scope = scope.scope

    def enclosing(self, kind: type[Block]) -> "Syntax | None":
        return next((scope for scope in self.scopes() if isinstance(scope.opens, kind)), None)

    def find(self, word: str) -> Iterator["Syntax"]:
        """The nodes in it that hold a word. Searching the bytes spares a walk of the tree."""
        start = self.start
        while found := self.file.next_holding(word, start, self.end):
            node, start = found
            yield node

    def descendants(self, types: frozenset[str]) -> Iterator["Syntax"]:
        """The nodes of some types in it, in order. This walks the tree."""
        pending = [self.node]
        while pending:
            node = pending.pop()
            if node.type in types:
                yield self.file.wrap(node)
            pending += reversed(node.named_children)

    @cached_property
    def embedded(self) -> "Syntax | None":
        """The root of the code that this text holds."""
        if not isinstance(self.rule, Embedded):
            return None
        edge = int(self.rule.is_inside)
        if self.start + edge >= self.end - edge:
            return None
        (row, column), (last_row, last_column) = self.node.start_point, self.node.end_point
        points = (row, column + edge), (last_row, max(0, last_column - edge))
        return self.file.parse(Range(*points, self.start + edge, self.end - edge), self)

    @property
    def is_text(self) -> bool:
        """Whether it is a comment or a string. Code that is interpolated in one is neither."""
        if self.is_name or "identifier" in self.type:
            return False
        if self.table.has_markup and self.node.child_count:  # the word was left out of the script
            return True
        nodes = (self, self.parent) if self.parent else (self,)
        return any(node.node.is_named and _is_text(node.type) for node in nodes)


def _beside(node: Node, side: int) -> Node | None:
    """The named sibling before or after a node, comments aside."""
    other: Node | None = node
    while other is node or (other and other.is_extra):
        other = other and (other.next_named_sibling if side > 0 else other.prev_named_sibling)
    return other


@cache
def _is_text(node_type: str) -> bool:
    return _TEXT.search(node_type) is not None


@cache
def _alternatives(path: str) -> list[list[list[str | int]]]:
    return [
        [
            [int(one) if one.lstrip("-").isdigit() else one for one in step.split(",")]
            for step in steps.split("/")
        ]
        for steps in path.split("|")
        if steps
    ]
