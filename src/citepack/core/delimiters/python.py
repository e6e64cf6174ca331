"""The tokens of Python, with the nested f-strings of 3.12 and the t-strings of 3.14."""

import re

from citepack.core.delimiters.scanner import (
    DelimiterError,
    DelimiterScanner,
    Lexicon,
    Rule,
    comment,
    scan_string,
    skip,
)

_QUOTE = "(?:\"\"\"|'''|[\"'])"


def _string(scanner: DelimiterScanner, token: re.Match[str]) -> None:
    scan_string(scanner, token.start(), token[0], multiline=len(token[0]) == 3)


def _template(scanner: DelimiterScanner, token: re.Match[str]) -> None:
    quote = token[0].lstrip("fFtTrR")
    pattern = rf"\\[^{{]|\{{\{{|\{{|{quote}" + (r"|\n" if len(quote) == 1 else "")
    while (found := scanner.expect(pattern, token.start(), "A string")[0]) != quote:
        if found == "\n":
            raise DelimiterError(token.start(), "A string is never closed")
        if found == "\\N" and "r" not in token[0].lower():
            scanner.take(r"\{[\w -]*+\}")
        elif found == "{":
            _field(scanner)
    if scanner.lexicon is PYTHON:  # not within another
        scanner.templates.append((token.start(), scanner.position))


def _field(scanner: DelimiterScanner) -> None:
    start = scanner.position - 1
    if scanner.scan_embedded(_FIELD, stop="}:") == ":":
        while scanner.expect("[{}]", start, "`{`")[0] == "{":
            _field(scanner)


_RULES: dict[str, Rule] = {
    "#.*": comment,
    rf"(?<!\w)(?i:r?[ft]|[ft]r){_QUOTE}": _template,
    _QUOTE: _string,
}
PYTHON = Lexicon(_RULES, unfinished=r"[=:+\\]")
_FIELD = Lexicon({**_RULES, ":": skip})
