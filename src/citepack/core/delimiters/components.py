"""The blocks and the markup of Vue and Svelte files."""

import re

from citepack.core.delimiters import javascript
from citepack.core.delimiters.matching import match_brackets
from citepack.core.delimiters.scanner import (
    CertainError,
    DelimiterError,
    DelimiterScanner,
    Lexicon,
    skip,
)

# Elements that have no end tag, or needn't have one.
_UNPAIRED = frozenset(
    "area base br col embed hr img input link meta param source track wbr "
    "li dt dd p rt rp optgroup option thead tbody tfoot tr td th colgroup caption".split()
)
_TAG = r"</?[A-Za-z][\w.:-]*+"
_DIRECTIVE = re.compile(r"""\s(?:[:@#]|v-)[^\s="']*+=\Z""")
_STYLE = Lexicon(
    {
        r"/\*[\s\S]*?(?:\*/|\Z)|url\([^()\"']*+\)|(?<!:)//.*|\\.": skip,
        r""""(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n])*+'?""": skip,
    }
)


class _ScriptError(DelimiterError):
    """An error in a script block."""


def _check_part(
    scanner: DelimiterScanner, end: int, lexicon: Lexicon, error: type[DelimiterError]
) -> None:
    """Check the text from here to `end` as a file of its own."""
    part = DelimiterScanner(scanner.text[scanner.position : end])
    try:
        part.scan_code(lexicon)
        match_brackets(part.tokens)
    except DelimiterError as found:
        raise error(scanner.position + found.offset, found.message) from None


def _attributes(scanner: DelimiterScanner, tag: re.Match[str], is_svelte: bool) -> str:
    """Move past the end of a start tag, and return the text of its attributes."""
    pattern = r"""/?>|["'{}]|(?<=\s)//.*|/\*[\s\S]*?(?:\*/|\Z)""" if is_svelte else r""">|["']"""
    has_code = is_svelte and tag[0] not in ("<script", "<style")
    while (part := scanner.expect(pattern, tag.start(), f"`{tag[0]}`"))[0] not in (">", "/>"):
        if part[0] == "{":
            scanner.scan_embedded(javascript.WITHOUT_JSX)
        elif part[0] == "}":
            raise DelimiterError(part.start(), "`}` closes nothing")
        elif part[0] in "\"'":
            ending = f"[{part[0]}{{]" if has_code else part[0]
            while scanner.expect(ending, part.start(), "A string")[0] == "{":
                scanner.scan_embedded(javascript.WITHOUT_JSX)
            before = scanner.text[max(tag.start(), part.start() - 80) : part.start()]
            if not is_svelte and _DIRECTIVE.search(before):
                end, scanner.position = scanner.position, part.end()
                _check_part(scanner, end - 1, javascript.WITHOUT_JSX, DelimiterError)
                scanner.position = end
    return scanner.text[tag.end() : scanner.position]


def _raw_block(scanner: DelimiterScanner, tag: re.Match[str], attributes: str) -> None:
    """Move past an element whose content isn't markup."""
    name, start = tag[0][1:], scanner.position
    end = scanner.expect(rf"</{re.escape(name)}\s*+>", tag.start(), f"`<{name}>`")
    scanner.position = start
    if name == "script" and not re.search(r"\btype=.(?!module)|\blang=.(?![jt]s)", attributes):
        lexicon = (
            javascript.WITHOUT_JSX if re.search("=.ts\\b", attributes) else javascript.WITH_JSX
        )
        _check_part(scanner, end.start(), lexicon, _ScriptError)
    elif name == "style":
        _check_part(scanner, end.start(), _STYLE, DelimiterError)
    scanner.position = end.end()


def _close_element(scanner: DelimiterScanner, name: str, offset: int, is_svelte: bool) -> None:
    # In Svelte an end tag also closes the HTML elements that are open within it.
    while is_svelte and scanner.elements and scanner.elements[-1] != name:
        if not scanner.elements[-1].islower():
            break
        scanner.close(f"</{scanner.elements.pop()}>", offset)
    del scanner.elements[-1:]
    scanner.close(f"</{name}>", offset)


def _tag(scanner: DelimiterScanner, tag: re.Match[str], is_svelte: bool) -> None:
    name = tag[0].lstrip("</")
    paired_name = name if is_svelte else name.lower()  # Vue's end tags may differ in case
    if tag[0].startswith("</"):
        scanner.expect(">", tag.start(), f"`{tag[0]}`")
        if name not in _UNPAIRED:
            _close_element(scanner, paired_name, tag.start(), is_svelte)
        return
    attributes = _attributes(scanner, tag, is_svelte)
    if attributes.endswith("/>") or name in _UNPAIRED:
        return
    is_html = name == "template" and not re.search(r"\blang=.(?!html)", attributes)
    is_vue_block = not is_svelte and not scanner.elements and not is_html
    if is_vue_block or name in ("script", "style", "textarea"):
        _raw_block(scanner, tag, attributes)
    elif re.search(r"\sv-pre\b", attributes):
        depth, pattern = 1, rf"</?{re.escape(name)}(?=[\s>])"
        while depth:
            depth += -1 if "/" in scanner.expect(pattern, tag.start(), f"`<{name}>`")[0] else 1
    else:
        scanner.elements.append(paired_name)
        scanner.open(f"<{name}>", tag.start(), f"</{paired_name}>")


def _svelte_braces(scanner: DelimiterScanner, start: int) -> None:
    if block := scanner.take(r"\s*+/(if|each|await|key|snippet)\s*+\}"):
        scanner.close(f"{{/{block[1]}}}", start)
        return
    if block := scanner.take(r"\s*+#(\w++)"):
        scanner.open(f"{{#{block[1]}}}", start, f"{{/{block[1]}}}")
    scanner.scan_embedded(javascript.WITHOUT_JSX)


def _markup(scanner: DelimiterScanner, is_svelte: bool) -> None:
    pattern = re.compile(rf"<!--|{_TAG}" + (r"|\{" if is_svelte else r"|\{\{"))
    try:
        while part := pattern.search(scanner.text, scanner.position):
            scanner.position = part.end()
            if part[0] == "<!--":
                scanner.expect("-->", part.start(), "A comment")
            elif part[0] == "{":
                _svelte_braces(scanner, part.start())
            elif part[0] == "{{":
                _vue_interpolation(scanner, part.start())
            else:
                _tag(scanner, part, is_svelte)
        match_brackets(scanner.tokens)
    except _ScriptError:
        raise
    except DelimiterError as error:
        raise CertainError(error.offset, error.message) from None  # no grammar reads markup
    scanner.position = len(scanner.text)


def _vue_interpolation(scanner: DelimiterScanner, start: int) -> None:
    end = scanner.expect(r"\}\}", start, "`{{`")
    scanner.position = start + 2
    _check_part(scanner, end.start(), javascript.WITHOUT_JSX, DelimiterError)
    scanner.position = end.end()


VUE = Lexicon({}, start=lambda scanner: _markup(scanner, is_svelte=False))
SVELTE = Lexicon({}, start=lambda scanner: _markup(scanner, is_svelte=True))
