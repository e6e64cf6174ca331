"""Finds literals after a secret's name: in assignments, arguments, setters, flags and markup.

`_LINKS`, at the end, lists what may follow a name. Each of its readers gets the name's offset
and the match.
"""

from collections.abc import Callable, Iterator
from functools import cache
from re import Match, Pattern

from citepack.repo.redaction import expressions, literals, names, records
from citepack.repo.redaction.names import NameKind
from citepack.repo.redaction.secret import Secret, pattern
from citepack.repo.redaction.slot import Slot
from citepack.repo.redaction.source import Region, SourceText
from citepack.repo.redaction.values import is_prose

_Reader = Callable[[Slot, int, Match[str]], Iterator[Secret]]

_LONGEST_NAME = 120
_QUOTE = r"(?:\\*+[\"'`]|&quot;)"
_CLOSED = rf"(?P<closed>{_QUOTE})?"
_SIMPLE_VALUE = r"""(?:"[^"\n]*+"|'[^'\n]*+'|[\w.]++)"""
_TYPE = (
    r"(?:[?!]?: ?[\w&'\[\]<>.?| ]{1,40}?(?= =)|:\w{1,20}|\[\w{0,20}\]| \{ get;[\w ;]{0,20}\}"
    r"|[ \t]++(?:As \w+|(?:\[\]|\*)?(?:string|byte)|(?i:n?varchar2?\(\d+\)|text)))"
)
_LONG_TYPE = r"\??: ?(?:[\w&.?| *]|\[[^\n]*?\]++|<[^\n=]*>)++=(?![=>])"
_FIELD_DEFAULT = (
    r"[ \t]++\w++[ \t]++`[^`\n]*?[dD]efault:"  # a Go field's tag
    r"|(?i: \w++(?:\(\d+\))?(?: not null)? default | for \S+ = )"
)
# Most names are only mentioned. Ruling those out first is what keeps the scan fast.
_MENTION = (
    r"[,;]\r?\n\s*+[^\s\"'@v-]|, \w++[,)]| [a-z]++ [a-z]++ [a-z]"
    r"|\((?!\s*+\w?[\"'`@]|[\w.]{1,40}+\([\"'])"
)
# From a name to the literal that its function, getter or block gives at once.
_RETURNS = (
    r"(?:\((?:&?self|cls)?\)(?:(?::| ->)? [\w&'?]++(?: str)?)?\s*+(?:[:{]\s*+return |\{|=>?)"
    r"| ?[=:] ?(?:lambda:|\(\) =>)|(?:: \w++)?\s++get\(\) =|: String \{|\) \{(?= [\"'])"
    r"|(?:: \w++)? by \w++ \{|, set\w++\] =)\s*+"
)
# From a field's selector to what a browser test types into it.
_TYPED = (
    r"[\"'`\]]{1,4}+(?:, ?\{[^{}\n]*+\})?\)\s*+"
    r"\.(?:fill|type|send_?[kK]eys|SendKeys|setValue|pressSequentially)\(\s*+"
)
_LOOKS_MIXED = r"""[^\d\n]{0,100}+\d|["']? ?[=:]>? ?(?:[(\[\n]|["']?(?:[A-Z]*+[a-z]{1,4}+){3})"""
# What may precede a name that opens a line: a marker, a line number, a keyword, a key's path.
_LINE_START = (
    r"[\s\ufeff#;/*>+-]*+(?:(?:[\w./-]++:)?\d++ ?[|:][ -]*+)?(?:(?:export|set|ENV|ARG) ++)?"
    r"[\w.:/@\[\]-]*+[\"'`]?"
)
_SETTERS = (
    r"(?i)(?:(?:\b(?:set|put|add|get|with)(?!_?error)\w*+|define|env|fetch|config|header|property"
    r"|param|parameter|append|insert|option|entry|pair|string|varp?|default|field|fill|type|pop"
    r"|variable)[(\[]\s*+(?:&[\w.]+, )?"
    rf"|(?:map\.of|mapof|hash-map)\((?:\s*+{_SIMPLE_VALUE},\s*+{_SIMPLE_VALUE},)*+\s*+"
    r"|(?:[gs]etattr|setopt)\([\w.$]++, |\.get\([\"']\w++[\"'], "
    r"|fill_in |\b(?:strn?cpy|strlcpy)\()[:@]?\Z"
)
_SETTING_COMMANDS = (
    r"(?:\b(?:ENV|ARG|define|setx?|setenv|config|env)|set(?: -\w+)+|\bconfig(?: --?\w+)+)"
    r" +(?://\S*:)?\Z"
)
_SQL_USER = r"(?i)\b(?:create|alter) (?:user|role|login) "


def find(source: SourceText) -> Iterator[Secret]:
    hidden = Secret(0, 0, "")
    for start, end, kind in sorted(_secret_names(source)):
        if hidden.start <= start < hidden.end:
            continue
        for link, read in _compiled_links():
            if (read is not _flag or source.text[start] == "-") and (
                match := link.match(source.text, end, end + 400)
            ):
                region = source.region(start)
                if match["closed"] and region.end < match.end("closed"):
                    region = source.region(region.start - 1)  # what is around the quoted name
                slot = Slot(source, region, source.text[start:end], kind)
                if found := list(read(slot, start, match)):
                    hidden = found[-1]
                    yield from found


def _secret_names(source: SourceText) -> Iterator[tuple[int, int, NameKind]]:
    text, masked, seen = source.text, source.names, set()
    is_mention, looks_mixed = pattern(_MENTION).match, pattern(_LOOKS_MIXED).match
    returns = pattern(_RETURNS).match
    for cue in names.CUES:
        position = masked.find(cue)
        while position >= 0:
            start, end = masked.rfind(b" ", 0, position) + 1, masked.find(b" ", position)
            position = masked.find(cue, end)
            if end - start > _LONGEST_NAME or start in seen:
                continue
            is_getter = returns(text, end, end + 200)
            if is_mention(text, end) and text[start] != "-" and not is_getter:
                continue
            seen.add(start)
            name = text[start:end].removesuffix(".equals")
            kind = names.kind_of(pattern(r"^_*get_?").sub("", name) if is_getter else name)
            if kind and (kind is not NameKind.MAYBE or looks_mixed(text, end)):
                yield start, start + len(name), kind


def _assigned(slot: Slot, start: int, link: Match[str]) -> Iterator[Secret]:
    before = slot.source.line_before(start)
    if pattern(r"\$\{(?:(?:env|ENV)[:.])?\Z").search(before[-6:]):
        default = r"(?:(?<=:)[-=]|(?<=[=-])|(?![?+]))(?P<value>(?:\$\{[^{}]*+\}|[^{}\n])++)\}"
        # In `${password:abc=}`, what reads as a type is the start of the default.
        position = link.start("type") + 1 if (link["type"] or "")[:1] == ":" else link.end()
        quoted = slot.quoted(slot.skip("[-=]", position))
        yield from slot.hide(quoted or slot.match(default, position))
    elif not _is_no_assignment(slot, before, link):
        before = before[max(0, len(before) - (start - slot.region.start)) :].rpartition("\\n")[2]
        starts_line = pattern(_LINE_START).fullmatch(before) is not None
        tight = link[0].endswith("=") and " " not in link[0]
        if link["closed"] == "`" and not slot.quoted(link.end()):
            slot = slot.unsure()  # a manual's list of settings, each with its description
        slot = _with_syntax_of_line(slot, before, link, starts_line=starts_line, tight=tight)
        yield from literals.value(slot, link.end(), starts_line=starts_line, tight=tight)


def _is_no_assignment(slot: Slot, before: str, link: Match[str]) -> bool:
    if link["type"] and pattern(r"(?i): ?(?:bool|float)").match(link["type"]):
        return True
    if link[0].startswith("`]"):
        return True  # a link's label in Markdown
    if link["operator"] != ":":
        # In `user, password = "a", "b"`, the first value isn't this name's.
        is_list = before.endswith(", ") and pattern(r"\s*+(?:[\w.]++, ?)++").fullmatch(before)
        return bool(
            is_list and slot.match(rf"{_SIMPLE_VALUE}, ?{_SIMPLE_VALUE}(?! ?=)", link.end())
        )
    if before.endswith(":") and link[0] == ":" and slot.region.syntax == "string":
        return True  # one part of a name such as `user:password:changed`
    if pattern(r"(?:\? |\bcase |://)[\"'`]?\Z").search(before[-8:]):
        return True  # a branch of a conditional, or a URL's user
    is_python = slot.region.syntax == "code" and slot.source.file_type.startswith("py")
    return is_python and not link["closed"] and bool(slot.match(r"\r?$", link.end()))


def _with_syntax_of_line(
    slot: Slot, before: str, link: Match[str], *, starts_line: bool, tight: bool
) -> Slot:
    syntax, is_colon = slot.region.syntax, link["operator"] == ":"
    if syntax == "code" or (syntax == "text" and link["type"]):
        return slot.read_as("code")
    if is_colon and "#" in before:
        return slot.read_as("text")  # a comment may be a sentence
    is_header = syntax == "string" and is_colon and "-" in slot.name
    is_make_variable = syntax == "shell" and not tight and not is_colon
    if starts_line and (is_header or is_make_variable or slot.kind in names.HEADERS):
        return slot.read_as("config")  # the value is the rest of the line
    return slot


def _in_code(slot: Slot, start: int, link: Match[str]) -> Iterator[Secret]:
    """After a type too long for `_assigned`, or a default in a column's or a field's definition."""
    if slot.region.syntax == "code" and "bool" not in link[0]:
        yield from expressions.read(slot, link.end())


def _returned_or_typed(slot: Slot, start: int, link: Match[str]) -> Iterator[Secret]:
    """What a getter returns, or what a browser test types into a field."""
    if slot.source.region(link.end() - 1).syntax != "code":
        return
    slot = slot._replace(region=Region(0, len(slot.source.text), "code"))
    position = slot.skip(expressions.WRAPPERS, link.end())
    if slot.quoted(position):
        yield from expressions.read(slot.sure_if(slot.kind is NameKind.SECRET), position)


def _unpacked(slot: Slot, start: int, link: Match[str]) -> Iterator[Secret]:
    """`user, password = "a", "…"`."""
    earlier = pattern(r"\s*+(?:var |const |local )?((?:[\w.]++, ?)*+)").fullmatch(
        slot.source.line_before(start)
    )
    if earlier and "," in earlier[1] + link[0]:
        position = link.end()
        for _ in range(earlier[1].count(",")):
            position = slot.skip(rf"{_SIMPLE_VALUE}, *+", position)
        yield from slot.hide_quoted(position)


def _login_pair(slot: Slot, start: int, link: Match[str]) -> Iterator[Secret]:
    """`auth=("user", "…")`."""
    span = slot.quoted(link.end())
    if span and slot.name.lower().endswith(("auth", "credentials", "creds")):
        is_a_list = slot.match(r"[\"'], *[\"'](?!basic|digest|ntlm)", span[1])
        yield from slot._replace(kind=NameKind.SECRET).sure_if(not is_a_list).hide(span)


def _compared(slot: Slot, start: int, link: Match[str]) -> Iterator[Secret]:
    return slot.sure_if(slot.kind is NameKind.SECRET).hide_quoted(link.end())


def _membership_test(slot: Slot, start: int, link: Match[str]) -> Iterator[Secret]:
    """`password in ("…", "…")`."""
    if not link["closed"]:
        yield from expressions.items(slot.sure_if(slot.kind is NameKind.SECRET), link.end())


def _dollar_quoted(slot: Slot, start: int, link: Match[str]) -> Iterator[Secret]:
    """PostgreSQL's `PASSWORD $$…$$`."""
    return slot.hide(link.span("value"))


def _compared_to(slot: Slot, start: int, link: Match[str]) -> Iterator[Secret]:
    """`"…".equals(password)`, or `"…" == password`."""
    literal = pattern(r"""["']([^"'\n]*+)["'](?:\.equals\(| ?[=!]==? ?\$?)\Z""").search(
        slot.source.text, max(0, start - 200), start
    )
    return slot.sure_if(slot.kind is NameKind.SECRET).hide(literal and literal.span(1))


def _called(slot: Slot, start: int, link: Match[str]) -> Iterator[Secret]:
    """`setPassword("…")`. With more arguments, the first is often a user's name."""
    if span := slot.quoted(slot.skip(expressions.WRAPPERS, link.end())):
        is_alone = not slot.match(r"[\"'`]++\s*+[,:=]", span[1])
        is_setter = pattern(r"(?i)(?:^|\.)(?:set|with|make|check|hash)[^.]*$").search(slot.name)
        is_method = "." in slot.name or slot.source.text.endswith(("->", "string "), 0, start)
        has_more_strings = slot.match(r"[\"'], [\"']", span[1])
        is_sure = (is_setter and not has_more_strings) or (
            is_alone and (is_method or "pass" in slot.name.lower())
        )
        yield from slot.sure_if(is_sure).hide(span)


def _paired(slot: Slot, start: int, link: Match[str]) -> Iterator[Secret]:
    """`put("password", "…")`, but not a list of fields such as `("password", "email")`."""
    text, span = slot.source.text, slot.quoted(link.end())
    if not span or pattern(r"--?[a-z-]+\Z").match(text, *span):
        return
    before = text[max(0, start - 160) : start].rstrip("\\\"'`#")
    if slot.name.startswith("-"):
        is_sure = not pattern(r"(?i)(?:argument|option)\(\s*+\Z").search(before)  # its help text
    else:
        is_header = "-" in slot.name or slot.kind in names.HEADERS or slot.source.file_type == "sql"
        is_tuple = before.endswith("{") or (
            before.endswith("(") and link["closed"] and (is_header or not slot.name.islower())
        )
        is_pair = is_tuple and slot.match(r"[\"'`]\s*+[)}]", span[1])
        is_key = link["closed"] or slot.name[-4:].isupper() or before.endswith(("cpy(", ":"))
        is_entry = link["to"] and link["closed"] and slot.region.syntax == "code"
        is_sure = bool(is_entry or is_pair or (is_key and pattern(_SETTERS).search(before)))
    yield from slot.sure_if(is_sure).hide(span)


def _defaulted(slot: Slot, start: int, link: Match[str]) -> Iterator[Secret]:
    """`env.PASSWORD || "…"`."""
    return slot.hide_quoted(link.end())


def _flag(slot: Slot, start: int, link: Match[str]) -> Iterator[Secret]:
    """`--password …`, on one line or as two items of a YAML list."""
    if pattern(r"(?<![^\s\"'`=(])--?\w").match(slot.source.text, start):
        # In a list of options, the flag opens the line and a description follows it.
        before = slot.source.line_before(start)
        follows_a_command = before.strip() and not is_prose(" ".join(before.split()[-8:]) + " ")
        is_sure = follows_a_command or slot.region.syntax not in ("text", "string")
        prose = r"[A-Z_]++(?![^\s\]])|(?:and|or|to|is|for|flag|option|argument|with|when)\b"
        if not (slot.region.syntax != "shell" and slot.match(prose, link.end())):
            yield from literals.argument(slot.sure_if(is_sure), link.end())


def _spaced_string(slot: Slot, start: int, link: Match[str]) -> Iterator[Secret]:
    """`PASSWORD '…'` in SQL, a `#define` or a build script. In a sentence it may be anything."""
    before = slot.source.line_before(start)
    in_statement = slot.name.isupper() or not before.strip() or pattern(_SQL_USER).search(before)
    is_sure = in_statement or slot.region.syntax not in ("text", "string")
    if slot.region.syntax != "code" or not slot.match("`", link.end()):  # a Go field's tag
        yield from slot.sure_if(is_sure and not slot.match("`", link.end())).hide_quoted(link.end())


def _spaced_word(slot: Slot, start: int, link: Match[str]) -> Iterator[Secret]:
    """`ENV PASSWORD …`, or a line of a server's settings."""
    before, syntax = slot.source.line_before(start), slot.region.syntax
    is_setting = syntax == "config" and pattern(r"[\s#]*+(?:\w+_\w+ +)?").fullmatch(before)
    is_command = pattern(_SETTING_COMMANDS).search(before) and (
        syntax != "text" or "_" in slot.name
    )
    if is_setting or is_command:
        yield from literals.argument(slot, link.end())


def _in_prose(slot: Slot, start: int, link: Match[str]) -> Iterator[Secret]:
    """A sentence or a table that gives the password."""
    if slot.region.syntax == "text":
        word = slot.quoted(link.end()) or slot.match(r"[^\s(]*[^\s(.,;)](?![(\w])", link.end())
        yield from slot.unsure().hide(word)


# What may follow a name, and how to read the value after it. Every row that matches is tried.
_LINKS: tuple[tuple[str, _Reader], ...] = (
    (
        rf"{_CLOSED}(?:\]|\*\*)?(?P<type>{_TYPE})?[ \t]*+"
        r"(?P<operator>:=|=>|\?=|\|\|=|<-|=(?![=~])|:(?!:))(?:\*\* )?[ \t]*+",
        _assigned,
    ),
    (rf"{_CLOSED}(?:{_LONG_TYPE}|{_FIELD_DEFAULT})", _in_code),
    (rf"(?P<closed>{_QUOTE}),\s*+(?:default|fallback)\w*+ ?[=:] ?", _defaulted),
    (rf"{_CLOSED}(?:, ?[\w.]++)*+ :?= \(?(?={_SIMPLE_VALUE},)", _unpacked),
    (rf"{_CLOSED} ?[=:]>? ?[(\[]\s*+{_SIMPLE_VALUE},\s*+", _login_pair),
    (rf"{_CLOSED}[\])]?(?: *+[=!]==? *+|\.equals\()(?=\w?{_QUOTE})", _compared),
    (rf"{_CLOSED} (?:not )?in [(\[{{]", _membership_test),
    (rf"{_CLOSED} ++(?P<tag>\$\w*+\$)(?P<value>.+?)(?P=tag)", _dollar_quoted),
    (rf"{_CLOSED}: (?=[A-Z])", records.attribute_default),
    (rf"{_CLOSED}(?=\)[ );]|:\r?$| (?:\{{|&&|\|\||and |or ))", _compared_to),
    (rf"{_CLOSED}[({{]\s*+(?=[\w@]?{_QUOTE}|[\w.]++\()", _called),
    (rf"{_CLOSED}(?:{_RETURNS}|{_TYPED})", _returned_or_typed),
    (rf"{_CLOSED}(?:,\s*+(?:with: )?|(?P<to> (?:to|->) ))(?=[@bL]?{_QUOTE})", _paired),
    (rf"(?:{_CLOSED}[\])]{{1,2}})?\s*+{expressions.FALLBACK}\s*+(?=\w?{_QUOTE})", _defaulted),
    (rf"{_CLOSED}(?:[ \t]++(?:\\\r?\n\s*+)?|\r?\n *+- )(?=[^\s=])", _flag),
    (rf"{_CLOSED}[ \t]++(?=[NE@]?{_QUOTE})", _spaced_string),
    (rf"{_CLOSED}[ \t]++(?=[^\s=:{{\"']\S*+[ \t\r]*+(?:#.*)?$)", _spaced_word),
    (rf"{_CLOSED}(?: is:? | ++\| ++)(?=\S*\d)", _in_prose),
    (rf"{_CLOSED}(?: [^<>]*+)?>", records.element),
    (rf"{_CLOSED}(?:(?<=[\"';])|(?=[,<}}\r\n]|\Z))", records.named),
    (rf"{_CLOSED} ?(?::|=>?)[ \t]*+(?:\{{|\r?$)", records.nested),
)


@cache
def _compiled_links() -> list[tuple[Pattern[str], _Reader]]:
    return [(pattern(link), read) for link, read in _LINKS]
