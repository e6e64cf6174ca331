"""BM25 over the live documents alone."""

import math

from citepack.index.postings import Postings

K1 = 1.2
B = 0.75


class Corpus:
    def __init__(self, lengths: dict[int, int]) -> None:
        self.size = len(lengths)
        average = sum(lengths.values()) / self.size if any(lengths.values()) else 1.0
        base, slope = K1 * (1 - B), K1 * B / average
        self._damping = {document: base + slope * length for document, length in lengths.items()}

    def strengths(self, postings: Postings) -> dict[int, float]:
        """How strongly each live document contains a term, from 0 to 1."""
        damping = self._damping
        values = iter(postings)
        return {
            document: count / (count + damping[document])
            for document, count in zip(values, values, strict=True)
            if document in damping
        }

    def rarity(self, documents_with_term: int) -> float:
        return math.log(1 + (self.size - documents_with_term + 0.5) / (documents_with_term + 0.5))
