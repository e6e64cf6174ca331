"""Makes hashes, ids and timestamps."""

import hashlib
import os
import time


def sha256_hex(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def stable_id(prefix: str, *parts: str, length: int = 12) -> str:
    """An id that is the same whenever the parts are."""
    digest = sha256_hex("\0".join(parts).encode("utf-8", "surrogatepass"))
    return f"{prefix}_{digest[:length]}"


def new_id(prefix: str) -> str:
    return f"{prefix}_{os.urandom(6).hex()}"


def now() -> str:
    """The time in UTC, as ISO 8601. These sort as text."""
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
