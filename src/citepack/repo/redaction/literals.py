"""Reads the value at an offset, quoted or not, according to the surrounding syntax."""

from collections.abc import Iterator

from citepack.repo.redaction import expressions, values
from citepack.repo.redaction.names import is_plural, mentions_a_secret
from citepack.repo.redaction.secret import Secret, pattern
from citepack.repo.redaction.slot import Slot

_LINE = r"\S(?:[^\r\n]*\S)?"
_LINE_END = r"[ \t\r]{0,80}$"
_SHELL_WORD = (
    r"(?:\$\([^()\n]*+\)|\$?\{\{[^{}\n]*+\}\}|\$\{[^{}\n]*+\}|<[\w -]++>|\\[^\nnr]|[^\s\"'`;\\])++"
)
_WORD_WITH_SEMICOLONS = rf"{_SHELL_WORD}(?:;++{_SHELL_WORD})*+"
_HEREDOC = r"<<[-~<]?[\"']?(\w++).{0,80}+\n(?P<body>(?:(?![ \t]*+\1\b|.*<<).*+\n)*+)"
_WHOLE_STRING = r"(?P<value>.+?)(?=[;&] ?[A-Za-z][\w .-]{0,40}=|;?\Z| \w+=|\\n)"
_IN_FLOW_MAPPING = r"(?P<value>(?:\$?\{++[^{}\n]*+\}++|[^,{}\n])+?) ?(?:[,}]|\r?$)"
_CALL = r"[(\[{]|(?:await|new|lambda) |[A-Za-z_$](?:[A-Za-z_.:>-]*\d{0,3}|[a-z\d.]*_[\w.]*)[(\[<]"
_DOTTED_NAME = r"[&*$@:]?([A-Za-z_]\w*+)((?:(?:\??\.|->|::)[A-Za-z_]\w*+)*+)([,;:)]*)"


def argument(slot: Slot, position: int) -> Iterator[Secret]:
    """Find the secret in a command-line argument."""
    if span := slot.quoted(position):
        yield from slot.hide(span)
    elif slot.region.syntax != "code" and (span := slot.match(_word_in(slot), position)):
        word = slot.source.text[span[0] : span[1]]
        is_other = pattern(r"--?[A-Za-z]|[<>|&#\[(]|(?:id|type|source|src)=").match(word)
        if not is_other and not _is_variable(slot, word):
            yield from slot.hide(span)


def _word_in(slot: Slot) -> str:
    """The pattern for a word. In settings, a semicolon inside one doesn't end a command."""
    is_setting = slot.region.syntax in ("config", "yaml") or slot.source.file_type == "dockerfile"
    return _WORD_WITH_SEMICOLONS if is_setting else _SHELL_WORD


def value(slot: Slot, position: int, *, starts_line: bool, tight: bool = False) -> Iterator[Secret]:
    """Find secrets in the value after a name's `=` or `:`. `tight` is `name=value`, unspaced."""
    syntax = slot.region.syntax
    if syntax == "yaml":
        position = slot.skip(r"(?:(?:&[\w-]++|!!\w++) ++)++", position)
    if heredoc := slot.match_all(_HEREDOC, position):
        yield from slot.hide(heredoc)
    elif syntax == "code" or (syntax == "text" and slot.match(r"[\[(]|\w?[\"'`]", position)):
        yield from expressions.read(slot, position)
    elif slot.match(r"[\"'`]|\\+[\"']|&quot;|N'", position) and (span := slot.quoted(position)):
        ends_there = slot.match(r"[\"'`]*+(?:[\s,;&)}\]/>\\]|\Z)", span[1])
        if syntax != "shell" or slot.source.text[position] != "`":
            yield from slot.hide(span if ends_there else slot.match(r"\S+", position))
    elif is_plural(slot.name) and (items := slot.match_all(r"\[(?P<items>[^\[\]]*+)\]", position)):
        for item in pattern(r"[^\s,\"']+").finditer(slot.source.text, *items):
            yield from slot.hide(item.span())
    else:
        yield from _unquoted(slot, position, starts_line=starts_line, tight=tight)


def _unquoted(slot: Slot, position: int, *, starts_line: bool, tight: bool) -> Iterator[Secret]:
    syntax = slot.region.syntax
    if syntax == "yaml" and starts_line:
        return _yaml_value(slot, position)
    if syntax == "config" and starts_line:
        return _config_value(slot, position)
    if syntax == "string" and starts_line and tight:
        return slot.hide(slot.match(_WHOLE_STRING, position))
    if tight:
        return _inline_value(slot, position)
    if syntax == "yaml" and pattern(r"\{[^{]*+\Z").search(slot.source.line_before(position)):
        return slot.hide(slot.match(_IN_FLOW_MAPPING, position))
    return _text_value(slot.sure_if(starts_line), position)


def _yaml_value(slot: Slot, position: int) -> Iterator[Secret]:
    text = slot.source.text
    start, end = slot.source.indented_block(position)
    end = min(end, slot.region.end)
    has_keys = pattern(r":(?:\s|\Z)|^\s*+#").search(text, start, min(end, start + 300))
    below = (line.span() for line in pattern(_LINE).finditer(text, start, end))
    if slot.match(r"[|>][+\d-]{0,2}[ \t\r]*+(?:#.*)?$", position):
        yield from (secret for line in below for secret in slot.hide(line))
    elif slot.match(r"[ \t\r]*+(?:# .*)?$", position):
        for first, last in () if has_keys else below:
            item = slot.skip(r"- +", first)
            if item == first or is_plural(slot.name):
                yield from slot.hide(slot.quoted(item) or (item, last))
    elif wrapped := slot.match(r"([\"'])(?P<value>[^\"']*+)\1", position):
        yield from slot.hide(wrapped)
    elif not _is_yaml_syntax(slot, position):
        found = [
            *slot.hide(slot.match_all(rf"(?P<value>\S.*?)(?: {{1,80}}#|{_LINE_END})", position))
        ]
        yield from found
        if found and not has_keys and pattern(r"\n *+[^\s-]").match(text, start):
            yield Secret(start, end, "credential")  # the value goes on below


def _is_yaml_syntax(slot: Slot, position: int) -> bool:
    """Whether an alias, a tag or a collection stands here."""
    if alias := slot.match(r"\*(?P<alias>[\w-]++)\s*?$", position):
        return slot.source.text[alias[0] : alias[1]] in slot.source.yaml_anchors
    return bool(slot.match(r"![A-Za-z:]+ |\{ ?[\w\"']+:|\[.*\]\s*?$", position))


def _config_value(slot: Slot, position: int) -> Iterator[Secret]:
    if not slot.match(r"\{ ?[\w\"']+ ?=|\[.*\]\s*?$", position):  # a table or a list
        line = rf"(?P<value>\S(?:\\\r?\n|.)*?)(?: {{1,80}}[#;] |{_LINE_END})"
        yield from slot.hide(slot.match_all(line, position))


def _inline_value(slot: Slot, position: int) -> Iterator[Secret]:
    """`name=value` in a command, a URL or a connection string."""
    text, before = slot.source.text, slot.source.line_before(position)
    if pattern(r"=[^;=]*+; ?[\w ]++=\Z").search(before) and slot.region.syntax != "shell":
        yield from slot.hide(slot.match(r"(?:(?!</)[^;\"\r\n])*(?!</)[^\s;\"]", position))
        return
    is_batch = slot.source.file_type in ("bat", "cmd")  # there, a semicolon ends no command
    word = _WORD_WITH_SEMICOLONS if is_batch else _SHELL_WORD
    start, end = slot.match(word, position) or (position, position)
    is_listed = pattern(r"(?:,|--set )[\w.]++=\Z").search(before)
    if is_listed and (comma := pattern(r",[\w.]++=").search(text, start, end)):
        end = comma.start()
    if later := pattern(r"&(?:amp\Z|[\w.-]++=)|</\w|\)\]|\)?,\Z").search(text, start, end):
        end = later.start()
    if text.endswith(("}", ")"), start, end) and not pattern(r"[({]").search(text, start, end):
        end -= 1
    is_sql = pattern(r"\b(?:SET|WHERE|AND|ON) [\w.]+=\Z").search(before)
    if is_sql and slot.region.syntax == "string":
        return  # a literal would be quoted
    if not _is_variable(slot, text[start:end]):
        yield from slot.hide((start, end))
    elif slot.region.syntax == "text":
        yield from expressions.read(slot, position)


def _text_value(slot: Slot, position: int) -> Iterator[Secret]:
    """After `name: ` or `name = ` where code, settings and sentences are all possible."""
    text = slot.source.text
    span = slot.match(rf"(?P<value>\S.*?)(?: #| //|\\n|{_LINE_END})", position)
    line = text[span[0] : span[1]] if span else ""
    is_phrase = pattern(
        r"(?![A-Z][a-z]+ [a-z]+\b|.*\b[A-Z]{3}\b)[^\s,;=|<>{}]+(?: [^\s,;=|<>{}()]+){1,6}"
    )
    if " " in line and (values.is_prose(line) or not is_phrase.fullmatch(line)):
        span, slot = slot.match(r"[^\s\"'`]*[^\s\"'`,.;:)]", position), slot.unsure()
    if span and not _is_variable(slot, text[span[0] : span[1]]):
        return slot.hide(span)
    return expressions.read(slot, position)


def _is_variable(slot: Slot, word: str) -> bool:
    """Whether an unquoted word reads as code, in a place that might hold code."""
    if slot.region.syntax == "shell":
        return pattern(r"\$[A-Za-z_]+\d?\Z|\$[($]").match(word) is not None
    if slot.region.syntax != "text":
        return False
    if not word or pattern(_CALL).match(word):
        return True
    if not (name := pattern(_DOTTED_NAME).fullmatch(word)):
        return False
    first, attributes, punctuation = name.groups()
    if pattern(r"\d\d\d|\d[a-z]+\d").search(word) or (attributes and first[0].isupper()):
        return False
    is_compound = pattern(r"[a-z\d][A-Z_]|_[A-Z]").search(word) and mentions_a_secret(word)
    looks_like_code = attributes or punctuation or len(word) < 6 or is_compound
    return bool(looks_like_code) or slot.source.is_variable(first)
