"""Typed values in SQLite tables, each stored with a checksum so that damage is detected.

Damage can also remove a whole row. To detect that, every valid key has a row, even if it is empty.
"""

import sqlite3
import zlib
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from typing import Any, Generic, TypeVar

from msgspec import DecodeError, msgpack

Key = TypeVar("Key", int, str)
Value = TypeVar("Value")
SINGLE_ROW = 0
"""The key in a table of one row."""


class DamagedIndexError(Exception):
    """Something stored isn't as it was written."""


def encode_checked(value: object) -> bytes:
    body = msgpack.encode(value)
    return zlib.crc32(body).to_bytes(4) + body


@cache
def _decoder(kind: Any) -> msgpack.Decoder[Any]:
    return msgpack.Decoder(kind)


def decode_checked(encoded: object, kind: type[Value]) -> Value:
    if not isinstance(encoded, bytes):
        raise DamagedIndexError
    body = memoryview(encoded)[4:]
    if zlib.crc32(body).to_bytes(4) != encoded[:4]:
        raise DamagedIndexError
    try:
        value: Value = _decoder(kind).decode(body)  # type: ignore[arg-type]
    except DecodeError as error:
        raise DamagedIndexError from error
    return value


class ChecksummedTable(Generic[Key, Value]):
    """One table of `key` and `value`."""

    def __init__(
        self, connection: sqlite3.Connection, table: str, key: type[Key], kind: type[Value]
    ) -> None:
        self._connection = connection
        self.table = table
        self._key_type = "INTEGER" if key is int else "TEXT"
        self._kind = kind

    def create(self) -> None:
        self._connection.execute(
            f"CREATE TABLE {self.table} (key {self._key_type} PRIMARY KEY, value BLOB)"
        )

    def get(self, key: Key) -> Value | None:
        query = f"SELECT value FROM {self.table} WHERE key = ?"
        row = self._connection.execute(query, (key,)).fetchone()
        return None if row is None else decode_checked(row[0], self._kind)

    def __getitem__(self, key: Key) -> Value:
        value = self.get(key)
        if value is None:
            raise DamagedIndexError
        return value

    def get_many(self, keys: Collection[int]) -> list[Value]:
        """The values of distinct keys, in the keys' numeric order."""
        listed = ",".join(map("{:d}".format, keys))
        query = f"SELECT value FROM {self.table} WHERE key IN ({listed})"
        values = [decode_checked(value, self._kind) for (value,) in self._connection.execute(query)]
        if len(values) != len(keys):
            raise DamagedIndexError
        return values

    def keys(self) -> list[Key]:
        return [key for (key,) in self._connection.execute(f"SELECT key FROM {self.table}")]

    def items(self) -> Iterator[tuple[Key, Value]]:
        rows = self._connection.execute(f"SELECT key, value FROM {self.table}")
        return ((key, decode_checked(value, self._kind)) for key, value in rows)

    def __setitem__(self, key: Key, value: Value) -> None:
        self.put_encoded([(key, encode_checked(value))])

    def put_encoded(self, rows: Iterable[tuple[Key, bytes]]) -> None:
        self._connection.executemany(f"INSERT OR REPLACE INTO {self.table} VALUES (?, ?)", rows)

    def delete(self, keys: Iterable[Key]) -> None:
        self._connection.executemany(f"DELETE FROM {self.table} WHERE key = ?", zip(keys))
