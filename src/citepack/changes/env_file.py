"""Setting one key in a `.env` file."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from citepack.changes.edits import EditError
from citepack.changes.redaction_marker import unescape_markers
from citepack.repo.redaction import REDACTED

# Every assignment is matched, so that a line inside another key's quoted value is never taken.
_ASSIGNMENT = (
    r"(?m)^[ \t]*(?:export[ \t]+)?(?P<key>[\w.-]+)[ \t]*=[ \t]*"
    r"""(?P<value>"(?:[^"\\]|\\[\s\S])*"|'[^']*'|(?:(?![ \t]+#|(?<=[ \t])#).)*)"""
)


def is_allowed(key: str, allowlist: Sequence[str]) -> bool:
    return any(fnmatchcase(key, pattern) for pattern in allowlist)


def set_key(text: str, key: str, value: str) -> str:
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", key):
        raise EditError("bad_env_key", "A key holds only letters, digits and `_`.")
    if REDACTED in unescape_markers(value):
        raise EditError("redacted_value", f"{REDACTED} stands for a real value, and isn't one.")
    written = _quoted(value)
    matches = [match for match in re.finditer(_ASSIGNMENT, text) if match["key"] == key]
    for match in reversed(matches):
        gap = " " if text.startswith("#", match.end("value")) else ""
        text = text[: match.start("value")] + written + gap + text[match.end("value") :]
    if matches:
        return text
    if text and not text.endswith("\n"):
        return f"{text}\n{key}={written}"
    return f"{text}{key}={written}\n"


def hide_other_values(text: str, keys: Sequence[str]) -> list[str]:
    """The lines that may be shown: the assignments to `keys`, and of the others only the key."""
    lines = [REDACTED] * (text.count("\n") + 1)
    for match in re.finditer(_ASSIGNMENT, text):
        shown = match["key"] in keys and "\n" not in match["value"]
        index = text.count("\n", 0, match.start())
        lines[index] = match[0] if shown else f"{match['key']}={REDACTED}"
    return lines


def _quoted(value: str) -> str:
    """Shells and dotenv readers agree only on bare words and on single quotes."""
    if re.fullmatch(r"[\w@%+=:,./-]*", value):
        return value
    if not value.isprintable() or "'" in value or "${" in value or value.endswith("\\"):
        raise EditError(
            "bad_env_value",
            "The value holds a line break, a `'`, a `${` or a last `\\`. Readers of .env files "
            "disagree on those, so set it by hand.",
        )
    return f"'{value}'"
