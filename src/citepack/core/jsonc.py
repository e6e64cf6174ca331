"""Reading JSON with comments, and editing it in place so that every other byte stays as it was."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

Keys = Sequence[str | int]

_GAP = re.compile(r"(?:\s|//[^\r\n]*|/\*.*?\*/)*", re.DOTALL)
_SCALAR = json.JSONDecoder()


@dataclass
class _Node:
    start: int
    end: int
    value: Any
    key: str | int = 0
    entry_start: int = 0
    """Where its key starts in an object, or else where it starts itself."""
    comma: int | None = None
    children: list["_Node"] = field(default_factory=list)


class JsoncDocument:
    """An editable JSONC text. Raises `ValueError` if it doesn't parse."""

    def __init__(self, text: str) -> None:
        self._newline = "\r\n" if "\r\n" in text else "\n"
        indented = re.search(r'(?m)^([ \t]+)"', text)
        self._unit = indented[1] if indented else "  "
        self.had_value = self._skip(text, 0) < len(text)
        if not self.had_value:
            text += (self._newline if text.strip() else "") + "{}" + self._newline
        self._load(text)

    def get(self, keys: Keys) -> Any:
        node = self._find(keys)
        return node.value if node else None

    def is_bare(self, keys: Keys) -> bool:
        """Whether this is an object or a list with nothing in it, not even a comment."""
        node = self._find(keys)
        text = self.text[node.start : node.end] if node else ""
        return "".join(text.split()) in ("{}", "[]")

    def comments_alone(self) -> str:
        """The text without its value, as it was before one was supplied."""
        before, after = self.text[: self._top.start], self.text[self._top.end :]
        return before.removesuffix(self._newline) + after.removeprefix(self._newline)

    def put(self, keys: Keys, value: object) -> None:
        """Set a value, making the objects above it. An index past a list's end appends."""
        if node := self._find(keys):
            if node.value != value:
                self._splice(node.start, node.end, self._dumped(value, self._indent_at(node.start)))
        elif (parent := self._find(keys[:-1])) is None:
            self.put(keys[:-1], [value] if isinstance(keys[-1], int) else {keys[-1]: value})
        elif not isinstance(parent.value, list if isinstance(keys[-1], int) else dict):
            name = ".".join(map(str, keys[:-1])) or "the top level"
            wanted = "a list" if isinstance(keys[-1], int) else "an object"
            raise ValueError(f"{name} isn't {wanted}")
        else:
            self._append(parent, keys[-1], value)

    def remove(self, keys: Keys) -> None:
        node, parent = self._find(keys), self._find(keys[:-1])
        assert node and parent
        text, start = self.text, node.entry_start
        end = node.end if node.comma is None else node.comma + 1
        gap = len(text[:start].rstrip())
        # Joining lines would put what follows into a comment that ends the line before.
        if "\n" not in text[gap:start] or not text[end:].partition("\n")[0].strip():
            start = gap
        text = text[:start] + text[end:]
        if node.comma is None and len(parent.children) > 1:
            comma = parent.children[-2].comma
            assert comma is not None
            text = text[:comma] + text[comma + 1 :]
        self._load(text)
        if self.is_bare(keys[:-1]) and (emptied := self._find(keys[:-1])):
            self._splice(emptied.start + 1, emptied.end - 1, "")

    def _append(self, parent: _Node, key: str | int, value: object) -> None:
        text, close = self.text, parent.end - 1
        label = f"{json.dumps(key)}: " if isinstance(key, str) else ""
        last = parent.children[-1] if parent.children else None
        at = len(text[:close].rstrip())
        outer = self._indent_at(parent.start)
        if last and "\n" not in text[parent.start : close]:
            entry = f" {label}{json.dumps(value, ensure_ascii=False)}"
        else:
            on_own_line = last and "\n" in text[parent.start : last.entry_start]
            indent = (
                self._indent_at(last.entry_start) if last and on_own_line else outer + self._unit
            )
            entry = f"{self._newline}{indent}{label}{self._dumped(value, indent)}"
        if last is None:
            tail = text[at:close] if "\n" in text[at:close] else self._newline + outer
            self._splice(at, close, entry + tail)
        elif last.comma is None:
            self._splice(last.end, at, f",{text[last.end : at]}{entry}")
        else:
            self._splice(at, at, f"{entry},")

    def _dumped(self, value: object, indent: str) -> str:
        text = json.dumps(value, indent=self._unit, ensure_ascii=False)
        return text.replace("\n", self._newline + indent)

    def _indent_at(self, position: int) -> str:
        line = self.text[self.text.rfind("\n", 0, position) + 1 : position]
        return line[: len(line) - len(line.lstrip())]

    def _find(self, keys: Keys) -> _Node | None:
        node: _Node | None = self._top
        for key in keys:  # of repeated keys, hosts take the last
            node = node and next((c for c in reversed(node.children) if c.key == key), None)
        return node

    def _splice(self, start: int, end: int, new: str) -> None:
        self._load(self.text[:start] + new + self.text[end:])

    def _load(self, text: str) -> None:
        self.text = text
        self._top = self._read(self._skip(text, 0))
        if (rest := self._skip(text, self._top.end)) < len(text):
            raise json.JSONDecodeError("Extra data", text, rest)

    def _read(self, start: int) -> _Node:
        text = self.text
        close = {"{": "}", "[": "]"}.get(text[start : start + 1])
        if close is None:
            value, end = _SCALAR.raw_decode(text, start)
            return _Node(start, end, value)
        children: list[_Node] = []
        at = self._skip(text, start + 1)
        while not text.startswith(close, at):
            if children and children[-1].comma is None:
                raise json.JSONDecodeError(f"Expecting ',' or '{close}'", text, at)
            key, value_at = self._read_key(at) if close == "}" else (len(children), at)
            child = self._read(value_at)
            child.key, child.entry_start = key, at
            children.append(child)
            at = self._skip(text, child.end)
            if text.startswith(",", at):
                child.comma, at = at, self._skip(text, at + 1)
        pairs = {child.key: child.value for child in children}
        return _Node(start, at + 1, pairs if close == "}" else [*pairs.values()], children=children)

    def _read_key(self, at: int) -> tuple[str, int]:
        key, end = _SCALAR.raw_decode(self.text, at)
        colon = self._skip(self.text, end)
        if not isinstance(key, str) or not self.text.startswith(":", colon):
            raise json.JSONDecodeError("Expecting a quoted name and ':'", self.text, at)
        return key, self._skip(self.text, colon + 1)

    @staticmethod
    def _skip(text: str, position: int) -> int:
        gap = _GAP.match(text, position)
        return gap.end() if gap else position
