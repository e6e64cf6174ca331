"""Running every rule over a text, and merging what they find."""

import re
from collections.abc import Iterator

from msgspec import structs

from citepack.repo.credentials import is_env_template
from citepack.repo.redaction import assignments, logins, notebooks, shapes, structures
from citepack.repo.redaction.secret import REDACTED, Secret, pattern
from citepack.repo.redaction.source import SourceText

_HARMLESS_SETTING = (
    r"(?i)(?:\w+_)?(?:env|environment|debug|port|host|hostname|level|tz|timezone|lang|locale"
    r"|region|timeout|workers|model|provider|mode|enabled)"
)


def find_secrets(text: str, path: str = "") -> list[Secret]:
    """The secrets in `text`, in order. None spans a line end, and no two overlap.

    Give a whole file and its path where there is one: an unquoted word is a literal in YAML and
    a variable in Python, and a line can be secret because of those around it.
    """
    if path.lower().endswith(".ipynb"):
        found = notebooks.find(text, path, _by_position)
    else:
        found = _by_position(SourceText(text, path))
    lines = [line for secret in found for line in _line_by_line(text, secret)]
    return _merged([*shapes.find(text), *lines])


def redact(text: str, path: str = "") -> str:
    """`text` with its secrets replaced. Every line keeps its number."""
    if is_env_template(path):
        text = _redact_env_values(text)
    pieces: list[str] = []
    done = 0
    for secret in find_secrets(text, path):
        pieces += (text[done : secret.start], REDACTED)
        done = secret.end
    return "".join([*pieces, text[done:]]) if pieces else text


def _by_position(source: SourceText) -> Iterator[Secret]:
    yield from assignments.find(source)
    yield from structures.find(source)
    yield from logins.find(source)


def _line_by_line(text: str, secret: Secret) -> Iterator[Secret]:
    for line in pattern(r"\S(?:[^\r\n]*\S)?").finditer(text, secret.start, secret.end):
        if line[0] != REDACTED:
            yield Secret(*line.span(), secret.kind)


def _merged(found: list[Secret]) -> list[Secret]:
    merged: list[Secret] = []
    for secret in sorted(found, key=lambda secret: secret.start):
        if merged and secret.start < merged[-1].end:
            last = merged[-1]
            named_by = secret if secret.certain and not last.certain else last
            merged[-1] = structs.replace(named_by, start=last.start, end=max(last.end, secret.end))
        else:
            merged.append(secret)
    return merged


def _redact_env_values(text: str) -> str:
    """Redact a template's values, except harmless settings, since people paste real ones in."""

    def replace(match: re.Match[str]) -> str:
        value = match["value"]
        if pattern(_HARMLESS_SETTING).fullmatch(match["key"]) and "\n" not in value:
            return match[0]
        return match["head"] + "\n".join([REDACTED] * (value.count("\n") + 1))

    return pattern(
        r"^(?P<head>[ \t]*(?:#[ \t]*)?(?:export[ \t]+)?(?P<key>[\w.-]+)[ \t]*=[ \t]*)"
        r"(?P<value>(?:\"[^\"]*\"|'[^']*'|\S)[^\r\n]*)"
    ).sub(replace, text)
