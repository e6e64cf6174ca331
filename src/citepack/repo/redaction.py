"""Finding secrets in text and replacing them, line for line, with `<redacted>`."""

import re
from collections.abc import Iterator
from functools import cache

from msgspec import Struct

from citepack.repo.credentials import is_env_template

REDACTED = "<redacted>"

# Each pattern runs only on text that holds one of its cues. Most files hold none, and looking
# for a literal is many times faster than a regular expression. Group 1 is the secret.
_TOKENS = (
    ("AWS access key", ("AKIA", "ASIA"), r"(A[KS]IA[0-9A-Z]{16})(?![0-9A-Z])"),
    ("GitHub token", ("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"(gh[pousr]_[A-Za-z0-9]{30,})"),
    ("GitHub token", ("github_pat_",), r"(github_pat_\w{30,})"),
    ("GitLab token", ("glpat-",), r"(glpat-[\w-]{20,})"),
    ("Google key", ("AIza",), r"(AIza[\w-]{35})"),
    ("Google secret", ("GOCSPX-",), r"(GOCSPX-[\w-]{20,})"),
    ("Slack token", ("xox", "xapp-"), r"((?:xox[abeprs]|xapp)-\d[\w-]{10,})"),
    ("Slack webhook", ("hooks.slack.com",), r"hooks\.slack\.com/services/([\w/]{20,})"),
    ("Stripe key", ("k_live_", "k_test_"), r"([sr]k_(?:live|test)_[A-Za-z0-9]{16,})"),
    ("Stripe secret", ("whsec_",), r"(whsec_[A-Za-z0-9+/]{24,}=*)"),
    ("Discord webhook", ("webhooks/",), r"discord(?:app)?\.com/api/webhooks/\d+/([\w-]{30,})"),
    ("API key", ("sk-",), r"(?<![\w-])(sk-(?=[\w-]{0,60}[A-Z0-9]{2})[\w-]{32,})"),
    ("npm token", ("npm_",), r"(npm_[A-Za-z0-9]{36})"),
    ("PyPI token", ("pypi-AgE",), r"(pypi-AgE[\w-]{40,})"),
    ("Hugging Face token", ("hf_",), r"(?<!\w)(hf_[A-Za-z0-9]{34,})"),
    ("SendGrid key", ("SG.",), r"(SG\.[\w-]{20,24}\.[\w-]{40,})"),
    ("JSON web token", ("eyJ",), r"(?<![\w-])(eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,})"),
    ("Azure key", ("AccountKey=",), r"AccountKey=([A-Za-z0-9+/]{40,}=*)"),
    ("bearer token", ("Bearer ",), r"Bearer ((?=[\w.~+/-]{0,40}\d)[\w.~+/-]{24,}=*)"),
    ("basic credentials", ("Basic ",), r"uthorization\W{1,6}Basic ([A-Za-z0-9+/]{16,}=*)"),
)
_TOKEN_CUES = [cue for _, cues, _ in _TOKENS for cue in cues]
_LONG_RUN = b"x" * 16
_TOKEN_BYTES = bytes(
    ord("x") if chr(byte).isascii() and (chr(byte).isalnum() or chr(byte) in "_-+/") else 32
    for byte in range(256)
)
_KEY_BLOCK = r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----"
_LOGINS = (
    ("@", r"://[^\s/:@'\"]{0,64}:([^\s/@'\"]{3,128})@"),
    ("@tcp(", r"\w:([^\s/:@'\"]{6,128})@tcp\("),
    ("curl ", r" (?:-u|--user) [\"']?[\w.@-]{1,64}:([^\s'\"]{6,128})"),
)
_ASSIGNMENT = (
    r"(?i)(?:passw(?:or)?d|secret(?:[_-]?(?:access)?[_-]?key)?|token"
    r"|(?:api|access|private|auth|signing|encryption|master)[_-]?key)"
    r"[\"']?\]?(?:: ?&?\w{1,10})?[ \t]{0,20}(?::=|=>|[:=])[ \t]{0,20}"
    r"(?:[bru]?([\"'`])(?P<quoted>[^\s\"'`]{8,512})\1|(?P<bare>[\w+/=!@#%^&*~-]{8,512})"
    r"(?:[ \t]*|[ \t]+#.*)$)"
)
# What may stand before a random value: a credential's name, then quotes, a type or an operator.
_NAMES_A_CREDENTIAL = (
    r"(?i)(?:passw(?:or)?d|passphrase|(?<![a-z])pass|(?-i:Pass)|pwd|secret|token"
    r"|(?<=[\w-])key(?:_base)?)"
    r"(?:[ \t\"'`:=>,(\]|?&]|(?:\r?\n *)?\b(?:string|static|str|value|or)\b)+\Z"
)
_NAMES_NO_CREDENTIAL = (
    r"(?i)(?:cache|primary|foreign|sort|partition|object|idempotency|pub(?:lic)?|page|next|row)"
    r"[_-]?\Z"
)
_RANDOM_VALUE = r"[\w+/-]++(?:\.[\w+/-]{8,}+)*+=*+(?![(\[.]\w)"
_PLACEHOLDER = (
    r"(?i)^[$%<{/]|\{[\w.\[\]()]*(?:[!:][^{}]*)?\}|\{\{|[$#]\{|<[\w -]+>"
    r"|\.\.\.|xxx|\*\*\*|example|change.?me|your.|dummy|^pass(word)?$"
)
_HARMLESS_SETTING = (
    r"(?i)(?:\w+_)?(?:env|environment|debug|port|host|hostname|level|tz|timezone|lang|locale"
    r"|region|timeout|workers|model|provider|mode|enabled)"
)


class Secret(Struct, frozen=True):
    """Where a secret lies in a text, as offsets."""

    start: int
    end: int
    kind: str
    certain: bool = False
    """A provider's token or a private key, known by its shape. Others have only a position."""


@cache
def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.ASCII | re.MULTILINE)


def find_secrets(text: str, path: str = "") -> list[Secret]:
    """The secrets in `text`, in order. None spans a line end."""
    runs = list(_long_runs(text))
    found = [*_private_keys(text), *_tokens(text, runs), *_logins(text), *_assigned(text)]
    known = {secret.end for secret in found}
    found += (secret for secret in _random_values(text, runs) if secret.end not in known)
    return sorted(found, key=lambda secret: (secret.start, -secret.end))


def redact(text: str, path: str = "") -> str:
    """`text` with its secrets replaced. Every line keeps its number."""
    if is_env_template(path):
        text = _redact_env_values(text)
    pieces: list[str] = []
    done = 0
    for secret in find_secrets(text, path):
        if secret.start >= done:
            pieces += (text[done : secret.start], REDACTED)
        done = max(done, secret.end)
    return "".join([*pieces, text[done:]]) if pieces else text


def _long_runs(text: str) -> Iterator[tuple[int, int]]:
    """Where sixteen or more characters that a token could hold follow each other."""
    text_bytes = text.encode("ascii", "replace")  # one byte a character, so offsets agree
    runs = text_bytes.translate(_TOKEN_BYTES)
    position = runs.find(_LONG_RUN)
    while position >= 0:
        end = runs.find(b" ", position)
        end = len(runs) if end < 0 else end
        yield position, end
        position = runs.find(_LONG_RUN, end)


def _tokens(text: str, runs: list[tuple[int, int]]) -> Iterator[Secret]:
    suspects = "\n".join([text[start - 16 if start > 16 else 0 : end] for start, end in runs])
    present = set(filter(suspects.__contains__, _TOKEN_CUES))
    for kind, cues, source in _TOKENS if present else ():
        if not present.isdisjoint(cues):
            for match in _pattern(source).finditer(text):
                yield Secret(
                    *match.span(1), kind, kind not in ("bearer token", "basic credentials")
                )


def _private_keys(text: str) -> Iterator[Secret]:
    if "PRIVATE KEY" not in text:
        return
    done = 0
    for header in _pattern(_KEY_BLOCK).finditer(text):
        start = max(header.end(), done)
        limit = start + 16_384
        footer = text.find("-----END", start, limit)
        done = limit if footer < 0 else footer
        # Code that merely names both markers has no base64 between them.
        runs = list(_pattern(r"(?<!\\)[A-Za-z0-9+/]{4,}=*").finditer(text, start, done))
        long_runs = [run for run in runs if len(run[0]) >= 20 and not run[0].isalpha()]
        whole_block = footer >= 0 and 2 * sum(len(run[0]) for run in long_runs) > done - start
        for run in runs if whole_block else long_runs:
            yield Secret(*run.span(), "private key", certain=True)


def _logins(text: str) -> Iterator[Secret]:
    for cue, source in _LOGINS:
        for match in _pattern(source).finditer(text) if cue in text else ():
            if not _pattern(_PLACEHOLDER).search(match[1]):
                yield Secret(*match.span(1), "password in a URL")


def _assigned(text: str) -> Iterator[Secret]:
    """Values given to names such as `password` or `api_key`."""
    lowered = text.encode("ascii", "replace").lower()
    for cue in (b"passw", b"secret", b"token", b"key"):
        position = lowered.find(cue)
        while position >= 0:
            # A name that ends in "key" starts a little before its cue.
            start = max(0, position - 11) if cue == b"key" else position
            match = _pattern(_ASSIGNMENT).search(text, start, _line_end(lowered, position))
            group = "quoted" if match and match["quoted"] else "bare"
            if match and _looks_secret(match[group], cue, quoted=group == "quoted"):
                yield Secret(*match.span(group), "credential")
            after = match.end() if match else _line_end(lowered, position)
            position = lowered.find(cue, max(after, position + 1))


def _random_values(text: str, runs: list[tuple[int, int]]) -> Iterator[Secret]:
    """Keys in arguments, flags, headers and markup, where only their randomness gives them away."""
    # Identifiers have a digit or two. Random text keeps changing between digits and letters.
    changes = _pattern(r"\d[A-Za-z]").findall
    for start, end in runs:
        if len(changes(text, start, end)) < 3:
            continue
        name = _pattern(_NAMES_A_CREDENTIAL).search(text, max(0, start - 80), start)
        if name and not _pattern(_NAMES_NO_CREDENTIAL).search(
            text, max(0, name.start() - 16), name.start()
        ):
            value = _pattern(_RANDOM_VALUE).match(text, start)
            if value and not _pattern(_PLACEHOLDER).search(value[0]):
                yield Secret(*value.span(), "credential")


def _line_end(data: bytes, position: int) -> int:
    end = data.find(b"\n", position)
    end = len(data) if end < 0 else end
    return end - 1 if data[end - 1 : end] == b"\r" else end


def _looks_secret(value: str, cue: bytes, *, quoted: bool) -> bool:
    """Names, labels and paths are made of words; secrets mix letters with digits."""
    if _pattern(_PLACEHOLDER).search(value):
        return False
    letters = any(char.isalpha() for char in value)
    mixed = letters and any(char.isdigit() for char in value)
    if not quoted:  # could be a variable, so it must not read as one
        return mixed and not _pattern(r"(?:[a-z]+\d*_\w+|[A-Z]+\d*_\w+|[a-z]+\d)$").match(value)
    if cue == b"passw":
        return mixed
    case_changes = len(_pattern("[a-z][A-Z]").findall(value))
    return len(value) >= 12 and (mixed or case_changes * 4 >= len(value))


def _redact_env_values(text: str) -> str:
    """In a template every value is suspect, since people paste their real ones in."""

    def replace(match: re.Match[str]) -> str:
        value = match["value"]
        if _pattern(_HARMLESS_SETTING).fullmatch(match["key"]) and "\n" not in value:
            return match[0]
        return match["head"] + "\n".join([REDACTED] * (value.count("\n") + 1))

    return _pattern(
        r"^(?P<head>[ \t]*(?:#[ \t]*)?(?:export[ \t]+)?(?P<key>[\w.-]+)[ \t]*=[ \t]*)"
        r"(?P<value>(?:\"[^\"]*\"|'[^']*'|\S)[^\r\n]*)"
    ).sub(replace, text)
