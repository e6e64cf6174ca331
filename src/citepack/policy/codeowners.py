"""Reading a CODEOWNERS file into our own patterns."""

import re
from typing import NamedTuple

from citepack.core import globs

CODEOWNERS_PATHS = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS")
"""The first that exists is the one that counts."""


class Ownership(NamedTuple):
    pattern: str
    owners: tuple[str, ...]
    """Empty where a rule takes ownership away."""


def read_codeowners(lines: list[str]) -> list[Ownership]:
    """The rules in order, less those that a later one wholly overrides: the last match wins."""
    rules: list[Ownership] = []
    default: tuple[str, ...] = ()
    for line in lines:
        # GitLab's `[Section] @owner` gives the owner of the rules below that name none.
        section = re.match(r"\s*\^?\[[^\]]+\](?:\[\d+\])?(?=\s|$)", line)
        rest = re.sub(r"(?:^|\s)#.*", "", line[section.end() :] if section else line)
        words = re.findall(r"(?:\\.|\S)+", rest)
        if section:
            default = _owners(words)
        elif words and not globs.validation_error(pattern := _anchored(words[0])):
            rules = [rule for rule in rules if not _overrides(pattern, rule.pattern)]
            rules.append(Ownership(pattern, _owners(words[1:]) or default))
    return rules


def _overrides(later: str, earlier: str) -> bool:
    return earlier.startswith(globs.fixed_prefix(later)) and globs.covers(later, earlier)


def _owners(words: list[str]) -> tuple[str, ...]:
    return tuple(word.strip(",") for word in words if "@" in word)


def _anchored(pattern: str) -> str:
    """As in .gitignore, a pattern with no slash before its end matches at any depth."""
    pattern = re.sub(r"\\(.)", r"\1", pattern)
    if pattern in ("*", "**", "/", "/**"):
        return "**"
    anywhere = "/" not in pattern.rstrip("/")
    return globs.alternatives(f"**/{pattern}" if anywhere else pattern)[0]
