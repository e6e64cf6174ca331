"""Merges one work tree's database of records into the one that all work trees share.

Every function here takes a connection to the shared database with the other one attached as
`other`. The rows leave one and enter the other in a single commit, so none is moved twice.
"""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from itertools import count
from typing import Any

from citepack.core.identity import stable_id
from citepack.store.database import MAIN_TREE
from citepack.store.tables import PER_TREE_TABLES

Row = dict[str, Any]
_NOTEBOOKS = "lesson_notebooks"
_TIMES = ("created_at", "at")


class Merge:
    """One merge. `tree` is the id to give the rows; `moved_paths` maps old path prefixes to new."""

    def __init__(
        self, connection: sqlite3.Connection, tree: str, moved_paths: Mapping[str, str]
    ) -> None:
        self._connection = connection
        self._tree = tree
        self._moved_paths = moved_paths
        listed = connection.execute("SELECT name FROM other.sqlite_master WHERE type = 'table'")
        self._tables = [name for (name,) in listed if not name.startswith("sqlite_")]
        self.new_ids: dict[str, str] = {}
        """The new id of each record whose id is taken by a different record."""
        while self._find_clashes():  # a new id changes the records that mention it
            pass

    def saved_versions(self) -> set[str]:
        """The hashes of the file versions that the proposals need."""
        rows = self._rows("proposals") if "proposals" in self._tables else ()
        files = [file for row in rows for file in json.loads(row["body"])["files"]]
        return {file[side] for file in files for side in ("before", "after") if file[side]}

    def move_rows(self, tree_name: str) -> list[str]:
        """Move every row. Return the ids of the notebooks that were kept under a new id."""
        renamed = []
        for table in self._tables:
            if table == _NOTEBOOKS:
                for row in list(self._rows(table)):
                    renamed += self._add_notebook(row, tree_name)
            else:
                self._add_table(table)
        # Dropped rather than emptied, so that a late writer fails instead of writing in vain.
        for table in self._tables:
            self._connection.execute(f"DROP TABLE other.{table}")
        return renamed

    def _find_clashes(self) -> bool:
        known = len(self.new_ids)
        for table in self._tables:
            if table == _NOTEBOOKS or "id" not in self._columns(table):
                continue
            for row in self._rows(table, f"WHERE id IN (SELECT id FROM main.{table})"):
                present = self._find(table, row["id"])
                if present and not _is_same_record(table, present, row):
                    prefix = row["id"].rpartition("_")[0]
                    self.new_ids[row["id"]] = stable_id(prefix, row["id"], row["body"], self._tree)
        return len(self.new_ids) > known

    def _add_table(self, table: str) -> None:
        columns = self._columns(table)
        # A table without a key may hold a row twice, so only what was here before counts.
        present = [] if columns & {"id", "task"} else list(self._select(f"main.{table}"))
        changes = self._connection.total_changes
        for row in self._rows(table):
            if row not in present:
                self._insert(table, row, "INSERT OR IGNORE")
        time = next((column for column in _TIMES if column in columns), None)
        # Applies stay in the order in which they happened, even if the clock was set back.
        if time and table != "applies" and self._connection.total_changes > changes:
            self._sort(table, time)

    def _sort(self, table: str, time: str) -> None:
        """Reorder a table by time, since lists take the last row as the newest."""
        run = self._connection.execute
        run(f"CREATE TEMP TABLE sorted AS SELECT * FROM main.{table} ORDER BY {time}, rowid")
        run(f"DELETE FROM main.{table}")
        run(f"INSERT INTO main.{table} SELECT * FROM sorted ORDER BY rowid")
        run("DROP TABLE sorted")

    def _add_notebook(self, row: Row, tree_name: str) -> list[str]:
        """Add a notebook. Of two for one lesson, the one with more progress keeps its id."""
        present = self._find(_NOTEBOOKS, row["id"])
        if present is None:
            self._insert(_NOTEBOOKS, row)
            return []
        if _cells(present) == _cells(row):
            return []
        if _progress(row) > _progress(present):
            self._insert(_NOTEBOOKS, row, "REPLACE")
            row, tree_name = present, "earlier"
        ids = (f"{row['id']}-{ending}" for ending in name_endings(tree_name))
        id = next(id for id in ids if not self._find(_NOTEBOOKS, id))
        body, progress = json.loads(row["body"]), json.loads(row["progress"])
        body["meta"]["id"] = progress["lesson"] = id
        body["place"] = None  # opening the lesson's file would lead to the other notebook
        apart = {"id": id, "opened": 0, "body": json.dumps(body), "progress": json.dumps(progress)}
        self._insert(_NOTEBOOKS, row | apart)
        return [id]

    def _rows(self, table: str, where: str = "") -> Iterator[Row]:
        """The other database's rows, as they are to be stored."""
        for row in self._select(f"other.{table} {where} ORDER BY rowid"):
            if row.get("tree") == MAIN_TREE:
                row["tree"] = self._tree
            for key in row.keys() & {"id", "task"}:
                row[key] = self.new_ids.get(row[key], row[key])
            for old, new in self._moved_paths.items():
                row["body"] = row["body"].replace(json_prefix(old), json_prefix(new))
            for old, new in self.new_ids.items():
                row["body"] = row["body"].replace(f'"{old}"', f'"{new}"')
                if table == "checks":  # its pictures are named after it
                    row["body"] = row["body"].replace(old, new)
            yield row

    def _find(self, table: str, id: str) -> Row | None:
        return next(self._select(f"main.{table} WHERE id = ?", id), None)

    def _select(self, source: str, *values: str) -> Iterator[Row]:
        cursor = self._connection.execute(f"SELECT * FROM {source}", values)
        names = [column[0] for column in cursor.description]
        return (dict(zip(names, row, strict=True)) for row in cursor)

    def _columns(self, table: str) -> set[str]:
        listed = self._connection.execute("SELECT name FROM pragma_table_info(?, 'main')", (table,))
        return {name for (name,) in listed}

    def _insert(self, table: str, row: Row, verb: str = "INSERT") -> None:
        places = ", ".join(f":{name}" for name in row)
        self._connection.execute(f"{verb} INTO main.{table} VALUES ({places})", row)


def name_endings(tree_name: str) -> Iterator[str]:
    """What to add to a name that is taken: `NAME`, `NAME-2`, `NAME-3` and so on."""
    word = "".join(char for char in tree_name if char.isascii() and char.isalnum())[:16] or "tree"
    yield word
    yield from (f"{word}-{number}" for number in count(2))


def json_prefix(text: str) -> str:
    """How a JSON string that starts with `text` begins."""
    return json.dumps(text, ensure_ascii=False)[:-1]


def _is_same_record(table: str, one: Row, other: Row) -> bool:
    """Whether two rows are one record. Applies and approvals must also share a work tree."""
    same_tree = one.get("tree") == other.get("tree")
    return one["body"] == other["body"] and (same_tree or table not in PER_TREE_TABLES)


def _cells(notebook: Row) -> object:
    return json.loads(notebook["body"])["cells"]


def _progress(notebook: Row) -> tuple[int, int, int]:
    progress = json.loads(notebook["progress"])
    return progress["passed"], progress["self_checked"], progress["ran"]
