"""Rewrites a Vue or Svelte component as a script, in which every name keeps its offset."""

import re

from citepack.index.languages.syntax import blank

_NO_MARKUP = (
    rb"<!--.*?(?:-->|\Z)|<style\b.*?(?:</style>|\Z)"
    rb"""|<script\b(?:"[^"]*+"|[^>"<])*+>(?P<script>.*?)(?:</script>|\Z)"""
)
_VUE = re.compile(
    _NO_MARKUP + rb"|</?(?P<tag>[A-Z][\w.]*+|[a-z]\w*+(?:-\w++)++)"
    rb"|\{(?P<mustache>\{(?:[^{}]|\{[^{}]*+\})*+\})\}"
    rb"""|\s(?:[:@]|v-(?!slot))[^\s=<>"']*+=(?P<attribute>"[^"]*+"|'[^']*+')""",
    re.S,
)
_SVELTE = re.compile(
    _NO_MARKUP + rb"|</?(?P<tag>[A-Z][\w.]*+)|(?P<brace>\{)"
    rb"|\s(?:use|in|out|transition|animate):(?P<action>\w++)"
    rb"|\s(?:bind|class|style):(?P<shorthand>\w++)(?=[\s/>])",
    re.S,
)
_IN_BRACES = re.compile(rb"""[{}]|"[^"\n]*+"|'[^'\n]*+'""")
# The words of `{#each items as item}` and its like, and the names that they declare.
_BLOCK_WORDS = re.compile(
    rb"(?s)\A\{\s*+(?:(?:/|:then|:catch|#snippet)[^\n]*(?=\})|:else\s++if|[#:@](?!const)\w++|@)"
)
_BLOCK_NAMES = re.compile(rb"(?s)\s(?:as|then|catch)\b.*(?=\})")


def as_script(path: str, text: str) -> str:
    """Keep the scripts, the components' tags and the expressions. The rest becomes spaces."""
    data = text.encode(errors="replace")
    script = bytearray(blank(data))
    pattern, offset = _VUE if path.endswith(".vue") else _SVELTE, 0
    while match := pattern.search(data, offset):
        offset = match.end()
        if not match.lastgroup:
            continue
        start, end = match.span(match.lastgroup)
        if match.lastgroup == "brace":
            offset = end = _closing(data, start)
        code = _code(match.lastgroup, data[start:end])
        script[start:end] = code
        for edge in (start - 1, end):
            if 0 <= edge < len(script) and script[edge] == ord(" "):
                script[edge] = ord(";")
    return script.decode(errors="replace")


def tag_pattern(name: str) -> re.Pattern[str]:
    """Match a name as a whole word, or as the tag `<my-button>` for `MyButton`."""
    tag = re.sub(r"(?<=\w)(?=[A-Z])", "-", name).lower() if name[:1].isupper() else name
    kebab = rf"|(?<=[</]){re.escape(tag)}(?![\w-])" if "-" in tag else ""
    return re.compile(rf"(?<!\w){re.escape(name)}(?!\w){kebab}")


def _code(kind: str, written: bytes) -> bytes:
    """One piece of a component as a statement of the same length."""
    if kind == "tag":
        parts = (word[:1].upper() + word[1:] for word in written.split(b"-"))
        return b"".join(parts).ljust(len(written))
    if kind == "brace" and (words := _BLOCK_WORDS.match(written)):
        if b"#each" in words[0] or b"#await" in words[0]:
            written = _BLOCK_NAMES.sub(lambda names: blank(names[0]), written)
        written = b"{" + blank(words[0][1:]) + written[words.end() :]
    if kind not in ("brace", "mustache", "attribute") or len(written) < 2:
        return written
    inside = written[1:-1].replace(b" of ", b" in ") if kind == "attribute" else written[1:-1]
    if kind == "brace":  # `$count` reads the store `count`
        inside = re.sub(rb"(?<![\w$])\$(?=\w)", b" ", inside)
    is_literal = inside.lstrip().startswith((b"{", b"..."))
    return b"[%s]" % inside if is_literal else b"{%s}" % inside


def _closing(data: bytes, start: int) -> int:
    """The offset after the brace that closes the one at `start`, or else the end."""
    depth = 0
    for token in _IN_BRACES.finditer(data, start):
        depth += (token[0] == b"{") - (token[0] == b"}")
        if not depth:
            return token.end()
    return len(data)
