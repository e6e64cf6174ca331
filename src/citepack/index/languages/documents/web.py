"""Finds the scripts and style sheets that HTML, its templates and CSS load."""

import re
from collections.abc import Iterator

from citepack.index.languages.documents.sections import numbered
from citepack.index.languages.outline import Import

_MAX_URL_CHARS = 500
# Comments are matched so that what they contain is passed over.
_IN_PAGE = re.compile(
    r"<(?:!--.*?(?:-->|\Z)"
    r"|(?:script|link)\b(?:[^<>]|<[%?][^<>]*+>){0,1000}?[\s:](?:src|href)\s*+=\s*+"
    r"(?P<url>(?:\{[{%][^{}]*+\}++|<[%?][^<>]*+>|[^\s<>])++)"
    r"|script\b[^<>]*\btype=[\"']?module[^<>]*+>(?=(?P<module>[^<]*+(?:<(?!/?script)[^<]*+)*+)))",
    re.I | re.S,
)
_IN_MODULE = re.compile(r"""\b(?:from|import)[\s(]*+["'](?P<url>\.{0,2}/[^"'\n]++)""")
_IN_STYLES = re.compile(
    r"""/\*.*?(?:\*/|\Z)|@(?:import|use|forward)\s*+(?:url\(\s*+["']?|["'])(?P<url>[^"')\s]++)""",
    re.S,
)
_ASSET = re.compile(r"(?<![\w@./:-])[\w@./:-]+\.(?:[cm]?[jt]sx?|s?css|less)\b")
_TEMPLATE = re.compile(r"[{<%~(]")
_ELSEWHERE = re.compile(r"[A-Za-z][\w+.-]*:|//")


def loaded_by_page(text: str) -> Iterator[Import]:
    for line, tag in numbered(text, _IN_PAGE.finditer(text)):
        if tag["module"]:
            line += text.count("\n", tag.start(), tag.start("module"))
            for inner, match in numbered(tag["module"], _IN_MODULE.finditer(tag["module"])):
                yield from _local(match["url"], line + inner - 1)
        url = (tag["url"] or "").strip("\"'")[:_MAX_URL_CHARS]
        if not _ELSEWHERE.match(url) and (asset := _ASSET.search(url)):
            # What `{% static "a.js" %}` or `{{ base }}a.js` gives starts at a site's root.
            is_built = _TEMPLATE.search(url, 0, asset.start()) and asset[0][0] not in "./"
            line += text.count("\n", tag.start(), tag.start("url"))
            yield from _local(f"/{asset[0]}" if is_built else asset[0], line)


def loaded_by_styles(text: str) -> Iterator[Import]:
    if "@import" in text or "@use" in text or "@forward" in text:
        for line, rule in numbered(text, _IN_STYLES.finditer(text)):
            yield from _local(rule["url"] or "", line)


def _local(url: str, line: int) -> Iterator[Import]:
    path = re.split(r"[?#]", url)[0]
    if path and not _ELSEWHERE.match(path):
        yield Import(path, (), line, "asset")
