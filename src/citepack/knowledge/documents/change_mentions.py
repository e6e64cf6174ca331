"""Finds the lines of documents and configuration that still name what a change took away."""

import re
from collections.abc import Sequence
from functools import cache, partial
from itertools import chain, islice

from citepack.core.errors import Diagnostic
from citepack.index.diff.change import Change
from citepack.index.snapshot import Snapshot
from citepack.knowledge.documents.inventory import Inventory
from citepack.knowledge.documents.mentions import line_contexts
from citepack.knowledge.documents.old_exports import old_exports
from citepack.knowledge.documents.old_names import Line
from citepack.knowledge.documents.old_paths import old_paths
from citepack.knowledge.documents.old_scripts import old_scripts
from citepack.knowledge.documents.old_symbols import old_symbols
from citepack.knowledge.documents.selection import (
    is_dated,
    is_for_agents,
    is_generated,
    is_record_of_the_past,
    is_standing,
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
    now, broken = Inventory(snapshot), {one.path for one in breaks if one.path}
    may_be_read = cache(partial(_may_be_read, snapshot))
    names = chain(
        old_scripts(change, now),
        old_paths(change, now),
        old_symbols(change, now, broken, may_be_read),
        old_exports(change),
    )
    contexts = cache(partial(_contexts, snapshot))
    found = set()
    for name in islice(names, MAX_NAMES):
        for path in filter(may_be_read, snapshot.mentioning(f"{name.word} {name.beside}")):
            for number, text in enumerate(snapshot.read(path).text.split("\n"), 1):
                if name.word not in text or len(text) > _MAX_LINE_CHARS or (path, number) in known:
                    continue
                kind, is_past = contexts(path)[number - 1]
                line = Line(path, text, kind == "prose")
                if not is_past and name.is_in(line) and not _tells_of_it(line, name.successor):
                    found.add((path, number, name.message))
    warnings = [
        Diagnostic("stale_mention", "warning", say, path, n) for path, n, say in sorted(found)
    ]
    rest = sum(1 for _ in names)
    return warnings, [f"Mentions of {rest:,} more old names weren't looked for."] if rest else []


def _may_be_read(snapshot: Snapshot, path: str) -> bool:
    kind = snapshot.files[path].kind
    if kind in ("vendored", "generated") or _NOT_READ.search(path):
        return False
    if _is_document(snapshot, path):
        return not is_record_of_the_past(path)
    return kind == "config" or (kind != "test" and _SCRIPT.search(path) is not None)


def _is_document(snapshot: Snapshot, path: str) -> bool:
    return snapshot.files[path].kind == "docs" or is_for_agents(path) or bool(_MANUAL.search(path))


def _contexts(snapshot: Snapshot, path: str) -> list[tuple[str, bool]]:
    """Each line's kind, and whether it is left alone."""
    text = snapshot.read(path).text
    lines, is_document = text.split("\n"), _is_document(snapshot, path)
    if is_document and not (is_generated(text) or (is_dated(text) and not is_standing(path))):
        return list(line_contexts(path, text, lines))
    return [("other", is_document)] * len(lines)


def _tells_of_it(line: Line, successor: str) -> bool:
    names_both = successor and re.search(rf"(?<![\w/]){re.escape(successor)}(?![\w/.])", line.text)
    return line.is_prose and bool(names_both or _TELLS_OF_IT.search(line.text))
