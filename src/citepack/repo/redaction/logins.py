"""Finds unnamed passwords by their fixed place in a URL, a command, a statement or a call."""

import re
from collections.abc import Iterator
from functools import cache
from re import Match, Pattern
from typing import AnyStr

from citepack.repo.redaction import literals
from citepack.repo.redaction.names import is_field_name
from citepack.repo.redaction.secret import Secret, pattern
from citepack.repo.redaction.slot import Slot
from citepack.repo.redaction.source import Region, SourceText

_REACH = 600
_URL_PASSWORD = r"(?:[^\s'\"`]|(?<=\w) (?=\w++(?: \w++){0,4}@)){3,128}?"
_URL_HOST = r"[\w\[${%<][^\s@/'\"]*+(?!@)|/"
# A cue, and a pattern that starts at it. Group 1 is the password.
_IN_A_STRING = (
    (
        "://",
        rf"://(?!\[)[^\s/:'\"]{{0,64}}:(?!:|\d{{1,5}}[/?#, ])({_URL_PASSWORD})@(?={_URL_HOST})",
    ),
    ("://", r"://((?=[\w-]*\d)[\w-]{16,128}+)@"),  # a token in the user's place
    ("btoa(", r"btoa\(['\"`][\w.@-]{1,64}:([^\s'\"`]{3,128})['\"`]\)"),  # a Basic header's login
    ("sqlplus ", r"sqlplus (?:-\w+ )*\w+/([^\s'\"]{3,128})@"),
    ("jdbc:oracle:", r"jdbc:oracle:\w+:\w+/([^\s'\"]{3,128})@"),
)
_GO_DSN = r"[\w}]:([^\s'\"`]{3,128})@(?:tcp|unix)\(\Z"

_OPTIONS = r"(?:[^\n|;&]|\\\r?\n)*"
# A flag that the password follows, and the command that must come before it.
_FLAGS = {
    "-p": rf"sshpass|(?:mongo\w*|(?:docker|podman|helm registry|az|oc|cf) login)(?: {_OPTIONS})?",
    "-P": rf"(?:sqlcmd|bcp|mosquitto_\w+|zip|unzip)(?: {_OPTIONS})?",
    "-k": rf"openssl(?: {_OPTIONS})?",
    "-a": rf"redis-cli(?: {_OPTIONS})?",
    "-w": rf"ldap\w+(?: {_OPTIONS})?",
}
_MYSQL = rf"(?:mysql|mariadb|sshpass|7z)[\w-]*(?: {_OPTIONS})?"
_CURL = rf"curl(?: {_OPTIONS})?"
_FLAG = (
    r" -(?:(?P<openssl>pass(?:in|out)? pass:)|(?P<letter>[pPawk])|(?P<user>u|-user|-proxy-user)"
    r"|(?P<literal>-from-literal[= ][\w.-]+=)"
    r"|(?P<stdin>-password-stdin|-with-token|-stdin|S\b))"
)
_LISTED_FLAG = (
    r"""-(?<=["']-)(?:(?P<letter>[pPaw])["'], ?["']([^"'\n]++)|p(?P<attached>[^"'\n]++))"""
)
_LOGIN = r"""[ =]?(?:"[^:"\n]*+:([^"\n]++)|'[^:'\n]*+:([^'\n]++)|[^\s:]*+:([^\s"']++))"""
_PIPED = (
    r"(?:echo|printf) +(?:-n +|[\"']?%s(?:\\n)?[\"']? +)?(?:\"([^\"\n]+)\"|'([^'\n]+)'|([^\s|]+))"
    r" *\|[^|\n]*\Z"
)
# A command that takes its password without a flag, and what stands between them.
_COMMANDS = (
    ("htpasswd", r" +-\w*b\w* +(?:\S+ +){1,2}(?=\S+\s*?$)"),
    ("gh secret set", r" [^\n]*?(?:--body|-b)[ =]"),
    ("rabbitmqctl", r" +(?:add_user|change_password) +\S+ +"),
    ("ConvertTo-SecureString", r"(?: +-(?:String|AsPlainText|Force))* +"),
)
_IDENTIFIED = r"(?i)identified\s+(?:with\s+\S+\s+)?(?:by|as)\s+(?:password\s+)?"
_SQL_USER = r"(?i)\b(?:user|role|grant)\b[^;]*\Z"

# How a function's name ends, in lower case, by which of its arguments is the password.
_CALLS = {
    0: "hmac.new fernet secretkeyspec bcrypt.hash hashpw cookieparser",
    1: "auth login authenticate authentication authenticationtoken signin sign_in simple_bind_s"
    " credential credentials credentials.basic andpassword url.userpassword"
    " authenticationheadervalue keystore.load wifi.begin createhmac"
    " jwt.sign jwt.verify jwt.encode jwt.decode",
    2: "getconnection pdo mysqli mysqli_connect mysql_connect sequelize plainauth create_user"
    " create_superuser ftp ftp_tls keyring.set_password dbi->connect",
}
_ARGUMENT = (
    r"""(?:"[^"\n]*+"|'[^'\n]*+'|\([^()]*+\)|\{[^{}]*+\}|\[[^\[\]]*+\]|[^,()"'{}\[\]])++,\s*+"""
)


def find(source: SourceText) -> Iterator[Secret]:
    yield from _urls(source)
    yield from _flags(source)
    if source.file_type in ("po", "pot"):  # large, many, and without code
        return
    yield from _listed_flags(source)
    yield from _commands(source)
    yield from _statements(source)
    if "(" in source.text:
        yield from _calls(source)


def _occurrences(text: AnyStr, cue: AnyStr) -> Iterator[int]:
    position = text.find(cue)
    while position >= 0:
        yield position
        position = text.find(cue, position + len(cue))


def _urls(source: SourceText) -> Iterator[Secret]:
    text = source.text
    if "@" not in text and "btoa(" not in text:
        return
    slot = Slot(source, Region(0, len(text), "string"))
    for cue, login in _IN_A_STRING:
        for position in _occurrences(text, cue):
            if match := pattern(login).match(text, position, position + _REACH):
                yield from slot.hide(match.span(1))
    for match in pattern(r"@(?:tcp|unix)\(").finditer(text):
        if dsn := pattern(_GO_DSN).search(text, max(0, match.start() - 140), match.end()):
            yield from slot.hide(dsn.span(1))


def _flags(source: SourceText) -> Iterator[Secret]:
    text = source.text
    for flag in pattern(_FLAG).finditer(text):
        start, end = flag.span()
        is_attached = not text.startswith(" ", end)
        if flag["stdin"]:
            yield from _piped(source, start)
        elif flag["user"]:
            if _follows(text, start, _CURL):
                yield from _group(source, pattern(_LOGIN).match(text, end, end + _REACH))
        elif not flag["letter"] or (
            flag[0] == " -p" and is_attached and _follows(text, start, _MYSQL)
        ):
            yield from _argument(source, end)
        elif not is_attached and _follows(text, start, _FLAGS[flag[0].strip()]):
            yield from _argument(source, end + 1)


def _listed_flags(source: SourceText) -> Iterator[Secret]:
    """The same flags where a command is a list of strings."""
    text = source.text
    for flag in pattern(_LISTED_FLAG).finditer(text):
        command = pattern(r"[\"'],\s*+[\"']?").sub(
            " ", text[max(0, flag.start() - 300) : flag.start()]
        )
        lead = _MYSQL if flag["attached"] else _FLAGS.get(f"-{flag['letter']}", "")
        if _follows(command.rstrip(), len(command.rstrip()), lead):
            yield from _group(source, flag)


def _commands(source: SourceText) -> Iterator[Secret]:
    text = source.text
    for command, lead in _COMMANDS:
        for position in _occurrences(text, command):
            if match := pattern(lead).match(text, position + len(command), position + _REACH):
                yield from _argument(source, match.end())
    for position in _occurrences(text, "chpasswd"):
        for piped in _piped(source, position):  # user:password
            yield Secret(
                max(piped.start, text.find(":", piped.start, piped.end) + 1), piped.end, piped.kind
            )


def _follows(text: str, position: int, command: str) -> bool:
    return bool(pattern(rf"\b(?:{command})\Z").search(text, max(0, position - 300), position))


def _argument(source: SourceText, position: int) -> Iterator[Secret]:
    region = source.region(position - 1)
    yield from literals.argument(Slot(source, region), position)


def _piped(source: SourceText, position: int) -> Iterator[Secret]:
    return _group(source, pattern(_PIPED).search(source.text, max(0, position - 200), position))


def _group(source: SourceText, match: Match[str] | None) -> Iterator[Secret]:
    if match:
        slot = Slot(source, Region(*match.span(), "string"))
        yield from slot.hide(match.span(match.lastindex or 0))


def _statements(source: SourceText) -> Iterator[Secret]:
    text = source.text
    for position in _occurrences(source.names, b"identified "):
        match = pattern(_IDENTIFIED).match(text, position, position + _REACH)
        if match and pattern(_SQL_USER).search(text, max(0, position - 200), position):
            slot = Slot(source, source.region(position)).read_as("string")
            if source.file_type == "sql" or match[0].isupper() or slot.quoted(match.end()):
                yield from literals.argument(slot, match.end())


def _calls(source: SourceText) -> Iterator[Secret]:
    text, size = source.text, len(source.text)
    # Read backwards, every call starts with "(", and one quick pass finds them all.
    backwards = text.encode("ascii", "replace").lower()[::-1]
    for call in _reversed_calls().finditer(backwards):
        index, position = int((call.lastgroup or "_0")[1:]), size - call.start()
        if lead := pattern(rf"\s*+(?:{_ARGUMENT}){{{index}}}").match(
            text, position, position + _REACH
        ):
            slot = Slot(source, source.region(position - 1))
            span = slot.quoted(lead.end())
            argument = text[span[0] : span[1]] if span else ""
            if slot.region.syntax == "string" and argument.isalpha() and is_field_name(argument):
                continue  # a message that shows how to make the call
            # With more strings after it, `login` has some other order of arguments.
            is_login = call[0][::-1] == b"login("
            if span and not (is_login and slot.match(r"[\"'], *[\"']", span[1])):
                yield from slot.hide(span)


@cache
def _reversed_calls() -> Pattern[bytes]:
    groups = (
        f"(?P<_{index}>{'|'.join(re.escape(name[::-1]) for name in names.split())})"
        for index, names in _CALLS.items()
    )
    return re.compile(rf"\((?:{'|'.join(groups)})".encode())
