"""Chooses the excerpts that fill a pack's character budget."""

from collections.abc import Iterable

from citepack.context.candidates import Candidate, ChunkRanking
from citepack.context.evidence import Citer, Evidence
from citepack.context.render import excerpt_cost
from citepack.context.windows import best_line, window
from citepack.core.types import Span

SIGNATURE = "signature"
_HEADER_CHARS = 190  # roughly; what is spent is measured
_LEAST_PROBABILITY = 0.0015
_WHOLE_DEFINITION_SHARE = 0.2
_WORTH_A_WINDOW = 0.03


class Excerpts:
    def __init__(self, citer: Citer, chunks: ChunkRanking, room: int) -> None:
        self._citer = citer
        self._chunks = chunks
        self._largest_whole = int(room * _WHOLE_DEFINITION_SHARE)
        # A request is about a definition, so each is cited apart. A report gets passages.
        self._in_passages = chunks.ranking.query.task.is_report
        self.room = room
        self.chosen: list[Evidence] = []

    def covers(self, path: str, line: int) -> bool:
        return any(e.path == path and e.start_line <= line <= e.end_line for e in self.chosen)

    def add(self, span: Span, reasons: list[str], most: int | None = None) -> bool:
        """Add these lines if they fit. Excerpts that they overlap or continue are joined in."""
        evidence = self._citer.cite(span, reasons)
        joined = [other for other in self.chosen if self._joins(other, evidence)]
        if joined:
            first = min(e.start_line for e in (evidence, *joined))
            last = max(e.end_line for e in (evidence, *joined))
            evidence = self._citer.cite(Span(span.path, first, last), joined[0].reasons)
        cost = excerpt_cost(evidence) - sum(map(excerpt_cost, joined))
        if cost > min(self.room, most or self.room):
            return False
        place = self.chosen.index(joined[0]) if joined else len(self.chosen)
        self.chosen = [other for other in self.chosen if other not in joined]
        self.chosen.insert(place, evidence)
        self.room -= cost
        return True

    def _joins(self, one: Evidence, other: Evidence) -> bool:
        if one.path != other.path:
            return False
        earlier, later = sorted((one, other), key=lambda evidence: evidence.start_line)
        if later.start_line <= earlier.end_line:
            return True
        between = self._citer.lines(one.path)[earlier.end_line : later.start_line - 1]
        if self._in_passages:  # a gap shorter than a header is cheaper to show than to skip
            return sum(map(len, between)) + len(between) < _HEADER_CHARS
        return one.symbol == other.symbol and not any(map(str.strip, between))

    def add_chunk(
        self,
        candidate: Candidate,
        reasons: list[str] | None = None,
        most: int | None = None,
        line: int | None = None,
    ) -> None:
        """Add the whole definition if it fits; else its signature and the chunk, or part of it."""
        path, chunk = candidate.path, candidate.chunk
        reasons = reasons or self._chunks.reasons(candidate) or ["in a file that ranks high"]
        span = Span(path, chunk.start_line, chunk.end_line)
        whole = Span(path, *self._citer.extent(path, candidate.number))
        is_function = chunk.kind in ("function", "method")
        if (
            is_function
            and whole != span
            and self.add(whole, reasons, min(most or self.room, self._largest_whole))
        ):
            return
        if not self.add(span, reasons, most):
            if most is None and candidate.probability < _WORTH_A_WINDOW:
                return
            if not self._add_window(span, reasons, min(most or self.room, self.room), line):
                return
        if is_function:
            self._add_signature(candidate)

    def _add_window(self, span: Span, reasons: list[str], most: int, line: int | None) -> bool:
        lines = self._citer.lines(span.path)
        centre = line or best_line(self._chunks.ranking.chunks, lines, span)
        header = excerpt_cost(self._citer.cite(Span(span.path, centre, centre), reasons)) - len(
            lines[centre - 1]
        )
        for spare in (2 * header, header):  # leave room for the signature if possible
            found = window(lines, span, centre, most - spare - 10)
            if found and self.add(found, reasons, most):
                return True
        return False

    def _add_signature(self, candidate: Candidate) -> None:
        path, chunk = candidate.path, candidate.chunk
        for found in self._citer.snapshot.definitions(path):
            inside = found.start_line <= chunk.start_line <= found.end_line
            if (
                found.name == chunk.symbol
                and inside
                and not self.covers(path, found.signature_start)
            ):
                self.add(Span(path, found.signature_start, found.signature_end), [SIGNATURE])

    def fill(self, candidates: Iterable[Candidate]) -> None:
        """Add candidates in order of probability per character, to make the most of the room."""
        likely = [
            candidate for candidate in candidates if candidate.probability >= _LEAST_PROBABILITY
        ]
        for candidate in sorted(likely, key=lambda c: -c.probability / (c.size + _HEADER_CHARS)):
            if self._has_room_for(candidate):
                reasons = self._chunks.reasons(candidate)
                # A chunk with no reason to show it is padding, unless its file was asked for.
                if reasons or self._chunks.ranking.is_named(candidate.path):
                    self.add_chunk(candidate, reasons)

    def add_in_order(
        self, candidates: Iterable[Candidate], reasons: list[str] | None = None
    ) -> None:
        for candidate in candidates:
            if self._has_room_for(candidate):
                self.add_chunk(candidate, reasons)

    def _has_room_for(self, candidate: Candidate) -> bool:
        path, chunk = candidate.path, candidate.chunk
        fits = candidate.size < self.room or candidate.probability >= _WORTH_A_WINDOW
        is_shown = self.covers(path, chunk.start_line) and self.covers(path, chunk.end_line)
        return fits and self.room > _HEADER_CHARS and not is_shown
