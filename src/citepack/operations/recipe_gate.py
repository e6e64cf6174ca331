"""What a workshop recipe needs from a regression gate, which another work area provides."""

from collections.abc import Callable

from msgspec import Struct

from citepack.changes.records import Channel


class GateOutcome(Struct, frozen=True):
    id: str
    passed: bool
    summary: str
    reasons: tuple[str, ...]
    json: str
    """The whole result."""


class PreparedGate(Struct, frozen=True):
    preview: list[str]
    """Lines that say what will be sent, and where."""
    run: Callable[[Channel], GateOutcome]
