"""The tables and row types of the note catalog."""

import os
import sqlite3
import zlib
from enum import IntEnum
from functools import cache
from pathlib import Path

from msgspec import Struct, msgpack

from citepack.core.errors import Diagnostic
from citepack.core.identity import sha256_hex
from citepack.index.checksummed_table import SINGLE_ROW, ChecksummedTable, DamagedIndexError
from citepack.index.postings import TermIndex
from citepack.index.storage import build_fingerprint
from citepack.knowledge.bundles import Bundle
from citepack.knowledge.concept import ParsedPage
from citepack.knowledge.fact import Fact
from citepack.knowledge.result_cache import CachedResult


class NoteField(IntEnum):
    CONCEPT = 0
    """A term's count is the weight of the strongest search field that contains it."""
    FACT = 1
    KEY = 2
    """Exact keys, such as `file:app/pay.py`."""


class NoteFolder(Struct, frozen=True):
    """A folder of notes: a bundle, or the facts when `bundle` is None."""

    path: str
    bundle: Bundle | None


class CatalogSummary(Struct, frozen=True):
    build: str = ""
    setup: str = ""
    """A hash of the bundles and settings that the catalog was made for."""
    signatures: list[str] = []
    """For each folder, a hash of its files' names and stamps; none while one is too new."""
    concepts: dict[int, str] = {}
    facts: dict[int, str] = {}
    """Names by document. They break ties, so that results don't depend on the cache's history."""
    problems: list[Diagnostic] = []
    """Why files were left out."""
    next_document: int = 1


class CatalogEntry(Struct, frozen=True, array_like=True, gc=False):
    stamp: int
    sha256: str
    document: int
    problem: Diagnostic | None = None


class Match(Struct, frozen=True):
    score: float
    """The sum, over the terms that the note contains, of weight times rarity."""
    weights: dict[str, int]
    """The weight of each matching term."""


class Scan(Struct, frozen=True):
    started: int
    files: list[tuple[list[str], list[int]]]
    """For each folder, the names in it and their stamps."""

    @property
    def signatures(self) -> list[str]:
        return [
            sha256_hex("\0".join(names).encode("utf-8", "surrogatepass") + msgpack.encode(stamps))
            for names, stamps in self.files
        ]


class CatalogTables:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection
        self.summary = ChecksummedTable(connection, "summary", int, CatalogSummary)
        self.entries = ChecksummedTable(connection, "entries", int, dict[str, CatalogEntry])
        self.pages = ChecksummedTable(connection, "pages", int, ParsedPage)
        self.facts = ChecksummedTable(connection, "facts", int, Fact)
        self.cited = ChecksummedTable(connection, "cited", str, list[int])
        """Live facts by the files that they last cited."""
        self.answers = ChecksummedTable(connection, "answers", str, CachedResult)
        self.terms = TermIndex(connection, "terms")

    def create(self) -> None:
        for table in vars(self).values():
            if isinstance(table, ChecksummedTable | TermIndex):
                table.create()

    def read_summary(self) -> CatalogSummary:
        if not self.connection.execute("SELECT 1 FROM sqlite_master LIMIT 1").fetchone():
            return CatalogSummary()
        summary = self.summary[SINGLE_ROW]
        if summary.build != reader_fingerprint():
            raise DamagedIndexError
        return summary


@cache
def reader_fingerprint() -> str:
    """Checksum the code that reads notes, so that an upgrade never uses an older cache."""
    folder = Path(__file__).parent
    checksum = zlib.crc32((folder.parent / "core/yaml_nodes.py").read_bytes())
    for name in sorted(name for name in os.listdir(folder) if name.endswith(".py")):
        checksum = zlib.crc32((folder / name).read_bytes(), checksum)
    return f"{build_fingerprint()}{checksum:08x}"
