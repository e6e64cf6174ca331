"""Code that expects a name to be missing or a call to fail, and so isn't broken when it is."""

import re

from citepack.index.symbols.syntax import Syntax

_MISSING = r"(?:Import|ModuleNotFound|Load|Attribute|Name|NoMethod|Type|Argument)Error"
_CATCHES_IT = re.compile(rf"(?:except|rescue)\b[^\n]*\b(?:{_MISSING})\b")
_CATCHES_ALL = re.compile(r"except\s*(?::|\(?\s*(?:Base)?Exception\b)|catch\b")
_EXPECTS_IT = re.compile(rf"(?:raises|Raises\w*|suppress)\s*\([^\n]*\b(?:{_MISSING})\b")
_SILENCED = re.compile(r"@ts-(?:expect-error|ignore)|\$FlowExpectedError")
_PROBES = (
    r"(?:hasattr|getattr|respond_to\?|defined\??|(?:method|function|class|property)_exists)"
    r"[ (][^\n]*\b{0}\b|typeof [\w.]*\b{0}\s*[!=]=|\b{0}\?\.\(|[\"']{0}[\"'] in "
    r"|if \(!?[\w.]+\.{0}\)|\.{0} && |#\s*if(?:n?def)? +{0}\b"
)


def why_guarded(node: Syntax, *, is_import: bool = False) -> str:
    """Why the code around a use may be ready for it to fail. Empty if nothing says so."""
    part = node
    for around in node.ancestors():
        if around.type in ("try_statement", "begin") and not _is_handler(part):
            handlers = [one.text for one in around.select("*") if _is_handler(one)]
            patterns = (_CATCHES_IT, _CATCHES_ALL) if is_import else (_CATCHES_IT,)
            if any(pattern.match(text) for pattern in patterns for text in handlers):
                return "the code around it catches the error"
        if around.type == "with_statement" and _EXPECTS_IT.search(around.text_of("0")):
            return "the code around it expects an error"
        part = around
    data = node.file.source.data
    above = data[node.file.line_start(max(1, node.line - 1)) : node.start].decode(errors="replace")
    return "the line above it expects an error" if _SILENCED.search(above) else ""


def why_probed(name: Syntax) -> str:
    text = name.file.source.data.decode(errors="replace")
    is_probed = re.search(_PROBES.format(re.escape(name.word)), text)
    return "its file tests whether the name is there" if is_probed else ""


def _is_handler(node: Syntax) -> bool:
    return node.type in (
        "except_clause",
        "except_group_clause",
        "catch_clause",
        "rescue",
        "else_clause",
    )
