"""Reading SEARCH/REPLACE blocks, as models write them for Aider and Cline."""

import re

from citepack.changes.differences import differences
from citepack.changes.edits import Create, Edit, Hunk, SearchReplace, patch_error
from citepack.core.text import split_lines

SEARCH = r"(?:<{5,9}|-{5,9}) ?SEARCH>?[ \t\r]*$"
_REPLACE = r"(?:>{5,9}|\+{5,9}) ?REPLACE\s*"
_DIVIDER = "======="
_FENCE = r"\s*(?:`{3,}+|~{3,}+)([^`]*)"
_LABEL = r"(?i)^(?:#+ |// |[-*] |\d+\. )?(?:\*\*)?(?:(?:file|filename|path):(?:\*\*)? *)?"
_MAX_NAME_LINE = 1_000


def read(text: str) -> tuple[list[Edit], str]:
    """The edits of every block in `text`, and `text` with the blocks' lines left blank."""
    lines = split_lines(text)
    edits: list[Edit] = []
    path: str | None = None
    start = previous_end = 0
    while start < len(lines):
        if opening := re.match(rf"([ \t]*){SEARCH}", lines[start]):
            path = _path_above(lines[previous_end:start]) or path
            if path is None:
                raise patch_error(start + 1, "name the block's file on a line of its own above it")
            end = _block_end(lines, start, opening[1])
            body = [line.removeprefix(opening[1]) for line in lines[start + 1 : end]]
            edits.append(_edit(path, body, start + 1))
            lines[start : end + 1] = [""] * (end + 1 - start)
            start = previous_end = end
        elif re.fullmatch(_REPLACE, lines[start].lstrip()):
            raise patch_error(start + 1, "this block has no `<<<<<<< SEARCH` line")
        start += 1
    return edits, "\n".join(lines)


def _block_end(lines: list[str], start: int, indent: str) -> int:
    for number in range(start + 1, len(lines)):
        line = lines[number].removeprefix(indent)
        if re.fullmatch(_REPLACE, line):
            return number
        if re.match(SEARCH, line):
            break
    raise patch_error(start + 1, "this block has no `>>>>>>> REPLACE` line, as if cut short")


def _edit(path: str, body: list[str], number: int) -> Edit:
    dividers = [index for index, line in enumerate(body) if line.rstrip() == _DIVIDER]
    if not dividers:
        raise patch_error(number, f"this block has no `{_DIVIDER}` line")
    if dividers[0] == 0:
        return Create(path=path, content="".join(f"{line}\n" for line in body[1:]))
    return SearchReplace(
        path=path, readings=[_hunk(body[:index], body[index + 1 :]) for index in dividers[:2]]
    )


def _hunk(old: list[str], new: list[str]) -> Hunk:
    """Lines on both sides become context, so one that was shown redacted keeps its value."""
    signed: list[tuple[str, str]] = []
    done = 0
    for change in differences(old, new):
        signed += [(" ", line) for line in old[done : change.old_start]]
        signed += [("-", line) for line in old[change.old_start : change.old_end]]
        signed += [("+", line) for line in new[change.new_start : change.new_end]]
        done = change.old_end
    return Hunk(None, [*signed, *((" ", line) for line in old[done:])], None)


def _path_above(lines: list[str]) -> str | None:
    """The nearest file name in the lines between a block and the one before it."""
    for line in reversed(lines):
        if fence := re.fullmatch(_FENCE, line):
            info = fence[1].strip()[:_MAX_NAME_LINE]  # such as `python:src/cart.py`
            last = re.split(r"[\s:=]", info)[-1].strip("\"'")
            if re.search(r"[./]", last):
                return last
        elif path := _path_in(line.strip()[:_MAX_NAME_LINE]):
            return path
    return None


def _path_in(line: str) -> str | None:
    if tagged := re.fullmatch(r"<path>(.+)</path>", line):
        return tagged[1]
    name = re.sub(_LABEL, "", line)
    if quoted := re.fullmatch(r"[`\"']([^`\"']+)[`\"'][*:]*", name):
        return quoted[1]
    plain = name.rstrip("*:")
    if re.fullmatch(r"[^\s`<>]+", plain) and not plain.endswith((".", "!", "?", ",", "--")):
        # `Makefile` is a name, and `Next:` is not.
        return plain if re.search(r"[./]|file$", plain) or plain == line else None
    in_code: list[str] = re.findall(r"`([^`\s()]*[./][^`\s()]+)`", line)
    if in_code:
        return in_code[0] if len(in_code) == 1 else None
    return plain if re.search(r"\w\.\w{1,8}$", plain) else None
