"""The targets and scripts that a Makefile, a justfile or a `package.json` offers."""

import re

from citepack.knowledge.documents.mentions import MentionKind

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
