"""Redacts secrets from a stored diff, which an earlier release may have redacted less."""

import re
from collections.abc import Callable
from contextlib import suppress

from citepack.changes.unified_diff import read_diff
from citepack.core.errors import InputError
from citepack.repo.redaction import REDACTED, redact


def redact_diff(diff: str, text_of: Callable[[str], str]) -> str:
    """`text_of` gives a path's text today, since what marks a secret may be outside the hunks."""
    files = re.split(r"(?m)^(?=diff --git )", diff)
    return "".join(_redact_file(file, text_of) for file in files if file)


def added_markers(diff: str) -> int:
    """How many times `<redacted>` stands in the lines that a diff adds."""
    return sum(line.count(REDACTED) for line in diff.split("\n") if line.startswith("+"))


def _redact_file(diff: str, text_of: Callable[[str], str]) -> str:
    path = ""
    with suppress(InputError):
        path = read_diff(diff).edits[0].path
    today = text_of(path) if path else ""
    pairs = zip(today.split("\n"), redact(today, path).split("\n"), strict=False)
    hidden = {real: shown for real, shown in pairs if real != shown}
    lines = diff.split("\n")
    first_hunk = next((n for n, line in enumerate(lines) if line.startswith("@@")), len(lines))
    result = lines.copy()
    for side in ((" ", "-"), (" ", "+")):
        indexes = [n for n in range(first_hunk, len(lines)) if lines[n].startswith(side)]
        text = "\n".join(hidden.get(lines[n][1:], lines[n][1:]) for n in indexes)
        for index, shown in zip(indexes, redact(text, path).split("\n"), strict=False):
            if shown != lines[index][1:]:
                result[index] = lines[index][0] + shown
    return "\n".join(result)
