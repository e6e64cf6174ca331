"""Which lines differ between two versions of a file.

difflib takes quadratic time when changes are many, as after a formatter. So a long file is first
cut at rare lines that both versions share, as in git's patience diff, and difflib gets the pieces.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

_FEW_COMPARISONS = 250_000
_MAX_COMPARISONS = 4_000_000


class LineDifference(NamedTuple):
    """`old[old_start:old_end]` became `new[new_start:new_end]`."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int


def differences(old: Sequence[str], new: Sequence[str]) -> list[LineDifference]:
    found: list[LineDifference] = []
    waiting = [LineDifference(0, len(old), 0, len(new))]
    while waiting:
        span = _trimmed(old, new, waiting.pop())
        was, now = old[span.old_start : span.old_end], new[span.new_start : span.new_end]
        comparisons = len(was) * len(now)
        if comparisons > _FEW_COMPARISONS and (anchors := _anchors(was, now)):
            pairs = zip([(-1, -1), *anchors], [*anchors, (len(was), len(now))], strict=True)
            gaps = ((a + 1, c, b + 1, d) for (a, b), (c, d) in pairs if c - a > 1 or d - b > 1)
            waiting += (_within(span, *gap) for gap in gaps)
        elif 0 < comparisons <= _MAX_COMPARISONS:
            opcodes = SequenceMatcher(None, was, now).get_opcodes()
            found += (_within(span, *indexes) for kind, *indexes in opcodes if kind != "equal")
        elif was or now:
            found.append(span)
    return sorted(found)


def _within(span: LineDifference, *indexes: int) -> LineDifference:
    starts = (span.old_start, span.old_start, span.new_start, span.new_start)
    return LineDifference(*(start + index for start, index in zip(starts, indexes, strict=True)))


def _trimmed(old: Sequence[str], new: Sequence[str], span: LineDifference) -> LineDifference:
    old_start, old_end, new_start, new_end = span
    while old_start < old_end and new_start < new_end and old[old_start] == new[new_start]:
        old_start, new_start = old_start + 1, new_start + 1
    while old_start < old_end and new_start < new_end and old[old_end - 1] == new[new_end - 1]:
        old_end, new_end = old_end - 1, new_end - 1
    return LineDifference(old_start, old_end, new_start, new_end)


def _anchors(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """Index pairs of the rarest lines that occur equally often in both, in a common order."""
    in_new = Counter(new)
    shared = {line: count for line, count in Counter(old).items() if in_new[line] == count}
    rarest = min(shared.values(), default=0)
    places: dict[str, list[int]] = {line: [] for line, count in shared.items() if count == rarest}
    for index in reversed(range(len(new))):
        if new[index] in places:
            places[new[index]].append(index)
    pairs = [(index, places[line].pop()) for index, line in enumerate(old) if line in places]
    return _longest_increasing(pairs)


def _longest_increasing(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The longest subsequence of pairs whose second numbers increase."""
    lowest_ends: list[int] = []
    lengths = []
    for _, number in pairs:
        length = bisect_left(lowest_ends, number)
        lowest_ends[length : length + 1] = [number]
        lengths.append(length)
    chain: list[tuple[int, int]] = []
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == len(lowest_ends) - len(chain) - 1:
            chain.append(pair)
    return chain[::-1]
