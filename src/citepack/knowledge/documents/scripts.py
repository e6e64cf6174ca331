"""The targets and scripts that a Makefile, a justfile or a `package.json` offers."""

import re

from citepack.knowledge.documents.mentions import MentionKind

NOUNS = {"make": "make target", "just": "just recipe", "script": "package script"}
MANIFEST_GLOBS = ("*[Mm]akefile", "*.mk", "*[Jj]ustfile", "*.just", "*package.json")
_MANIFESTS: dict[MentionKind, re.Pattern[str]] = {
    "make": re.compile(r"(?:[Mm]akefile(?:\.\w+)?|\.mk)$"),
    "just": re.compile(r"(?:[Jj]ustfile|\.just)$"),
    "script": re.compile(r"(?:^|/)package\.json$"),
}
_NAMES = {
    "make": re.compile(r"^(?!\.PHONY)([^\s:=#][^:=#\n]*+):(?!:?=)", re.M),
    "just": re.compile(r"^(?:alias |@)?([\w-]++)[^:\n]*+:", re.M),
    # Any key, so that a few lines of a diff can be read too. A dependency's program also runs.
    "script": re.compile(r'"([^"\s]++)"\s*+:\s*+"'),
}
_OPEN_ENDED = re.compile(r"^(?:[-s]?include|import|mod|\.DEFAULT)\b(?!:)|^(?:%|\.DEFAULT) *:", re.M)


def runner_of(path: str) -> MentionKind | None:
    """The kind of mention that this file answers, if it is a manifest."""
    return next((kind for kind, name in _MANIFESTS.items() if name.search(path)), None)


def names_in(kind: MentionKind, text: str) -> list[str]:
    return [name for names in _NAMES[kind].findall(text) for name in names.split()]


def own_names(kind: MentionKind, text: str) -> list[str]:
    """The names in a whole manifest, less patterns, files and a `package.json`'s other keys."""
    if kind == "script":
        table = re.search(r'"scripts"\s*:\s*\{((?:"(?:[^"\\]|\\.)*+"|[^"}])*+)', text)
        text = table[1] if table else ""
    return [name for name in names_in(kind, text) if re.fullmatch(r"\w[\w:-]*", name)]


def successor(kind: MentionKind, name: str, old: str, new: str) -> str:
    """The one name that a manifest gained, if it lost this one and is otherwise the same."""
    before, after = set(own_names(kind, old)), set(own_names(kind, new))
    if before - after != {name} or len(gained := after - before) != 1:
        return ""
    (other,) = gained
    either = re.compile(rf"(?<![\w-])(?:{max(name, other, key=len)}|{name}|{other})(?![\w-])")
    return other if either.sub("", old) == either.sub("", new) else ""


def may_offer(kind: MentionKind, text: str, name: str) -> bool:
    """Whether it has the name, or a pattern such as `test-%` that fits it."""
    patterns = (re.split(r"%|\$[({].*[)}]", one) for one in names_in(kind, text))
    return any(
        parts == [name]
        or (
            len(parts) > 1 and any(parts) and name.startswith(parts[0]) and name.endswith(parts[-1])
        )
        for parts in patterns
    )


def is_open_ended(text: str) -> bool:
    """Whether it may get more targets than it spells out, from another file or a variable."""
    return bool(_OPEN_ENDED.search(text) or re.search(r"(?m)^\$[({]\w+[)}] *:|\$\(eval ", text))
