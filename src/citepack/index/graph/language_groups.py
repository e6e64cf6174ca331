"""Groups of languages whose files can import and call each other."""

from functools import lru_cache

from citepack.index.languages.registry import language_of


@lru_cache(maxsize=65_536)
def family_of(path: str) -> str:
    """Return a file's language family, or an empty string if it isn't code."""
    language = language_of(path)
    return language.family if language and language.is_code else ""
