"""Syntax trees, parsed within bounds, and the table that describes a language."""

import re
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, partial
from importlib import import_module

from msgspec import Struct
from tree_sitter import Language, Node, Parser, Range

from citepack.index.languages.chunking import NamedRange
from citepack.index.languages.outline import Definition, Import, ParseLimitError

_SPACES = b" " * 10 + b"\n" + b" " * 245  # for every byte but a line break
_BLOCK_BYTES = 4096
# Real code needs a step for every 30 to 300 bytes, and reads each block a few times.
_FREE_READS = 8_000
_READS_PER_BLOCK = 16
_FREE_STEPS = 20_000
_BYTES_PER_STEP = 8
_MAX_STEPS = 80_000  # bounds the memory that a tree takes
_MAX_CPU_SECONDS = 10.0

Rule = Callable[["ParsedSource", Node], "NamedRange | list[Node] | None"]
"""Tells what a node defines, or gives the nodes to look at in its place."""


class Grammar(Struct, frozen=True):
    """A language, in terms of its tree-sitter node types."""

    library: str
    """`module:function` that loads the tree-sitter language."""
    definitions: Mapping[str, Rule]
    prefixes: frozenset[str] = frozenset({"comment"})
    """Nodes that belong to the definition right below them."""
    hidden: re.Pattern[bytes] | None = None
    """Its first group is text that only confuses the parser, which gets spaces instead."""
    skim: Callable[[str], str] | None = None
    """Shortens a file to what its outline needs, keeping every line's number."""
    repair: Callable[[bytes], bytes] | None = None
    """Rewrites a file with syntax errors, byte for byte, so that they spoil less of it."""
    imports: Callable[["ParsedSource", list[Definition]], Iterable[Import]] | None = None
    package: Callable[["ParsedSource"], str] | None = None


class ParseBudget:
    """The work left for one file. Counted, so that the outcome is the same on every machine.

    A tree keeps its read callback alive where the garbage collector can't see it, so nothing
    here may refer to a tree.
    """

    def __init__(self, size: int) -> None:
        self._steps = min(_FREE_STEPS + size // _BYTES_PER_STEP, _MAX_STEPS)
        self._reads = _FREE_READS + _READS_PER_BLOCK * size // _BLOCK_BYTES
        self._cut_at = -1
        self._deadline = time.thread_time() + _MAX_CPU_SECONDS

    def read(self, data: bytes, offset: int, _point: object) -> bytes:
        # A lexer that scans ahead from every token stalls without reporting progress.
        self._reads -= 1
        if self._reads < 0:
            self._steps = -1
        if not self.step():
            return data[offset : offset + _BLOCK_BYTES]
        # Cut the file short, but after a line break: without one, Kotlin's scanner may hang.
        if offset == self._cut_at:
            return b""
        self._cut_at = offset + 1
        return b"\n"

    def step(self, _offset: int = 0, _has_error: bool = False) -> bool:
        """Count one step, and tell whether to stop."""
        self._steps -= 1
        # Error recovery can take long within few steps; only the clock catches that.
        if not self._steps & 15 and time.thread_time() > self._deadline:
            self._steps = -1
        return self._steps < 0

    def check(self) -> None:
        if self._steps < 0 or time.thread_time() > self._deadline:
            raise ParseLimitError


class ParsedSource:
    """One file's syntax tree."""

    def __init__(self, grammar: Grammar, text: str) -> None:
        self.grammar = grammar
        self.data = text.encode(errors="replace")
        self.budget = ParseBudget(len(self.data))
        # As an identifier of the same length, a redacted value doesn't break the syntax.
        self._parsed = self.data.replace(b"<redacted>", b"_redacted_")
        if grammar.hidden:
            self._parsed = grammar.hidden.sub(_blanked, self._parsed)
        # Kotlin's scanner never returns from a file whose last character is in an annotation.
        if "kotlin" in grammar.library and not self._parsed.endswith(b"\n"):
            self._parsed += b"\n"
        self.roots: list[Node] = []
        self.root = self.parse()
        self.has_error = self.root.has_error
        if grammar.repair and self.has_error:
            repaired = grammar.repair(self._parsed)
            if repaired != self._parsed:
                self._parsed, self.roots = repaired, []
                self.root = self.parse()

    def parse(self, part: Range | None = None) -> Node:
        """Parse the file, or once more a part that the grammar saw as mere tokens."""
        parser = Parser(_language(self.grammar.library), included_ranges=[part] if part else None)
        read = partial(self.budget.read, self._parsed)
        try:
            tree = parser.parse(read, progress_callback=self.budget.step)
        except ValueError:
            self.budget.check()
            raise
        except SystemError as error:
            # The binding wraps what a callback raises, such as Ctrl-C.
            cause: BaseException = error
            while isinstance(cause, SystemError) and cause.__cause__:
                cause = cause.__cause__
            raise cause from None
        self.budget.check()
        self.roots.append(tree.root_node)
        return self.roots[-1]

    def text(self, node: Node | None) -> str:
        return self.data[node.start_byte : node.end_byte].decode(errors="replace") if node else ""

    def field(self, node: Node, name: str) -> str:
        return self.text(node.child_by_field_name(name))

    def before(self, node: Node) -> str:
        """The words between the start of the node's line and the node."""
        start = node.start_byte - min(node.start_point[1], 500)
        return " ".join(self.data[start : node.start_byte].decode(errors="replace").split())

    def around(self, *words: bytes) -> Iterator[Node]:
        """The smallest named node around each of these words, wherever it occurs.

        Finding a keyword in the bytes is far cheaper than visiting every node.
        """
        for root in self.roots:
            for word in words:
                end, limit = root.start_byte, root.end_byte
                while (start := self.data.find(word, end, limit)) >= 0:
                    end = start + len(word)
                    if self.budget.step():
                        raise ParseLimitError
                    if node := root.named_descendant_for_byte_range(start, end):
                        yield node


def blank(data: bytes) -> bytes:
    return data.translate(_SPACES)


def _blanked(match: re.Match[bytes]) -> bytes:
    start, end = (offset - match.start() for offset in match.span(1))
    return match[0][:start] + blank(match[1]) + match[0][end:]


@cache
def _language(library: str) -> Language:
    module, function = library.split(":")
    return Language(getattr(import_module(module), function)())


def first_line(node: Node) -> int:
    return node.start_point[0] + 1


def last_line(node: Node) -> int:
    """Some nodes, such as a `#define`, take in the line break that ends them."""
    row, column = node.end_point
    return row + 1 if column else row


def child_of_type(node: Node, *types: str) -> Node | None:
    return next((child for child in node.named_children if child.type in types), None)
