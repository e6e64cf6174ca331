"""Bounds the work of many searches for uses. It is counted, so every machine answers alike."""

from collections.abc import Callable

from citepack.index.graph.sources import GraphSources
from citepack.index.languages.registry import family_of
from citepack.index.symbols.search import OCCURRENCE_WORK
from citepack.index.symbols.words import word_pattern

_SEARCH_WORK = 2_000
_REREADING = 50
"""Looking through a file takes this many times less than parsing it."""
_MAX_SHARES = 12


class SearchBudget:
    """The work that is left, in characters parsed. With a `limit` of None there is no end."""

    def __init__(self, sources: GraphSources, limit: int | None) -> None:
        self._sources = sources
        self._limit = limit
        self._spent = 0
        self._parsed: set[str] = set()
        self.waiting = 0
        """How many other searches wait. One common name mustn't crowd them out."""
        self.refusals = 0
        """How often a search was denied a file."""
        self.unexamined: set[str] = set()
        """Files that the symbol layer couldn't examine."""

    @property
    def is_spent(self) -> bool:
        return self._limit is not None and self._spent > self._limit

    def admitting(self, name: str, is_relevant: Callable[[str], bool]) -> Callable[[str], bool]:
        """Make the filter for one search. It takes files as they are offered, while it may."""
        self._spent += _SEARCH_WORK
        end = self._limit
        if end:
            end = min(end, self._spent + end // min(1 + self.waiting, _MAX_SHARES))
        admitted: set[str] = set()

        def admit(path: str) -> bool:
            if path in admitted or not is_relevant(path):
                return path in admitted
            if end and self._spent > end:
                self.refusals += 1
                return False
            admitted.add(path)
            self._charge(path, name)
            return True

        return admit

    def charge_for(self, name: str) -> None:
        """Count a search that takes no filter."""
        self._spent += _SEARCH_WORK
        for path in self._sources.mentioning(name):
            self._charge(path, name)

    def charge_for_parsing(self, path: str) -> None:
        if path not in self._parsed:
            self._parsed.add(path)
            self._spent += len(self._sources.text(path))

    def _charge(self, path: str, name: str) -> None:
        text = self._sources.text(path)
        count = len(word_pattern(name).findall(text)) if family_of(path) else 0
        self._spent += len(text) // _REREADING + OCCURRENCE_WORK * count
        if count:
            self.charge_for_parsing(path)
