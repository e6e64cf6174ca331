"""Parses YAML, within size and depth limits, into nodes that carry their line numbers.

Scalars stay as they were typed: a loader would turn the id `06` into 6, the version `1.10` into 1.1
and the word `no` into False. It would also expand alias bombs, and recurse without limit.
"""

import re
from collections.abc import Iterator
from typing import Any

import yaml
from msgspec import Struct

from citepack.core.text import merge_marker_line, nfc, well_formed

_COMMENT = re.compile(r"[ \t]+(#.*)")
_NULLS = ("", "~", "null")


class YamlError(Exception):
    def __init__(self, message: str, line: int) -> None:
        super().__init__(message)
        self.message = message
        self.line = line


class YamlNode(Struct, frozen=True):
    """A YAML value. A missing key gives an empty node, so absent fields need no special case."""

    value: "str | list[YamlNode] | dict[str, YamlNode] | None"
    line: int = 1
    is_quoted: bool = False
    size: int = 0
    """Its size with its aliases expanded. `depth` is counted the same way."""
    depth: int = 0

    def __bool__(self) -> bool:
        return bool(self.value)

    def get(self, *keys: str) -> "YamlNode":
        """The value of the first of `keys` that has one."""
        found = [self.fields[key] for key in keys if key in self.fields]
        return next(filter(None, found), found[0] if found else YamlNode(None, self.line))

    @property
    def fields(self) -> dict[str, "YamlNode"]:
        return self.value if isinstance(self.value, dict) else {}

    @property
    def items(self) -> list["YamlNode"]:
        """The non-empty items. A single value counts as a list of one."""
        return list(filter(None, self.value if isinstance(self.value, list) else [self]))

    @property
    def text(self) -> str:
        """The value as text. Mappings are joined, since `- Note: be brief` parses as one."""
        if isinstance(self.value, dict):
            return ", ".join(f"{key}: {node.text}" for key, node in self.value.items())
        if isinstance(self.value, list):
            return "\n\n".join(node.text for node in self.value)
        return nfc(self.value or "").strip()

    @property
    def texts(self) -> tuple[str, ...]:
        return tuple(filter(None, (item.text for item in self.items)))

    @property
    def code(self) -> str:
        """Text that keeps its indentation. A list holds one line in each item."""
        if isinstance(self.value, list):
            return "\n".join(node.code for node in self.value)
        return self.value.lstrip("\n").rstrip() if isinstance(self.value, str) else self.text

    @property
    def is_true(self) -> bool:
        return self.text.lower() in ("true", "yes")


class Comment(Struct, frozen=True):
    """A `#` that ends an unquoted value, and the top-level key that it is under."""

    key: str
    line: int
    text: str


class YamlDocument:
    """The first document of `text`, whose lines end in `\\n`. Messages begin with `subject`."""

    def __init__(
        self, text: str, subject: str, *, max_depth: int, max_size: int, first_line: int = 1
    ) -> None:
        self._text = text
        self._subject = subject
        self._max_depth = max_depth
        self._max_size = max_size
        self._first_line = first_line
        self._anchored: dict[str, YamlNode] = {}
        self._key = ""
        self.key_lines: dict[str, int] = {}
        """The line of each top-level key."""
        self.comments: list[Comment] = []
        self.repeated_keys: list[tuple[str, int]] = []
        self._events: Iterator[Any] = yaml.parse(
            text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)
        )
        starts = (event for event in self._events if isinstance(event, yaml.NodeEvent))
        try:
            documents = [node for event in starts if (node := self._node(event, 0))]
        except yaml.YAMLError as error:
            message, line = _explain(error, text)
            raise YamlError(f"{subject} {message}", first_line + line - 1) from error
        self.root, *self.later_documents = documents or [YamlNode(None)]

    def _line(self, event: Any) -> int:
        return self._first_line + int(event.start_mark.line)

    def _node(self, event: Any, depth: int) -> YamlNode:
        line, end = self._line(event), event.end_mark.index
        if isinstance(event, yaml.ScalarEvent):
            is_null = not event.style and event.value in _NULLS
            value = None if is_null else well_formed(event.value)
            node = YamlNode(value, line, bool(event.style), len(event.value))
            if not event.style and (comment := _COMMENT.match(self._text, end)):
                self.comments.append(Comment(self._key, line, comment[1]))
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchored:
                advice = "If it is text, put it in quotes."
                raise YamlError(f"*{event.anchor} names no earlier anchor. {advice}", line)
            return self._anchored[event.anchor]
        else:
            node = self._collection(isinstance(event, yaml.MappingStartEvent), line, depth)
        if event.anchor:
            self._anchored[event.anchor] = node
        return node

    def _collection(self, is_mapping: bool, line: int, depth: int) -> YamlNode:
        children: list[YamlNode] = []
        size = 0
        while depth < self._max_depth and not isinstance(
            event := next(self._events), yaml.CollectionEndEvent
        ):
            children.append(child := self._node(event, depth + 1))
            size += child.size + 8
            if size > self._max_size:
                raise YamlError(f"{self._subject}'s aliases expand too far.", self._line(event))
            if is_mapping and depth == 0 and len(children) % 2:
                self._key = child.text
                self.key_lines[self._key] = child.line
        height = 1 + max((child.depth for child in children), default=0)
        if depth + height > self._max_depth:
            raise YamlError(f"{self._subject} nests over {self._max_depth} deep.", line)
        value = self._mapping(children) if is_mapping else children
        return YamlNode(value, line, False, size, height)

    def _mapping(self, children: list[YamlNode]) -> dict[str, YamlNode]:
        fields: dict[str, YamlNode] = {}
        merged: dict[str, YamlNode] = {}
        for key, value in zip(children[::2], children[1::2], strict=True):
            name = key.text
            if name == "<<" and all(base.fields for base in value.items):
                for base in value.items:
                    merged = base.fields | merged
                continue
            if name in fields:
                self.repeated_keys.append((name, key.line))
            fields[name] = value
        return merged | fields


def _explain(error: yaml.YAMLError, text: str) -> tuple[str, int]:
    """What is wrong with the text, with advice on the usual mistakes, and the line."""
    if marker := merge_marker_line(text):
        return "holds merge markers.", marker
    if not isinstance(error, yaml.MarkedYAMLError):
        control = yaml.reader.Reader.NON_PRINTABLE.search(text)
        line = text.count("\n", 0, control.start() if control else 0) + 1
        return "holds a control character.", line
    # An unclosed quote or bracket is noticed far below the line that opened it.
    is_unclosed = re.search("quoted scalar|flow|simple key", error.context or "")
    mark = (is_unclosed and error.context_mark) or error.problem_mark
    line = mark.line + 1 if mark else 1
    lines = text.split("\n")[:line]
    pasted = [n for n, one in enumerate(lines, 1) if re.match(r"[ \t-]*\xa0|[^:]*:\xa0", one)]
    advice = ""
    if re.match(r" *\t", lines[-1]):
        advice = " Indent with spaces, not tabs."
    elif lines[-1].startswith("```"):
        advice = " Remove the Markdown fence."
    elif pasted:  # the parser may notice only on a later line
        advice, line = " The line holds a no-break space, where YAML needs a plain one.", pasted[-1]
    elif "mapping values" in str(error.problem) or "start any token" in str(error.problem):
        advice = " Put quotes around a value that holds `: ` or begins with a sign."
    problem = " ".join(filter(None, [error.problem, error.context]))
    return f"isn't YAML: {problem}.{advice}", line
