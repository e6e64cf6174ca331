"""The chunks that a pack may show, and what it needs to know of each."""

from citepack.context.candidates import Candidate, ChunkRanking
from citepack.context.model import Intent
from citepack.context.render_excerpts import RANKS_HIGH
from citepack.core.types import Span

_COPIES = ("generated", "vendored")
_HEADER_DISCOUNT = 3  # imports name everything that a file uses, and explain none of it


class LikelyChunks:
    def __init__(self, chunks: ChunkRanking, intent: Intent) -> None:
        self.chunks, self.ranking, self.intent = chunks, chunks.ranking, intent
        self._snapshot = chunks.ranking.query.snapshot
        files = {path: found for path, found in chunks.by_file.items() if found}
        top = next(iter(files), None)
        self.by_file = {
            path: found
            for path, found in files.items()
            if self._snapshot.files[path].kind not in _COPIES or path in (top, *self.ranking.boosts)
        }
        self.best_first = sorted(
            (one for found in self.by_file.values() for one in found),
            key=lambda one: -one.probability,
        )

    def leader(self, path: str) -> Candidate:
        """A file's best chunk."""
        at_the_line = self.chunks.values(path)["named_line"]

        def merit(one: Candidate) -> tuple[bool, bool, float]:
            return (
                self.intent != "report" and at_the_line[one.number] == 1,
                self.intent == "lookup" and self.chunks.is_named(one),
                one.probability / (_HEADER_DISCOUNT if self.is_header(one) else 1),
            )

        return max(self.by_file[path], key=merit)

    def is_header(self, candidate: Candidate) -> bool:
        """Whether a chunk is what precedes a file's first definition."""
        path = candidate.path
        is_first = self.chunks.values(path)["file_head"][candidate.number]
        return bool(is_first and not candidate.chunk.symbol and self._snapshot.definitions(path))

    def reasons(self, candidate: Candidate) -> list[str]:
        return self.chunks.reasons(candidate) or [RANKS_HIGH]


def span_of(candidate: Candidate) -> Span:
    return Span(candidate.path, candidate.chunk.start_line, candidate.chunk.end_line)
