"""A name that a change took away, and the lines in which it is looked for."""

from collections.abc import Callable

from msgspec import Struct


class Line(Struct, frozen=True):
    path: str
    text: str
    is_prose: bool
    """False in configuration, and in a document's blocks of code."""


class OldName(Struct, frozen=True):
    word: str
    """What every line that names it contains."""
    successor: str
    message: str
    is_in: Callable[[Line], bool]
    beside: str = ""
    """Another word that its file must have, which narrows the search for a common name."""


def fate(subject: str, successor: str) -> str:
    return f"{subject} is now `{successor}`." if successor else f"{subject} was removed."
