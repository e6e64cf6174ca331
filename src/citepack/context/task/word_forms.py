"""Other ways in which code may spell a title's words: joined, cut short, or by a status's name."""

from citepack.context.task.stopwords import FILLER
from citepack.index.terms import identifier_parts, term_id, word_terms

_MAX_WORDS = 24
_ABBREVIATION_LENGTHS = range(3, 8)


def _words(title: str) -> list[str]:
    return [part.lower() for part in identifier_parts(title)[:_MAX_WORDS]]


def compounds_of(title: str) -> dict[int, str]:
    """The terms of two or three neighbouring words written as one: "time zone" as `timezone`."""
    words, written = _words(title), title.lower().replace("_", "")
    runs = (
        words[start : start + size] for size in (2, 3) for start in range(len(words) - size + 1)
    )
    return {
        term_id(term): " ".join(run)
        for run in runs
        if run[-1] not in FILLER and "".join(run) not in written
        for term in word_terms("".join(run))[:1]
    }


def abbreviations_of(title: str) -> dict[int, int]:
    """The terms that the words' beginnings give, each with the term of the whole word."""
    whole = {word: term_id(term) for word in _words(title) for term in word_terms(word)}
    shortened = {
        term_id(short): term
        for word, term in whole.items()
        for length in _ABBREVIATION_LENGTHS
        if length < len(word) - 1 and word[:length] not in FILLER
        for short in word_terms(word[:length])
    }
    return {short: term for short, term in shortened.items() if short not in whole.values()}


def status_names(word: str) -> list[str]:
    """The constants that code writes for an HTTP error's number: `StatusBadGateway` for 502."""
    if not (len(word) == 3 and word.isdecimal() and word.startswith(("4", "5"))):
        return []
    from http import HTTPStatus  # few tasks need it, and it takes a millisecond to load

    names = (status.name.title().replace("_", "") for status in HTTPStatus if status == int(word))
    return [prefix + name for name in names for prefix in ("", "Status", "HTTP")]
