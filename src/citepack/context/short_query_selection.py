"""Selects and orders the excerpts for a one-line request, such as a question or an error.

Chunks' probabilities are fitted on reports, where the aim is to cover every place that a fix
touches. A question, a pasted error or a named line needs only the chunks that are relevant to it.
"""

import math
import re
from collections.abc import Iterator
from itertools import islice

from citepack.context.candidates import Candidate, ChunkRanking
from citepack.context.task.stopwords import VAGUE
from citepack.index.languages.registry import language_of

_OF_THE_FILES_BEST = 0.6
_OF_THE_BEST = 0.4
_RIVAL_PROBABILITY = 0.15  # of the top file's
_MAX_RIVALS = 3
_FILES_FOR_USES = 10
_REPEAT_DISCOUNT = 0.7  # so that one file doesn't take the whole budget
_NEAR_THE_LINE = 0.5
_LIKELY_EDIT = 0.005
_QUESTION = r"(?i)^(?:how|what|where|which|who|why|explain|show|find)\b|\?$|어디|어떻게"


class ShortQuerySelection:
    def __init__(self, chunks: ChunkRanking) -> None:
        self._chunks = chunks
        self._ranking = chunks.ranking
        spellings = chunks.ranking.query.task.spellings
        self._weights = {
            term: weight
            for term, weight in chunks.distinctive.items()
            if spellings[term].lower() not in VAGUE
        }
        ordered = {path: self._ordered(found) for path, found in chunks.by_file.items() if found}
        self.leaders = {path: found[0] for path, found in ordered.items()}
        """Each file's best chunk."""
        best = max(map(self._term_weight, self.leaders.values()), default=0.0)
        if any(self._value(leader, "named_line") == 1 for leader in self.leaders.values()):
            best = math.inf  # the line says where; the words only say what
        self._matches = {path: self._relevant(found, best) for path, found in ordered.items()}

    def asks_for_a_change(self) -> bool:
        """Whether the request is for a change whose place it leaves open."""
        query = self._ranking.query
        is_quoted = any(self._value(c, "error_text") >= 0.5 for c in self.leaders.values())
        is_placed = is_quoted or any(named.place.line for named in query.named_files + query.frames)
        is_question = re.search(_QUESTION, query.task.text.strip())
        return any(self._matches.values()) and not (is_placed or is_question)

    def likely_edits(self) -> list[Candidate]:
        """Return the probable chunks: a fix often touches code with few of the request's words."""
        found = (c for of_file in self._chunks.by_file.values() for c in of_file)
        return [candidate for candidate in found if candidate.probability >= _LIKELY_EDIT]

    def rivals(self) -> list[str]:
        """The files that are nearly as likely as the first, and so deserve an excerpt."""
        probabilities = self._ranking.probabilities
        least = _RIVAL_PROBABILITY * max(probabilities.values(), default=0.0)
        likely = (
            path for path, found in self._matches.items() if found and probabilities[path] >= least
        )
        return list(islice(likely, _MAX_RIVALS))

    def matches(self) -> list[Candidate]:
        """Return the relevant chunks, best first, alternating between files."""
        scored = [
            (self._ranking.probabilities[path] ** 0.5 * _REPEAT_DISCOUNT**turn, candidate)
            for path, found in self._matches.items()
            for turn, candidate in enumerate(found)
        ]
        return [candidate for _, candidate in sorted(scored, key=lambda pair: -pair[0])]

    def uses(self) -> Iterator[Candidate]:
        """Chunks in the ranked files that spell out an identifier of the task."""
        matcher = self._ranking.chunks
        spelled = (matcher.ids_of(named.name.parts[-1]) for named in self._ranking.query.symbols)
        whole_names = {ids[0] for ids in spelled if len(ids) > 1} & self._weights.keys()
        for path in islice(self._ranking.probabilities, _FILES_FOR_USES if whole_names else 0):
            counts = matcher[path].counts
            if numbers := [n for n, held in enumerate(counts) if not whole_names.isdisjoint(held)]:
                candidates = self._chunks.by_file.get(path) or self._chunks.of_file(path, 0.0)
                yield from self._ordered([candidates[number] for number in numbers])[:2]

    def header(self) -> Candidate | None:
        """The top file's imports, which a change often adds to."""
        for path in islice(self.leaders, 1):
            language = language_of(path)
            if language and language.grammar:
                found = self._chunks.by_file[path]
                heads = (c for c in found if self._value(c, "file_head") and not c.chunk.symbol)
                return next(heads, None)
        return None

    def rest_of_named_files(self) -> list[Candidate]:
        """Return every chunk of the files that are named without a line."""
        at_a_line = {named.path for named in self._ranking.query.named_files if named.place.line}
        return [
            candidate
            for path, found in self._chunks.by_file.items()
            if self._ranking.is_named(path) and path not in at_a_line
            for candidate in found
        ]

    def _ordered(self, candidates: list[Candidate]) -> list[Candidate]:
        best = max(map(self._term_weight, candidates)) or 1
        likeliest = max(candidate.probability for candidate in candidates) or 1
        is_source = self._ranking.query.snapshot.files[candidates[0].path].kind == "source"

        def merit(candidate: Candidate) -> tuple[bool, float]:
            # Imports name everything that the file uses, and explain none of it.
            is_header = self._value(candidate, "file_head") and not candidate.chunk.symbol
            is_aside = is_header or (is_source and self._value(candidate, "inline_test"))
            score = self._term_weight(candidate) / best + (candidate.probability / likeliest) ** 0.5
            at_the_line = self._value(candidate, "named_line") == 1
            return at_the_line, score / (2 if is_aside else 1)

        return sorted(candidates, key=merit, reverse=True)

    def _relevant(self, ordered: list[Candidate], best: float) -> list[Candidate]:
        least = max(_OF_THE_FILES_BEST * max(map(self._term_weight, ordered)), _OF_THE_BEST * best)
        return [
            candidate
            for candidate in ordered
            if self._is_pointed_at(candidate) or 0 < self._term_weight(candidate) >= least
        ]

    def _is_pointed_at(self, candidate: Candidate) -> bool:
        return (
            self._value(candidate, "named_line") >= _NEAR_THE_LINE
            or self._value(candidate, "stack_frame") > 0
            or self._value(candidate, "error_text") >= 0.5
            or self._chunks.is_named(candidate)
        )

    def _term_weight(self, candidate: Candidate) -> float:
        """Sum the weights of the request's terms in a chunk; a rare word counts for more."""
        held = self._ranking.chunks[candidate.path].counts[candidate.number]
        return sum(self._weights.get(term, 0.0) for term in held)

    def _value(self, candidate: Candidate, signal: str) -> float:
        return self._chunks.values(candidate.path)[signal][candidate.number]
