"""Reading SEARCH/REPLACE blocks, as models write them for Aider and Cline."""

import re
from collections.abc import Callable
from os.path import isfile, splitext
from pathlib import Path

from citepack.changes.edits import Create, Edit, Hunk, SearchReplace, patch_error
from citepack.changes.line_diff import differences
from citepack.core.text import split_lines

SEARCH = r"(?:<{5,9}|-{5,9}) ?SEARCH>?[ \t\r]*$"
_REPLACE = r"(?:>{5,9}|\+{5,9}) ?REPLACE\s*"
_DIVIDER = "======="
_FENCE = r"\s*(?:`{3,}+|~{3,}+)([^`]*)"
_LABEL = r"(?i)^(?:#+ |// |[-*] |\d+\. )?(?:\*\*)?(?:(?:file|filename|path):(?:\*\*)? *)?"
_WORD = r"(?:[\w./@+~-]|[\[(][\w.-]++[\])](?=[/.]\w|/))++"  # a route's path may hold brackets
_MAX_NAME_LINE = 1_000

_Test = Callable[[str], bool]


def read(text: str, root: Path | None) -> tuple[list[Edit], str]:
    """The edits of every block in `text`, and `text` with the blocks' lines left blank."""
    lines = split_lines(text)
    edits: list[Edit] = []
    start = previous_end = 0
    while start < len(lines):
        if opening := re.match(rf"([ \t]*){SEARCH}", lines[start]):
            end = _block_end(lines, start, opening[1])
            body = [line.removeprefix(opening[1]) for line in lines[start + 1 : end]]
            creates = bool(body) and body[0].rstrip() == _DIVIDER
            paths = _paths_for(lines[previous_end:start], root, edits, creates=creates)
            if len(paths) != 1:
                raise patch_error(start + 1, "name the block's file on a line of its own above it")
            edits.append(_edit(paths[0], body, start + 1))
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


def _paths_for(
    above: list[str], root: Path | None, earlier: list[Edit], *, creates: bool
) -> list[str]:
    """The files that a block may be meant for: those named above it, or else the last one."""
    last = [edit.path for edit in earlier[-1:]]
    written = {edit.path for edit in earlier}

    def exists(word: str) -> bool:
        return word in written or bool(root and isfile(root / word))

    def may_be_misspelt(word: str) -> bool:  # so the block must not go to the last file
        ending = splitext(word)[1]
        return bool(ending) and (not last or "/" in word or last[0].endswith(ending))

    def is_new(word: str) -> bool:
        return bool(splitext(word)[1]) and not exists(word)

    if creates:
        return _paths_above(above, is_new, is_new) or last
    return _paths_above(above, exists, may_be_misspelt) or last


def _paths_above(lines: list[str], is_file: _Test, is_file_if_marked: _Test) -> list[str]:
    """The nearest file names in the lines between a block and the one before it.

    A sentence also holds words such as `self.total` and Node.js, which are no files. A name is
    marked when it is set as code or ends the sentence. A line further up outranks one that isn't.
    """
    in_passing: list[str] = []
    for line in (line.strip()[:_MAX_NAME_LINE] for line in reversed(lines)):
        if path := _path_alone(line, is_file):
            return [path]
        words = dict.fromkeys(word.rstrip(".") for word in re.findall(_WORD, line))
        paths = [word for word in words if re.search(r"\w/|\.\w", word)]
        marked = [p for p in paths if f"`{p}`" in line or line.rstrip("*:").endswith(f" {p}")]
        named = [*filter(is_file, paths)] or [*filter(is_file_if_marked, marked)]
        if len(named) == 1 and named[0] in marked:
            return named
        in_passing = in_passing or named
    return in_passing


def _path_alone(line: str, is_file: _Test) -> str | None:
    """The name that a line consists of, apart from its label and its marks."""
    if fence := re.fullmatch(_FENCE, line):  # such as `python:src/cart.py`
        last = re.split(r"[\s:=]", fence[1].strip())[-1].strip("\"'")
        return last if re.search(r"[./]", last) else None
    if tagged := re.fullmatch(r"<path>(.+)</path>", line):
        return tagged[1]
    name = re.sub(_LABEL, "", line)
    if quoted := re.fullmatch(r"[`\"']([^`\"']+)[`\"'][*:]*", name):
        return quoted[1]
    plain = name.rstrip("*:")
    if re.fullmatch(r"[^\s`<>]+", plain) and not plain.endswith((".", "!", "?", ",", "--")):
        # `Makefile` is a name, and `Next:` is not.
        return plain if re.search(r"[./]|file$", plain) or plain == line else None
    is_sentence = name.endswith(":") or "`" in name
    return plain if not is_sentence and is_file(plain) else None  # such as `my notes.md`
