"""Finds secrets in records that have the name in one field and the value in another.

Among them are a container's `env` entries, XML properties, Terraform variables and the options
of a command-line parser. Each reader gets the name's offset and the match that follows the name.
"""

from collections.abc import Iterator
from re import Match

from citepack.repo.redaction import literals
from citepack.repo.redaction.names import is_plural
from citepack.repo.redaction.secret import Secret, pattern
from citepack.repo.redaction.slot import Slot
from citepack.repo.redaction.source import Region

_LONGEST_ELEMENT = 16_384
_VALUE_KEY = r"(?i:(?:parameter|default)?_?value|default|content|string)"
_NAME_KEY = r"(?i)(?:name|key)\\?[\"']? *+[:=]>? *+\\?[\"']?[\w/]*+\Z"
_DECLARATION = (
    r"(?:variable|output) \"\Z|(?i:argument|option|param|flag)\w*+\(\s*+(?:[\"']-\w[\"'], )?[\"']\Z"
)
_FIELDS = (
    rf"(?P<value>(?<![\w.-]){_VALUE_KEY}(?:\\*+[\"'])?[ \t]*+[:=]>?[ \t]*+)"
    r"""|(?<=[=:] )"[^"\n]*+"|(?P<opens>[({])|(?P<closes>[)}])"""
    r"|(?P<next>\n[ \t]*+- |\n[^\s{]|\b(?i:name|key)\W{0,3}[:=])"
)
_RECORD_START = r"(?:\{|- )(?!.*\n *- )[^{}]*+\Z|- (?=value: .*+\n.*+\Z)(?!.*\n *- )"
_OWNER_KEY = r"^[ \t]++(?!\w*(?i:name|file|path|type|driver|provider|description)\b)[\w.-]++: ++"
_CONTENT = r"\s*+(?:<value>\s*+)?(?:<!\[CDATA\[(?P<data>.*?)\]\]>|(?P<text>[^<]*[^<\s])\s*+</)"


def element(slot: Slot, start: int, link: Match[str]) -> Iterator[Secret]:
    """`<password>…</password>` and `<entry key="password">…</entry>`."""
    text, before = slot.source.text, slot.source.line_before(start)
    is_closed = text.find(f"{slot.name}>", link.end(), link.end() + _LONGEST_ELEMENT) >= 0
    is_tag = is_closed and pattern(r"<(?:\w+:)?\Z").search(before)
    entry = pattern(r"<([\w:]+) [^<>]*\b(?i:name|key)=[\"']\Z").search(before)
    if is_tag or (entry and entry[1] not in ("a", "label", "button", "data")):
        slot = _in_markup(slot)
        yield from slot.hide(slot.match_all(_CONTENT, link.end(), _LONGEST_ELEMENT))


def named(slot: Slot, start: int, link: Match[str]) -> Iterator[Secret]:
    """The name is itself the value of a field such as `name` or `key`."""
    text = slot.source.text
    before = text[max(0, start - 200) : start]
    if tag := pattern(r"<[\w:]++\s[^<>]*(?i:name|key|id|type)=[\"']\Z").search(before):
        slot = _in_markup(slot)
        end = slot.skip(r"[^<>]*+", start)
        if field := pattern(rf"\s{_VALUE_KEY}=").search(text, start - len(tag[0]), end):
            yield from slot.hide_quoted(field.end())
    elif pattern(r"<(?:\w+-)?(?i:name|key)>\Z").search(before[-20:]):
        sibling = rf"</[\w-]+>\s*+<(?:\w+-)?{_VALUE_KEY}>\s*+(?P<text>[^<]*[^<\s])"
        yield from slot.hide(slot.match_all(sibling, link.start(), _LONGEST_ELEMENT))
    elif key := pattern(_NAME_KEY).search(before[-80:]):
        yield from _value_field(slot, link.end())
        if opening := pattern(_RECORD_START).search(before[: -len(key[0])]):
            first = start - len(before) + opening.start() + 1
            if "- " not in opening[0][1:]:
                yield from _value_field(slot, first, end=start - len(key[0]))
    elif pattern(_DECLARATION).search(before[-60:]):
        yield from _value_field(slot, slot.skip(r" *+\{", link.end()))


def nested(slot: Slot, start: int, link: Match[str]) -> Iterator[Secret]:
    """`password:` with `value:` or `default:` below it, or `passwords:` with their owners."""
    if link[0].endswith("{"):
        yield from _value_field(slot, link.end())
    elif slot.region.syntax == "yaml":
        first, end = slot.source.indented_block(start)
        deeper = pattern(r":[ \t\r]*+$").search(slot.source.text, first, min(end, first + 600))
        end = deeper.end() if deeper else end
        yield from _value_field(slot, first, end=end)
        if is_plural(slot.name):
            for key in pattern(_OWNER_KEY).finditer(slot.source.text, first, end):
                yield from literals.value(slot, key.end(), starts_line=True)


def attribute_default(slot: Slot, start: int, link: Match[str]) -> Iterator[Secret]:
    """A Rust field below `#[arg(default_value = "…")]`."""
    above = r'\bdefault_value = "([^"\n]*+)"[^\]]*+\]\s*+(?:pub\S*+ )?\Z'
    default = pattern(above).search(slot.source.text, max(0, start - 300), start)
    return slot.hide(default and default.span(1))


def _in_markup(slot: Slot) -> Slot:
    return slot._replace(region=Region(0, len(slot.source.text), "config"))


def _value_field(slot: Slot, position: int, end: int | None = None) -> Iterator[Secret]:
    """The `value` or `default` field, if it comes before the record ends."""
    end = min(slot.region.end if end is None else end, position + 1_000)
    depth = 0
    for mark in pattern(_FIELDS).finditer(slot.source.text, position, end):
        depth += bool(mark["opens"]) - bool(mark["closes"])
        if depth < 0 or (depth == 0 and mark["next"]):
            return
        if depth == 0 and mark["value"]:
            starts_line = not slot.source.line_before(mark.start()).strip(" \t+-")
            yield from literals.value(slot, mark.end(), starts_line=starts_line)
            return
