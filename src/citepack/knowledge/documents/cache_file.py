"""A cached value in one file, which is dropped when it is damaged or other code wrote it."""

import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

from citepack.core.files import replace_file
from citepack.index.checksummed_table import DamagedIndexError, decode_checked, encode_checked

Value = TypeVar("Value")


def load_cache(path: Path, kind: type[Value]) -> Value | None:
    with suppress(OSError, DamagedIndexError):
        data = path.read_bytes()
        if data[:4] == _fingerprint():
            return decode_checked(data[4:], kind)
    return None


def save_cache(path: Path, value: object) -> None:
    with suppress(OSError):  # the answer is right without it
        replace_file(path, _fingerprint() + encode_checked(value), sync=False)


@cache
def _fingerprint() -> bytes:
    sources = sorted(Path(__file__).parent.glob("*.py"))
    return zlib.crc32(b"".join(map(Path.read_bytes, sources))).to_bytes(4)
