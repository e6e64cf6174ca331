"""Comparing short texts word by word.

Terms alone would mislead: an identifier, or a Korean word with its particle, is many terms.
"""

import re
from collections.abc import Container, Iterable
from functools import lru_cache
from itertools import groupby

from msgspec import Struct

from citepack.core.text import nfc
from citepack.index.terms import is_cjk, split_words, word_terms

_MAX_WORDS = 400
_FILLER_WORDS = """
    about add after all also any are as at bug but by can change code could do does for from
    get has have how if in into its make me my need new no not on or our please should so some
    than them then there they update use want was we what when where which who why will with
    would you fix 수정 추가 변경 어떻게 어디 해줘 방법 코드 관련
"""
_FILLER = frozenset(_FILLER_WORDS.split())


class Word(Struct, frozen=True):
    text: str
    terms: tuple[str, ...]
    """An identifier comes whole first, then in parts; CJK text comes as its pairs."""
    is_cjk: bool = False

    def found_in(self, present: Container[str]) -> float:
        """How much of the word is among those terms, from 0 to 1."""
        if self.is_cjk and len(self.text) > 1:
            hits = [index for index, pair in enumerate(self.terms) if pair in present]
            covered = len({*hits, *(index + 1 for index in hits)})
            return min(1.0, covered / (len(self.text) - 1))  # one syllable may be a particle
        if self.terms[0] in present:
            return 1.0
        parts = self.terms[1:]
        return sum(part in present for part in parts) / len(parts) if parts else 0.0


@lru_cache(maxsize=4096)
def _split(token: str) -> tuple[Word, ...]:
    words = []
    for cjk, letters in groupby(token, is_cjk) if not token.isascii() else [(False, token)]:
        text = "".join(letters)
        found = word_terms(text)
        if cjk and len(text) > 1:
            found = [term for term in found if len(term) == 2]
        if found:
            words.append(Word(text, tuple(found), cjk))
    return tuple(words)


def words_of(text: str, *, with_filler: bool = False) -> list[Word]:
    """The distinct words that say what the text is about; all of them, if there are no such."""
    tokens = dict.fromkeys(re.findall(r"[^\s!-/:-@\[-^`{-~]+", nfc(text)))
    every = list({word.terms: word for token in tokens for word in _split(token)}.values())
    significant = [
        word
        for word in every
        if len(word.text) > 1 and (with_filler or word.text.lower() not in _FILLER)
    ]
    return (significant or every)[:_MAX_WORDS]


def share_found(words: list[Word], present: Container[str]) -> float:
    return sum(word.found_in(present) for word in words) / len(words) if words else 0.0


def terms_of(texts: Iterable[str]) -> set[str]:
    return {term for word in set(split_words(" ".join(texts))) for term in _terms_of_word(word)}


@lru_cache(maxsize=16_384)
def _terms_of_word(word: bytes) -> list[str]:
    return word_terms(word.decode())


class WordQuery:
    """A task, ready to be compared with notes."""

    def __init__(self, text: str) -> None:
        self.text = nfc(text).replace("\\", "/")
        self.words = words_of(text)
        self.terms = terms_of([self.text])
        self.search_terms = {term for word in self.words for term in word.terms}

    def matched(self, present: Container[str]) -> int:
        """How many of the task's words are among those terms."""
        return sum(word.found_in(present) > 0.6 for word in self.words)

    def is_about(self, note: str, present: Container[str]) -> bool:
        """Whether a short note matches most of the task, or the task most of the note."""
        matched = self.matched(present)
        return self.is_mostly(matched) or (matched >= 3 and matched >= 0.6 * len(words_of(note)))

    def is_mostly(self, matched: int) -> bool:
        """Whether a note that has this many of the task's words is about the same thing."""
        share = matched / (len(self.words) or 1)
        return share >= 0.5 or (matched >= 2 and share >= 0.33)

    def says(self, phrase: str, least: float, *, with_filler: bool = False) -> bool:
        return share_found(words_of(phrase, with_filler=with_filler), self.terms) >= least

    def names_path(self, path: str) -> bool:
        name = path.rpartition("/")[2]
        return self._has(path, r"\w.-") or ("." in name and self._has(name, r"\w./-"))

    def names_symbol(self, symbol: str) -> bool:
        """Whether the task names a symbol. A plain word, such as `run`, must be marked as code."""
        symbol = symbol.removesuffix("()")
        for name in filter(None, (symbol, symbol.rpartition(".")[2])):
            if re.fullmatch("[A-Za-z][a-z]*", name):
                if f"`{name}`" in self.text or self._has(f"{name}(", r"\w"):
                    return True
            elif self._has(name, r"\w"):
                return True
        return False

    def _has(self, text: str, not_after: str) -> bool:
        if text not in self.text:
            return False
        ending = r"(?!\w)" if text[-1].isalnum() else ""
        return bool(re.search(rf"(?<![{not_after}]){re.escape(text)}{ending}", self.text, re.ASCII))
