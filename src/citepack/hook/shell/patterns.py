"""Expands braces and wildcards, and lists folders, all within limits."""

import os
import re
from collections import deque
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import islice

from citepack.hook.shell.model import UNKNOWN

MAX_MATCHES = 500
_MAX_BRACED_CHARS = 4096
_MAX_ENTRIES = 2000
_NOT_ENTERED = (".git", "node_modules", ".venv")

# Quoted characters travel as Unicode noncharacters, so that no pattern takes them for its own.
_SPECIAL = "*?[{},~"
_STAND_INS = "".join(chr(0xFDD0 + index) for index in range(len(_SPECIAL)))
QUOTE = str.maketrans(_SPECIAL, _STAND_INS)
QUOTE_BRACES = str.maketrans(_SPECIAL[3:], _STAND_INS[3:])
UNQUOTE = str.maketrans(_STAND_INS, _SPECIAL)
_FOR_FNMATCH = UNQUOTE | {ord(char.translate(QUOTE)): f"[{char}]" for char in "*?["}


def expand_braces(word: str) -> list[str]:
    """`a{b,c}` is `ab` and `ac`, and `{1..3}` is three words."""
    if "{" not in word or len(word) > _MAX_BRACED_CHARS:
        return [word]
    finished: list[str] = []
    pending = [word]
    while pending and len(finished) + len(pending) <= MAX_MATCHES:
        word = pending.pop()
        for group in re.finditer(r"\{([^{}]*)\}", word):
            if len(choices := _choices(group[1])) > 1:
                head, tail = word[: group.start()], word[group.end() :]
                pending += (head + choice + tail for choice in reversed(choices))
                break
        else:
            finished.append(word)
    return [*dict.fromkeys(finished), *([UNKNOWN] if pending else [])]


def _choices(inside: str) -> list[str]:
    if numbers := re.fullmatch(r"(\d{1,9})\.\.(\d{1,9})", inside):
        first, last = sorted(map(int, numbers.groups()))
        width = len(numbers[1]) if numbers[1].startswith("0") else 0
        return [str(number).zfill(width) for number in range(first, last + 1)[:100]]
    return inside.split(",")


def has_wildcard(word: str) -> bool:
    return "*" in word or "?" in word or 0 <= word.find("[") < word.rfind("]") - 1


def matches(text: str, pattern: str) -> bool:
    return fnmatchcase(text, pattern.replace("[^", "[!").translate(_FOR_FNMATCH))


def expand_glob(pattern: str, folder: str) -> list[str]:
    """The first paths that match, spelt as the pattern is. `**` crosses folders, as in zsh."""
    found = [""]
    *parents, last = pattern.split("/")
    for part, slash in [*((parent, "/") for parent in parents), (last, "")]:
        deeper = (
            path + name for path in found for name in _step(os.path.join(folder, path), part, slash)
        )
        found = [*islice(deeper, MAX_MATCHES)]
    return [path for path in found if os.path.lexists(os.path.join(folder, path))]


def _step(folder: str, part: str, slash: str) -> list[str]:
    """The ways in which one part of a pattern leads on from `folder`."""
    if not has_wildcard(part):
        return [part.translate(UNQUOTE) + slash]
    if part == "**" and slash:
        below = (f"{path}/" for path, entry in walk(folder) if entry.is_dir())
        return ["", *(path for path in below if "/." not in f"/{path}")]
    return sorted(
        entry.name + slash
        for entry in _entries(folder)
        if (part[0] == "." or entry.name[0] != ".") and matches(entry.name, part)
        if not slash or entry.is_dir()
    )


def walk(folder: str) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """The entries nearest the top of `folder`, each with its path from there."""
    pending = deque([""])
    count = 0
    while pending:
        parent = pending.popleft()
        for entry in _entries(os.path.join(folder, parent)):
            count += 1
            if count > _MAX_ENTRIES:
                return
            yield parent + entry.name, entry
            if entry.name not in _NOT_ENTERED and entry.is_dir(follow_symlinks=False):
                pending.append(f"{parent}{entry.name}/")


def _entries(folder: str) -> Iterator[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            yield from entries
    except OSError:  # the command will find nothing there either
        return
