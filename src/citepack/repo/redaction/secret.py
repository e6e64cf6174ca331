"""What every rule shares: the result type, the marker, and patterns that compile on first use."""

import re
from functools import cache

from msgspec import Struct

REDACTED = "<redacted>"


class Secret(Struct, frozen=True):
    """Where a secret lies in a text, as offsets."""

    start: int
    end: int
    kind: str
    certain: bool = False
    """True for a token or private key that is known by its format, and not just its position."""


@cache
def pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.ASCII | re.MULTILINE)
