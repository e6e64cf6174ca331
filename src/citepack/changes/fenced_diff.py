"""Taking a unified diff out of a model's reply, where it stands in code fences among prose."""

import re

from citepack.changes.edits import patch_error

_FENCE = re.compile(r"([ \t]*)(`{3,}+|~{3,}+)([^`]*)")
_HEADER = re.compile(r"diff --git |\+\+\+ \S|@@ |@@\s*$")
_CHANGE = re.compile(r"[+-](?:[^\s+-]|\s{2})")  # neither a list item nor a rule
_PROSE = "(prose)"


def without_prose(text: str) -> str:
    """Replace the lines around fenced diffs, so that a list item isn't read as a removal.

    Every line keeps its number, for error messages. A diff that isn't fenced is left as it is.
    """
    lines = text.split("\n")
    after_a_diff = False
    start = 0
    while start < len(lines):
        if fence := _FENCE.fullmatch(lines[start]):
            end = _closing_line(lines, start, fence)
            body = [line.removeprefix(fence[1]) for line in lines[start + 1 : end]]
            is_diff = any(map(_HEADER.match, body))
            is_diff |= after_a_diff and fence[3].strip() in ("diff", "patch")
            after_a_diff |= is_diff
            if end is None:
                if after_a_diff:
                    raise patch_error(start + 1, "this code fence never closes, as if cut short")
                return text
            lines[start : end + 1] = [_PROSE, *(body if is_diff else [_PROSE] * len(body)), _PROSE]
            start = end
        elif _HEADER.match(lines[start]):
            return "\n".join(lines) if after_a_diff else text
        elif not _CHANGE.match(lines[start]):  # a change that fell out of its fence is refused
            lines[start] = _PROSE
        start += 1
    return "\n".join(lines) if after_a_diff else text


def _closing_line(lines: list[str], start: int, fence: re.Match[str]) -> int | None:
    """A fence that is indented further is a line of the diff's context."""
    opening = fence[1] + fence[2]
    for number in range(start + 1, len(lines)):
        line = lines[number].rstrip()
        if line.startswith(opening) and not line[len(opening) :].strip(opening[-1]):
            return number
    return None
