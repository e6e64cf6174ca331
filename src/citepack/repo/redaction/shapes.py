"""Finds secrets by their format: providers' tokens, private keys and random keys."""

import re
from collections.abc import Iterator

from citepack.repo.redaction.secret import Secret, pattern
from citepack.repo.redaction.values import is_placeholder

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
    ("Slack webhook", ("com/services/",), r"hooks\.slack\.com/services/([\w/]{20,})"),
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
)
_TOKEN_CUES = [cue for _, cues, _ in _TOKENS for cue in cues]
_CUES_BEFORE_A_RUN = ("SG.", "AccountKey=", "Bearer ")
_LONG_RUN = b"x" * 16 + b"x*"
_TOKEN_BYTES = bytes(
    ord("x") if chr(byte).isascii() and (chr(byte).isalnum() or chr(byte) in "_-+/") else 32
    for byte in range(256)
)
_KEY_BLOCK = r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----"
# "PRIVATE KEY" in base64, at each of the three alignments, as in a kubeconfig.
_ENCODED_KEY = r"UFJJVkFURSBLRV|BSSVZBVEUgS0VZ|QUklWQVRFIEtFW"
_ENCODED_HEADER = "LS0tLS1CRUdJTi"
_BEARER = r"Bearer ((?=[\w.~+/-]{0,40}\d)[\w.~+/-]{24,}=*)"
# What may stand before a random value: a credential's name, then quotes, a type or an operator.
_NAMES_A_CREDENTIAL = (
    r"(?i)(?:passw(?:or)?d|passphrase|(?<![a-z])pass|(?-i:Pass)|pwd|secret|token"
    r"|key(?:_base)?)"
    r"(?:[ \t\"'`:=>,(\]|?&]|(?:\r?\n *)?\b(?:string|static|str|value|or)\b)+\Z"
)
_NAMES_NO_CREDENTIAL = (
    r"(?i)(?:cache|primary|foreign|sort|partition|object|idempotency|pub(?:lic)?|page|next|row)"
    r"[ _-]?\Z"
)
_RANDOM_VALUE = r"[\w+/-]++(?:\.[\w+/-]{8,}+)*+=*+(?![(\[.]\w)"


def find(text: str) -> list[Secret]:
    spans = _long_runs(text)
    runs = {text[start:end] for start, end in spans}
    found = list(_private_keys(text))
    if runs:
        found += _tokens(text, "\n".join(runs))
        # Identifiers have a digit or two. Random text keeps changing between digits and letters.
        if random := set(
            filter(pattern(r"(?:\D*+\d++(?:[^A-Za-z]\D*+\d++)*+[A-Za-z]){3}").match, runs)
        ):
            found += _random_values(text, [s for s, end in spans if text[s:end] in random])
    return found


def _long_runs(text: str) -> list[tuple[int, int]]:
    """Where sixteen or more characters that a token could hold follow each other."""
    text_bytes = text.encode("ascii", "replace")  # one byte a character, so offsets agree
    return list(map(re.Match.span, re.finditer(_LONG_RUN, text_bytes.translate(_TOKEN_BYTES))))


def _tokens(text: str, runs: str) -> Iterator[Secret]:
    present = set(filter(runs.__contains__, _TOKEN_CUES))
    present.update(filter(text.__contains__, _CUES_BEFORE_A_RUN))
    for kind, cues, source in _TOKENS if present else ():
        if not present.isdisjoint(cues):
            for match in pattern(source).finditer(text):
                yield Secret(*match.span(1), kind, certain=True)
    for match in pattern(_BEARER).finditer(text) if "Bearer " in present else ():
        yield Secret(*match.span(1), "bearer token")
    if _ENCODED_HEADER in runs:
        yield from _encoded_private_keys(text)


def _encoded_private_keys(text: str) -> Iterator[Secret]:
    wrapped = rf"{_ENCODED_HEADER}[A-Za-z0-9+/]*+(?:\r?\n[ \t]*+[A-Za-z0-9+/]{{4,}}+(?![:\w]))*+=*"
    for block in pattern(wrapped).finditer(text):
        if pattern(_ENCODED_KEY).search(block[0], 0, 64):
            for line in pattern(r"\S+").finditer(text, *block.span()):
                yield Secret(*line.span(), "private key", certain=True)


def _private_keys(text: str) -> Iterator[Secret]:
    if "PRIVATE KEY" not in text:
        return
    done = 0
    for header in pattern(_KEY_BLOCK).finditer(text):
        start = max(header.end(), done)
        limit = start + 16_384
        footer = text.find("-----END", start, limit)
        done = limit if footer < 0 else footer
        # Code that merely names both markers has no base64 between them.
        runs = list(pattern(r"(?<!\\)[A-Za-z0-9+/]{4,}=*").finditer(text, start, done))
        long_runs = [run for run in runs if len(run[0]) >= 20 and not run[0].isalpha()]
        whole_block = footer >= 0 and 2 * sum(len(run[0]) for run in long_runs) > done - start
        for run in runs if whole_block else long_runs:
            yield Secret(*run.span(), "private key", certain=True)


def _random_values(text: str, starts: list[int]) -> Iterator[Secret]:
    """Keys in arguments, flags, headers and markup, where only their randomness gives them away."""
    for start in starts:
        name = pattern(_NAMES_A_CREDENTIAL).search(text, max(0, start - 80), start)
        if name and not pattern(_NAMES_NO_CREDENTIAL).search(
            text, max(0, name.start() - 16), name.start()
        ):
            value = pattern(_RANDOM_VALUE).match(text, start)
            if value and not is_placeholder(value[0]):
                yield Secret(*value.span(), "credential")
