"""Stores the learner's notebooks, progress and approvals in the local records."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec
from msgspec import Struct

from citepack.core.errors import NotFoundError
from citepack.core.identity import now
from citepack.lessons.model import LessonMeta
from citepack.lessons.notebook import SCRATCH, Notebook
from citepack.lessons.progress import DONE, Achievement, Progress, achievements, progress_of
from citepack.store.database import Database


class LessonApproval(Struct, frozen=True):
    id: str
    at: str
    name: str
    email: str
    channel: str
    subject: str
    """All that was shown."""


class LessonRecords:
    def __init__(self, database: Database) -> None:
        self._database = database

    def _rows(self, query: str, *values: object) -> list[str]:
        if not self._database.exists():
            return []
        with self._database.read() as connection:
            return [value for (value,) in connection.execute(query, values)]

    def opened(self) -> list[str]:
        """List the notebooks' ids, most recently opened first."""
        return self._rows("SELECT id FROM lesson_notebooks ORDER BY opened DESC")

    def revision(self, id: str) -> int:
        return sum(map(int, self._rows("SELECT revision FROM lesson_notebooks WHERE id = ?", id)))

    def notebook(self, id: str) -> Notebook:
        return _decoded(id, self._rows("SELECT body FROM lesson_notebooks WHERE id = ?", id))

    @contextmanager
    def changing(self, id: str, *, opening: bool = False) -> Iterator[Notebook]:
        """Yield a notebook, then save it with any new achievements. `opening` makes it current."""
        with self._database.write() as connection:
            rows = connection.execute("SELECT body FROM lesson_notebooks WHERE id = ?", (id,))
            bodies = [body for (body,) in rows]
            notebook = _blank(id) if opening and not bodies else _decoded(id, bodies)
            before = progress_of(notebook.meta, notebook.cells)
            yield notebook
            after = progress_of(notebook.meta, notebook.cells)
            notebook.revision += 1
            connection.execute(
                "INSERT INTO lesson_notebooks VALUES (?1, 0, ?2, ?3, ?4) ON CONFLICT (id) "
                "DO UPDATE SET revision = ?2, progress = ?3, body = ?4",
                (id, notebook.revision, _json(after), _json(notebook)),
            )
            if opening:
                latest = "SELECT max(opened) + 1 FROM lesson_notebooks"
                connection.execute(
                    f"UPDATE lesson_notebooks SET opened = ({latest}) WHERE id = ?", (id,)
                )
            for achievement in achievements(before, after, now()):
                _add(connection, achievement)

    def progress(self) -> list[Progress]:
        """List each lesson's progress, most recently opened first."""
        query = "SELECT progress FROM lesson_notebooks WHERE id != ? ORDER BY opened DESC"
        return [msgspec.json.decode(row, type=Progress) for row in self._rows(query, SCRATCH)]

    def done(self) -> set[str]:
        return {one.lesson for one in self.progress() if one.state in DONE}

    def achievements(self, most: int) -> list[Achievement]:
        rows = self._rows("SELECT body FROM lesson_achievements ORDER BY rowid DESC LIMIT ?", most)
        return [msgspec.json.decode(row, type=Achievement) for row in rows]

    def add(self, achievement: Achievement) -> None:
        with self._database.write() as connection:
            _add(connection, achievement)

    def approve(self, approval: LessonApproval) -> None:
        with self._database.write() as connection:
            row = (approval.id, approval.at, _json(approval))
            connection.execute("INSERT INTO lesson_approvals VALUES (?, ?, ?)", row)

    def approvals(self) -> list[LessonApproval]:
        rows = self._rows("SELECT body FROM lesson_approvals ORDER BY rowid")
        return [msgspec.json.decode(row, type=LessonApproval) for row in rows]


def _blank(id: str) -> Notebook:
    return Notebook(meta=LessonMeta(id=id, title="Notebook"))


def _decoded(id: str, bodies: list[str]) -> Notebook:
    if bodies:
        return msgspec.json.decode(bodies[0], type=Notebook)
    if id == SCRATCH:
        return _blank(id)
    hint = "Start it with `citepack learn start`."
    raise NotFoundError("not_started", f"The lesson {id} hasn't been started.", hint=hint)


def _add(connection: sqlite3.Connection, achievement: Achievement) -> None:
    row = (achievement.at, achievement.lesson, _json(achievement))
    connection.execute("INSERT INTO lesson_achievements VALUES (?, ?, ?)", row)


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
