"""Suggests the command that someone meant by a word that isn't one."""

from collections.abc import Sequence
from difflib import get_close_matches

_TRIED_FOR = {
    "pack": "context retrieve explain",
    "search": "grep rg find query lookup locate",
    "outline": "overview tree toc structure symbol symbols definitions",
    "show": "cat read view open get print definition",
    "impact": "affected dependents",
    "graph": "map deps dependencies imports",
    "refs": "references usages usage uses xref xrefs implementations",
    "graph callers": "callers",
    "graph callees": "callees calls",
    "graph path": "path trace",
    "status": "info stats ls list",
    "propose": "edit patch change write",
    "review": "diff preview proposal proposals",
    "apply": "commit land",
    "undo": "revert rollback restore reset",
    "check": "verify validate lint stale",
    "fact add": "remember note add memorize",
    "fact list": "facts notes memory recall",
    "fact retire": "forget",
    "knowledge": "wiki okf docs page pages concept concepts",
    "event list": "log history",
    "role show": "whoami",
    "run": "sandbox exec",
    "install": "setup configure connect",
    "ask": "chat",
    "login": "auth logout model provider",
    "studio": "serve ui web gui dashboard",
    "mcp": "server",
    "doctor": "config settings diagnose",
    "index": "reindex build update sync",
    "gc": "clean cleanup prune",
    "help --all": "commands",
    "--version": "version",
    "learn": "lesson lessons tutorial",
}
"""A command line, and the words that people try for it."""
_MIN_SIMILARITY = 0.7
"""Among so many words, difflib's default of 0.6 finds a match for almost anything."""


def suggest(word: str, commands: Sequence[str], *, is_top_level: bool) -> str | None:
    """Return the command that `word` is a misspelling of, or at the top level another word for."""
    meanings = {name: name for name in commands}
    if is_top_level:
        if " " in word.strip():  # a task, with no command before it
            return "citepack pack TASK"
        for line, words in _TRIED_FOR.items():
            if line.split()[0] in (*commands, "--version"):  # a work area may have been removed
                meanings = dict.fromkeys(words.split(), f"citepack {line}") | meanings
    close = get_close_matches(word.lower(), meanings, n=1, cutoff=_MIN_SIMILARITY)
    return meanings[close[0]] if close else None
