"""What a rename changes, what it leaves, and why it may be refused."""

from msgspec import Struct

from citepack.index.symbols.model import Node


class Site(Struct, frozen=True, order=True):
    """One place where the old name becomes the new one."""

    path: str
    offset: int
    """In characters, from the start of the redacted text."""
    replaced: str
    before: str = ""
    after: str = ""
    """Text around the new name, which spells out a shorthand such as `{name}`."""


class Leftover(Struct, frozen=True, order=True):
    """An occurrence of the old name that stays."""

    path: str
    line: int
    text: str
    why: str = ""
    """Why it may be a use. Empty for a mention."""


class RenamePlan(Struct, frozen=True):
    definitions: list[Node]
    """Those that were asked for."""
    relatives: list[Node]
    """Those that must keep the same name, such as overrides."""
    sites: list[Site]
    moves: dict[str, str]
    """The files that must be named after the definition."""
    guesses: list[Leftover]
    mentions: list[Leftover]
    doubts: list[str]
    """What may break that no line of the project shows."""


class RenameError(Exception):
    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
