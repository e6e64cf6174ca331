"""SQL's definitions, read from its tokens: no grammar covers the dialects and procedures."""

import re
from bisect import bisect
from collections.abc import Iterator

from citepack.index.languages.chunking import Chunker, NamedRange
from citepack.index.languages.outline import Definition, Import, Outline

WORD = r'(?:\w[\w$]*+|"[^"\n]{1,200}+"|`[^`\n]{1,200}+`|\[[^\]\n]{1,200}+\])'
NAME = rf"{WORD}(?:\.{WORD}){{0,3}}+"
# A string that is one backslash is standard SQL's. In any other, a backslash escapes.
_INERT = (
    r"--.*|^#.*|/\*(?s:.*?)(?:\*/|\Z)|'\\'(?!\w)|'(?:[^'\\]++|\\(?s:.)?)*+(?:'|\Z)"
    r'|(?P<name>"[^"\n]{1,200}+")'
)
_TOKENS = re.compile(_INERT, re.M)
_TOKENS_AND_BODIES = re.compile(
    rf"{_INERT}|(?<![\w$])(?P<tag>\$(?:[^\W\d]\w*+)?\$)(?P<body>(?s:.*?))(?:(?P=tag)|\Z)", re.M
)
_KINDS = {
    **dict.fromkeys(("table", "view"), "class"),
    **dict.fromkeys(("type", "domain"), "type"),
    **dict.fromkeys(("function", "procedure", "proc", "trigger", "aggregate", "macro"), "function"),
    **dict.fromkeys(("index", "sequence"), "constant"),
}
_CREATE = re.compile(
    r"(?i)\bcreate\s++(?:(?:or|replace|alter|temp|temporary|unlogged|global|local|materialized"
    r"|unique|virtual|foreign|external|recursive|constraint|(?:non)?clustered|force|sql\s++security"
    r"\s++\w++|(?:definer|algorithm)\s*+=\s*+\S++)\s++){0,6}+"
    rf"(?P<kind>{'|'.join(_KINDS)})\s++(?:concurrently\s++)?+(?:if\s++not\s++exists\s++)?+"
    rf"(?!on\b)(?P<name>{NAME})"
)
_NOT_A_COLUMN = r"(?!(?:constraint|primary|foreign|unique|check|index|like|exclude|fulltext)\b)"
_COLUMN = re.compile(rf"(?i)\s*+{_NOT_A_COLUMN}(?!key\s*+(?:\w++\s*+)?\(\D|key\s++`)({WORD})")
_ADD_COLUMN = re.compile(
    rf"(?i)\balter\s++table\s++(?:if\s++exists\s++)?+(?:only\s++)?+({NAME})\s++add\s++"
    rf"(?:column\s++)?+(?:if\s++not\s++exists\s++)?+{_NOT_A_COLUMN}({WORD})"
)
_STRUCTURE = re.compile(
    r"(?im)(?P<next>^(?:create\b|delimiter\b|(?:go|/)[ \t]*+$))|;"
    r"|\bend\s++(?:if|loop|while|repeat)\b|\bbegin\s++tran\w*+|\b(?P<opens>begin|case)\b"
    r"|\b(?P<closes>end)\b(?:\s++case\b)?"
)
_INCLUDE = re.compile(
    r"(?im)^(?:\\(?:ir?|include(?:_relative)?) |\.read |source |:r |@@?)[ \t]*+['\"]?([^\s'\";]+)"
)
_NOT_LINE_BREAK = re.compile(r"[^\n]+")


def code_of(text: str, *, with_bodies: bool = True) -> str:
    """The text with spaces for its comments and strings, and perhaps for bodies in `$$`."""

    def blanked(match: re.Match[str]) -> str:
        if match["name"]:
            return match[0]
        if with_bodies and (tag := match.groupdict().get("tag")):
            return (" " * len(tag) + _TOKENS.sub(blanked, match["body"])).ljust(len(match[0]))
        return _NOT_LINE_BREAK.sub(lambda line: " " * len(line[0]), match[0])

    ends_statements = re.search(r"(?im)^delimiter\b", text)  # as `$$` does in MySQL
    return (_TOKENS if ends_statements else _TOKENS_AND_BODIES).sub(blanked, text)


def unquoted(name: str) -> str:
    return re.sub(r'["`\[\]]', "", name)


def outline(text: str) -> Outline:
    code, chunker = code_of(text, with_bodies=False), Chunker(text)
    starts = [0, *(match.end() for match in re.finditer("\n", text))]
    spans, definitions, end = [], [], 0
    while match := _CREATE.search(code, end):
        name, kind = unquoted(match["name"]), _KINDS[match["kind"].lower()]
        end = _statement_end(code, match.end(), has_body=kind == "function")
        first, named = bisect(starts, match.start()), bisect(starts, match.start("name"))
        last = bisect(starts, match.start() + len(text[match.start() : end].rstrip()) - 1)
        start = first
        while start > 1 and chunker.lines[start - 2].startswith("--"):
            start -= 1
        definitions.append(Definition(name, kind, start, last, named, named))
        is_minor = kind == "constant"
        spans.append(NamedRange(name, kind, named, named, None, is_minor, start=start, end=last))
        if match["kind"].lower() in ("table", "type"):
            definitions += (_column(name, one, starts) for one in _columns(code, match.end(), end))
    definitions += (_column(unquoted(one[1]), one, starts) for one in _ADD_COLUMN.finditer(code))
    chunker.add_spans(spans, 1, len(chunker.lines))
    imports = [
        Import(match[1], (), bisect(starts, match.start()))
        for match in _INCLUDE.finditer(text)
        if code[match.start()] != " " and match[1].lower().endswith("sql")
    ]
    return Outline(sorted(definitions, key=lambda one: one.start_line), chunker.chunks, imports)


def _statement_end(code: str, start: int, *, has_body: bool) -> int:
    depth = 0
    for match in _STRUCTURE.finditer(code, start):
        if match["next"]:
            return match.start()
        if match[0] == ";" and depth <= 0:
            return match.end()
        depth += has_body * (bool(match["opens"]) - bool(match["closes"]))
    return len(code)


def _columns(code: str, start: int, end: int) -> Iterator[re.Match[str]]:
    """The first word of each item in the parentheses after a table's name."""
    if not re.compile(r"(?i)\s*+(?:as\s*+)?\((?!\s*+select\b)").match(code, start, end):
        return
    depth = 0
    for mark in re.compile(r"[(),]").finditer(code, start, end):
        depth += {"(": 1, ")": -1}.get(mark[0], 0)
        if depth == 0:
            return
        if depth == 1 and mark[0] != ")" and (column := _COLUMN.match(code, mark.end(), end)):
            yield column


def _column(table: str, match: re.Match[str], starts: list[int]) -> Definition:
    line = bisect(starts, match.end() - 1)
    name = unquoted(match.groups()[-1])
    return Definition(f"{table}.{name}", "constant", line, line, line, line)
