"""The index of one project. Every use first brings it up to date."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from citepack.core.errors import CitepackError, RestartError
from citepack.core.identity import new_id
from citepack.core.types import Progress
from citepack.index.checksummed_table import SINGLE_ROW, DamagedIndexError
from citepack.index.planning import UpdatePlan, changed_paths, make_plan
from citepack.index.records import Catalog
from citepack.index.snapshot import IndexContents, OutdatedFileError, Snapshot
from citepack.index.storage import Storage, build_fingerprint, execute_with_retry, is_busy
from citepack.index.tables import Tables
from citepack.repo.git_listing import GitListing, GitState
from citepack.repo.location import Location


class Index:
    def __init__(self, location: Location, folder: Path, progress: Progress | None = None) -> None:
        self._location = location
        self._storage = Storage(folder)
        self._progress = progress
        self._contents = IndexContents("", Catalog())
        self._suspects: set[str] = set()
        self._known_outdated = False

    def discard(self) -> None:
        self._storage.discard(self._storage.current())

    @contextmanager
    def snapshot(
        self, never_read: Sequence[str] = (), *, eager: bool = False
    ) -> Iterator[Snapshot]:
        """A consistent view of the tree as it is now.

        `RestartError` means that the index was damaged, or that a file changed while in use. By
        then the cause is dealt with, so the next snapshot will do.

        When no known file has changed, an `eager` snapshot is handed over while git is still
        listing the tree. If git then finds anything new, that too is a `RestartError`.
        """
        survey = GitListing(self._location)
        number = self._storage.current()
        try:
            with closing(self._storage.connect(number)) as connection:
                tables = Tables(connection)
                snapshot = self._open(tables, survey, never_read, eager)
                yield snapshot
                snapshot.settle()
        except OutdatedFileError as error:
            self._suspects.add(error.path)
            raise RestartError("file_changing", f"{error.path} keeps changing.") from error
        except (DamagedIndexError, sqlite3.DatabaseError) as error:
            raise self._mend(number, error) from error
        finally:
            survey.cancel()

    def _open(
        self, tables: Tables, survey: GitListing, never_read: Sequence[str], eager: bool
    ) -> Snapshot:
        """Leaves a read transaction open."""
        location = self._location
        tables.connection.execute("BEGIN")
        contents = self._load(tables)
        suspects, self._suspects = self._suspects, set()
        outdated, self._known_outdated = self._known_outdated, False
        changed = changed_paths(location, contents) | suspects  # while git is working

        def confirm() -> GitState:
            listing = survey.finish()
            if make_plan(location, contents, listing, (), never_read).changes(contents.catalog):
                self._known_outdated = True
                raise RestartError("tree_changing", "The project's files keep changing.")
            return listing.git

        if eager and contents.version and not (changed or outdated):
            return Snapshot(location.root, tables, contents, confirm)
        listing = survey.finish()
        plan = make_plan(location, contents, listing, changed, never_read)
        if plan.changes(contents.catalog):
            tables.connection.execute("ROLLBACK")
            execute_with_retry(tables.connection, "BEGIN IMMEDIATE")
            latest = self._load(tables)
            if latest.version != contents.version:  # another process got there first
                listing = GitListing(location).finish()
                changed = changed_paths(location, latest) | suspects
                plan = make_plan(location, latest, listing, changed, never_read)
            if plan.changes(latest.catalog):
                self._update(tables, latest, plan, listing.git.head)
            tables.connection.execute("COMMIT")
            tables.connection.execute("BEGIN")
            contents = self._load(tables)
        return Snapshot(location.root, tables, contents, lambda: listing.git, len(plan.read))

    def _update(
        self, tables: Tables, contents: IndexContents, plan: UpdatePlan, head: str | None
    ) -> None:
        from citepack.index.update import update

        if not contents.version:
            tables.create()
            tables.labels["build"] = build_fingerprint()
        catalog = update(tables, self._location.root, contents.catalog, plan, head, self._progress)
        tables.labels["version"] = version = new_id("index")
        self._contents = IndexContents(version, catalog)

    def _load(self, tables: Tables) -> IndexContents:
        if not tables.exist():
            return IndexContents("", Catalog())
        if tables.labels["build"] != build_fingerprint():
            raise DamagedIndexError
        contents, version = self._contents, tables.labels["version"]
        if contents.version != version:
            contents = self._contents = IndexContents(version, tables.catalog[SINGLE_ROW])
        return contents

    def _mend(self, number: int, error: Exception) -> CitepackError:
        folder = self._storage.folder
        if getattr(error, "sqlite_errorname", "") == "SQLITE_FULL":
            return CitepackError("disk_full", f"There is no room for the index in {folder}.")
        if not (isinstance(error, sqlite3.Error) and is_busy(error)):
            self._storage.discard(number)
        return RestartError("index_unusable", f"The index in {folder} can't be used: {error}.")
