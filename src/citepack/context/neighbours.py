"""Finds a test and a caller of the best matching definition, to add to a pack."""

from msgspec import Struct

from citepack.context.candidates import Candidate, ChunkRanking
from citepack.context.evidence import Citer
from citepack.context.query import best
from citepack.context.signals.references import subject_of
from citepack.core.markdown import code
from citepack.index.languages.registry import family_of
from citepack.index.symbols.words import PlainCode

_FILES_TO_OPEN = 3
_COMMON_NAME_FILES = 3


class Neighbour(Struct, frozen=True):
    candidate: Candidate
    reason: str
    line: int | None = None
    """The line that an excerpt must show."""


def matching_test(chunks: ChunkRanking, target: Candidate) -> Neighbour | None:
    """The test that matches the task best, among those tied to the target's file or name."""
    query = chunks.ranking.query
    snapshot = query.snapshot
    if snapshot.files[target.path].kind != "source":
        return None
    name, subject = _name(target), subject_of(target.path)
    ties = dict.fromkeys(
        snapshot.mentioning(name) if _is_distinct(chunks, name) else (),
        f"test that mentions {code(name)}",
    )
    ties |= dict.fromkeys(snapshot.importers(target.path), f"test that imports {code(target.path)}")
    scores = {
        path: score
        for path, score in query.prose_scores.items()
        if snapshot.files[path].kind == "test" and snapshot.files[path].name_terms
    }
    leaders = best(scores, 30)
    for path in leaders:
        if subject_of(path) == subject:
            ties[path] = f"test named after {code(target.path)}"
            scores[path] *= 1.5
    tied = {
        path: scores[path]
        for path in ties
        if path in scores and family_of(path) == family_of(target.path)
    }
    for path in best(tied, 1):
        matches, stored = chunks.ranking.chunks[path], snapshot.chunks(path)
        number = max(
            range(len(stored.chunks)),
            key=lambda n: (stored.chunks[n].kind != "lines", matches.text[n] + matches.title[n]),
        )
        return Neighbour(
            Candidate(path, number, stored.chunks[number], stored.sizes[number], 0), ties[path]
        )
    return None


def caller(chunks: ChunkRanking, citer: Citer, target: Candidate) -> Neighbour | None:
    """A call of the target from another source file. It is found by name, and says so.

    Resolving it would load a parser, which a warm pack has no time for.
    """
    query = chunks.ranking.query
    snapshot = query.snapshot
    name = _name(target)
    if not name or target.chunk.kind not in ("function", "method", "class"):
        return None
    paths = set(snapshot.mentioning(name)).difference(snapshot.defining(name))
    if not _is_distinct(chunks, name):
        paths.intersection_update(snapshot.importers(target.path))
    scores = {
        path: query.text_scores.get(path, 0.0)
        for path in paths
        if snapshot.files[path].kind == "source" and family_of(path) == family_of(target.path)
    }
    for path in best(scores, _FILES_TO_OPEN):
        lines, stored = citer.lines(path), snapshot.chunks(path)
        for line in (call.line for call in PlainCode(path, "\n".join(lines)).calls(name)):
            for number, chunk in enumerate(stored.chunks):
                if chunk.start_line <= line <= chunk.end_line:
                    reason = f"calls {code(name)} at line {line} (matched by name)"
                    return Neighbour(
                        Candidate(path, number, chunk, stored.sizes[number], 0), reason, line
                    )
    return None


def _name(target: Candidate) -> str:
    *owners, name = target.chunk.symbol.split(".")
    return owners[-1] if owners and name.startswith("__") else name


def _is_distinct(chunks: ChunkRanking, name: str) -> bool:
    """Whether a mention of `name` anywhere is likely to mean this definition."""
    several_words = len(chunks.ranking.chunks.ids_of(name)) > 1
    return several_words and len(chunks.ranking.query.snapshot.defining(name)) <= _COMMON_NAME_FILES
