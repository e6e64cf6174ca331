"""Literals that follow a secret's name: in assignments, arguments, setters, flags and markup."""

from collections.abc import Callable, Iterator
from functools import cache
from re import Match, Pattern

from citepack.repo.redaction import literals, names
from citepack.repo.redaction.literals import Slot
from citepack.repo.redaction.names import Holds
from citepack.repo.redaction.secret import Secret, pattern
from citepack.repo.redaction.source import Region, Source

# A digit, several changes of case or a pair soon after the name.
_WORTH_READING = r"""[^\d\n]{0,100}+\d|["']? ?[=:]>? ?(?:[(\[]|["']?(?:[A-Z]*+[a-z]{1,4}+){3})"""
_LONGEST_NAME = 120
_QUOTE = r"(?:\\*+[\"'`]|&quot;)"
_TYPE = (
    r"(?:[?!]?: ?[\w&'\[\]<>.?| ]{1,40}?(?= =)|:\w{1,20}|\[\w{0,20}\]| \{ get;[\w ;]{0,20}\}"
    r"|[ \t]++(?:As \w+|(?:\[\]|\*)?(?:string|byte)|(?i:n?varchar2?\(\d+\)|text)))"
)
_LINE_START = r"[\s#;/*>+-]*+(?:\d+ ?[|:] *+)?(?:(?:export|set|ENV|ARG) +)?[\w.:/@\[\]-]*[\"'`]?"
_SETTERS = (
    r"(?i)(?:\b(?:set|put|add|get|with)(?!_?error)\w*+|define|env|fetch|config|header|property|param"
    r"|parameter|append|insert|option|entry|pair|string|varp?|default|field|fill|variable|\bof)"
    r"[(\[]\s*+(?:&[\w.]+, )?[:@]?\Z"
)
_COMMANDS = (
    r"(?:\b(?:ENV|ARG|define|setx?|setenv|config|env)|set(?: -\w+)+|\bconfig(?: --?\w+)+) +\Z"
)
_VALUE_KEY = r"(?i:(?:parameter|default)?_?value|default(?:_value)?|content|string)"


def find(source: Source) -> Iterator[Secret]:
    for start, end, held in _names(source):
        if held is Holds.MAYBE and not pattern(_WORTH_READING).match(source.text, end):
            continue  # the usual case, and much quicker to tell than to read the value
        for link, read in _links():
            if match := link.match(source.text, end, end + 400):
                # A quoted name belongs to what is around its quotes.
                region = source.region(match.end() - 1 if match["closed"] else start)
                if match["closed"] and region.start > start:
                    region = source.region(max(start - 2, 0))
                slot = Slot(source, region, source.text[start:end], held)
                yield from read(slot, start, match)


@cache
def _links() -> list[tuple[Pattern[str], "_Reader"]]:
    return [(pattern(link), read) for link, read in _LINKS]


def _names(source: Source) -> Iterator[tuple[int, int, Holds]]:
    masked, seen = source.names, set()
    for cue in names.CUES:
        position = masked.find(cue)
        while position >= 0:
            start, end = masked.rfind(b" ", 0, position) + 1, masked.find(b" ", position)
            end = len(masked) if end < 0 else end
            position = masked.find(cue, end)
            if end - start <= _LONGEST_NAME and start not in seen:
                seen.add(start)
                name = source.text[start:end].removesuffix(".equals")
                if held := names.holds(name):
                    yield start, start + len(name), held


def _assigned(slot: Slot, start: int, link: Match[str]) -> Iterator[Secret]:
    before = slot.source.line_before(start)
    operator, syntax = link["operator"], slot.region.syntax
    if before.endswith("${") or pattern(r"\$\{(?:env|ENV)[:.]\Z").search(before):
        default = r"(?:(?<=:)[-=]|(?<=[=-])|(?![?+]))(?P<value>(?:\$\{[^{}]*+\}|[^{}\n])++)\}"
        yield from slot.hide(slot.match(default, link.end()))
        return
    if operator == ":" and pattern(r"(?:\? |\bcase |://)[\"'`]?\Z").search(before):
        return  # a branch of a conditional, or a URL's user
    if pattern(r"\w[\"']?, *\Z").search(before) and _is_unpacking(slot, before, link):
        return
    if (
        operator == ":"
        and not link["closed"]
        and syntax == "code"
        and slot.match(r"\r?$", link.end())
    ):
        if slot.source.file_type.startswith("py"):
            return  # a block opens, perhaps with a docstring
    if link["type"] and syntax == "text":
        slot = slot._replace(region=slot.region._replace(syntax="code"))
    in_region = before[max(0, len(before) - (start - slot.region.start)) :]
    starts_line = pattern(_LINE_START).fullmatch(in_region.rpartition("\\n")[2]) is not None
    if operator == ":" and "#" in in_region and syntax in ("yaml", "config", "shell"):
        slot = slot._replace(region=slot.region._replace(syntax="text"))  # may be a sentence
    tight = link[0].endswith("=") and " " not in link[0]
    if syntax == "shell" and starts_line and not tight and operator != ":":
        slot = slot._replace(region=slot.region._replace(syntax="config"))  # as in a Makefile
    is_header = syntax == "string" and operator == ":" and pattern(r"\w-\w").search(slot.name)
    if starts_line and (is_header or slot.held in (Holds.AUTHORIZATION, Holds.COOKIES)):
        slot = (
            slot
            if syntax == "code"
            else slot._replace(region=slot.region._replace(syntax="config"))
        )
    yield from literals.value(slot, link.end(), starts_line=starts_line, tight=tight)


def _is_unpacking(slot: Slot, before: str, link: Match[str]) -> bool:
    """Whether this is `user, password = "a", "b"`, where the first value isn't the name's."""
    is_list = pattern(r"\s*(?:[\w.]+, *)+").fullmatch(before) is not None
    return is_list and link[0].startswith(" ") and link["operator"] in ("=", ":=")


def _unpacked(slot: Slot, start: int, link: Match[str]) -> Iterator[Secret]:
    earlier = pattern(r"\s*((?:[\w.]+, *)*)").fullmatch(slot.source.line_before(start))
    if earlier and "," in earlier[1] + link[0]:
        skipped = rf"(?:(?:\"[^\"\n]*+\"|'[^'\n]*+'|[\w.]++), *+){{{earlier[1].count(',')}}}"
        if others := slot.match(skipped, link.end()):
            yield from slot.hide(literals.quoted(slot, others[1]))


def _login_pair(slot: Slot, start: int, link: Match[str]) -> Iterator[Secret]:
    """`auth=("user", "…")`."""
    if slot.name.lower().endswith(("auth", "credentials", "creds")):
        yield from slot._replace(held=Holds.SECRET).hide(literals.quoted(slot, link.end()))


def _compared(slot: Slot, start: int, link: Match[str]) -> Iterator[Secret]:
    if slot.held is not Holds.SECRET or "typeof" in slot.source.line_before(start):
        slot = slot.unsure()
    yield from slot.hide(literals.quoted(slot, link.end()))


def _called(slot: Slot, start: int, link: Match[str]) -> Iterator[Secret]:
    """`setPassword("…")`. With more arguments, the first is often a user's name."""
    if span := literals.quoted(slot, link.end()):
        has_more = slot.match(r"[\"'`]+\s*,", span[1])
        is_setter = pattern(r"(?i)(?:^|\.)(?:set|with|make|check|hash)[^.]*$").search(slot.name)
        is_chained = "." in slot.name or slot.source.line_before(start).endswith("->")
        is_sure = is_setter or (not has_more and (is_chained or "pass" in slot.name.lower()))
        yield from (slot if is_sure else slot.unsure()).hide(span)


def _paired(slot: Slot, start: int, link: Match[str]) -> Iterator[Secret]:
    """`put("password", "…")`, but not a list of fields such as `("password", "email")`."""
    text = slot.source.text
    before = text[max(0, start - 80) : start].rstrip("\\\"'`")
    span = literals.quoted(slot, link.end())
    if not span or pattern(r"-|[A-Z_]+\Z").match(text, *span):
        return
    is_setter = pattern(_SETTERS).search(before) and not slot.name.startswith("-")
    is_pair = before.endswith(("(", "{")) and slot.match(r"[\"'`]\s*+[)}]", span[1])
    is_flag = slot.name.startswith("-") and not pattern(r"(?i)(?:argument|option)\(").search(before)
    is_sure = is_setter or is_flag or link["to"] or (is_pair and not slot.name.islower())
    yield from (slot if is_sure else slot.unsure()).hide(span)


def _defaulted(slot: Slot, start: int, link: Match[str]) -> Iterator[Secret]:
    yield from slot.hide(literals.quoted(slot, link.end()))


def _spaced(slot: Slot, start: int, link: Match[str]) -> Iterator[Secret]:
    """`--password …`, `ENV PASSWORD …`, `PASSWORD '…'`, or a line of a server's settings."""
    before, syntax = slot.source.line_before(start), slot.region.syntax
    rest = slot.source.text[link.end() : link.end() + 200].partition("\n")[0]
    if slot.name.startswith("-") and slot.name[1:2].strip():
        if syntax in ("text", "string") and not pattern(r"\w +\Z").search(before):
            slot = slot.unsure()  # a list of options, each followed by its description
        if not pattern(r"[A-Z_]+\b(?![^\s\]])|(?:and|or|to|is|for|flag|option|argument)\b").match(
            rest
        ):
            yield from literals.argument(slot, link.end())
    elif span := literals.quoted(slot, link.end()):
        is_statement = syntax not in ("text", "string") or slot.name.isupper() or not before.strip()
        is_statement |= (
            pattern(r"(?i)\b(?:user|role|login) .*\b(?:with|login|encrypted) \Z").search(before)
            is not None
        )
        if rest[0] != "`":
            yield from (slot if is_statement else slot.unsure()).hide(span)
    elif syntax != "code" and pattern(r"[^\s=:{]\S*\s*(?:#.*)?").fullmatch(rest):
        is_setting = syntax == "config" and pattern(r"[\s#]*(?:\w+_\w+ +)?").fullmatch(before)
        is_command = pattern(_COMMANDS).search(before) and (syntax != "text" or "_" in slot.name)
        if is_setting or is_command:
            yield from literals.argument(slot, link.end())


def _next_item(slot: Slot, start: int, link: Match[str]) -> Iterator[Secret]:
    """A flag and its value as two items of a YAML list."""
    if slot.name.startswith("--") and slot.region.syntax == "yaml":
        yield from literals.argument(slot, link.end())


def _element(slot: Slot, start: int, link: Match[str]) -> Iterator[Secret]:
    """`<password>…</password>` and `<entry key="password">…</entry>`."""
    before = slot.source.line_before(start)
    closing = rf"{slot.name}>"
    is_tag = (
        pattern(r"<(?:\w+:)?\Z").search(before)
        and closing in slot.source.text[link.end() : link.end() + 8_192]
    )
    entry = pattern(r"<([\w:]+) [^<>]*\b(?i:name|key)=[\"']\Z").search(before)
    if is_tag or (entry and entry[1] not in ("a", "label", "button", "data")):
        slot = slot._replace(region=Region(0, len(slot.source.text), "config"))
        content = (
            r"\s*+(?:<value>\s*+)?(?:<!\[CDATA\[(?P<data>.*?)\]\]>|(?P<text>[^<]*[^<\s])\s*+</)"
        )
        yield from slot.hide(slot.match(content, link.end()))


def _record(slot: Slot, start: int, link: Match[str]) -> Iterator[Secret]:
    """A name in one field of a record, and its value or default in another."""
    source, text = slot.source, slot.source.text
    before = source.line_before(start)
    if tag := pattern(r"<[\w:]+ [^<>]*(?i:name|key|id|type)=[\"']\Z").search(before):
        whole = slot._replace(region=Region(0, len(text), "config"))
        attributes = whole.match(r"[^<>]*+", start) or (start, start)
        field = pattern(rf"\s{_VALUE_KEY}=").search(text, start - len(tag[0]), attributes[1])
        yield from whole.hide(field and literals.quoted(whole, field.end()))
    elif pattern(r"<(?i:name|key)>\Z").search(before):
        sibling = rf"</\w+>\s*+<{_VALUE_KEY}>\s*+(?P<text>[^<]*[^<\s])"
        yield from slot.hide(slot.match(sibling, link.start()))
    elif pattern(
        r"(?i)(?:name|key)\\?[\"']? *[:=]>? *\\?[\"']?[\w/]*\Z|(?:variable|output) \"\Z"
    ).search(before):
        yield from _field(slot, link.end(), r"[})]|\n\s*+- |\n\S|\b(?i:name|key)\W{0,3}[:=]")
    elif pattern(r"(?i)(?:argument|option|param|flag)\w*\(\s*+(?:[\"']-\w[\"'], )?[\"']\Z").search(
        text, max(0, start - 60), start
    ):
        yield from _field(slot, link.end(), r"\)\s*?$")


def _nested(slot: Slot, start: int, link: Match[str]) -> Iterator[Secret]:
    """`password:` with `value:` or `default:` one level below."""
    if link[0].endswith("{"):
        yield from _field(slot, link.end(), r"[{}]")
    elif slot.region.syntax == "yaml":
        first, end = literals.indented_block(slot.source, start)
        yield from _field(slot._replace(region=Region(first, end, "yaml")), first, r":\s*?$")


def _field(slot: Slot, position: int, record_end: str) -> Iterator[Secret]:
    """The `value` or `default` field, if it comes before the record ends."""
    fields = rf"(?P<field>(?<![\w.-]){_VALUE_KEY}{_QUOTE}?[ \t]*+[:=]>?[ \t]*+)|{record_end}"
    skipped = r"""(?<=[=:] )"[^"\n]*+"|\(\w*+\)|\{\}"""
    end = min(slot.region.end, position + 600)
    for match in pattern(f"{fields}|(?P<skipped>{skipped})").finditer(
        slot.source.text, position, end
    ):
        if match["field"]:
            starts_line = not slot.source.line_before(match.start()).strip(" \t+-")
            yield from literals.value(slot, match.end(), starts_line=starts_line, tight=False)
        if not match["skipped"]:
            return


_Reader = Callable[[Slot, int, Match[str]], Iterator[Secret]]
_CLOSED = rf"(?P<closed>{_QUOTE})?"
# What may follow a name, and how to read the value after it. Every row that matches is tried.
_LINKS: tuple[tuple[str, _Reader], ...] = (
    (
        rf"{_CLOSED}(?:\]|\*\*)?(?P<type>{_TYPE})?[ \t]*+"
        r"(?P<operator>:=|=>|\?=|\|\|=|<-|=(?![=~])|:(?!:))(?:\*\* )?[ \t]*+",
        _assigned,
    ),
    (rf"{_CLOSED}(?:, *[\w.]+)* :?= \(?", _unpacked),
    (rf"{_CLOSED}[\])]?(?: *+[=!]==? *+|\.equals\()", _compared),
    (rf"{_CLOSED} ?[=:]>? ?[(\[]\s*+(?:\"[^\"\n]*+\"|'[^'\n]*+'|[\w.]++),\s*+", _login_pair),
    (rf"{_CLOSED}\(\s*+", _called),
    (rf"{_CLOSED}(?:,\s*+|(?P<to> (?:to|->) ))(?=[@bL]?{_QUOTE})", _paired),
    (rf"(?:{_CLOSED}[\])]{{1,2}})?\s*+{literals.FALLBACK}\s*+", _defaulted),
    (rf"{_CLOSED}[ \t]++(?:\\\r?\n\s*+)?(?=[^\s=])", _spaced),
    (rf"{_CLOSED}\r?\n *+- ", _next_item),
    (rf"{_CLOSED}(?: [^<>]*+)?>", _element),
    (rf"{_CLOSED}(?:(?<=[\"';])|(?=[,<\r\n]))", _record),
    (rf"{_CLOSED} ?(?::|=>?)[ \t]*+(?:\{{|\r?$)", _nested),
)
