"""The types and helpers that all ranking signals share."""

from collections.abc import Callable, Iterable

from msgspec import Struct

from citepack.context.chunk_matches import ChunkMatcher
from citepack.context.query import Query, Scores
from citepack.core.markdown import code

_MAX_ABOVE_SOURCE = 3.0


class SignalScores(Struct, frozen=True):
    """One signal's value for each file, mostly from 0 to 1, and its words for any of them."""

    values: Scores
    why: Callable[[str], str] | None = None


class Shortlist(Struct, frozen=True):
    """The files that the broad signals put first, for those too costly to run on all."""

    query: Query
    chunks: ChunkMatcher
    probabilities: Scores
    """Each file's probability, by the broad signals alone."""


BroadSignal = Callable[[Query], SignalScores]
CloseSignal = Callable[[Shortlist], SignalScores]


def against_best(query: Query, scores: Scores) -> Scores:
    """Scale scores by the best source file's, so that a page that far exceeds it can still win."""
    files = query.snapshot.files
    top = max((score for path, score in scores.items() if files[path].kind == "source"), default=0)
    top = max(top, max(scores.values(), default=0) / _MAX_ABOVE_SOURCE)
    return {path: score / top for path, score in scores.items()} if top else {}


def listed(words: Iterable[str], most: int = 4) -> str:
    return ", ".join(code(word) for word in list(words)[:most])
