"""Definitions and their uses, as every answer gives them."""

from typing import Literal

from msgspec import Struct

from citepack.core.types import Omission
from citepack.index.import_edges import Confidence

ReferenceKind = Literal["call", "import", "type", "value", "override", "mention"]
Relative = Literal["", "base", "super", "override"]
TYPE_KINDS = ("class", "type")


class Node(Struct, frozen=True, order=True):
    """A definition, or a whole file when `symbol` is empty."""

    path: str
    line: int = 1
    symbol: str = ""
    kind: str = "file"

    @property
    def name(self) -> str:
        """The symbol without what encloses it."""
        return self.symbol.rpartition(".")[2]

    @property
    def owner(self) -> str:
        """What encloses the symbol."""
        return self.symbol.rpartition(".")[0]

    def __str__(self) -> str:
        return f"{self.symbol} ({self.path}:{self.line})" if self.symbol else self.path


class Reference(Struct, frozen=True):
    """One occurrence of a name that means, or may mean, a definition."""

    path: str
    line: int
    column: int
    """In characters, from 1."""
    text: str
    """The line without its indentation. Of a very long line, the part around the name."""
    within: str
    """The symbol of the indexed definition around it, or empty."""
    kind: ReferenceKind
    confidence: Confidence
    why: str = ""
    """What a guess rests on, or which member it goes through."""
    through: Relative = ""
    """Set when it names a member that overrides the definition, or one that the definition
    overrides. Only a use of the `base` may arrive at the definition; one through `super` can't."""
    rivals: int = 0
    """How many other definitions a guess could as well mean."""


class References(Struct, frozen=True):
    references: list[Reference]
    """By path, line and column."""
    ruled_out: int
    """Occurrences that were shown to mean something else."""
    unexamined: list[Omission]
    """Files that hold the name, or may, and weren't looked at."""


class Verdict(Struct, frozen=True):
    """How an occurrence is to be listed. With a `why` it is a guess."""

    kind: ReferenceKind
    why: str = ""
    through: Relative = ""
    relative: str = ""
    """The symbol of the member that it goes through."""


MENTION = Verdict("mention", "by name")
