"""Matches a goal's words to lessons and domains. A domain is a category of lessons."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec import Struct

from citepack.index.terms import terms
from citepack.knowledge.text_similarity import Word, words_of
from citepack.lessons.catalog import LessonEntry
from citepack.lessons.goals import Topic

_DETAIL = 0.4
_WHOLE = 0.75


class LessonHit(Struct, frozen=True):
    entry: LessonEntry
    score: float
    words: tuple[str, ...]


def position(entry: LessonEntry) -> tuple[str, float, list[str]]:
    """Sort key for a lesson in its domain: `order`, then the file name in natural order."""
    name = [part.zfill(9) for part in re.split(r"(\d+)", entry.place.relative)]
    order = entry.meta.order
    return entry.meta.category, float("inf") if order is None else order, name


class Matcher:
    def __init__(self, entries: Iterable[LessonEntry]) -> None:
        self.entries = sorted(entries, key=position)
        self.domains: dict[str, list[LessonEntry]] = defaultdict(list)
        for entry in self.entries:
            self.domains[entry.meta.category].append(entry)
        self._names = {name: set(terms(name)) for name in self.domains}
        self._terms = [
            (set(entry.summary.subject_terms.split()), set(entry.summary.detail_terms.split()))
            for entry in self.entries
        ]

    def named_domains(self, topic: Topic) -> list[str]:
        """List the domains a topic names: `python` names `python-basics`, if none is `python`."""
        words = _words(topic)
        found = [name for name, present in self._names.items() if _is_in(words, present)]
        return [name for name in found if name.casefold() in topic.spellings] or found

    def hits(self, topics: Sequence[Topic]) -> list[LessonHit]:
        """List the lessons that match any of the words, best first."""
        wanted = [(topic.word, _words(topic)) for topic in topics]
        hits = []
        for entry, (subject, detail) in zip(self.entries, self._terms, strict=True):
            domain = self._names[entry.meta.category]
            weights = dict.fromkeys((word for word, _ in wanted), 0.0)
            for word, forms in wanted:
                if _is_in(forms, subject) or _is_in(forms, domain):
                    weights[word] = 1.0
                elif _is_in(forms, detail):
                    weights[word] = _DETAIL
            if words := tuple(word for word, weight in weights.items() if weight):
                hits.append(LessonHit(entry, round(sum(weights.values()) / len(weights), 3), words))
        return sorted(hits, key=lambda hit: -hit.score)


def _words(topic: Topic) -> list[Word]:
    return [word for form in topic.spellings for word in words_of(form, with_filler=True)]


def _is_in(words: Sequence[Word], present: set[str]) -> bool:
    return any(
        all(term in present for term in word.terms)
        if word.is_cjk and len(word.text) < 4  # too short to lose a syllable as a particle
        else word.found_in(present) >= _WHOLE
        for word in words
    )
