"""The interface to the language parsers, for `changes`, which may not import `index`."""

from typing import NamedTuple, Protocol


class SyntaxFault(NamedTuple):
    line: int
    message: str
    is_delimiter: bool = False
    """A bracket, string, comment or block is unbalanced. Otherwise it is a parse error."""
    is_certain: bool = False
    """The error is real, and can't be due to syntax that the parser doesn't know."""


class CodeReader(Protocol):
    def has_grammar(self, path: str) -> bool:
        """Whether the file is in a language that is parsed."""

    def syntax_faults(self, path: str, text: str) -> list[SyntaxFault] | None:
        """Find syntax errors. Empty for a language with no parser; None if the parser gave up."""

    def symbols(self, path: str, text: str) -> list[str]:
        """The qualified names that the file defines."""
