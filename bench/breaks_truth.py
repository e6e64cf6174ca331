"""Finds commits in which putting one file back surely breaks it. No code of citepack's is used.

Definitions and calls are read with patterns, from code whose comments and strings are blanked.
"""

import re
import subprocess
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

_C_LIKE = r"""//.*|/\*(?s:.*?)\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])\'"""
NOT_CODE = {
    "py": r'''#.*|"""(?s:.*?)"""|\'\'\'(?s:.*?)\'\'\'|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*\'''',
    "ts": rf"{_C_LIKE}|'(?:\\.|[^'\\\n])*'|`[^`]*`",
    "go": rf"{_C_LIKE}|`[^`]*`",
    "java": _C_LIKE,
    "rs": rf'''r#"(?s:.*?)"#|{_C_LIKE}|"(?s:\\.|[^"\\])*"''',
}
DEFINITION = {
    "py": r"^[ \t]*(?:async )?(?:def|class) (\w+)",
    "ts": r"\b(?:function|class|interface|enum) (\w+)|^(?:export )?(?:const|type) (\w+)\b[^=\n]*="
    r"|^  +(?:(?:public|private|protected|static|async|abstract) )*(\w+)"
    r"(?:<.*>)?\(.*\)(?:: .*)? \{$",
    "go": r"^func (?:\([^)]*\) )?(\w+)|^type (\w+)",
    "java": r"\b(?:class|interface|enum) (\w+)|^[ \t]*(?:@\w+ )*"
    r"(?:(?:public|protected|private|static|final|abstract|default|synchronized) )*"
    r"(?!return|new|else|throw)[\w.]+(?:<.*>)?(?:\[\])* (\w+)\(",
    "rs": r"\b(?:fn|struct|enum|trait) (\w+)",
}
_MAX_FILES = 30
_RECEIVER = re.compile(r"(?:&\s*(?:'\w+ )?)?(?:mut )?(?:self|cls|this)\b")


def git(root: Path, *arguments: str) -> str:
    done = subprocess.run(["git", "-C", str(root), *arguments], capture_output=True)
    return done.stdout.decode(errors="replace")


def cases(root: Path, ending: str, commits: int) -> Iterator[tuple[str, str, str, str]]:
    """Each case's kind, commit, file to put back and name; at most one of a kind for a commit."""
    log = git(
        root,
        "log",
        f"-{commits}",
        "--no-merges",
        "--no-renames",
        "-U3",
        "--format=%x01%H",
        "--",
        f"*.{ending}",
    )
    for entry in log.split("\x01")[1:]:
        commit, *sections = entry.split("\ndiff --git ")
        if 2 <= len(sections) <= _MAX_FILES:
            diffs = {one.partition("\n")[0].rpartition(" b/")[2]: one for one in sections}
            history = _Commit(root, commit.strip(), ending, diffs)
            yield from history.first("removal")
            yield from history.first("signature")


class _Commit:
    def __init__(self, root: Path, commit: str, ending: str, diffs: dict[str, str]) -> None:
        self._root, self._commit, self._ending = root, commit, ending
        self._removed = {path: _side(diff, "-") for path, diff in diffs.items()}
        self._added = {path: _side(diff, "+") for path, diff in diffs.items()}
        self._around = {path: _side(diff, "- ") for path, diff in diffs.items()}
        self._edited = [
            p for p, diff in diffs.items() if "file mode" not in diff.partition("@@")[0]
        ]
        self._code = lru_cache(None)(self._read)

    def _read(self, path: str, parent: str = "") -> str:
        text = git(self._root, "show", f"{self._commit}{parent}:{path}")
        return re.sub(NOT_CODE[self._ending], lambda m: "" if m[0][0] in "/#" else "S", text)

    def _defined(self, text: str) -> list[re.Match[str]]:
        return list(re.finditer(DEFINITION[self._ending], text, re.MULTILINE))

    def first(self, kind: str) -> Iterator[tuple[str, str, str, str]]:
        is_case = self._is_removal if kind == "removal" else self._is_new_signature
        lines = self._removed if kind == "removal" else self._around
        for home, text in lines.items():
            for name in dict.fromkeys(map(_name, self._defined(text))):
                word = re.compile(rf"\b{name}\b" + r"\(" * (kind == "signature"))
                for user in self._edited:
                    if user != home and word.search(lines[user]) and is_case(name, home, user):
                        yield kind, self._commit, user, name
                        return

    def _holding(self, name: str) -> list[str]:
        found = git(self._root, "grep", "-lw", name, self._commit, "--", f"*.{self._ending}")
        return [line.partition(":")[2] for line in found.splitlines()]

    def _is_removal(self, name: str, home: str, user: str) -> bool:
        """The file used the name without defining it, and after the commit no code has it."""
        word = re.compile(rf"\b{name}\b")
        if any(map(word.search, self._added.values())):
            return False
        used = self._code(user, "^")
        return (
            word.search(used) is not None
            and name not in map(_name, self._defined(used))
            and name in map(_name, self._defined(self._code(home, "^")))
            and not any(word.search(self._code(path)) for path in self._holding(name))
        )

    def _is_new_signature(self, name: str, home: str, user: str) -> bool:
        """The commit edited a call that fitted, and that no function of its name takes now."""
        if (
            "(" not in self._removed[home] + self._added[home]
            and "," not in self._removed[home] + self._added[home]
        ):
            return False
        old, new = (
            self._signatures(self._code(home, "^"), name),
            self._signatures(self._code(home), name),
        )
        if not (old and new) or old == new or self._signatures(self._code(user, "^"), name):
            return False
        kept = list(self._calls(self._code(user), name))
        stale = [
            call
            for call in self._calls(self._code(user, "^"), name)
            if call not in kept and any(self._fits(call, one) for one in old)
            if not any(self._fits(call, one) for one in new)
        ]
        others = [
            one
            for path in (self._holding(name) if stale else ())
            for one in self._signatures(self._code(path), name)
        ]
        return any(not any(self._fits(call, one) for one in others) for call in stale)

    def _signatures(self, code: str, name: str) -> list[list[str]]:
        found = (
            one
            for one in self._defined(code)
            if _name(one) == name and not re.search(r"\b(?:class|type|struct|interface) ", one[0])
        )
        lists = (_listed(code, one.end(one.lastindex or 0), "<>") for one in found)
        return [[p for p in one if not _RECEIVER.match(p)] for one in lists if one is not None]

    def _calls(self, code: str, name: str) -> Iterator[list[str]]:
        for found in re.finditer(rf"\b{name}(?=\()", code):
            arguments = _listed(code, found.end(), "")
            # Commas in lambdas and type arguments, and spreads, would defeat this count.
            if arguments is not None and not any(
                re.search(r"^[*|]|\.\.\.|\w<|^lambda", one) for one in arguments
            ):
                yield arguments

    def _fits(self, arguments: list[str], parameters: list[str]) -> bool:
        plain = [one for one in parameters if not re.search(r"^[*/]|\.\.\.", one)]
        names = [re.split(r"\W", one)[0] for one in plain]
        keywords = [
            m[1]
            for one in arguments
            if self._ending == "py" and (m := re.match(r"(\w+)=(?!=)", one))
        ]
        count = len(arguments) - len(keywords)
        most = parameters.index("*") if "*" in parameters else len(plain)
        takes_more = any(re.search(r"^\*\w|\.\.\.", one) for one in parameters)
        takes_keywords = any(one.startswith("**") for one in parameters)
        required = [n for n, one in enumerate(plain) if not re.search(r"^\w+\?|=(?!>)", one)]
        return (
            (count <= most or takes_more)
            and (takes_keywords or set(keywords) <= set(names))
            and all(n < count or names[n] in keywords for n in required)
        )


def _name(match: re.Match[str]) -> str:
    return match[match.lastindex or 0]


def _side(diff: str, signs: str) -> str:
    lines = diff.partition("\n@@")[2].split("\n")[1:]
    return "\n".join(line[1:] for line in lines if line[:1] and line[0] in signs)


def _listed(code: str, start: int, angles: str) -> list[str] | None:
    """The items in the round brackets that follow a position."""
    opening = re.compile(r"(?:<[^(\n]*>| = (?:async )?)?\(").match(code, start)
    if not opening:
        return None
    items, depth = [""], 0
    for char in (
        code[opening.end() : opening.end() + 8000]
        .replace("=>", "=>\0")
        .replace(">\0", "~")
        .replace("->", "-~")
    ):
        depth += (char in "([{" + angles[:1]) - (char in ")]}" + angles[1:])
        if depth < 0:
            return [" ".join(one.replace("~", ">").split()) for one in items if one.strip()]
        items += [""] if char == "," and not depth else []
        items[-1] += "" if char == "," and not depth else char
    return None
