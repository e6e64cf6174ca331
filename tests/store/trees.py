"""Linked work trees, and the records that citepack 0.1 left in them."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

from citepack.store import database
from tests.release.specimen import SPECIMENS
from tests.support import Folder

RELEASED_SCRIPTS = sorted(database._MIGRATIONS.glob("*.sql"))[:6]
FEES = "def fee():\n    return 5\n"


def add_tree(repo, name, path=None):
    path = path or repo.root.parent / name
    repo.git("worktree", "add", "--quiet", "--detach", path)
    return Folder(path)


def state_of(tree):
    return Path(tree.git("rev-parse", "--absolute-git-dir")) / "citepack"


def do(tree, *arguments, stdin=""):
    done = tree.cli("--json", *arguments, stdin=stdin)
    assert done.status == 0, done
    return done.json


def edit(path, content):
    return json.dumps({"edits": [{"op": "write", "path": path, "content": content}]})


def event_texts(tree):
    return [event["text"] for event in do(tree, "event", "list", "--limit", "9999")["events"]]


def released_records(folder):
    """An open connection to a database as the release made it."""
    folder.mkdir(parents=True, exist_ok=True)
    connection = sqlite3.connect(folder / "records.sqlite", isolation_level=None)
    for script in RELEASED_SCRIPTS:
        connection.executescript(f"BEGIN; {script.read_text()} COMMIT;")
    connection.execute(f"PRAGMA user_version = {len(RELEASED_SCRIPTS)}")
    return closing(connection)


def leave_events(folder, events):
    """`events` are texts by their ids."""
    with released_records(folder) as connection:
        for id, text in events.items():
            event = {"id": id, "at": "2026-01-01T00:00:00Z", "kind": "note", "text": text}
            row = (id, event["at"], "note", json.dumps(event))
            connection.execute("INSERT INTO events VALUES (?, ?, ?, ?)", row)


def unpack_released(part, folder):
    """The `project` or the `state` of the release's specimen."""
    with ZipFile(SPECIMENS / "0.1.0.zip") as archive:
        prefix = f"{part}/"
        names = [name for name in archive.namelist() if name.startswith(prefix)]
        return Folder(folder).write({n.removeprefix(prefix): archive.read(n) for n in names})


def bodies(folder):
    """The rows of each table, as their sorted JSON texts."""
    with closing(sqlite3.connect(folder / "records.sqlite")) as connection:
        tables = connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
        return {
            table: sorted(body for (body,) in connection.execute(f"SELECT body FROM {table}"))
            for (table,) in tables.fetchall()
        }


def record_files(folder):
    found = [*folder.glob("inspection/*.json"), *folder.glob("workshop/*/*.png")]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}
