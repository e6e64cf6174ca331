"""Text to search terms. Files, commit messages and tasks all pass through here.

`HTTPServer.parse_requests` gives `httpserver http server parserequest pars request`. Korean,
Chinese and Japanese give overlapping pairs and single characters, so no dictionary is needed.
"""

import re
import threading
import unicodedata
import zlib
from array import array
from collections.abc import Callable, Iterable
from functools import cache
from itertools import filterfalse

import Stemmer

ID_BYTES = 4

# Bytes split several times faster than a regular expression. Other scripts pass through whole,
# and are taken apart once for each distinct word.
_WORD_BYTES = bytes(
    byte if byte >= 0x80 or chr(byte).isalnum() or byte == ord("_") else 32 for byte in range(256)
)
_ASCII_PARTS = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_CJK = "\u1100-\u11ff\u3041-\u30fa\u30fc-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7a3\uf900-\ufaff"
_LONGEST_WORD = 80  # longer ones are data
_MAX_WORDS_REMEMBERED = 500_000
_NOT_TERMS = frozenset(
    [
        *"the of to an and is it be this that self".split(),
        *"abcdefghijklmnopqrstuvwxyz0123456789",
        *map("{:02}".format, range(100)),
    ]
)


class _Stemming(threading.local):
    """One stemmer for each thread, since a stemmer has state."""

    def __init__(self) -> None:
        self.stems: Callable[[list[str]], list[str]] = Stemmer.Stemmer("english", 0).stemWords


_stemming = _Stemming()


def split_words(text: str) -> list[bytes]:
    return text.encode("utf-8", "replace").translate(_WORD_BYTES).split()


def identifier_parts(word: str) -> list[str]:
    return _ASCII_PARTS.findall(word)


def word_terms(word: str) -> list[str]:
    """The terms of one word. An identifier of several parts comes whole first, then in parts."""
    if not word.isascii():
        return _unicode_terms(word)
    if len(word) > _LONGEST_WORD:
        return []
    if word.islower() and word.isalpha():  # most words, and a regular expression is slower
        return [] if word in _NOT_TERMS else _stemming.stems([word])
    parts = " ".join(_ASCII_PARTS.findall(word)).lower().split()
    if len(parts) > 1:
        parts.insert(0, "".join(parts))
    return _stemming.stems([*filterfalse(_NOT_TERMS.__contains__, parts)])


def terms(text: str) -> list[str]:
    return [term for word in split_words(text) for term in word_terms(word.decode())]


def term_id(term: str) -> int:
    """Hash a term. Storing checksums means the index needs no dictionary and contains no prose."""
    return zlib.crc32(term.encode("utf-8", "replace"))


def compound_ids(names: Iterable[str]) -> set[int]:
    """The id that `word_terms` gives first for each name of several words, found much sooner."""
    compounds = (name for name in names if "_" in name.strip("_") or not name[1:].islower())
    joined = [name.replace("_", "").lower() for name in compounds if len(name) > 4]
    return set(map(term_id, _stemming.stems(joined)))


class Vocabulary(dict[bytes, bytes]):
    """Turns much text into term ids, taking each distinct word apart only once."""

    def __missing__(self, word: bytes) -> bytes:
        encoded = map(str.encode, word_terms(word.decode()))
        ids = self[word] = array("I", map(zlib.crc32, encoded)).tobytes()  # `term_id`, sooner
        return ids

    def encode(self, text: str) -> bytes:
        """The ids of the text's terms, in order; `as_ids` reads them."""
        return b"".join(map(self.__getitem__, split_words(text)))

    def trim(self) -> None:
        """Bound the memory that a very large repository's words take."""
        if len(self) > _MAX_WORDS_REMEMBERED:
            self.clear()


def as_ids(encoded: bytes) -> "memoryview[int]":
    return memoryview(encoded).cast("I")


def is_cjk(term: str) -> bool:
    return not term.isascii() and re.match(f"[{_CJK}]", term) is not None


@cache
def _script_runs() -> re.Pattern[str]:
    marks = "\u0300-\u036f\u0900-\u0963\u0966-\u0e4e"  # the vowel signs of Indic scripts and Thai
    return re.compile(rf"([{_CJK}]+)|((?:[^\W{_CJK}]+|[{marks}]+)+)")


def _unicode_terms(word: str) -> list[str]:
    found: list[str] = []
    for ideographs, letters in _script_runs().findall(unicodedata.normalize("NFKC", word)):
        if ideographs:
            found += map(str.__add__, ideographs, ideographs[1:])
            found += ideographs
        elif letters.isascii():
            found += word_terms(letters)
        elif 1 < len(letters) <= _LONGEST_WORD:
            for part in letters.casefold().split("_"):
                found += word_terms(part) if part.isascii() else [part]
    return found
