"""Every size and time limit of model inspection."""

from citepack.core.errors import LimitError

MIB = 1024 * 1024

MAX_INPUT_BYTES = 64 * MIB
"""The size of a truth or prediction file that is only evaluated."""
MAX_PAIRS = 25_000_000
"""Truth boxes times predicted boxes in one image, which is what matching holds in memory."""
MAX_OVERLAPS = 1_000_000
"""The pairs that overlap, each of which costs far more than one that doesn't."""

MAX_IDS = 500
MAX_OBJECTS = 100
MAX_REQUEST_BYTES = 512_000
MAX_REPLY_BYTES = MIB
MAX_SECONDS = 15.0

MAX_PNG_BYTES = 4 * MIB
MAX_PNG_SIDE = 4096
MAX_LOT_PNG_BYTES = 64 * MIB

MAX_CASES = 48
MAX_SET_PNG_BYTES = 12 * MIB
MAX_SET_BYTES = 18 * MIB


def at_most(limit: int, count: int, subject: str, unit: str, code: str) -> None:
    if count > limit:
        raise LimitError(code, f"{subject} has {count:,} {unit}; the limit is {limit:,}.")


def over(name: str, limit: int, code: str) -> LimitError:
    """Build the error for a file that was read only up to its limit, so its size is unknown."""
    return LimitError(code, f"{name} is over the limit of {limit / MIB:g} MiB.")
