"""Taking the secrets out of an environment, and out of a file of settings."""

import re
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase

from citepack.repo.redaction import find_secrets

_SECRET_WORD = (
    r"(?:^|_)(?:[a-z0-9]*(?:tokens?|secrets?|passw(?:or)?d|passphrase|credentials?)"
    r"|(?:[a-z0-9]*(?:api|ai|access|secret|private|master)|app|license|ssh)?keys?"
    r"|(?:ssh|db|pg|store|key|admin|root|user|smtp|mail)?pass|(?<=_)(?:pwd?|sk)"
    r"|pat|auth|authorization|creds|dsn|jwt|cookie|webhook|mnemonic|extraheader)\d*(?:_|$)"
    r"|^(?:bw|op)_session|^bundle_\w+__(?:com|org|io|net|dev)$|connection_?string"
)
_NOT_A_SECRET = (
    r"^git_config_key_|pub(?:lic)?_key|(?:max|num|output|thinking)_tokens"
    r"|_(?:env|helper|providers?|store_dir|type|limit)$"
)
_SWITCH = r"(?i)|[01]|true|false|yes|no|on|off"
_ESSENTIAL = r"HOME|USER|LOGNAME|SHELL|TERM|LANG|LS_COLORS|(?:OLD)?PWD|(?:\w*_|PYTHON|MAN)?PATH"
# Without these a build would fetch from somewhere else, or git would refuse to start.
_KEPT_WITHOUT_LOGIN = r"(?i)proxy$|index|registry$|^git_config_(?:key_|value_|parameters)"
_LOGIN_IN_URL = r"(?<=://)[^\s/:@'\"]*+:[^\s/'\"]+@|(?:(?<=https://)|(?<=http://))[^\s/:@'\"]++@"
_QUOTED = r""" "(?P<double>[^"\n]*+)" | '(?P<single>[^'\n]*+)' """
# A value that a command or another variable gives isn't written there, so it stays.
_ASSIGNMENTS = (
    # A line of an INI, YAML or properties file, whose value may hold spaces
    rf"""(?mx) ^[ \t#]*+ ["']? (?://\S{{1,200}}:)? (?P<name>[\w.-]++) ["']?
        (?:[ \t]*+[=:][ \t]*+ | [ \t]++(?=["']))
        (?: {_QUOTED} | (?P<bare>[^\s"'$`(\[{{] (?:(?!;[ \t]|[ \t]\\$)[^\r\n])*+) )""",
    # In a shell command, a list of options, a query string or an inline table
    rf"""(?x) (?<![\w.$-]) (?:set(?:[ ]-\w++)++[ ](?P<fish>))? (?P<name>[\w.-]++)
        (?(fish) [ ]++ | (?:"?[ ]?=[ ]?(?=["']) | = | ":[ ]?(?=")) )
        (?: {_QUOTED} | (?P<bare>[^\s"'$`(\[{{=;&][^\s"';&)]*+) )""",
)
_OTHER_VALUES = r"""(?imx)
    <[\w.-]{0,80}(?:password|passphrase|token|secret|apikey|privateKey)> ([^<$]*+) (?=</)
  | (?:token|authorization)</name> \s*+ <value> ([^<$]*+) (?=</)
  | key="[^"]{0,80}(?:password|apikey)" \s++ value="([^"]*+)
  | ^(?:-u|(?:--)?(?:proxy-)?user) [ =]++ "? [^\s:"]++ : ([^\s"]++)  # curl's settings
  | https://[\w.-]++ (/t/[\w-]++) (?=/)  # a conda channel
"""
_SHORTEST_COPY = 12


def is_secret_name(name: str) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]", lambda _: "_", name).lower()
    return bool(re.search(_SECRET_WORD, words)) and not re.search(_NOT_A_SECRET, words)


def without_secrets(
    variables: Mapping[str, str], passed: Sequence[str] = (), also: Sequence[str] = ()
) -> dict[str, str]:
    """Remove secrets. `passed` are patterns of names to keep; `also` are more names to remove."""
    named = {
        name: value
        for name, value in variables.items()
        if name in also or (is_secret_name(name) and not re.fullmatch(_SWITCH, value))
    }
    copies = [value for value in named.values() if len(value) >= _SHORTEST_COPY and value[0] != "/"]
    kept = {}
    for name, value in variables.items():
        is_essential = re.fullmatch(_ESSENTIAL, name) and name not in named
        if is_essential or any(fnmatchcase(name, pattern) for pattern in passed):
            kept[name] = value
        elif name not in named:
            clean = blank_secrets(value)
            for copy in copies:
                clean = clean.replace(copy, "")
            if clean == value or re.search(_KEPT_WITHOUT_LOGIN, name):
                kept[name] = clean
    return kept


def blank_secrets(text: str, path: str = "") -> str:
    """`text` with each secret left empty, so that a file of settings still parses."""
    text = re.sub(_LOGIN_IN_URL, "", text)
    spans = [(secret.start, secret.end) for secret in find_secrets(text, path)]
    for match in (found for pattern in _ASSIGNMENTS for found in re.finditer(pattern, text)):
        value = match.lastgroup or 0
        is_literal = not re.fullmatch(_SWITCH, match[value]) and match[value][0] != "$"
        if is_literal and is_secret_name(match["name"]):
            spans.append(match.span(value))
    spans += [match.span(match.lastindex or 0) for match in re.finditer(_OTHER_VALUES, text)]
    pieces, done = [], 0
    for start, end in sorted(spans):
        pieces.append(text[done:start])
        done = max(done, end)
    return "".join([*pieces, text[done:]])
