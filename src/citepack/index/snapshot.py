"""Reading the index, as it stood at one moment."""

from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any

from citepack.core.errors import NotFoundError
from citepack.core.text import nfc
from citepack.core.types import Omission
from citepack.index.bm25 import Corpus
from citepack.index.checksummed_table import SINGLE_ROW, ChecksummedTable, Key, Value
from citepack.index.import_edges import Resolved
from citepack.index.languages.outline import Definition, Import
from citepack.index.postings import Postings
from citepack.index.records import Catalog, Commit, Field, FileChunks, FileEntry, HistorySummary
from citepack.index.tables import Tables
from citepack.index.terms import term_id, terms
from citepack.repo.git_listing import GitState
from citepack.repo.ignore import IGNORE_FILE
from citepack.repo.read import MISSING, KnownVersion, SourceFile, UnreadableError, read_source

_Rows = dict[tuple[str, int | str], Any]
_MAX_ROWS_KEPT = 1_000


class OutdatedFileError(Exception):
    """A file is no longer what the index read."""

    def __init__(self, path: str) -> None:
        super().__init__(path)
        self.path = path


class History:
    def __init__(self, summary: HistorySummary) -> None:
        self.changes = summary.changes
        self.ages = dict(zip(summary.documents, count()))
        """By a commit's number: how many commits are newer."""
        self.corpus = Corpus(dict(zip(summary.documents, summary.lengths, strict=True)))


class IndexContents:
    """One version of the catalog, with the look-ups that a process keeps while it is current."""

    def __init__(self, version: str, catalog: Catalog) -> None:
        self.version = version
        self.catalog = catalog
        self.history: History | None = None
        self._rows: _Rows = {}

    def recent_rows(self) -> _Rows:
        """Rows that earlier calls decoded: one task after another tends to need the same ones."""
        if len(self._rows) > _MAX_ROWS_KEPT:
            self._rows = {}
        return self._rows

    @cached_property
    def files(self) -> dict[str, FileEntry]:
        return {entry.path: entry for entry in self.catalog.files}

    @cached_property
    def documents(self) -> dict[int, FileEntry]:
        return {entry.document: entry for entry in self.catalog.files}

    @cached_property
    def source_documents(self) -> set[int]:
        return {entry.document for entry in self.catalog.files if entry.kind == "source"}

    @cached_property
    def skipped(self) -> list[Omission]:
        return [Omission(e.path, e.reason) for e in self.catalog.skipped if e.reason != MISSING]

    @cached_property
    def paths(self) -> set[str]:
        """Every path that is there, indexed or not."""
        return {*self.files, *(omission.path for omission in self.skipped)}

    @cached_property
    def listed(self) -> set[str]:
        """Every path that was listed, even one that is gone from the disk."""
        return {*self.files, *(entry.path for entry in self.catalog.skipped)}

    @cached_property
    def ignore_files(self) -> list[str]:
        return [path for path in self.listed if IGNORE_FILE in path]

    @cached_property
    def watched(self) -> tuple[list[str], list[int]]:
        """The paths whose content matters, and their stamps."""
        files = self.catalog.files
        others = {e.path: e.stamp for e in self.catalog.skipped if e.stamp is not None}
        return [*self.files, *others], [*(entry.stamp for entry in files), *others.values()]

    @cached_property
    def by_name(self) -> dict[str, list[str]]:
        """Indexed paths by their last part, composed and in lower case."""
        paths: dict[str, list[str]] = {}
        for path in self.files:
            paths.setdefault(nfc(path.rpartition("/")[2].lower()), []).append(path)
        return paths

    @cached_property
    def corpora(self) -> dict[Field, Corpus]:
        files = self.catalog.files
        return {
            Field.BODY: Corpus({entry.document: entry.body_terms for entry in files}),
            Field.PATH: Corpus({entry.document: entry.path_terms for entry in files}),
            Field.NAME_WORDS: Corpus({entry.document: entry.name_terms for entry in files}),
        }


class Snapshot:
    def __init__(
        self,
        root: Path,
        tables: Tables,
        contents: IndexContents,
        git: GitState,
        files_read: int = 0,
    ) -> None:
        self.root = root
        self.tables = tables
        self.contents = contents
        self.git = git
        self.files_read = files_read
        """How many files were read to bring the index up to date."""
        self.files = contents.files
        self._rows = contents.recent_rows()
        self._sources: dict[str, SourceFile] = {}

    @property
    def skipped(self) -> list[Omission]:
        """What is listed but not indexed."""
        return self.contents.skipped

    def find(self, path: str) -> str:
        """The indexed path that is spelt like `path`, however its letters are composed."""
        wanted = nfc(path)
        if path in self.files:
            return path
        for candidate in self.contents.by_name.get(wanted.rpartition("/")[2].lower(), ()):
            if nfc(candidate) == wanted:
                return candidate
        for omission in self.skipped:
            if nfc(omission.path) == wanted:
                raise UnreadableError(path, omission.reason)
        raise NotFoundError("no_such_file", f"{path} is not among the project's files.")

    def read(self, path: str, *, keep: bool = True) -> SourceFile:
        """An indexed file, read from the disk and proved to be the version that was indexed.

        A pass over the whole project sets `keep` to false, so as not to hold all of it in memory.
        """
        if path in self._sources:
            return self._sources[path]
        entry = self.files[path]
        known = KnownVersion(entry.sha256, entry.encoding, entry.may_hold_secrets)
        try:
            source = read_source(self.root, path, known=known)
        except UnreadableError as error:
            raise OutdatedFileError(path) from error
        if source.sha256 != entry.sha256:
            raise OutdatedFileError(path)
        if keep:
            self._sources[path] = source
        return source

    def _row(self, table: ChecksummedTable[Key, Value], key: Key) -> Value:
        try:
            value: Value = self._rows[table.table, key]
        except KeyError:
            value = self._rows[table.table, key] = table[key]
        return value

    def chunks(self, path: str) -> FileChunks:
        return self._row(self.tables.chunks, self.files[path].document)

    def definitions(self, path: str) -> list[Definition]:
        return self._row(self.tables.definitions, self.files[path].document)

    def package(self, path: str) -> str:
        return self.files[path].package

    def written_imports(self, path: str) -> list[Import]:
        return self.tables.imports.get(self.files[path].document) or []

    def imports(self, path: str) -> Resolved:
        return self._row(self.tables.resolved, path) if path in self.files else Resolved([], [])

    def importers(self, path: str) -> list[str]:
        """The files that import or link to `path`, sorted."""
        importers = self.tables.importers
        return self._row(importers, path) if path in self.files else importers.get(path) or []

    def mentioning(self, text: str) -> list[str]:
        """Every file that contains the words of `text`, sorted; some may spell them otherwise."""
        found = self.tables.file_terms.lookup(set(map(term_id, terms(text))), [Field.BODY])
        paths = set(self.files)
        for postings in found[Field.BODY].values():
            paths.intersection_update(self.paths_in(postings))
        return sorted(paths)

    def defining(self, name: str) -> list[str]:
        """The files that define exactly `name`, or `Class.name`, sorted."""
        term = term_id(name)
        found = self.tables.file_terms.lookup([term], [Field.NAMES])
        return sorted(self.paths_in(found[Field.NAMES][term]))

    def paths_in(self, postings: Postings) -> list[str]:
        documents = self.contents.documents
        return [documents[number].path for number in postings[::2] if number in documents]

    def commit(self, number: int) -> Commit:
        return self._row(self.tables.commits, number)

    def history(self) -> History:
        if self.contents.history is None:
            self.contents.history = History(self.tables.history[SINGLE_ROW])
        return self.contents.history
