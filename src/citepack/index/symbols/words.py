"""Whole words in text, and what can be told about them without a parser."""

import re
from bisect import bisect
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache

from msgspec import Struct

from citepack.index.languages.registry import language_of

_HASH, _SLASHES, _DASHES = r"(?<![$\w{])#.*", r"//.*|/\*(?s:.*?)(?:\*/|\Z)", r"--.*"
_COMMENTS = {
    **dict.fromkeys("python cython ruby perl powershell r sh elixir".split(), _HASH),
    **dict.fromkeys(("lua", "haskell", "sql"), _DASHES),
}
_STRINGS = "|".join(
    rf"{quote * 3}(?s:.*?)(?:{quote * 3}|\Z)|{quote}(?:\\.|[^{quote}\\\n])*+{quote}"
    for quote in "\"'"
)
_CALL = r"!?(?:(?:::)?<[\w\s,.:<>\[\]*&?]{0,80}>)?[ \t]*\("
_RECEIVER = r"([\w$]*)(?:\?\.|(?<!\.)\.|::|->)\Z"


class Occurrence(Struct, frozen=True):
    line: int
    column: int
    """In characters, from 1."""
    offset: int
    """In characters, from the start of the text."""
    byte: int


@lru_cache(maxsize=4096)
def word_pattern(word: str, ignore_case: bool = False) -> re.Pattern[str]:
    """Match a word as `rg -w` does. Looking behind comes second, which keeps the search fast."""
    literal = re.escape(word)
    return re.compile(rf"{literal}(?<!\w{literal})(?!\w)", re.IGNORECASE if ignore_case else 0)


def occurrences(text: str, pattern: re.Pattern[str]) -> Iterator[Occurrence]:
    line, line_start, offset, byte = 1, 0, 0, 0
    for match in pattern.finditer(text):
        skipped = text[offset : match.start()]
        if breaks := skipped.count("\n"):
            line += breaks
            line_start = offset + skipped.rindex("\n") + 1
        byte += len(skipped.encode(errors="replace"))
        offset = match.start()
        yield Occurrence(line, offset - line_start + 1, offset, byte)


class PlainCode:
    """Code that is read by its looks alone: the usual comments, strings and calls."""

    def __init__(self, path: str, text: str) -> None:
        language = language_of(path)
        self._family = language.family if language else ""
        self._text = text

    @cached_property
    def _bounds(self) -> list[int]:
        found = _comments_and_strings(self._family).finditer(self._text)
        return [bound for match in found for bound in match.span()]

    def is_text(self, offset: int) -> bool:
        """Whether a position lies in a comment or a string."""
        return bisect(self._bounds, offset) % 2 == 1

    def calls(self, name: str) -> Iterator[Occurrence]:
        for found in occurrences(self._text, word_pattern(name)):
            if is_called(self._text, found.offset + len(name)) and not self.is_text(found.offset):
                yield found


def is_called(text: str, end: int) -> bool:
    """Whether arguments follow the word that ends here."""
    return re.compile(_CALL).match(text, end) is not None


def receiver_before(text: str, offset: int) -> str | None:
    """The word before the dot or arrow that leads to this position. None without either."""
    match = re.search(_RECEIVER, text[max(0, offset - 80) : offset])
    return match[1] if match else None


@cache
def _comments_and_strings(family: str) -> re.Pattern[str]:
    return re.compile(f"{_COMMENTS.get(family, _SLASHES)}|{_STRINGS}")
