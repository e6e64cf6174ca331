"""Compares a name with a task's title, allowing for words that are cut short or run together."""

from msgspec import Struct

from citepack.context.task.parsing import ParsedTask
from citepack.index.terms import term_id, terms

_NEARLY = 0.7
_SHORTEST = 3
_MAX_WORDS = 40
_UNDERSCORES = str.maketrans("-. ", "___")


class NameMatch(Struct, frozen=True):
    terms: dict[int, float]
    """The title's terms that the name has, each with how alike they are."""
    covered: float
    """The share of the name that they make up."""


class NameMatcher:
    def __init__(self, task: ParsedTask) -> None:
        title = " ".join([task.parts.title, *task.guesses])
        words = {word: term_id(word) for word in terms(title)[:_MAX_WORDS]}
        self.title = {word: term for word, term in words.items() if term in task.title_terms}
        """The title's stems and their terms, in order."""
        self._names: dict[str, NameMatch] = {}
        self._parts: dict[str, NameMatch] = {}

    def __getitem__(self, name: str) -> NameMatch:
        if name not in self._names:
            stems = name_terms(name)
            parts = [*map(self._match_part, stems[1:] or stems)]  # the first is the whole name
            held: dict[int, float] = {}
            for term, likeness in (pair for part in parts for pair in part.terms.items()):
                held[term] = max(held.get(term, 0), likeness)
            covered = sum(part.covered for part in parts) / (len(parts) or 1)
            self._names[name] = NameMatch(held, covered)
        return self._names[name]

    def _match_part(self, part: str) -> NameMatch:
        if part not in self._parts:
            shares = {
                word: share
                for word in self.title
                if (word in part or part in word) and (share := _share(word, part))
            }
            held = {self.title[word]: 1.0 if word == part else _NEARLY for word in shares}
            self._parts[part] = NameMatch(held, min(1.0, sum(shares.values())))
        return self._parts[part]


def name_terms(name: str) -> list[str]:
    """The terms of a name, whole and then in parts, even if dashes or dots divide it."""
    return terms(name.translate(_UNDERSCORES))


def _share(word: str, part: str) -> float:
    """How much of a name's part a word explains: most of `auth`, or half of `timingwheel`."""
    if word == part:
        return 1.0
    if min(len(word), len(part)) < _SHORTEST:
        return 0.0
    is_long = len(word) > _SHORTEST
    if word.startswith(part) or (is_long and part.startswith(word) and len(part) - len(word) < 3):
        return _NEARLY
    is_inside = word in part if is_long else part.startswith(word) or part.endswith(word)
    return len(word) / len(part) if is_inside else 0.0
