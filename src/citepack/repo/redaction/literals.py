"""Reading the literal that starts at an offset, in the syntax of the place."""

from collections.abc import Iterator
from typing import NamedTuple

from citepack.repo.redaction import values
from citepack.repo.redaction.names import Holds, is_plural, mentions_a_secret
from citepack.repo.redaction.secret import Secret, pattern
from citepack.repo.redaction.source import Region, Source

Span = tuple[int, int]

_REACH = 8_192  # no value is read further, which keeps the whole scan linear
_PREFIX = r"(?:[bBrRuUfFLNE@$]|[bB][rR]|[rR][bB]|u8|r#+|~[sS])?"
_QUOTED = (
    rf"{_PREFIX}(?:(\"\"\"|''')(?P<long>(?s:.*?))\1"
    r"""|"(?P<double>(?:[^"\\\n]|\\.)*+)"|'(?P<single>(?:[^'\\\n]|''|\\.)*+)'"""
    r"""|'(?P<raw>[^'\n]*+)'|`(?P<backtick>[^`]*+)`"""
    r"""|(\\++["']|&quot;)(?P<escaped>.*?)\7)"""
)
# What may stand between `=` and a literal without making it anything else.
_WRAPPER = (
    r"(?:\s*+(?:[(&]|\{(?=[\"'`][^\n{}]*[\"'`]\})|(?:new )?[\w.:\[\]]{0,40}?"
    r"(?:Secret\w*|Password|PASSWORD|password|String|from|Some|of|byte|[bB]ytes|str|Str|Ptr|new"
    r"|sensitive|atob|\w*(?:[dD]e|[eE]n)code\w*|fromhex|crypt|md5|MD5|hash\w*|make)\()){0,3}\s*+"
)
FALLBACK = (
    r"(?:\|\|=?|\?\?=?|\?:|\bor\b|\belse\b|\|\s*+default\(|(?<=[\"']\) )\{(?= [\"'])"
    r"|\.(?:unwrap_or|unwrap_or_else|orElse|getOrElse|or|default)\((?:\|_?\|)?)"
)
"""What puts a default after a value that may be missing."""
_DEFAULT = (
    rf"{FALLBACK}|\b[dD]efault(?:_?[vV]alue)? ?[=:]|\s\?\s|(?<=[\"'] ):\s"
    r"|(?i:env|get|fetch|config|property|setting|coalesce)\w{0,20}\(\s*+[\"':][^\n,()]{1,80},"
)
_NEXT_SETTING = r"(?=[;&] ?[A-Za-z][\w .-]{0,40}=|;?\Z)"
_SHELL_WORD = (
    r"(?:\$\([^()\n]*+\)|\$?\{\{[^{}\n]*+\}\}|\$\{[^{}\n]*+\}|<[\w -]++>|\\[^\nnr]|[^\s\"'`;\\])++"
)
_LINE = r"[^\s\0](?:[^\r\n\0]*[^\s\0])?"


class Slot(NamedTuple):
    """A place where a secret may stand, and the name that says so."""

    source: Source
    region: Region
    name: str = ""
    held: Holds = Holds.SECRET

    def hide(self, span: Span | None) -> Iterator[Secret]:
        """The secrets in this literal: all of it, its default, or none."""
        if span is None:
            return
        text, (start, end) = self.source.text, span
        if default := pattern(r"\$\{[\w.-]++(?::?[-=]|:(?![?+]))(.+)\}").fullmatch(text, *span):
            start, end = default.span(1)
        elif default := pattern(r"\{\{.*(?:\bd|default)[ (]+([\"'])(.+?)\1").match(text, *span):
            start, end = default.span(2)
        elif scheme := pattern(_SCHEME).match(text, *span):
            start = scheme.end()
        elif self.held is Holds.AUTHORIZATION:
            yield from self._replace(held=Holds.MAYBE).hide(span)
            return
        if self.held is Holds.COOKIES:
            for cookie in pattern(_SESSION_COOKIE).finditer(text, *span):
                yield from self._replace(held=Holds.TOKEN).hide(cookie.span(1))
        elif values.is_secret(self.source, self.name, self.held, text[start:end]):
            yield Secret(start, end, "credential")

    def unsure(self) -> "Slot":
        return self._replace(held=Holds.MAYBE) if self.held in (Holds.SECRET, Holds.TOKEN) else self

    def match(self, source: str, position: int) -> Span | None:
        """The span of the pattern's last named group, or else of all of it."""
        end = min(self.region.end, position + _REACH)
        found = pattern(source).match(self.source.text, position, end)
        return found.span(found.lastgroup or 0) if found else None


_SCHEME = r"(?:[Bb]earer|Basic|[Tt]oken|Bot|Api-?[Kk]ey|Key|OAuth|SSWS|Splunk) +(?=\S+\Z)"
_SESSION_COOKIE = r"(?i)(?:sess|sid|token|auth|jwt)[\w.-]{0,20}=([^\s;]+)"


def quoted(slot: Slot, position: int) -> Span | None:
    """The inside of the string literal at `position`."""
    return slot.match(_QUOTED, position)


def argument(slot: Slot, position: int) -> Iterator[Secret]:
    """A word on a command line."""
    span = quoted(slot, position)
    if span is None and (span := slot.match(_SHELL_WORD, position)):
        word = slot.source.text[span[0] : span[1]]
        if word[0] in "-<>|&#[(" or _is_variable(slot, word, span[1]):
            return
    yield from slot.hide(span)


def expression(slot: Slot, position: int) -> Iterator[Secret]:
    """A literal in code, with those joined to it, or else the default in an expression."""
    text = slot.source.text
    if is_plural(slot.name) and (opening := slot.match(r"\s*+[\[({]", position)):
        yield from _items(slot, opening[1])
        return
    wrapper = slot.match(_WRAPPER, position)
    start = wrapper[1] if wrapper else position
    if quoted(slot, start):
        yield from _joined(slot, start)
    elif number := slot.match(r"\d{6,}+(?![\w.]| ?[*+/-])", start):
        yield from slot.hide(number)
    else:
        for default in pattern(_DEFAULT).finditer(text, position, _expression_end(slot, position)):
            if gap := slot.match(_WRAPPER, default.end()):
                yield from slot.hide(quoted(slot, gap[1]))


def value(slot: Slot, position: int, *, starts_line: bool, tight: bool) -> Iterator[Secret]:
    """Whatever follows a name and its `=` or `:`. `tight` is `name=value`, with no spaces."""
    syntax, text = slot.region.syntax, slot.source.text
    if syntax == "yaml" and (marks := slot.match(r"(?:(?:&[\w-]+|!!\w+) +)+", position)):
        position = marks[1]
    if heredoc := slot.match(r"<<[-~<]?[\"']?(\w+).*\n(?P<body>(?s:.*?))\n\s*+\1\b", position):
        yield from slot.hide(heredoc)
    elif syntax == "code" or (syntax == "text" and quoted(slot, position)):
        yield from expression(slot, position)
    elif span := quoted(slot, position):
        is_whole = slot.match(r"[\"']*+(?:[\s,;&)}\]/>\\]|\Z)", span[1])
        yield from slot.hide(span if is_whole else slot.match(r"\S+", position))
    elif syntax == "text" and text.startswith(("[", "("), position):
        yield from expression(slot, position)
    elif text.startswith("[", position) and is_plural(slot.name):
        items = slot.match(r"\[(?P<items>[^\]]*+)", position) or (0, 0)
        for item in pattern(r"[^\s,\"']+").finditer(text, *items):
            yield from slot.hide(item.span())
    elif syntax == "yaml" and starts_line:
        yield from _yaml_value(slot, position)
    elif syntax == "config" and starts_line:
        yield from _config_value(slot, position)
    elif syntax == "string" and starts_line and tight:
        yield from slot.hide(
            slot.match(rf"(?P<value>.+?)(?:{_NEXT_SETTING}|(?= \w+=|\\n))", position)
        )
    elif tight:
        yield from _inline_value(slot, position)
    elif syntax == "yaml" and pattern(r"\{[^}]*\Z").search(slot.source.line_before(position)):
        yield from slot.hide(
            slot.match(r"(?:\$?\{+[^{}\n]*\}+|[^,{}\n])*[^\s,{}]\}?(?=\s*[,}])", position)
        )
    else:
        yield from _text_value(slot if starts_line else slot.unsure(), position)


def indented_block(source: Source, position: int) -> Span:
    """The lines after the one at `position` that are indented deeper than its key."""
    text = source.text
    line_start = position - len(source.line_before(position))
    key = pattern(r"[ \t]*+(?:- +)*+").match(text, line_start)
    depth = len(key[0]) if key else 0
    lines = rf".*+((?:\n(?:[ \t]{{{depth + 1}}}.*+|[ \t]{{{depth}}}- .*+|[ \t\r]*+$))*+)"
    block = pattern(lines).match(text, position, position + 64 * _REACH)
    return block.span(1) if block else (position, position)


def _items(slot: Slot, position: int) -> Iterator[Secret]:
    """The literals that a list opens with, or the values of a mapping."""
    lead = r"""[\s,]*+(?:(?:"[^"\n]*+"|'[^'\n]*+'|\w++) ?(?::|=>?) *+)?"""
    while (gap := slot.match(lead, position)) and (item := quoted(slot, gap[1])):
        yield from slot.hide(item)
        position = item[1] + 1


def _joined(slot: Slot, position: int) -> Iterator[Secret]:
    text, end = slot.source.text, min(slot.region.end, position + _REACH)
    pieces: list[Span] = []
    while literal := pattern(_QUOTED).match(text, position, end):
        pieces.append(literal.span(literal.lastgroup or 0))
        if slot.match(r"\.join\(| (?:not )?in |\s*+=>|:\s*+[\"'\d\[{]", literal.end()):
            return  # a separator or a key
        joiner = slot.match(r"\s*+(?:\+|\.\.?(?= ))\s*+|[ \t]*+(?:\\?\r?\n[ \t]++)?", literal.end())
        position = joiner[1] if joiner else end
        if slot.match(rf"{_QUOTED}\s*+[:=]", position):
            break
    found = [secret for piece in pieces for secret in slot.hide(piece)]
    if found and len(pieces) > 1:
        found = [Secret(*piece, "credential") for piece in pieces]
    yield from found


def _expression_end(slot: Slot, position: int) -> int:
    """Where the expression ends: at a comma or a line end that is outside its brackets."""
    depth, end = 0, min(slot.region.end, position + 300)
    marks = pattern(r"""=>|\bfunction\b|"[^"\n]*+"|'[^'\n]*+'|\n(?!\s*+[|?.:])|[(){}\[\],;]""")
    for mark in marks.finditer(slot.source.text, position, end):
        depth += (mark[0] in "([") - (mark[0] in ")]")
        is_body = mark[0] in ("=>", "function") or (mark[0] == "{" and mark.start() == position)
        if is_body or depth < 0 or (depth == 0 and mark[0] in ",;\n}"):
            return mark.start()
    return end


def _yaml_value(slot: Slot, position: int) -> Iterator[Secret]:
    text = slot.source.text
    if slot.match(r"[|>][+\d-]{0,2}[ \t\r]*+(?:#.*)?$", position):
        start, end = indented_block(slot.source, position)
        lines = pattern(_LINE).finditer(text, start, min(end, slot.region.end))
        yield from (secret for line in lines for secret in slot.hide(line.span()))
    elif slot.match(r"[ \t\r]*+(?:# .*)?$", position):
        start, end = indented_block(slot.source, position)
        if not pattern(r":(?:\s|\Z)").search(text, start, min(end, start + 300)):
            item = r"^[ \t]++(?=[^\s#-])" + (r"|^[ \t]*+- +" if is_plural(slot.name) else "")
            for indent in pattern(item).finditer(text, start, end):
                yield from slot.hide(quoted(slot, indent.end()) or slot.match(_LINE, indent.end()))
    elif alias := slot.match(r"\*(?P<alias>[\w-]+)\s*?$", position):
        if f"&{text[alias[0] : alias[1]]}" not in text:
            yield from slot.hide((position, alias[1]))
    elif not slot.match(r"![A-Za-z:]+ |\{ ?[\w\"']+:|\[.*\]\s*?$", position):  # a tag, a collection
        yield from slot.hide(slot.match(r"(?P<value>\S.*?)(?: #|[ \t\r]{0,80}$)", position))


def _config_value(slot: Slot, position: int) -> Iterator[Secret]:
    if slot.match(r"\{ ?[\w\"']+ ?=|\[.*\]\s*?$", position):
        return
    span = slot.match(r"(?P<value>\S(?:\\\r?\n|.)*?)(?: [#;] |[ \t\r]{0,80}$)", position)
    yield from slot.hide(span)


def _inline_value(slot: Slot, position: int) -> Iterator[Secret]:
    """`name=value` in a command, a URL or a connection string."""
    text = slot.source.text
    before = slot.source.line_before(position)
    if pattern(r"=[^;]*; ?[\w ]+=\Z").search(before) and slot.region.syntax != "shell":
        span = slot.match(r"[^;\"<\r\n]*[^\s;\"<]", position)
    else:
        span = slot.match(_SHELL_WORD, position)
    if span is None:
        if slot.region.syntax == "text":
            yield from expression(slot, position)
        return
    start, end = span
    if later := pattern(r"&(?:amp\Z|[\w.-]+=)|</\w|,\w+=|\)?,\Z").search(text, start, end):
        end = later.start()
    if text[start:end].endswith(("}", ")")) and not pattern(r"[({]").search(text, start, end):
        end -= 1
    if _is_variable(slot, text[start:end], end):
        yield from expression(slot, position) if slot.region.syntax == "text" else ()
    else:
        yield from slot.hide((start, end))


def _text_value(slot: Slot, position: int) -> Iterator[Secret]:
    """After `name: ` or `name = ` where code, settings and sentences are all possible."""
    span = slot.match(r"(?P<value>\S.{0,200}?)(?: #| //|\\n|[ \t\r]{0,80}$)", position)
    line = slot.source.text[span[0] : span[1]] if span else ""
    is_one_value = " " not in line or pattern(r"[^\s,;=|<>{}]+(?: [\w$#@!]+){1,6}").fullmatch(line)
    if not span or not is_one_value or values.is_prose(line):
        span, slot = slot.match(r"[^\s\"'`]*[^\s\"'`,.;:)]", position), slot.unsure()
    if span and not _is_variable(slot, slot.source.text[span[0] : span[1]], span[1]):
        yield from slot.hide(span)
    else:
        yield from expression(slot, position)


def _is_variable(slot: Slot, word: str, end: int) -> bool:
    """Whether an unquoted word reads as code, in a place that might hold code."""
    if slot.region.syntax == "shell":
        is_name = pattern(r"\$[A-Za-z_]+\d?").fullmatch(word)
        return is_name is not None or word.startswith(("$(", "$$"))
    if slot.region.syntax != "text":
        return False
    if pattern(
        r"[(\[{]|(?:await|new|lambda) |[A-Za-z_$](?:[A-Za-z_.:>-]*\d{0,3}|[a-z\d.]*_[\w.]*)[(\[<]"
    ).match(word):
        return True
    name = pattern(r"[&*$@:]?([A-Za-z_]\w*)((?:(?:\??\.|->|::)[A-Za-z_]\w*)*)([,;:)]*)").fullmatch(
        word
    )
    if not name:
        return False
    if slot.source.is_variable(name[1]) or name[1] in ("self", "this"):
        return True
    if pattern(r"\d\d\d|\d[a-z]+\d").search(word) or (name[2] and name[1][0].isupper()):
        return False
    is_compound = pattern(r"[a-z\d][A-Z_]|_[A-Z]").search(word) is not None
    return bool(name[2] or name[3]) or len(word) < 6 or (is_compound and mentions_a_secret(word))
