"""The project's files, each parsed when it is first needed."""

from collections.abc import Callable
from functools import lru_cache

from citepack.index.languages.outline import ParseLimitError
from citepack.index.languages.parsing import grammar_of
from citepack.index.languages.registry import Language, language_of
from citepack.index.symbols.sources import Sources
from citepack.index.symbols.syntax import ParsedFile
from citepack.index.symbols.table import Table
from citepack.index.symbols.tables import table_for

NO_TABLE = Table(names=frozenset(), scopes={}, declarations={}, expressions={})


@lru_cache(maxsize=65_536)
def table_of(path: str) -> Table | None:
    language = language_of(path)
    return table_for(language.grammar) if language else None


class Files:
    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self.chars_parsed = 0
        self.borrowed: Callable[[str], ParsedFile | None] = lambda _path: None
        """Gives the parsed file that another version of the project has in common with this."""
        self._parsed: dict[str, ParsedFile | None] = {}
        self._mentioning: dict[str, frozenset[str]] = {}

    def parsed(self, path: str) -> ParsedFile | None:
        """None for a file that has no grammar, isn't indexed or is too hard to parse."""
        if path not in self._parsed:
            self._parsed[path] = self.borrowed(path) or self._parse(path)
        return self._parsed[path]

    def family(self, path: str) -> str:
        """A file's family of languages, which for a script without an ending its text tells."""
        language = self._language(path)
        return language.family if language and language.is_code else ""

    def _language(self, path: str) -> Language | None:
        return language_of(path) or language_of(path, self.sources.text(path))

    def with_table(self, path: str) -> ParsedFile | None:
        return self.parsed(path) if table_of(path) else None

    def may_hold(self, path: str, word: str) -> bool:
        """Whether a file may hold a word, which the index tells without reading it."""
        table = table_of(path)
        key = searchable(word) if table and table.ignores_case else word
        if key not in self._mentioning:
            self._mentioning[key] = frozenset(self.sources.mentioning(key))
        return path in self._mentioning[key]

    def _parse(self, path: str) -> ParsedFile | None:
        language = self._language(path)
        if not (language and language.grammar and self.sources.has(path)):
            return None
        text = self.sources.text(path)
        self.chars_parsed += len(text)
        try:
            return ParsedFile(path, text, grammar_of(language, text), table_of(path) or NO_TABLE)
        except ParseLimitError:
            return None


def searchable(word: str) -> str:
    """The form under which the index finds a word however its letters are cased."""
    return word.replace("_", "").lower()
