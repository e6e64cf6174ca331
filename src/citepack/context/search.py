"""The chunks that best match some words."""

from msgspec import structs

from citepack.context.candidates import Candidate, ChunkRanking
from citepack.context.evidence import Citer, Evidence
from citepack.context.query import Query
from citepack.context.ranking import Ranking
from citepack.context.windows import best_line
from citepack.core.types import Span
from citepack.index.records import Field

_FILES = 20
_REPEAT_DISCOUNT = 0.3  # so that one file doesn't take the whole list


class Hit(Evidence, frozen=True, kw_only=True):
    score: float
    match_line: int
    """The line that matches best."""
    match_column: int | None = None
    """Where in that line an exact or regex match starts, counted from 1."""


def matching_files(query: Query) -> set[str]:
    """The files that the query names, or that have one of its words in their text or path.

    A ranking also brings in files by their history and imports, which a search must not list.
    """
    named = (found.path for found in (*query.named_files, *query.frames))
    defining = (path for symbol in query.symbols for path in symbol.paths)
    return {*query.text_scores, *query.score(Field.PATH, query.task.terms), *named, *defining}


def find_hits(ranking: Ranking, citer: Citer, limit: int) -> list[Hit]:
    chunks = ChunkRanking(ranking, max(_FILES, limit))
    scored = []
    for path, candidates in chunks.by_file.items():
        ordered = sorted(candidates, key=lambda candidate: -candidate.probability)
        matching = [found for found in ordered if ranking.chunks[path].text[found.number]]
        for repeat, candidate in enumerate((matching or ordered[:1])[:limit]):
            closeness = candidate.probability / (matching or ordered)[0].probability
            scored.append(
                (ranking.probabilities[path] * closeness * _REPEAT_DISCOUNT**repeat, candidate)
            )
    hits = []
    for score, candidate in sorted(scored, key=lambda pair: -pair[0])[:limit]:
        span = Span(candidate.path, candidate.chunk.start_line, candidate.chunk.end_line)
        evidence = citer.cite(span, chunks.reasons(candidate))
        lines = citer.lines(span.path)
        line = _signature_line(chunks, candidate) or best_line(ranking.chunks, lines, span)
        hits.append(Hit(**structs.asdict(evidence), score=float(f"{score:.3g}"), match_line=line))
    return hits


def _signature_line(chunks: ChunkRanking, candidate: Candidate) -> int | None:
    """Where the chunk declares the very name that was searched for."""
    chunk, snapshot = candidate.chunk, chunks.ranking.query.snapshot
    for found in snapshot.definitions(candidate.path) if chunks.is_named(candidate) else ():
        if (
            found.name == chunk.symbol
            and chunk.start_line <= found.signature_start <= chunk.end_line
        ):
            return found.signature_start
    return None
