"""A table whose rows are each an id, a time, a record as JSON, and the work tree that made it."""

import sqlite3
from typing import Generic, TypeVar

import msgspec
from msgspec import Struct

from citepack.core.errors import NotFoundError
from citepack.core.text import well_formed
from citepack.store.database import IN_NO_OTHER_TREE, IN_THIS_TREE, Database

PER_TREE_TABLES = ("approvals", "applies")
"""What was approved or applied in one work tree grants and undoes nothing in another."""
_LISTED = {
    # An id finds these from anywhere. Lists leave out what another work tree is working on.
    "proposals": f"{IN_THIS_TREE} OR "
    "(is_removed(tree) AND id NOT IN (SELECT json_extract(body, '$.proposal') FROM applies "
    f"WHERE NOT {IN_THIS_TREE}))",
    "browser_errors": IN_NO_OTHER_TREE,
    "suggestions": IN_NO_OTHER_TREE,
}


class Record(Struct, frozen=True):
    id: str
    created_at: str


Row = TypeVar("Row", bound=Record)


class Table(Generic[Row]):
    def __init__(self, name: str, shape: type[Row], listed_by: str) -> None:
        self.name = name
        self._shape = shape
        self._listed_by = listed_by
        self._visible = IN_THIS_TREE if name in PER_TREE_TABLES else "1"
        self.listed = _LISTED.get(name, self._visible)
        """The SQL condition that the rows of `all` meet."""

    def find(self, records: Database, id: str) -> Row | None:
        return next(iter(self._select(records, "WHERE id = ?", well_formed(id))), None)

    def get(self, records: Database, id: str) -> Row:
        if found := self.find(records, id):
            return found
        noun = self._shape.__name__.lower()
        raise NotFoundError(
            f"no_such_{noun}", f"There is no {noun} {id}.", hint=f"See `{self._listed_by}`."
        )

    def all(self, records: Database) -> list[Row]:
        """The records that this work tree lists, the newest first."""
        return self._select(records, f"WHERE {self.listed} ORDER BY rowid DESC")

    def newest(self, records: Database) -> Row | None:
        """The newest record, preferring this work tree's own."""
        clause = f"WHERE {self.listed} ORDER BY {IN_THIS_TREE} DESC, rowid DESC LIMIT 1"
        return next(iter(self._select(records, clause)), None)

    def in_every_tree(self, records: Database, clause: str = "", *values: str) -> list[Row]:
        """All work trees' records, newest first. For history only, never for a right or an undo."""
        if not records.exists():
            return []
        with records.read() as connection:
            return self._decode(connection, f"{self.name} {clause} ORDER BY rowid DESC", values)

    def read(self, connection: sqlite3.Connection, clause: str = "", *values: str) -> list[Row]:
        visible = f"(SELECT rowid AS rowid, * FROM {self.name} WHERE {self._visible})"
        return self._decode(connection, f"{visible} {clause}", values)

    def save(self, connection: sqlite3.Connection, row: Row, *, replace: bool = True) -> None:
        action = "UPDATE SET body = excluded.body" if replace else "NOTHING"
        connection.execute(
            f"INSERT INTO {self.name} VALUES (?, ?, ?, this_tree()) ON CONFLICT (id) DO {action}",
            (row.id, row.created_at, msgspec.json.encode(row).decode()),
        )

    def _select(self, records: Database, clause: str, *values: str) -> list[Row]:
        if not records.exists():
            return []
        with records.read() as connection:
            return self.read(connection, clause, *values)

    def _decode(
        self, connection: sqlite3.Connection, source: str, values: tuple[str, ...]
    ) -> list[Row]:
        rows = connection.execute(f"SELECT body FROM {source}", values)
        return [msgspec.json.decode(body, type=self._shape) for (body,) in rows]
