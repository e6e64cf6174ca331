"""Saves and loads packs, each as its JSON."""

from citepack.store.database import Database


def save_pack(records: Database, pack_id: str, created_at: str, body: str) -> None:
    with records.write() as connection:
        connection.execute(
            "REPLACE INTO packs VALUES (?, ?, ?, this_tree())", (pack_id, created_at, body)
        )


def load_pack(records: Database, pack_id: str) -> str | None:
    if not records.exists():
        return None
    with records.read() as connection:
        row = connection.execute("SELECT body FROM packs WHERE id = ?", (pack_id,)).fetchone()
    return row[0] if row else None


def saved_pack_ids(records: Database) -> list[str]:
    """Newest first."""
    if not records.exists():
        return []
    with records.read() as connection:
        rows = connection.execute("SELECT id FROM packs ORDER BY created_at DESC, rowid DESC")
        return [pack_id for (pack_id,) in rows]
