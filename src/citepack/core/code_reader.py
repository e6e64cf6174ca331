"""What diagnostics need from the language parsers, which they may not import."""

from typing import NamedTuple, Protocol


class SyntaxFault(NamedTuple):
    line: int
    message: str
    is_delimiter: bool = False
    """A bracket, string, comment or block is unbalanced. Otherwise a parser objects."""
    is_certain: bool = False
    """No gap in a parser can be the cause."""


class CodeReader(Protocol):
    def has_grammar(self, path: str) -> bool:
        """Whether the file is in a language that is parsed."""

    def syntax_faults(self, path: str, text: str) -> list[SyntaxFault] | None:
        """Empty for a language with no parser; None when the parser gave up."""

    def symbols(self, path: str, text: str) -> list[str]:
        """The qualified names that the file defines."""
