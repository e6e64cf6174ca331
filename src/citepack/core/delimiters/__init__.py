"""Find a bracket, string, comment or block that is left open or closed wrongly.

This reads tokens only. New syntax and macros, which defeat a grammar, seldom change those.
"""

from citepack.core.delimiters import c_family, components, javascript, php, python, ruby
from citepack.core.delimiters.matching import match_brackets
from citepack.core.delimiters.scanner import (
    CertainError,
    DelimiterError,
    DelimiterScanner,
    Lexicon,
    UndecidedError,
)

__all__ = ["CertainError", "DelimiterError", "first_error"]

_LEXICONS: dict[str, Lexicon] = {
    "c": c_family.C,
    "cpp": c_family.C,
    "csharp": c_family.CSHARP,
    "go": c_family.GO,
    "java": c_family.JAVA,
    "javascript": javascript.WITH_JSX,
    "kotlin": c_family.KOTLIN,
    "php": php.PHP,
    "python": python.PYTHON,
    "ruby": ruby.RUBY,
    "rust": c_family.RUST,
    "svelte": components.SVELTE,
    "tsx": javascript.WITH_JSX,
    "typescript": javascript.WITHOUT_JSX,
    "vue": components.VUE,
}


def first_error(language: str, text: str) -> DelimiterError | None:
    """Return the first error, or None if there is none or the text alone can't tell."""
    if language not in _LEXICONS:
        return None
    try:
        _check(DelimiterScanner(text), _LEXICONS[language])
    except DelimiterError as error:
        return error
    except (UndecidedError, RecursionError):
        pass
    return None


def _check(scanner: DelimiterScanner, lexicon: Lexicon) -> None:
    try:
        scanner.scan_file(lexicon)
    except CertainError:
        raise
    except DelimiterError:
        match_brackets(scanner.tokens, is_whole=False)  # an earlier error is the likelier cause
        raise
    match_brackets(scanner.tokens)
    scanner.check_ending(lexicon)
