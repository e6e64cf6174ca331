"""Ranks the chunks of the best files by the probability that the task needs them."""

import math
from functools import cached_property
from itertools import compress, islice

from msgspec import Struct

from citepack.context.chunk_signals import CHUNK_SIGNALS, ChunkContext
from citepack.context.ranking import Ranking
from citepack.context.scope import without_paths
from citepack.context.signals.signal import listed
from citepack.index.languages.outline import Chunk

_MAX_FILES = 10
_LEAST_FILE_PROBABILITY = 0.005
# A signal, the value from which it is given as a reason, and that reason.
_REASONS = (
    ("named_line", 1.0, "at a line that the task names"),
    ("stack_frame", 0.1, "in the stack trace"),
    ("named", 0.2, "named in the task"),
    ("error_text", 0.5, "holds text that the task quotes"),
    ("quoted_code", 0.5, "holds code that the task quotes"),
)
MENTIONS = "mentions "
HEADER = "the file's imports and header"
_REPORT_REASONS = (
    *_REASONS,
    ("used_by_match", 0.5, "used by a definition that matches"),
    ("file_head", 1.0, HEADER),
)


class Candidate(Struct, frozen=True):
    path: str
    number: int
    chunk: Chunk
    size: int
    probability: float


class ChunkRanking:
    def __init__(self, ranking: Ranking, most_files: int = _MAX_FILES) -> None:
        self.ranking = ranking
        is_lookup = ranking.query.task.is_lookup
        self._weights = (ranking.weights["question"] if is_lookup else ranking.blend).chunks
        self._values: dict[str, dict[str, list[float]]] = {}
        self.by_file = {
            path: self.of_file(path, probability)
            for path, probability in islice(ranking.probabilities.items(), most_files)
            if probability >= _LEAST_FILE_PROBABILITY
            or path in ranking.boosts
            or most_files > _MAX_FILES
        }

    def values(self, path: str) -> dict[str, list[float]]:
        if path not in self._values:
            view = ChunkContext(self.ranking.query, self.ranking.chunks, path)
            self._values[path] = {signal.__name__: signal(view) for signal in CHUNK_SIGNALS}
        return self._values[path]

    def of_file(self, path: str, probability: float = 1.0) -> list[Candidate]:
        stored = self.ranking.query.snapshot.chunks(path)
        scores = [0.0] * len(stored.chunks)
        for name, values in self.values(path).items():
            if weight := self._weights.get(name):
                for number in compress(range(len(values)), values):
                    scores[number] += weight * values[number]
        odds = [math.exp(score) for score in scores]
        share = probability / (sum(odds) or 1)
        return [
            Candidate(path, number, chunk, stored.sizes[number], share * odds[number])
            for number, chunk in enumerate(stored.chunks)
        ]

    @cached_property
    def distinctive(self) -> dict[int, float]:
        """The weights of the terms that can tell chunks apart, which excludes a path's."""
        matcher, query = self.ranking.chunks, self.ranking.query
        if query.task.has_body:
            return matcher.weights
        beside_paths = set(matcher.ids_of(without_paths(query, query.task.text)))
        in_paths = set(matcher.ids_of(query.task.text)) - beside_paths
        return {term: weight for term, weight in matcher.weights.items() if term not in in_paths}

    def is_named(self, candidate: Candidate) -> bool:
        """Whether the task writes this chunk's name as code, and not as a plain word."""
        name = candidate.chunk.symbol.rpartition(".")[2]
        return any(
            named.symbol == name == named.name.parts[-1]
            and (named.name.as_code or self.ranking.query.task.is_name)
            and candidate.path in named.paths
            for named in self.ranking.query.symbols
        )

    def matched_words(self, candidate: Candidate) -> list[str]:
        matcher = self.ranking.chunks
        terms = matcher.strongest(matcher[candidate.path].counts[candidate.number])
        return self.ranking.query.spell(term for term in terms if term in self.distinctive)

    def reasons(self, candidate: Candidate) -> list[str]:
        values = self.values(candidate.path)
        has_body = self.ranking.query.task.has_body
        reasons = [
            words
            for name, least, words in (_REPORT_REASONS if has_body else _REASONS)
            if values[name][candidate.number] >= least
            and (has_body or name != "named" or self.is_named(candidate))
        ]
        if words := self.matched_words(candidate):
            reasons = [*reasons[:1], f"{MENTIONS}{listed(words, 3)}"]
        return reasons[:2]
