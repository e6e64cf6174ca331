"""The lines that hold an exact text or match a regular expression.

Only redacted text is matched, so neither a hit nor a count tells anything about a secret.
"""

import math
import re
import time
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from msgspec import structs

from citepack.context.evidence import Citer
from citepack.context.search import Hit
from citepack.core import limits
from citepack.core.errors import InputError, LimitError
from citepack.core.text import nfc, split_lines, unify_newlines
from citepack.core.types import Span
from citepack.index.kinds import READING_ORDER
from citepack.index.snapshot import Snapshot

# A sound pattern reads faster than this, so only a slow one uses up its time, in any project.
_LEAST_CHARS_A_SECOND = 2_000_000
_MAX_REPEATS = 100_000
# Lookarounds, anchors, flags and what never backtracks may match a line alone but not in its file.
_SEES_LINE_ENDS = r"\(\?(?!:|i\))|\(\*|\\[AZzGX]|[+*?}]\+"


class LineMatch(NamedTuple):
    span: Span
    column: int


Matcher = Callable[[str, str], Iterator[LineMatch]]
"""Takes a file's path and text, and yields at most one match for each line."""


def exact_matcher(wanted: str) -> Matcher:
    """Match a text letter for letter. It may run over several lines."""
    wanted = nfc(unify_newlines(wanted))
    more_lines = wanted.removesuffix("\n").count("\n")

    def matches(path: str, text: str) -> Iterator[LineMatch]:
        line, line_start = 1, 0
        while (found := text.find(wanted, line_start)) >= 0:
            line += text.count("\n", line_start, found)
            yield LineMatch(Span(path, line, line + more_lines), found - text.rfind("\n", 0, found))
            line, line_start = line + 1, text.find("\n", found) + 1 or len(text)

    return matches


class RegexMatcher:
    """Matches a pattern against each line, and stops one that backtracks without end."""

    def __init__(self, pattern: str) -> None:
        import regex  # unlike `re`, it can be given a time limit

        _check_size(pattern)
        try:
            self._search = regex.compile(nfc(pattern), regex.M, cache_pattern=False).search
        except (regex.error, ValueError, KeyError, OverflowError, RecursionError) as error:
            raise InputError(
                "bad_regex",
                f"That is not a regular expression: {error}.",
                hint="Put \\ before a bracket or another special sign, or use --exact.",
            ) from error
        self._seconds_left = limits.MAX_REGEX_SECONDS
        self._sees_line_ends = re.search(_SEES_LINE_ENDS, pattern) is not None

    def _may_match(self, text: str) -> bool:
        """Try the whole file at once, which rules most files out much sooner than line by line."""
        try:
            seconds = len(text) / _LEAST_CHARS_A_SECOND / 4
            return self._sees_line_ends or bool(self._search(text, timeout=seconds))
        except (TimeoutError, MemoryError):
            return True

    def __call__(self, path: str, text: str) -> Iterator[LineMatch]:
        deadline = time.thread_time() + self._seconds_left + len(text) / _LEAST_CHARS_A_SECOND
        for number, line in enumerate(split_lines(text) if self._may_match(text) else (), 1):
            try:
                found = self._search(line, timeout=max(deadline - time.thread_time(), 0))
            except (TimeoutError, MemoryError) as error:
                raise LimitError(
                    "regex_too_slow",
                    f"The pattern takes too long to match, and was stopped at {path}:{number}.",
                    hint="Avoid a repeat inside a repeat, such as (a+)+, or use --exact.",
                ) from error
            if found:
                yield LineMatch(Span(path, number, number), found.start() + 1)
        self._seconds_left = min(deadline - time.thread_time(), limits.MAX_REGEX_SECONDS)


def _check_size(pattern: str) -> None:
    """Compiling has no time limit, and it writes out each counted repeat, nested ones included."""
    if len(pattern) > limits.MAX_REGEX_CHARS:
        most = f"{limits.MAX_REGEX_CHARS:,} characters"
        raise LimitError("regex_too_long", f"The pattern is over the limit of {most}.")
    of_one_character, of_groups = [1], [1]
    for before, digits in re.findall(r"(?s)(?<=(.))\{\s*(\d[\d\s]*)", pattern):
        is_simple = before.isalnum() or before in "]."
        (of_one_character if is_simple else of_groups).append(int("".join(digits.split())) or 1)
    if max(of_one_character) * math.prod(of_groups) > _MAX_REPEATS:
        raise LimitError(
            "regex_too_long",
            f"The pattern's counted repeats come to more than {_MAX_REPEATS:,}.",
            hint="Write + in place of a large count.",
        )


def find_lines(snapshot: Snapshot, paths: Iterable[str], matcher: Matcher) -> Iterator[LineMatch]:
    """Match these files, source before tests and documents."""
    for path in sorted(paths, key=lambda p: (READING_ORDER.index(snapshot.files[p].kind), p)):
        matches = matcher(path, nfc(snapshot.read(path, keep=False).text))
        if path.endswith(".ipynb"):  # its outputs are not indexed, and may be megabytes of image
            cells = snapshot.chunks(path).chunks
            source = {line for cell in cells for line in range(cell.start_line, cell.end_line + 1)}
            yield from (match for match in matches if match.span.start_line in source)
        else:
            yield from matches


def cite_line(citer: Citer, match: LineMatch) -> Hit:
    evidence = structs.asdict(citer.cite(match.span, []))
    return Hit(**evidence, score=1.0, match_line=match.span.start_line, match_column=match.column)
