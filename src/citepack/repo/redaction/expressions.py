"""Reading a value in code, where only a quoted string or a number is a literal."""

from collections.abc import Iterator

from citepack.repo.redaction.names import is_plural
from citepack.repo.redaction.secret import Secret, pattern
from citepack.repo.redaction.slot import QUOTED, Slot, Span

FALLBACK = (
    r"(?:\|\|=?|\?\?=?|\?:|\bor\b|\belse\b|\|\s*+default\(|(?<=[\"']\) )\{(?= [\"'])"
    r"|\.(?:unwrap_or|unwrap_or_else|orElse|getOrElse|or|default)\((?:\|_?\|)?)"
)
"""What puts a default after a value that may be missing."""
_BEFORE_A_DEFAULT = (
    rf"{FALLBACK}|\b(?:[dD]efault(?:_?[vV]alue)?|fallback) ?[=:]|\s[?:]\s|(?i:coalesce)\([\w.]++,"
    r"|(?i:env|get|fetch|config|property|setting)\w{0,20}\(\s*+[\"':][^\n,()]{1,80},"
)
# What may stand between `=` and a literal without making it anything else.
WRAPPERS = (
    r"(?:\s*+(?:[(&]|\\\r?$|<\w++>|\{(?=[\"'`][^\n{}]*[\"'`]\}|\"[^\"\n]*+\"\}|'[^'\n]*+'\})"
    r"|(?:new )?[\w.:\[\]]{0,40}?"
    r"(?:Secret\w*|Password|PASSWORD|password|String|from|Some|of|byte|[bB]ytes|str|Str|Ptr|new"
    r"|sensitive|atob|\w*(?:[dD]e|[eE]n)code\w*|fromhex|crypt|md5|MD5|hash\w*|make"
    r"|\bref|\bsignal|useState|useRef|[sS]tateOf)"
    r"(?<!getSecret)\()){0,3}\s*+"
)
_JOINER = r"\s*+(?:\+|\.\.?(?= ))\s*+|[ \t]*+(?:\\?\r?\n[ \t]++)?"
_BEFORE_AN_ITEM = r"""[\s,]*+(?:(?:"[^"\n]*+"|'[^'\n]*+'|\w++) ?(?::|=>?) *+)?"""
_MARKS = r"""=>|\bfunction\b|"[^"\n]*+"|'[^'\n]*+'|\n(?!\s*+[|?.:])|[(){}\[\],;]"""


def read(slot: Slot, position: int) -> Iterator[Secret]:
    """A literal with those joined to it, a list of literals, or an expression's default."""
    if is_plural(slot.name) and (opening := slot.match(r"\s*+[\[({]", position)):
        yield from items(slot, opening[1])
        return
    if slot.name.lower().endswith(("creds", "credentials")) and slot.match(r" *+\{", position):
        yield from items(slot.unsure(), slot.skip(r" *+\{", position))  # some are users or hosts
    start = slot.skip(WRAPPERS, position)
    if slot.quoted(start):
        yield from _joined(slot, start)
    elif number := slot.match(r"\d{6,}+(?![\w.]| ?[*+/-])", start):
        yield from slot.hide(number)
    else:
        end = _end_of_expression(slot, position)
        for lead in pattern(_BEFORE_A_DEFAULT).finditer(slot.source.text, position, end):
            yield from slot.hide_quoted(slot.skip(WRAPPERS, lead.end()))


def items(slot: Slot, position: int) -> Iterator[Secret]:
    """The literals that a list opens with, or the values of a mapping."""
    while item := slot.quoted(slot.skip(_BEFORE_AN_ITEM, position)):
        yield from slot.hide(item)
        position = item[1] + 1


def _joined(slot: Slot, position: int) -> Iterator[Secret]:
    text, end = slot.source.text, slot.region.end
    pieces: list[Span] = []
    while literal := pattern(QUOTED).match(text, position, end):
        pieces.append(literal.span(literal.lastgroup or 0))
        if slot.match(r"\.join\(| (?:not )?in |\s*+=>|:\s*+[\"'\d\[{]", literal.end()):
            return  # a separator or a key
        position = slot.skip(_JOINER, literal.end())
        if slot.match(rf"\"\"\"|'''|`|(?:{QUOTED})\s*+[:=]", position):
            break  # a docstring, or the next key
    found = [secret for piece in pieces for secret in slot.hide(piece)]
    if found and len(pieces) > 1:
        found = [Secret(*piece, "credential") for piece in pieces]
    yield from found


def _end_of_expression(slot: Slot, position: int) -> int:
    """The first comma or line end that is outside the expression's brackets."""
    depth, end = 0, min(slot.region.end, position + 300)
    for mark in pattern(_MARKS).finditer(slot.source.text, position, end):
        depth += (mark[0] in "([") - (mark[0] in ")]")
        is_body = mark[0] in ("=>", "function") or (mark[0] == "{" and mark.start() == position)
        if is_body or depth < 0 or (depth == 0 and mark[0] in ",;\n}"):
            return mark.start()
    return end
