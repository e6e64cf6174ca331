"""The index's tables, over one connection."""

import sqlite3
from typing import Any

from citepack.index.checksummed_table import SINGLE_ROW, ChecksummedTable
from citepack.index.import_edges import Resolved
from citepack.index.languages.outline import Definition, Import
from citepack.index.postings import TermIndex
from citepack.index.records import Catalog, Commit, FileChunks, HistorySummary, KnownCommits


class Tables:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection
        self.labels = ChecksummedTable(connection, "labels", str, str)
        self.catalog = ChecksummedTable(connection, "catalog", int, Catalog)
        self.chunks = ChecksummedTable(connection, "chunks", int, FileChunks)
        self.definitions = ChecksummedTable(connection, "definitions", int, list[Definition])
        self.imports = ChecksummedTable(connection, "imports", int, list[Import])
        self.resolved = ChecksummedTable(connection, "resolved", str, Resolved)
        self.importers = ChecksummedTable(connection, "importers", str, list[str])
        self.file_terms = TermIndex(connection, "file")
        self.history = ChecksummedTable(connection, "history", int, HistorySummary)
        self.known_commits = ChecksummedTable(connection, "known_commits", int, KnownCommits)
        self.commits = ChecksummedTable(connection, "commits", int, Commit)
        self.commit_terms = TermIndex(connection, "commit")

    @property
    def by_document(self) -> list[ChecksummedTable[int, Any]]:
        """The tables with a row for each version of a file."""
        return [self.chunks, self.definitions, self.imports]

    def exist(self) -> bool:
        return self.connection.execute("SELECT 1 FROM sqlite_master").fetchone() is not None

    def create(self) -> None:
        for table in vars(self).values():
            if isinstance(table, ChecksummedTable | TermIndex):
                table.create()
        self.history[SINGLE_ROW] = HistorySummary()
        self.known_commits[SINGLE_ROW] = KnownCommits()
