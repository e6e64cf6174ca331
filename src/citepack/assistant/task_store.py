"""Stores task records, and tells from any process whether a task is still running."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from filelock import FileLock, Timeout
from msgspec import json, structs

from citepack.assistant.records import CheckpointText, Task, TaskStep
from citepack.core.errors import NotFoundError
from citepack.core.text import well_formed
from citepack.store.database import IN_NO_OTHER_TREE, IN_THIS_TREE, Database

Row = TypeVar("Row")


class TaskStore:
    def __init__(self, records: Database) -> None:
        self._records = records
        self._folder = records.path.with_name("tasks")

    def save(self, task: Task) -> None:
        self._write(
            "INSERT INTO tasks VALUES (?, ?, ?, this_tree()) "
            "ON CONFLICT (id) DO UPDATE SET body = excluded.body",
            (task.id, task.created_at),
            task,
        )

    def save_step(self, id: str, step: TaskStep) -> None:
        self._write("REPLACE INTO task_prompts VALUES (?, ?, ?)", (id, step.number), step)

    def save_text(self, id: str, sha256: str, text: CheckpointText) -> None:
        self._write("REPLACE INTO task_texts VALUES (?, ?, ?)", (id, sha256), text)

    def get(self, id: str) -> Task:
        for task in self._read(Task, "tasks WHERE id = ?", well_formed(id)):
            return self._with_current_status(task)
        raise NotFoundError(
            "no_such_task", f"There is no task {id}.", hint="See `citepack task list`."
        )

    def newest(self, most: int) -> list[Task]:
        found = self._read(Task, "tasks ORDER BY rowid DESC LIMIT ?", most)
        return [self._with_current_status(task) for task in found]

    def newest_here(self, most: int) -> list[Task]:
        """List this work tree's tasks, then those of removed work trees."""
        order = f"ORDER BY {IN_THIS_TREE} DESC, rowid DESC"
        found = self._read(Task, f"tasks WHERE {IN_NO_OTHER_TREE} {order} LIMIT ?", most)
        return [self._with_current_status(task) for task in found]

    def steps(self, id: str) -> list[TaskStep]:
        return self._read(TaskStep, "task_prompts WHERE task = ? ORDER BY step", id)

    def texts(self, task: Task) -> dict[str, CheckpointText]:
        with self._records.read() as connection:
            rows = connection.execute(
                "SELECT sha256, body FROM task_texts WHERE task = ?", [task.id]
            )
            return {sha256: json.decode(body, type=CheckpointText) for sha256, body in rows}

    def delete_old(self, connection: sqlite3.Connection, cutoff: str) -> int:
        """Delete the ended tasks made by `cutoff`, with their prompts and texts.

        Tasks are kept while their handoff, or the other work tree that they belong to, exists.
        """
        rows = connection.execute(
            f"SELECT id FROM tasks WHERE created_at <= ? AND {IN_NO_OTHER_TREE} AND id NOT IN "
            "(SELECT coalesce(json_extract(body, '$.task'), '') FROM handoffs)",
            (cutoff,),
        )
        old = [row for row in rows.fetchall() if not self._is_locked(row[0])]
        for table, key in (("tasks", "id"), ("task_prompts", "task"), ("task_texts", "task")):
            connection.executemany(f"DELETE FROM {table} WHERE {key} = ?", old)
        return len(old)

    @contextmanager
    def running(self, id: str) -> Iterator[None]:
        """Hold the task's lock file, which the kernel frees however the process ends."""
        self._folder.mkdir(exist_ok=True)
        try:
            with FileLock(self._marker(id, "lock")):
                yield
        finally:
            self._remove_markers(id)

    def ask_to_stop(self, id: str) -> None:
        self._marker(id, "cancel").touch()

    def is_asked_to_stop(self, id: str) -> bool:
        return self._marker(id, "cancel").exists()

    def _with_current_status(self, task: Task) -> Task:
        if task.status != "running" or self._is_locked(task.id):
            return task
        # It may have ended properly since it was read.
        task = next(iter(self._read(Task, "tasks WHERE id = ?", task.id)), task)
        if task.status != "running":
            return task
        self._remove_markers(task.id)
        calls = [
            structs.replace(call, status="error", error="interrupted")
            if call.status == "running"
            else call
            for call in task.calls
        ]
        return structs.replace(task, status="interrupted", calls=calls)

    def _is_locked(self, id: str) -> bool:
        lock = self._marker(id, "lock")
        try:
            if lock.exists():
                with FileLock(lock, timeout=0):
                    pass
        except Timeout:
            return True
        return False

    def _marker(self, id: str, kind: str) -> Path:
        return self._folder / f"{id}.{kind}"

    def _remove_markers(self, id: str) -> None:
        for kind in ("lock", "cancel"):
            with suppress(OSError):
                self._marker(id, kind).unlink()

    def _write(self, statement: str, keys: tuple[str, str | int], body: object) -> None:
        with self._records.write() as connection:
            connection.execute(statement, (*keys, json.encode(body).decode()))

    def _read(self, shape: type[Row], source: str, *values: str | int) -> list[Row]:
        if not self._records.exists():
            return []
        with self._records.read() as connection:
            rows = connection.execute(f"SELECT body FROM {source}", values).fetchall()
        return [json.decode(body, type=shape) for (body,) in rows]
