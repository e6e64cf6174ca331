"""The index's tables, over one connection."""

import sqlite3
from typing import Any

from citepack.index.checksummed_table import ONLY, Shelf
from citepack.index.graph.edges import Resolved
from citepack.index.languages.outline import Definition, Import
from citepack.index.postings import TermIndex
from citepack.index.records import Catalog, Commit, FileChunks, HistorySummary, KnownCommits


class Tables:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection
        self.labels = Shelf(connection, "labels", str, str)
        self.catalog = Shelf(connection, "catalog", int, Catalog)
        self.chunks = Shelf(connection, "chunks", int, FileChunks)
        self.definitions = Shelf(connection, "definitions", int, list[Definition])
        self.imports = Shelf(connection, "imports", int, list[Import])
        self.resolved = Shelf(connection, "resolved", str, Resolved)
        self.importers = Shelf(connection, "importers", str, list[str])
        self.file_terms = TermIndex(connection, "file")
        self.history = Shelf(connection, "history", int, HistorySummary)
        self.known_commits = Shelf(connection, "known_commits", int, KnownCommits)
        self.commits = Shelf(connection, "commits", int, Commit)
        self.commit_terms = TermIndex(connection, "commit")

    @property
    def by_document(self) -> list[Shelf[int, Any]]:
        """The tables with a row for each version of a file."""
        return [self.chunks, self.definitions, self.imports]

    def exist(self) -> bool:
        return self.connection.execute("SELECT 1 FROM sqlite_master").fetchone() is not None

    def create(self) -> None:
        for table in vars(self).values():
            if isinstance(table, Shelf | TermIndex):
                table.create()
        self.history[ONLY] = HistorySummary()
        self.known_commits[ONLY] = KnownCommits()
