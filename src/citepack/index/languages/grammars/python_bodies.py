"""Empties Python's short functions before parsing, since an outline needs only their extent.

Most of a file is such bodies, and a regular expression passes over them several times faster
than the parser.
"""

import re

from citepack.index.languages.chunking import MAX_CHARS, MAX_LINES

_COMMENT_OR_STRING = (
    r"#.*+"
    r'|"""(?:[^"\\]++|\\[\s\S]|"(?!""))*+(?:""")?'
    r"|'''(?:[^'\\]++|\\[\s\S]|'(?!''))*+(?:''')?"
    r'|"(?:[^"\\\n]++|\\[\s\S])*+"?'
    r"|'(?:[^'\\\n]++|\\[\s\S])*+'?"
)
_LINE = rf"""(?:[^"'#\n]++|{_COMMENT_OR_STRING})*+"""
# Strings are matched too, so that a function quoted in one is passed over.
_FUNCTION = re.compile(
    rf"\n([ \t]*+)(?:async )?def {_LINE}(?:(?<=[(,])\n{_LINE}){{0,99}}+(?<=:)"
    rf"((?:(?:\n[ \t]*+(?:#.*+)?)*?\n\1[ \t]++(?=\S){_LINE})++)|{_COMMENT_OR_STRING}"
)


def without_short_bodies(text: str) -> str:
    """Empty the short function bodies, keeping definitions and imports on the same lines."""
    pieces: list[str] = []
    copied = 0
    for match in _FUNCTION.finditer(text):
        body = match[2]
        if body is None or "import" in body:
            continue
        lines = body.count("\n")
        if lines < MAX_LINES - 10 and len(body) < MAX_CHARS - 500:
            pieces += text[copied : match.start(2)], "\n" * lines, match[1], " 0"
            copied = match.end()
    return "".join(pieces) + text[copied:]
