"""Reading the `*** Begin Patch` form, which OpenAI's models write."""

import re

from citepack.changes.edits import Create, Delete, Edit, Hunk, Move, Patch, patch_error
from citepack.core.text import split_lines

BEGIN = r"\*\*\* Begin Patch\b"
_END = r"\*\*\* End Patch\b"
_FILE = re.compile(r"\*\*\* (Add|Update|Delete) File:(.+)")
_MOVE = "*** Move to:"
_END_OF_FILE = "*** End of File"
_LINE_NUMBERS = r"^-\d+(?:,\d+)? \+\d+(?:,\d+)? @@"

_Line = tuple[int, str]
"""A line's number in the proposal, and its text."""


def read(text: str) -> tuple[list[Edit], str]:
    """The edits of every patch in `text`, and `text` with the patches' lines left blank."""
    edits: list[Edit] = []
    prose: list[str] = []
    begun: re.Match[str] | None = None
    body: list[_Line] = []
    for number, line in enumerate(split_lines(text), 1):
        if begun is None:
            begun, body = re.match(rf"([ \t]*){BEGIN}", line), []
            if _FILE.match(line):
                raise patch_error(number, "this file is outside `*** Begin Patch` and its end")
            prose.append("" if begun else line)
            continue
        prose.append("")
        line = line.removeprefix(begun[1])
        if re.match(_END, line):
            edits += _read_files(body)
            begun = None
        else:
            body.append((number, line))
    if begun:
        raise patch_error(len(prose), "there is no `*** End Patch`, as if it was cut short")
    return edits, "\n".join(prose)


def _read_files(body: list[_Line]) -> list[Edit]:
    sections: list[tuple[int, re.Match[str], list[_Line]]] = []
    for number, line in body:
        if header := _FILE.fullmatch(line):
            sections.append((number, header, []))
        elif sections:
            sections[-1][2].append((number, line))
        elif line.strip():
            raise patch_error(number, "expected `*** Add File:`, `Update File:` or `Delete File:`")
    edits: list[Edit] = []
    for number, header, lines in sections:
        while lines and not lines[-1][1]:
            lines.pop()
        action, path = header[1], header[2].strip()
        if action == "Add":
            edits.append(Create(path=path, content=_new_content(lines)))
        elif action == "Update":
            edits += _update(number, path, lines)
        elif lines:
            raise patch_error(lines[0][0], "a deleted file takes no lines")
        else:
            edits.append(Delete(path=path))
    return edits


def _new_content(lines: list[_Line]) -> str:
    for number, line in lines:
        if line and not line.startswith("+"):
            raise patch_error(number, "each line of a new file starts with `+`")
    return "".join(f"{line[1:]}\n" for _, line in lines)


def _update(number: int, path: str, lines: list[_Line]) -> list[Edit]:
    edits: list[Edit] = []
    if lines and lines[0][1].startswith(_MOVE):
        target = lines[0][1].removeprefix(_MOVE).strip()
        edits += [Move(path=path, to=target)] if target != path else []
        path, lines = target, lines[1:]
    if hunks := _read_hunks(lines):
        edits.append(Patch(path=path, hunks=hunks))
    if not edits:
        raise patch_error(number, f"{path} is named, but has no change")
    return edits


def _read_hunks(lines: list[_Line]) -> list[Hunk]:
    hunks: list[Hunk] = []
    scopes: list[str] = []
    signed: list[tuple[str, str]] = []

    def finish(*, at_end: bool = False) -> None:
        while signed and signed[-1][0] == "":  # blank lines that only separate hunks
            signed.pop()
        if signed:
            only_adds = not scopes and all(sign == "+" for sign, _ in signed)
            body = [(sign or " ", text) for sign, text in signed]
            hunks.append(Hunk(None, body, None, tuple(scopes), at_end or only_adds))
            scopes.clear()
            signed.clear()

    for number, line in lines:
        if line.startswith("@@"):
            finish()
            scope = re.sub(_LINE_NUMBERS, "", line[2:].strip()).removesuffix("@@").strip()
            scopes += [scope] if scope else []
        elif line.rstrip() == _END_OF_FILE:
            finish(at_end=True)
        elif line[:1] in " +-":
            signed.append((line[:1], line[1:]))
        else:
            raise patch_error(number, "a line of a hunk starts with a space, `+` or `-`")
    finish()
    return hunks
