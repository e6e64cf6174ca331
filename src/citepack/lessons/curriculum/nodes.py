"""YAML as a tree of nodes that know their lines.

Scalars stay as they were typed: a loader would turn the id `06` into 6 and the output `no` into
False. It would also recurse as deep as the input nests.
"""

import re
from collections.abc import Iterator
from typing import Any

import yaml
from msgspec import Struct

from citepack.core.text import nfc

MAX_BYTES = 2 * 1024 * 1024
_MAX_DEPTH = 40
_MAX_EXPANDED = 4 * MAX_BYTES
_NULLS = ("", "~", "null")


class YamlError(Exception):
    def __init__(self, message: str, line: int) -> None:
        super().__init__(message)
        self.message = message
        self.line = line


class YamlNode(Struct, frozen=True):
    """Asking for what isn't there gives an empty node, so absent fields need no special case."""

    value: "str | list[YamlNode] | dict[str, YamlNode] | None"
    line: int = 1
    is_quoted: bool = False
    size: int = 0
    """How large, and how deep, it is with its aliases expanded."""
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
        """A lone value stands for a list of one."""
        return list(filter(None, self.value if isinstance(self.value, list) else [self]))

    @property
    def text(self) -> str:
        """As its author meant it: in a list, `- Note: be brief` parses as a mapping."""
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


def parse(text: str) -> tuple[YamlNode, list[YamlError]]:
    """The first document, and what was passed over. Lines must end in `\\n`."""
    builder = _Builder(text)
    try:
        return builder.document(), builder.remarks
    except yaml.YAMLError as error:
        raise _explained(error, text) from error


def _explained(error: yaml.YAMLError, text: str) -> YamlError:
    if marker := re.search("^<{7}(?: |$)", text, re.MULTILINE):
        return YamlError("The file holds merge markers.", text.count("\n", 0, marker.start()) + 1)
    if not isinstance(error, yaml.MarkedYAMLError):
        control = re.search("[\0-\x08\x0b-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]", text)
        line = text.count("\n", 0, control.start() if control else 0) + 1
        return YamlError("The file holds a control character.", line)
    # An unclosed quote or bracket is noticed far below the line that opened it.
    is_unclosed = re.search("quoted scalar|flow|simple key", error.context or "")
    mark = (is_unclosed and error.context_mark) or error.problem_mark
    line = mark.line + 1 if mark else 1
    advice = ""
    *above, own = text.split("\n")[:line]
    if re.match(r" *\t", own):
        advice = " Indent with spaces, not tabs."
    elif own.startswith("```"):
        advice = " Remove the Markdown fence."
    elif re.search(r"(?m)^ *-?\xa0|:\xa0", "\n".join([*above[-1:], own])):
        advice = " A no-break space, here or on the line above, must be a plain one."
    elif "mapping values" in str(error.problem) or "start any token" in str(error.problem):
        advice = " Put quotes around a value that holds `: ` or begins with a sign."
    problem = " ".join(filter(None, [error.problem, error.context]))
    return YamlError(f"This isn't YAML: {problem}.{advice}", line)


class _Builder:
    def __init__(self, text: str) -> None:
        loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
        self._events: Iterator[Any] = yaml.parse(text, loader)
        self._anchored: dict[str, YamlNode] = {}
        self.remarks: list[YamlError] = []

    def document(self) -> YamlNode:
        starts = (event for event in self._events if isinstance(event, yaml.NodeEvent))
        first, *others = [node for event in starts if (node := self._node(event, 0))] or [
            YamlNode(None)
        ]
        self.remarks += (YamlError("Only the first document is read.", n.line) for n in others[:1])
        return first

    def _node(self, event: Any, depth: int) -> YamlNode:
        line = event.start_mark.line + 1
        if isinstance(event, yaml.ScalarEvent):
            is_null = not event.style and event.value in _NULLS
            node = YamlNode(
                None if is_null else event.value, line, bool(event.style), len(event.value)
            )
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchored:
                raise YamlError(f"*{event.anchor} names no anchor. If it is text, quote it.", line)
            return self._anchored[event.anchor]
        else:
            node = self._collection(isinstance(event, yaml.MappingStartEvent), line, depth)
        if event.anchor:
            self._anchored[event.anchor] = node
        return node

    def _collection(self, is_mapping: bool, line: int, depth: int) -> YamlNode:
        children = []
        while depth < _MAX_DEPTH and not isinstance(
            e := next(self._events), yaml.CollectionEndEvent
        ):
            children.append(self._node(e, depth + 1))
        size = sum(child.size + 8 for child in children)
        height = 1 + max((child.depth for child in children), default=0)
        if depth + height > _MAX_DEPTH:
            raise YamlError(f"The file nests over {_MAX_DEPTH} deep.", line)
        if size > _MAX_EXPANDED:
            raise YamlError("The file's aliases expand too far.", line)
        return YamlNode(
            self._mapping(children) if is_mapping else children, line, False, size, height
        )

    def _mapping(self, children: list[YamlNode]) -> dict[str, YamlNode]:
        fields: dict[str, YamlNode] = {}
        merged: dict[str, YamlNode] = {}
        for key, value in zip(children[::2], children[1::2], strict=True):
            name = key.text
            if name == "<<":
                for base in value.items:
                    merged = base.fields | merged
                continue
            if name in fields:
                self.remarks.append(YamlError(f"`{name}` is repeated; the last wins.", key.line))
            fields[name] = value
        return merged | fields
