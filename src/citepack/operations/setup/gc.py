"""Removing old local records, and the saved versions that only they needed."""

import shutil
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import Timeout
from msgspec import Struct, json

from citepack.areas import load_parts
from citepack.assistant.task_store import TaskStore
from citepack.changes.blobs import Blobs
from citepack.changes.journal import JournalEntry
from citepack.changes.transaction import project_lock
from citepack.core.errors import ConflictError, InputError
from citepack.operations.operation import Effect, interrupted_apply, operation
from citepack.operations.project import Project
from citepack.operations.transactions import transactions
from citepack.repo.location import JOURNAL_FOLDER, SANDBOXES_FOLDER, UNSAVED_FOLDER
from citepack.store.database import IN_NO_OTHER_TREE, IN_THIS_TREE, MAIN_TREE

_DAY = 86_400
_ABANDONED_SANDBOX_DAYS = 7


class GcRequest(Struct, frozen=True):
    older_than_days: int = 30
    dry_run: bool = False


class GcReport(Struct, frozen=True):
    removed: dict[str, int]
    bytes_freed: int
    dry_run: bool


class Cutoff(Struct, frozen=True):
    """Whatever was made by this time is old."""

    seconds: float
    timestamp: str


class Garbage(Struct, frozen=True):
    counts: dict[str, int]
    files: list[Path]
    """To remove, once the records that name them are gone."""


AreaGc = Callable[[Project, sqlite3.Connection, Cutoff], Garbage]


@operation(Effect.WRITES, person_only="gc")
def collect_garbage(project: Project, request: GcRequest) -> GcReport:
    """Remove old packs, proposals, tasks, undo data, unsaved forms, and inspection's runs.

    Events, approvals, open handoffs and regression sets stay. So does what another work tree
    made, for as long as that work tree exists, and whatever a record that stays refers to.
    """
    if not 0 <= request.older_than_days <= 10_000:
        raise InputError("bad_age", "The age must be between 0 and 10,000 days.")
    moment = time.time() - request.older_than_days * _DAY
    cutoff = Cutoff(moment, time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(moment)))
    with transactions(project).locked(), _lock_main_tree(project) as is_idle:
        if interrupted_apply(project):
            raise ConflictError(
                "unfinished_apply", "An apply is unfinished, so nothing was removed."
            )
        if not request.dry_run:  # records go first: a version must outlive whatever names it
            with project.records.write() as connection:
                garbage = _delete_records(project, connection, cutoff)
        with project.records.write() as connection:
            if request.dry_run:
                connection.execute("SAVEPOINT dry_run")
                garbage = _delete_records(project, connection, cutoff)
            versions = _unused_versions(project, connection, shared=is_idle)
            unused = [*versions, *garbage.files]
            freed = sum(path.stat().st_size for path in unused)
            if request.dry_run:
                connection.execute("ROLLBACK TO dry_run")
            else:
                for path in unused:
                    path.unlink(missing_ok=True)
                _remove_abandoned_sandboxes(project)
    return GcReport(garbage.counts | {"versions": len(versions)}, freed, request.dry_run)


@contextmanager
def _lock_main_tree(project: Project) -> Iterator[bool]:
    """Lock the main work tree if possible, and yield whether shared versions may be removed.

    The main work tree keeps its undo versions among them, and no record names those of an apply
    that is under way or was interrupted.
    """
    if project.records.tree == MAIN_TREE:  # the caller has its lock
        yield True
        return
    with ExitStack() as held:
        try:
            held.enter_context(project_lock(project.shared_dir).acquire())
            is_idle = not (project.shared_dir / JOURNAL_FOLDER).exists()
        except Timeout:
            is_idle = False
        yield is_idle


def _delete_records(project: Project, connection: sqlite3.Connection, cutoff: Cutoff) -> Garbage:
    before = cutoff.timestamp

    def delete(table: str, *conditions: str) -> int:
        every = " AND ".join(["created_at <= ?", IN_NO_OTHER_TREE, *conditions])
        return connection.execute(f"DELETE FROM {table} WHERE {every}", (before,)).rowcount

    def not_named(field: str, *tables: str) -> Iterator[str]:
        return (f"id NOT IN (SELECT {_field(field)} FROM {table})" for table in tables)

    others_proposals = f"SELECT id FROM proposals WHERE NOT {IN_NO_OTHER_TREE}"
    # Each kind goes before those that it refers to.
    removed = {
        "applies": delete("applies"),
        "handoffs": delete(
            "handoffs",
            f"{_field('status')} != 'pending'",
            f"{_field('proposal')} NOT IN ({others_proposals})",
        ),
        "tasks": TaskStore(project.records).delete_old(connection, before),
        "proposals": delete("proposals", *not_named("proposal", "applies", "tasks", "handoffs")),
        "confirmations": delete("approvals", f"{_field('kind')} = 'confirmation'"),
        "packs": delete("packs", *not_named("pack_id", "proposals", "tasks")),
    }
    forms = (project.state_dir / UNSAVED_FOLDER).glob("*.json")
    files = [path for path in forms if path.stat().st_mtime <= cutoff.seconds]
    removed["unsaved"] = len(files)
    collect: AreaGc
    for collect in load_parts("gc"):
        found = collect(project, connection, cutoff)
        removed |= found.counts
        files += found.files
    return Garbage(removed, files)


def _field(name: str) -> str:
    return f"coalesce(json_extract(body, '$.{name}'), '')"


def _unused_versions(
    project: Project, connection: sqlite3.Connection, *, shared: bool
) -> list[Path]:
    def named(source: str, *values: str, key: str = "files") -> set[str]:
        files = f"coalesce(json_extract(body, '$.{key}'), '[]')"
        rows = connection.execute(f"SELECT {files} FROM {source}", values)
        entries = [entry for (row,) in rows for entry in json.decode(row, type=list[JournalEntry])]
        return {sha256 for entry in entries for sha256 in (entry.before, entry.after) if sha256}

    used: dict[Path, set[str]] = {}
    if shared:
        used[project.shared_dir] = named("proposals") | named("applies WHERE tree = ?", MAIN_TREE)
        used[project.shared_dir] |= named("handoffs", key="saved_files")
    if project.records.tree != MAIN_TREE:
        used[project.state_dir] = named(f"applies WHERE {IN_THIS_TREE}")
    return [
        path
        for folder, hashes in used.items()
        for path in Blobs(folder).folder.glob("*")
        if path.name not in hashes
    ]


def _remove_abandoned_sandboxes(project: Project) -> None:
    for home in (project.state_dir / SANDBOXES_FOLDER).glob("*"):
        if home.stat().st_mtime < time.time() - _ABANDONED_SANDBOX_DAYS * _DAY:
            shutil.rmtree(home, ignore_errors=True)
