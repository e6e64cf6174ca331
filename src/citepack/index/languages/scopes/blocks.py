"""Blocks that can be found without a parser: by indentation, or between a pair of lines."""

import re
from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct

from citepack.core.identity import sha256_hex
from citepack.index.languages.scopes.model import Scope, squeeze

_MAX_DEPTH = 100
_MAX_HEADER_LINES = 30
_MAX_FIELDS = 30
_LINE_COMMENT = re.compile(r"#(?![\w\[])|//|--\s|;")
_TRAILING_COMMENT = re.compile(r"\s(?:#|//)\s[^\"'#/]*+$")
_CONTROL_FLOW = re.compile(
    r"(?:\} ?)?(?:if|elif|elsif|else|unless|for|foreach|while|loop|do|try|begin|except|catch|rescue"
    r"|finally|ensure|with|async|switch|select|match|case|when|default)\b"
    r"|(?:public|protected|private):"
)
_RECORD = re.compile(r"[\w.&]*+[{(]|<[\w:.-]++>")
_NAMING_FIELD = re.compile(r"(?i)\s*+(?:[\"']?(?:name|id)[\"']? ?[:=]\s*+[\"']|<(?:name|\w*id)>)")
_NEVER_TRUE = re.compile(r"(?:# ?)?(?:el|else )?(?:if|while) ?\(?(?i:false|0)\)? ?(?:[:{;]|then|$)")


class Pairing(Struct, frozen=True):
    """Patterns for the stripped lines that open a block, begin its next branch, and close it."""

    opens: re.Pattern[str]
    branches: re.Pattern[str]
    closes: re.Pattern[str]


def pairing(opens: str, branches: str, closes: str) -> Pairing:
    return Pairing(re.compile(opens), re.compile(branches), re.compile(closes))


PREPROCESSOR = pairing(r"#\s*if", r"#\s*el(?:se|if)", r"#\s*endif")


def header(lines: Sequence[str], start: int, end: int) -> str:
    """The text that names a block, without its comments."""
    return squeeze(" ".join(_TRAILING_COMMENT.sub("", line) for line in lines[start - 1 : end]))


def content_hash(lines: Sequence[str], start: int, end: int) -> str:
    return sha256_hex(squeeze(" ".join(lines[start - 1 : end])).encode())


def is_never_true(header: str) -> bool:
    return _NEVER_TRUE.match(header) is not None


def lines_of(scopes: Iterable[Scope]) -> set[int]:
    return {line for scope in scopes for line in range(scope.start_line, scope.end_line + 1)}


class _Open(Struct):
    indent: int
    start: int
    header_end: int
    has_body: bool = False


def indented_blocks(lines: Sequence[str], skipped: set[int]) -> Iterator[Scope]:
    """Yield each line with the more indented lines below it, ignoring `skipped` lines."""
    stack: list[_Open] = []
    last = 0
    for number, line in enumerate(lines, 1):
        text = line.strip()
        if not text:
            continue
        indent = _indent(line)
        if number in skipped or _LINE_COMMENT.match(text):
            # A comment belongs to the block above it only while it is indented as its body is.
            last = number if len(stack) > 1 and indent > stack[-2].indent else last
            continue
        opened = _Open(indent, number, number)
        while stack and stack[-1].indent >= indent:
            block = stack.pop()
            if block.indent == indent and _continues_header(lines, block, text, number):
                opened.start = block.start
            if block.has_body:
                yield _block(lines, block, last)
        if stack:
            stack[-1].has_body = True
        if len(stack) < _MAX_DEPTH:
            stack.append(opened)
        last = number
    yield from (_block(lines, block, last) for block in stack if block.has_body)


def _continues_header(lines: Sequence[str], above: _Open, text: str, number: int) -> bool:
    """Whether a line goes on with a long header: `) {`, `where`, or a brace by itself."""
    if number - above.start > _MAX_HEADER_LINES:
        return False
    if text == "{":
        return not lines[above.header_end - 1].rstrip().endswith((",", ";", "}"))
    return text[0] in ")]" or text == "where"


def _block(lines: Sequence[str], block: _Open, end: int) -> Scope:
    name = header(lines, block.start, block.header_end)
    if _RECORD.fullmatch(name):  # such as `{` in a list, or `<dependency>`
        name += _naming_fields(lines[block.header_end : min(end, block.header_end + _MAX_FIELDS)])
    # Other blocks with equal headers differ only in content.
    signature = "" if _CONTROL_FLOW.match(name) else content_hash(lines, block.start, end)
    return Scope("block", name, block.header_end, end, signature)


def _naming_fields(body: Sequence[str]) -> str:
    """The record's own `name` and `id` fields, without those of the records in it."""
    margin = min((_indent(line) for line in body if line.strip()), default=0)
    fields = (line for line in body if _indent(line) == margin and _NAMING_FIELD.match(line))
    return "".join(sorted(squeeze(field).rstrip(",") for field in fields))


def _indent(line: str) -> int:
    spaced = line.expandtabs()
    return len(spaced) - len(spaced.lstrip())


def paired_blocks(lines: Sequence[str], pair: Pairing, skipped: set[int]) -> Iterator[Scope]:
    """Each branch of blocks such as `#if ... #endif`, named by the conditions that lead to it."""
    stack: list[tuple[int, str]] = []
    for number, line in enumerate(lines, 1):
        text = "" if number in skipped else line.strip()
        is_branch = pair.branches.match(text)
        if stack and (is_branch or pair.closes.match(text)):
            start, name = stack.pop()
            if not _is_include_guard(lines, start):
                yield Scope("block", name, start, number - 1)
            if is_never_true(header(lines, start, start)):
                yield Scope("disabled", "", start + 1, number - 1)
            if is_branch:
                stack.append((number, f"{name[-500:]} {header(lines, number, number)}"))
        elif pair.opens.match(text):
            stack.append((number, header(lines, number, number)))


def _is_include_guard(lines: Sequence[str], start: int) -> bool:
    """Whether this is an include guard, whose name says nothing about the lines in it."""
    condition, below = lines[start - 1].split(), lines[start].split()
    return condition[0] == "#ifndef" and below == ["#define", *condition[1:2]]
