"""Finds secrets in Jupyter notebooks, whose code and output are stored as escaped JSON strings."""

import json
from collections.abc import Callable, Iterator

from citepack.repo.redaction.secret import Secret, pattern
from citepack.repo.redaction.source import SourceText

Scan = Callable[[SourceText], Iterator[Secret]]

_STRING = r'"((?:[^"\\\n]++|\\.)*+)"'
_TEXTS = (
    r'"(source|input|text|text/plain|traceback)"\s*+:\s*+'
    rf"(?P<strings>{_STRING}|\[(?:[\s,]*+{_STRING})*+)"
)
_CHARACTER = r"\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|\\u\w{4}|\\.|."
_MARKDOWN = r'"cell_type": ?"(?:markdown|raw)"'
_SHELL_LINE = r"^[ \t]*+[!%].*+"


def find(text: str, path: str, scan: Scan) -> Iterator[Secret]:
    """Scan each cell as the text that it stands for, and the rest of the file as JSON."""
    rest, done = [], 0
    for field in pattern(_TEXTS).finditer(text):
        start, end = field.span("strings")
        strings = [*pattern(_STRING).finditer(text, start, end)]
        try:
            cell = "".join([json.loads(string[0], strict=False) for string in strings])
        except ValueError:
            continue  # scanned with the rest
        rest += [text[done:start], " " * (end - start)]
        after, done = done, end
        is_markdown = pattern(_MARKDOWN).search(text, max(after, start - 400), start)
        is_code = field[1] in ("source", "input") and not is_markdown
        if found := [*_in_cell(cell, is_code, scan)]:
            spans = [
                character.span()
                for string in strings
                for character in pattern(_CHARACTER).finditer(text, *string.span(1))
            ]
            for secret in found:
                for line in pattern(r"[^\r\n]+").finditer(cell, secret.start, secret.end):
                    yield Secret(spans[line.start()][0], spans[line.end() - 1][1], secret.kind)
    yield from scan(SourceText("".join([*rest, text[done:]]), path))


def _in_cell(cell: str, is_code: bool, scan: Scan) -> Iterator[Secret]:
    magic = pattern(r"%%(?:(?:write)?file +(?:-a +)?)?(\S+)").match(cell)
    yield from scan(SourceText(cell, magic[1] if magic else "cell.py" if is_code else ""))
    for line in pattern(_SHELL_LINE).finditer(cell) if is_code else ():
        for secret in scan(SourceText(line[0], "line.sh")):
            yield Secret(line.start() + secret.start, line.start() + secret.end, secret.kind)
