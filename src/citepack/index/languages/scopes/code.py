"""Scopes in the languages that have a grammar."""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence

from msgspec.structs import replace
from tree_sitter import Node

from citepack.index.languages.chunking import NamedRange
from citepack.index.languages.outline import Definition
from citepack.index.languages.parsing import grammar_of
from citepack.index.languages.registry import Language
from citepack.index.languages.scopes import blocks
from citepack.index.languages.scopes.model import Scope, squeeze
from citepack.index.languages.scopes.text import markup_comments
from citepack.index.languages.syntax import ParsedSource, first_line, last_line

# Node types, which the grammars spell much alike.
_STRING = re.compile(r"(?!concatenated)\w*string\w*|heredoc\w*|nowdoc|uninterpreted|text")
_BLOCK = re.compile(
    r"(?:if|unless|while|for|try)(?:_statement|_expression)?|namespace_de(?:finition|claration)"
    r"|\w*switch_statement"
)
_JUMP = re.compile(r"(?:return|raise|throw|break|continue)(?:_statement|_expression)?")
_JUMP_TARGET = re.compile(r"label|case|default|function|preproc|else|comment")
# Lines that stand at the margin, whatever block they are in.
_OUTDENTED = re.compile(r"\s*(?:#|(?!default|public|protected|private)\w+:\s*$)")
_RECEIVER = re.compile(r"\b(?:fun|def|val|var) (?:<[^>]*+> )?([^\s(=:]+)\.\w+\b")
_GO_GROUPS = ("const (", "var (", "type (")
_FILE_CONDITION = re.compile(r"//go:build |#!\[cfg\(")
_DECORATORS = ("@", "#[", "[")
_VISIBILITIES = ("public", "protected", "private")


def code_scopes(
    language: Language, lines: Sequence[str], definitions: Sequence[Definition]
) -> list[Scope]:
    text = "\n".join(lines) + "\n"
    walk = _Walk(ParsedSource(grammar_of(language, text), text), lines)
    inert = walk.inert
    if language.name in ("vue", "svelte"):
        inert += markup_comments(text)
    skipped = blocks.lines_of(inert)
    directives: list[Scope] = []
    if language.family in ("c", "csharp"):
        directives += blocks.paired_blocks(lines, blocks.PREPROCESSOR, skipped)
        skipped |= {n for n, line in enumerate(lines, 1) if _OUTDENTED.match(line)}

    # A definition is known by its name, so its header isn't a block's.
    heads = {n for d in definitions for n in range(d.start_line, d.signature_end + 1)}
    nested = [scope for scope in walk.functions if scope.start_line not in heads]
    heads |= {n for scope in nested for n in range(scope.start_line, walk.functions[scope] + 1)}
    # The tree's blocks win: they reach over `else`, and need no indentation.
    by_start = {b.start_line: b for b in (*blocks.indented_blocks(lines, skipped), *walk.blocks)}
    return [
        *(Scope("block", s.strip(), 1, len(lines)) for s in lines if _FILE_CONDITION.match(s)),
        *walk.modified,
        *directives,
        *(_definition(language, lines, found) for found in definitions),
        *nested,
        *_without_groups([b for start, b in by_start.items() if start not in heads], definitions),
        *walk.disabled,
        *inert,
    ]


def _definition(language: Language, lines: Sequence[str], found: Definition) -> Scope:
    signature = blocks.header(lines, found.signature_start, found.signature_end)
    # A name leaves out the owner in Kotlin's `fun Cart.total` and Ruby's `def self.total`.
    receiver = _RECEIVER.search(signature[:500])
    name = f"{receiver[1]}.{found.name}" if receiver else found.name
    above = (line.strip() for line in lines[found.start_line - 1 : found.signature_start - 1])
    decorators = " ".join(line for line in above if line.startswith(_DECORATORS))
    # Python doesn't choose among namesakes by their parameters, so these may change.
    signature = decorators if language.name == "python" else f"{decorators} {signature}"
    return Scope("definition", name, found.start_line, found.end_line, signature, found.name)


def _without_groups(found: list[Scope], definitions: Sequence[Definition]) -> Iterator[Scope]:
    """Drop Go's groups, and the signatures of blocks with definitions, such as `impl Cart`."""
    starts = sorted(definition.signature_start for definition in definitions)
    for block in found:
        if block.name not in _GO_GROUPS:
            is_group = bisect(starts, block.start_line) < bisect(starts, block.end_line)
            yield replace(block, signature="") if is_group else block


class _Walk:
    """Collects scopes from the nodes that span lines, and from the comments among them."""

    def __init__(self, source: ParsedSource, lines: Sequence[str]) -> None:
        self._source, self._lines = source, lines
        self.inert: list[Scope] = []
        self.disabled: list[Scope] = []
        self.blocks: list[Scope] = []
        self.modified: list[Scope] = []
        """What Rust's `#[cfg]` or Ruby's `private` applies to."""
        self.functions: dict[Scope, int] = {}
        """With the last line of each one's signature. An outline omits most nested functions."""
        pending = [source.root]
        while pending:
            parent = pending.pop()
            children = parent.named_children
            self._find_unreachable(parent, children)
            self._find_modified(children)
            pending += [child for child in children if self._visit(child)]
        source.budget.check()

    def _visit(self, node: Node) -> bool:
        """Record what a node is, and tell whether to look inside it."""
        start, end = first_line(node), min(last_line(node), len(self._lines))
        if node.type.endswith("comment"):
            self.inert.append(Scope("comment", "", start + bool(self._source.before(node)), end))
            return False
        if start >= end:
            return False
        if _STRING.fullmatch(node.type):
            self.inert.append(Scope("string", self._source.before(node), start + 1, end))
            return False
        if _BLOCK.fullmatch(node.type):
            self._add_block(node, start, end)
        elif rule := self._source.grammar.definitions.get(node.type):
            found = rule(self._source, node)
            if isinstance(found, NamedRange) and found.name and found.body and found.defines:
                head = found.signature_start, found.signature_end
                signature = blocks.header(self._lines, *head)
                scope = Scope("definition", found.name, head[0], end, signature)
                self.functions[scope] = found.signature_end
        return True

    def _add_block(self, node: Node, start: int, end: int) -> None:
        condition = node.child_by_field_name("condition")
        name = blocks.header(self._lines, start, last_line(condition) if condition else start)
        self.blocks.append(Scope("block", name, start, end))
        if blocks.is_never_true(name):
            body = node.child_by_field_name("consequence") or node.child_by_field_name("body")
            self.disabled.append(Scope("disabled", "", start + 1, last_line(body or node)))

    def _find_modified(self, siblings: list[Node]) -> None:
        """Go upwards, so that the end of what a modifier applies to is known when it is met."""
        next_end = section_end = last_line(siblings[-1]) if siblings else 0
        for node in reversed(siblings):
            text = self._source.text(node) if node.type in ("attribute_item", "identifier") else ""
            if text.startswith("#[cfg("):
                self.modified.append(Scope("block", squeeze(text), first_line(node), next_end))
            elif text in _VISIBILITIES and self._lines[first_line(node) - 1].strip() == text:
                self.modified.append(Scope("block", text, first_line(node), section_end))
                section_end = first_line(node) - 1
            elif node.type not in self._source.grammar.prefixes:
                next_end = last_line(node)

    def _find_unreachable(self, parent: Node, statements: list[Node]) -> None:
        """Statements that follow a `return` or the like in the same block."""
        if _BLOCK.fullmatch(parent.type):  # its children are branches
            return
        jumped_at = 0
        for node in statements:
            if _JUMP_TARGET.search(node.type):
                jumped_at = jumped_at if node.type.endswith("comment") else 0
            elif jumped_at:
                start = max(first_line(node), jumped_at + 1)
                self.disabled.append(Scope("disabled", "", start, last_line(node)))
            elif _is_jump(node):
                jumped_at = last_line(node)


def _is_jump(node: Node) -> bool:
    if node.type == "expression_statement" and node.named_child_count:
        node = node.named_children[0]
    return _JUMP.fullmatch(node.type) is not None
