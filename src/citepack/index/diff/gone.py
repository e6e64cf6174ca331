"""The definitions and files that are no longer what or where they were, and how to say so."""

from msgspec import Struct

from citepack.index.diff.change import Change
from citepack.index.diff.changed_symbols import How
from citepack.index.symbols.model import Node

_FOLDER_MODULES = ("__init__", "index", "mod")


class Gone(Struct, frozen=True):
    """A definition that was removed, renamed or moved."""

    how: How
    old: Node
    new: Node | None
    owner: "Gone | None"
    """Its type, if that is gone too."""

    @property
    def went_with_its_type(self) -> bool:
        return self.owner is not None and self.owner.new is None

    @property
    def follows_its_type(self) -> bool:
        """Whether it is the same member as before, of a type that was renamed or moved."""
        owner = self.owner and self.owner.new
        return bool(owner and self.new and self.new.symbol == f"{owner.symbol}.{self.old.name}")

    def __str__(self) -> str:
        old, new = self.old, self.new
        if new is None:
            return f"`{old.symbol}` was removed from {old.path}."
        if old.name != new.name or old.path == new.path:
            return f"`{old.symbol}` was {self.how} to `{new.symbol}` ({new.path}:{new.line})."
        symbol = f"`{new.symbol}` in " if old.symbol != new.symbol else ""
        return f"`{old.symbol}` was moved from {old.path} to {symbol}{new.path}:{new.line}."


def gone_definitions(change: Change) -> list[Gone]:
    found: list[Gone] = []
    by_place: dict[tuple[str, str], Gone] = {}
    for one in sorted(change.symbols, key=lambda one: len((one.old or one.node).symbol)):
        if one.old and one.is_gone:
            found.append(
                Gone(one.change, one.old, one.new, by_place.get((one.old.path, one.old.owner)))
            )
            by_place[one.old.path, one.old.symbol] = found[-1]
    return found


def what_became_of(change: Change, path: str) -> str:
    if moved := change.moves.get(path):
        return f"{path} was moved to {moved}."
    may_have_moved = change.added and path not in change.files  # only texts tell a move
    return f"{path} was deleted or moved." if may_have_moved else f"{path} was deleted."


def module_name(path: str) -> str:
    """The word by which code names a file."""
    *_, folder, name = f"/{path}".split("/")
    stem = name.partition(".")[0]
    return folder if stem in _FOLDER_MODULES else stem
