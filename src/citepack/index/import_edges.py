"""The types of a file's resolved imports, as the index stores them."""

from typing import Literal

from msgspec import Struct

from citepack.index.languages.outline import Import

Confidence = Literal["resolved", "guessed"]


class ImportEdge(Struct, frozen=True, array_like=True):
    """A file imports, or links to, the file at `target`."""

    target: str
    line: int
    names: tuple[tuple[str, str], ...]
    """Pairs of a name in the target and the name that it gets here, as in `Import`."""
    kind: str
    confidence: Confidence


class Resolved(Struct):
    edges: list[ImportEdge]
    unresolved: list[Import]
    """Imports that look like the project's own, but name no file. Libraries aren't among them."""
