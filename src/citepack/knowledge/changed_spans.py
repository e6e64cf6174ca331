"""Finds the lines that replaced a cited span whose text has changed."""

import re
from collections import Counter
from collections.abc import Iterator
from heapq import nsmallest

from citepack.index.languages.outline import Definition
from citepack.knowledge.fact import Anchor
from citepack.knowledge.source_version import NEIGHBOUR_CHARS, Range, SourceVersion

_ALIKE = 0.5
_MAX_GAPS = 200


def same_neighbours(anchor: Anchor, document: SourceVersion, span: Range) -> int:
    before, after = document.neighbours(*span)
    return (before == anchor.before) + (after == anchor.after)


def edited_in_place(anchor: Anchor, document: SourceVersion) -> bool:
    """Whether something like the span, but not it, stands between its old neighbours."""
    cited = "\n".join(anchor.lines).strip()
    gaps = (gap for gap in _gaps(anchor, document) if gap[0] <= gap[1])
    scope = anchor.scope
    texts = (document.text(*g) for g in gaps if not scope or scope.matches(document.scope_key(*g)))
    return any(cited not in text and _similarity(cited, text) >= _ALIKE for text in texts)


def changed_range(anchor: Anchor, document: SourceVersion, owners: list[Range]) -> Range | None:
    """Find the edited span. `owners` are the definitions, keys or sections of the anchor's name."""
    cited = "\n".join(anchor.lines)

    def score(span: Range) -> tuple[float, int]:
        return _similarity(cited, document.text(*span)), -abs(span[0] - anchor.start_line)

    if anchor.symbol and anchor.symbol == anchor.closes:
        candidates = document.named(anchor.symbol) or _renamed(anchor, document)
        starts = ((s, d.end_line) for d in candidates for s in (d.start_line, d.signature_start))
        return max(starts, key=score, default=None)
    twins = document.copies(anchor.lines, anchor.sha256)
    keys = [
        home
        for home in owners
        if home not in twins and any(scope.kind == "key" for scope in document.scopes.at(home[0]))
    ]
    if keys and (anchor.is_block or all(start == end for start, end in keys)):
        return max(keys, key=score)  # the whole key was cited
    gaps = list(_gaps(anchor, document))
    filled = [gap for gap in gaps if gap[0] <= gap[1]]
    if owners:
        filled = [g for g in filled if any(g[0] <= end and start <= g[1] for start, end in owners)]
    best = max((gap for gap in filled if gap not in twins), key=score, default=None)
    is_fenced = len(gaps) == 1 and (owners or None not in (anchor.before, anchor.after))
    if best and (score(best)[0] >= _ALIKE or is_fenced):
        return best
    if any(start > end for start, end in gaps) or (anchor.symbol and not owners):
        return None
    windows = (window for window in _windows(anchor, document, owners) if window not in twins)
    best = max(windows, key=score, default=None)
    return best if best and score(best)[0] >= _ALIKE else None


def _renamed(anchor: Anchor, document: SourceVersion) -> list[Definition]:
    """Find the definition under a new name. A similar sibling wouldn't have both its neighbours."""
    cited = "\n".join(anchor.lines)
    return [
        d
        for d in document.definitions
        if any(
            same_neighbours(anchor, document, (start, d.end_line)) == 2
            for start in (d.start_line, d.signature_start)
        )
        and _similarity(cited, document.text(d.start_line, d.end_line)) >= _ALIKE
    ]


def _gaps(anchor: Anchor, document: SourceVersion) -> Iterator[Range]:
    """Yield the ranges between lines that equal the span's old neighbours."""

    def positions(neighbour: str | None, edge: int) -> list[int]:
        if neighbour is None:
            return [edge]
        found = (n for n, line in enumerate(document.stripped, 1) if line == neighbour)
        return nsmallest(_MAX_GAPS, found, key=lambda n: abs(n - anchor.start_line))

    reach = 3 * len(anchor.lines) + 20
    below = positions(anchor.after, len(document.lines) + 1)
    for top in positions(anchor.before, 0):
        for bottom in below:
            if 0 < bottom - top <= reach:
                yield document.trimmed(top + 1, bottom - 1)


def _windows(anchor: Anchor, document: SourceVersion, owners: list[Range]) -> list[Range]:
    """Runs of the span's length that line up with one of its lines or neighbours."""
    size = len(anchor.lines)
    offsets = {line.strip()[:NEIGHBOUR_CHARS]: n for n, line in enumerate(anchor.lines)}
    offsets |= {anchor.before or "": -1, anchor.after or "": size}
    votes = Counter(
        number - offsets[line]
        for number, line in enumerate(document.stripped, 1)
        if line and line in offsets
    )
    windows = [
        (max(start, 1), min(start + size - 1, len(document.lines)))
        for start, _ in votes.most_common(_MAX_GAPS)
    ]
    if not owners:
        return windows
    return [
        (max(start, first), min(end, last))
        for first, last in owners
        for start, end in [*windows, (first, last)]
    ]


def _similarity(one: str, other: str) -> float:
    """The share of their words that two texts have in common."""
    ours, theirs = (Counter(re.findall(r"\w+", text)) for text in (one, other))
    return 2 * (ours & theirs).total() / (ours.total() + theirs.total() or 1)
