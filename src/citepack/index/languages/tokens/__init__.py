"""A file's tokens without their layout. Start at `statements.tokenize`, which loads a parser."""

from citepack.index.languages.registry import DATA_FORMATS, language_of

_LANGUAGES = frozenset(
    "python javascript typescript tsx go rust java kotlin c cpp csharp ruby php".split()
).union(DATA_FORMATS)


def has_free_layout(path: str) -> bool:
    """Whether we know what is mere layout in the file's language. A grammar alone doesn't say."""
    language = language_of(path)
    return language is not None and language.name in _LANGUAGES and language.family != "notebook"
