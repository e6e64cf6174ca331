"""Saves, prunes and deletes the workshop's local records."""

from collections.abc import Sequence

from citepack.store.database import IN_THIS_TREE, Database
from citepack.store.tables import Row, Table


def keep_last(records: Database, table: Table[Row], rows: Sequence[Row], most: int) -> list[Row]:
    """Save `rows`, prune this work tree's records to `most`, and return the pruned ones."""
    kept = f"SELECT rowid FROM {table.name} WHERE {IN_THIS_TREE} ORDER BY rowid DESC LIMIT {most}"
    older = f"WHERE {IN_THIS_TREE} AND rowid NOT IN ({kept})"
    with records.write() as connection:
        for row in rows:
            table.save(connection, row)
        dropped = table.read(connection, older)
        connection.execute(f"DELETE FROM {table.name} {older}")
    return dropped


def save(records: Database, table: Table[Row], row: Row) -> Row:
    with records.write() as connection:
        table.save(connection, row)
    return row


def forget(records: Database, table: Table[Row], id: str | None = None) -> int:
    """Delete one row, or all that this work tree lists."""
    with records.write() as connection:
        statement = f"DELETE FROM {table.name} WHERE id = ?1 OR (?1 IS NULL AND ({table.listed}))"
        return connection.execute(statement, (id,)).rowcount
