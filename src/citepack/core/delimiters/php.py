"""The tokens of PHP, and the HTML around it."""

import re

from citepack.core.delimiters.scanner import (
    DelimiterScanner,
    Lexicon,
    block_comment,
    comment,
    string,
)


def _html(scanner: DelimiterScanner) -> None:
    start = scanner.position
    scanner.expect(r"<\?(?:(?i:php)\b|=|(?=\s))|\Z", start, "HTML")
    scanner.mark_comment(start)


def _closing_tag(scanner: DelimiterScanner, _token: re.Match[str]) -> None:
    _html(scanner)


def _heredoc(scanner: DelimiterScanner, token: re.Match[str]) -> None:
    name = token[0].strip("<'\" \t")
    scanner.expect(rf"\n[ \t]*+{name}\b", token.start(), "A heredoc")


def _halt(scanner: DelimiterScanner, token: re.Match[str]) -> None:
    scanner.position = len(scanner.text)
    scanner.mark_comment(token.start())


PHP = Lexicon(
    {
        r"(?://|#(?!\[))(?:[^?\n]|\?(?!>))*+": comment,
        r"/\*": block_comment,
        r"\?>": _closing_tag,
        r"""<<<[ \t]*+["']?\w++["']?""": _heredoc,
        "'": string("'", multiline=True),
        '"': string('"', embed=r"\{(?=\$)", multiline=True),
        "`": string("`", multiline=True),
        r"\b(?i:__halt_compiler)\s*+\(": _halt,
    },
    unfinished=r"[^;}>:]|[-=]>|::",
    start=_html,
)
