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
    """A provider's token or a private key, known by its shape. Others have only a position."""


@cache
def pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.ASCII | re.MULTILINE)
