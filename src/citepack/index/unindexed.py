"""Looking for a word in the text files that the index skips."""

from collections.abc import Iterator

from citepack.core.types import Omission
from citepack.index.languages.registry import family_of, language_of
from citepack.index.snapshot import Snapshot
from citepack.index.symbols.words import word_pattern
from citepack.repo.read import UnreadableError, withheld
from citepack.repo.redaction import redact
from citepack.repo.sparse import NOT_CHECKED_OUT

_OUT_OF_REACH = (NOT_CHECKED_OUT, "permission denied")
MAY_BE_CODE = ("minified", "too hard to parse", "over the limit", "binary", *_OUT_OF_REACH)
NOT_CODE = ("lock file", "source map", "image")
"""Reasons for skipping a file that is text all the same. The images are SVG."""
MAX_BYTES = 16 * 1024 * 1024


def holding(
    snapshot: Snapshot, word: str, reasons: tuple[str, ...] = MAY_BE_CODE
) -> Iterator[Omission]:
    """Find the files, skipped for these reasons, that contain a word or are unreadable code."""
    for skipped in (one for one in snapshot.skipped if one.reason.startswith(reasons)):
        # A stray NUL makes a file binary, and some compilers read it all the same.
        is_code = family_of(skipped.path)
        if skipped.reason in _OUT_OF_REACH:
            if is_code:
                yield skipped
        elif (is_code or skipped.reason != "binary") and not withheld(skipped.path):
            try:
                data = snapshot.read_bytes(skipped.path, MAX_BYTES)
            except UnreadableError:
                if language_of(skipped.path) and snapshot.may_hold(skipped.path, word):
                    yield skipped
                continue
            if word.encode(errors="replace") not in data or (b"\0" in data[:8000] and not is_code):
                continue
            # Redacted, or naming the file would confirm a guess at a secret in it.
            text, pattern = data.decode(errors="replace"), word_pattern(word)
            if pattern.search(text) and pattern.search(redact(text, skipped.path)):
                yield skipped
