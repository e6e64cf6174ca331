"""Detects that a page has lost the corrections that it was confirmed with.

A page may be edited after it is confirmed. But a merge or a revert can bring back its old wording
while the code and the page's record stay new, and that wording was never true of this code.
"""

import re
import zlib
from itertools import pairwise

from msgspec import Struct

from citepack.core.identity import sha256_hex
from citepack.knowledge.concept import Concept

_MAX_PAIRS = 24


class Correction(Struct, frozen=True):
    """Checksums of pairs of adjacent words, separated by spaces."""

    removed: str
    added: str


def wording_digest(concept: Concept) -> str:
    """Identifies a page by what it says, whatever its name and its key files."""
    return sha256_hex(" ".join(_words(concept)).encode())[:20]


def correction_between(old: Concept, new: Concept) -> Correction | None:
    before, after = _pairs(old), _pairs(new)
    if before == after:
        return None
    removed, added = sorted(before - after), sorted(after - before)
    return Correction(" ".join(removed[:_MAX_PAIRS]), " ".join(added[:_MAX_PAIRS]))


def is_undone(correction: Correction, concept: Concept) -> bool:
    """Whether the page is nearer to its wording before the correction than after it."""
    pairs = _pairs(concept)
    undone = [pair in pairs for pair in correction.removed.split()]
    undone += [pair not in pairs for pair in correction.added.split()]
    return 2 * sum(undone) > len(undone)


def _words(concept: Concept) -> list[str]:
    return re.findall(r"\w+|\S", f"{concept.title}\n{concept.description}\n{concept.body}")


def _pairs(concept: Concept) -> set[str]:
    return {f"{zlib.crc32(' '.join(pair).encode()):08x}" for pair in pairwise(_words(concept))}
