"""Scopes in documents, and in every file that has no parser."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from citepack.index.languages.documents import markdown, rst
from citepack.index.languages.documents.sections import Heading, numbered
from citepack.index.languages.registry import language_of
from citepack.index.languages.scopes import blocks
from citepack.index.languages.scopes.model import Scope, squeeze


def _between(opens: str, closes: str) -> str:
    """Match a delimited block. An unclosed one runs to the end, so nothing is scanned twice."""
    return rf"{opens}(?s:.*?)(?:{closes}|\Z)"


_HTML_COMMENT = _between("<!--", "-->")
_MARKUP_COMMENT = re.compile(
    rf"`[^`\n]*+`|(?P<comment>{_HTML_COMMENT}|{_between(r'{/[*]', '[*]/}')})"
)
_COMMENTS = (
    _HTML_COMMENT,
    _between(r"(?<![^\s;{}])/\*(?![./])", r"\*/"),  # not a glob such as `build/*`
    _between(r"--\[=*\[", r"\]=*\]"),
    _between(r"(?<!\S)\{-(?!\S)", r"-\}"),
    _between(r"(?<!\S)\(\*(?!\S)", r"\*\)"),
    _between(r"(?<!\S)<#", "#>"),
    _between(r"(?<!\S)\{#", r"#\}"),
    _between(r"#\[\[", r"\]\]"),
    _between(r"\{\{-? ?/\*", r"\*/"),
    _between(r"\{% comment", "endcomment"),
    _between(r"^=(?:pod|begin|head\d|comment)\b", "^=(?:cut|end)"),
)
_STRINGS = (
    _between('"""', '"""'),
    _between("'''", "'''"),
    _between(r"<!\[CDATA\[", r"\]\]>"),
    _between(r"= ?\[\[$", r"\]\]"),
    _between(r"^[ \t]*+: '$", "'"),
    _between(r"(?<!<)<<[-~]? ?['\"\\]?(?P<word>[A-Za-z_]\w*+)", r"^[ \t]*+(?P=word)\b"),
)
# Line comments and short strings are matched too, so that an opener in one is passed over.
_INERT = re.compile(
    rf"(?P<comment>{'|'.join(_COMMENTS)}|^[ \t]*+(?:#(?![\w\[])|//|--\s|;).*+)"
    rf"|(?P<string>{'|'.join(_STRINGS)})|\"[^\"\n]{{0,500}}+\"",
    re.M,
)
_INI_SECTION = re.compile(r"\[\[?(?P<title>[^\[\]]++)\]\]?\s*+(?:[#;].*)?$")
# By the file's extension. The length of `level` is the heading's depth.
_SECTIONS = {
    "adoc": re.compile(r"(?P<level>=++) (?P<title>.+)"),
    "org": re.compile(r"(?P<level>\*++) (?P<title>.+)"),
    "dockerfile": re.compile(r"(?i)FROM\s(?:.*\sAS\s)?(?P<title>[^:@]+)"),
}
_HTML_HEADING = re.compile(r"<h([1-6])\b[^<>]*+>([^<]++)")
_LEAD_IN = re.compile(r"\S.*:\**|\*\*[^*]++\*\*")
_LIST_LINE = re.compile(r"[-*+|\s]\s|\d++[.)] |\||\t")
_BRACES = blocks.pairing(r".*\{$", r"\}.*\{$", r"\}")
_PAIRINGS = {
    "sh": blocks.pairing(r"if\s(?!.*\bfi$)", r"el(?:se|if)\b", r"fi\b"),
    "makefile": blocks.pairing(r"ifn?(?:eq|def)\b", r"else\b", r"endif\b"),
    "cmake": blocks.pairing(r"(?i)if ?\(", r"(?i)else(?:if)? ?\(", r"(?i)endif\b"),
    "sql": blocks.pairing(r".*\($", r"\).*\($", r"\)"),
    "lua": blocks.pairing(r"if false then$", r"else", r"end\b"),
}
_TEMPLATE_IF = blocks.pairing(
    r"\{[{%]-? ?(?:if|range|with|for)\b(?!.*\bend)", r"\{[{%]-? ?el(?:se|if)", r"\{[{%]-? ?end"
)


def text_scopes(path: str, lines: Sequence[str]) -> list[Scope]:
    text = "\n".join(lines) + "\n"
    language = language_of(path)
    name = language.name if language else path.rpartition(".")[2].lower()
    if language and language.family == "markdown":
        return _markdown_scopes(text, lines)
    if name == "rst" or (name == "txt" and rst.is_likely(text)):
        headings = rst.headings(text, lines)
        return [*_sections(headings, len(lines)), *blocks.indented_blocks(lines, set())]

    inert = list(_inert(_INERT, text))
    skipped = blocks.lines_of(inert)
    is_code = bool(language and language.is_code)
    if path.rpartition("/")[2].lower().startswith("dockerfile"):
        name = "dockerfile"
    pairings = [_BRACES, _TEMPLATE_IF, blocks.PREPROCESSOR, _PAIRINGS.get(name)]
    return [
        *(_yaml_documents(lines) if name == "yaml" else ()),
        *_sections(() if is_code else _headings(name, lines, skipped), len(lines)),
        *(b for pair in pairings if pair for b in blocks.paired_blocks(lines, pair, skipped)),
        *blocks.indented_blocks(lines, skipped),
        *inert,
    ]


def markup_comments(text: str) -> list[Scope]:
    return list(_inert(_MARKUP_COMMENT, text))


def _inert(pattern: re.Pattern[str], text: str) -> Iterator[Scope]:
    """Comments and strings, each from the first line that begins inside it."""
    for line, match in numbered(text, pattern.finditer(text)):
        end = line + match[0].rstrip("\n").count("\n")
        before = text[max(0, match.start() - 200) : match.start()].rpartition("\n")[2].strip()
        if match["comment"]:
            yield Scope("comment", "", line + bool(before), end)
        elif match.groupdict().get("string"):
            yield Scope("string", squeeze(before), line + 1, end)


def _markdown_scopes(text: str, lines: Sequence[str]) -> list[Scope]:
    kinds = markdown.line_kinds(text, lines)
    fences = [Scope("string", "", start, end) for start, end in _runs(kinds, "fence")]
    unfenced = ("" if kind == "fence" else line for line, kind in zip(lines, kinds, strict=True))
    comments = markup_comments("\n".join(unfenced))
    hidden = blocks.lines_of(comments)
    prose = [
        line if kind == "prose" and number not in hidden else None
        for number, (line, kind) in enumerate(zip(lines, kinds, strict=True), 1)
    ]
    return [
        *_sections(markdown.headings(prose), len(lines)),
        *fences,
        *_introduced_lists(prose),
        *blocks.indented_blocks(lines, hidden),
        *comments,
    ]


def _introduced_lists(prose: Sequence[str | None]) -> Iterator[Scope]:
    """A list or a table under a line that serves as its heading, such as `Supported:`."""
    name, start, end = "", 0, 0
    for number, line in enumerate([*prose, "."], 1):
        if line and _LIST_LINE.match(line):
            start, end = start or number, number
        elif line and line.strip():
            if name and start:
                yield Scope("block", name, start, end)
            name, start = squeeze(line) if _LEAD_IN.fullmatch(line.rstrip()) else "", 0


def _runs(kinds: Sequence[str], wanted: str) -> Iterator[tuple[int, int]]:
    start = 0
    for number, kind in enumerate([*kinds, ""], 1):
        if kind == wanted:
            start = start or number
        elif start:
            yield start, number - 1
            start = 0


def _headings(language: str, lines: Sequence[str], skipped: set[int]) -> Iterator[Heading]:
    pattern = _SECTIONS.get(language, _INI_SECTION)
    for number, line in enumerate(lines, 1):
        if number in skipped:
            continue
        if language == "html":
            if match := _HTML_HEADING.search(line):
                yield Heading(number, int(match[1]), match[2])
        elif match := pattern.match(line[:500].strip()):
            yield Heading(number, len(match.groupdict().get("level", "")), match["title"])


def _sections(headings: Iterable[Heading], line_count: int) -> Iterator[Scope]:
    """Each heading's lines, up to the next heading that is no deeper."""
    stack: list[Heading] = []
    for heading in [*headings, Heading(line_count + 1, -1, "")]:
        while stack and stack[-1].level >= heading.level:
            start, _, title = stack.pop()
            title = squeeze(title)[:200]
            yield Scope("section", title, start, heading.line - 1, label=title)
        stack.append(heading)


def _yaml_documents(lines: Sequence[str]) -> Iterator[Scope]:
    """Split a YAML stream that doesn't parse, such as a template, at its `---` lines."""
    starts = [number for number, line in enumerate(lines, 1) if line.startswith("---")]
    for start, following in pairwise([1, *starts, len(lines) + 1]):
        signature = blocks.content_hash(lines, start, following - 1)
        yield Scope("item", "", start, following - 1, signature)
