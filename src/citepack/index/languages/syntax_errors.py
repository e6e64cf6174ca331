"""Syntax errors, as tree-sitter and the delimiter scanner see them."""

from citepack.core import delimiters
from citepack.core.code_reader import SyntaxFault
from citepack.index.languages.parsing import ParseLimitError, grammar_of
from citepack.index.languages.registry import Language, language_of
from citepack.index.languages.syntax import ParsedSource, first_line


def syntax_faults(path: str, text: str) -> list[SyntaxFault]:
    """The errors in order; none for a language with no grammar. May raise `ParseLimitError`.

    A grammar has gaps and the scanner guesses at a few tokens, but they seldom fail on the same
    file. So unbalanced delimiters are certain unless the grammar accepts the file.
    """
    language = language_of(path)
    if not language or not language.grammar or not language.is_code:
        return []
    if path.endswith(".zsh"):  # Bash's grammar fails on much of it
        return []
    error = delimiters.first_error(language.name, text)
    if error is None:
        return _grammar_faults(language, text)
    try:
        faults = _grammar_faults(language, text)
        is_certain = bool(faults) or isinstance(error, delimiters.CertainError)
    except ParseLimitError:
        faults, is_certain = [], True
    line = text.count("\n", 0, error.offset) + 1
    return sorted([*faults, SyntaxFault(line, error.message, True, is_certain)])


def _grammar_faults(language: Language, text: str) -> list[SyntaxFault]:
    faults = []
    waiting = [ParsedSource(grammar_of(language, text), text).root]
    while waiting:
        node = waiting.pop()
        with_errors = [child for child in node.children if child.has_error or child.is_missing]
        waiting += with_errors
        if node.is_missing:
            faults.append(SyntaxFault(first_line(node), f"`{node.type}` may be missing"))
        elif node.is_error or (node.has_error and not with_errors):
            faults.append(SyntaxFault(first_line(node), "This may be a syntax error"))
    return sorted(faults)
