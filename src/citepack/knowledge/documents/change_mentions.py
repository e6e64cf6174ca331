"""Finds the lines of documents and configuration that still name what a change took away."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import islice

from citepack.core.errors import Diagnostic
from citepack.index.diff.change import Change
from citepack.index.snapshot import Snapshot
from citepack.knowledge.documents.mentions import line_contexts
from citepack.knowledge.documents.old_names import Line, old_names
from citepack.knowledge.documents.selection import (
    is_dated,
    is_for_agents,
    is_generated,
    is_record_of_the_past,
)

MAX_NAMES = 1_000
_MAX_LINE_CHARS = 2_000
_SCRIPT = re.compile(r"\.(?:sh|bash|ps1|bat|mk|just|nix|bzl|bazel|kts)$|(?:^|/)setup\.py$")
_MANUAL = re.compile(r"(?:^|/)man/.*\.\d$")
_NOT_READ = re.compile(r"^\.citepack/|(?:^|/)(?:log\.md|\.\w*ignore|\.git-blame-ignore-revs)$")
_TELLS_OF_IT = re.compile(
    r"(?i)\b(?:(?:was|were|been|is|are) (?:removed|renamed|deleted|deprecated|dropped)"
    r"|(?:renamed|moved) from|formerly|previously|used to be)\b"
)


def stale_mentions(
    change: Change, breaks: Sequence[Diagnostic] = ()
) -> tuple[list[Diagnostic], list[str]]:
    """The warnings, and a sentence on what was left out. Lines among `breaks` aren't repeated."""
    snapshot, known = change.after.sources.snapshot, {(one.path, one.line) for one in breaks}
    names = old_names(change, {one.path for one in breaks if one.path})
    lines_of = cache(partial(_current_lines, snapshot))
    found = set()
    for name in islice(names, MAX_NAMES):
        for path in filter(partial(_is_read, snapshot), snapshot.mentioning(name.word)):
            if name.word not in snapshot.read(path).text:
                continue
            for number, line in lines_of(path):
                is_new = name.word in line.text and (path, number) not in known
                if is_new and name.is_in(line) and not _tells_of_the_change(line, name.successor):
                    found.add((path, number, name.message))
    warnings = [
        Diagnostic("stale_mention", "warning", say, path, n) for path, n, say in sorted(found)
    ]
    rest = sum(1 for _ in names)
    return warnings, [f"Mentions of {rest:,} more old names weren't looked for."] if rest else []


def _is_read(snapshot: Snapshot, path: str) -> bool:
    kind = snapshot.files[path].kind
    if kind in ("vendored", "generated") or _NOT_READ.search(path):
        return False
    if _is_document(snapshot, path):
        text = snapshot.read(path).text
        return not (is_record_of_the_past(path) or is_generated(text) or is_dated(text))
    return kind == "config" or (kind != "test" and _SCRIPT.search(path) is not None)


def _is_document(snapshot: Snapshot, path: str) -> bool:
    return snapshot.files[path].kind == "docs" or is_for_agents(path) or bool(_MANUAL.search(path))


def _current_lines(snapshot: Snapshot, path: str) -> list[tuple[int, Line]]:
    """A file's numbered lines, less those in a section about the past."""
    text = snapshot.read(path).text
    lines = text.split("\n")
    contexts: Iterator[tuple[str, bool]] = iter([("other", False)] * len(lines))
    if _is_document(snapshot, path):
        contexts = line_contexts(path, text, lines)
    return [
        (number, Line(path, line, kind == "prose"))
        for number, (line, (kind, is_past)) in enumerate(zip(lines, contexts, strict=True), 1)
        if not is_past and len(line) <= _MAX_LINE_CHARS
    ]


def _tells_of_the_change(line: Line, successor: str) -> bool:
    names_both = successor and re.search(rf"(?<![\w/]){re.escape(successor)}(?![\w/.])", line.text)
    return line.is_prose and bool(names_both or _TELLS_OF_IT.search(line.text))
