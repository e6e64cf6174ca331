"""Reading a Markdown page's YAML front matter into plain values."""

import re
from typing import Any

from msgspec import Struct

from citepack.core.text import merge_marker_line, nfc
from citepack.core.yaml_nodes import Comment, YamlDocument, YamlError, YamlNode

MAX_CHARS = 256 * 1024
MAX_DEPTH = 32
BLOCK = re.compile(r"\s*?^---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$\n?", re.DOTALL | re.MULTILINE)
"""The front matter with its fences. Its first group is the YAML."""


class FrontMatter(Struct, frozen=True):
    values: dict[str, Any]
    key_lines: dict[str, int]
    comments: list[Comment]
    repeated_keys: list[tuple[str, int]]
    body: str
    body_line: int


def read_front_matter(text: str) -> FrontMatter | None:
    """Parse the front matter, or return None if there is none. Lines must end in `\\n`."""
    if not re.match(r"\s*?^---[ \t]*$", text, re.MULTILINE):
        return None
    block = BLOCK.match(text)
    if not block:
        raise YamlError("The front matter has no closing `---` line.", 1)
    first_line = text.count("\n", 0, block.start(1)) + 1
    if len(block[1]) > MAX_CHARS:
        raise YamlError(f"The front matter is over {MAX_CHARS:,} characters.", first_line)
    if line := merge_marker_line(block[1]):
        raise YamlError("The front matter contains merge markers.", first_line + line - 1)
    document = YamlDocument(
        block[1],
        "The front matter",
        max_depth=MAX_DEPTH,
        max_size=4 * MAX_CHARS,
        first_line=first_line,
    )
    if document.root and not document.root.fields:
        raise YamlError("The front matter isn't a list of `key: value` lines.", first_line)
    return FrontMatter(
        _plain_value(document.root) or {},
        document.key_lines,
        document.comments,
        document.repeated_keys,
        text[block.end() :],
        text.count("\n", 0, block.end()) + 1,
    )


def _plain_value(node: YamlNode) -> Any:
    if isinstance(node.value, dict):
        return {key: _plain_value(item) for key, item in node.value.items()}
    if isinstance(node.value, list):
        return [_plain_value(item) for item in node.value]
    if node.value is None:
        return None
    text = nfc(node.value)
    if node.is_quoted:
        return text
    if text in ("true", "false"):
        return text == "true"
    # A number stays text unless it would be written back as it was typed.
    if re.fullmatch(r"0|-?[1-9][0-9]{0,17}", text):
        return int(text)
    if re.fullmatch(r"-?[0-9]+\.[0-9]+", text) and repr(float(text)) == text:
        return float(text)
    return text


def as_text(value: Any) -> str:
    """Write a value as its author typed it. In a list, `- fix: retries` parses as a mapping."""
    if isinstance(value, dict):
        return ", ".join(f"{key}: {as_text(item)}" for key, item in value.items())
    if isinstance(value, list):
        return ", ".join(map(as_text, value))
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value).strip()
