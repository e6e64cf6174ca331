"""`Snapshot`: what an index answers about its files, as they stood at one moment."""

import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

from msgspec import Struct

from citepack.core.errors import NotFoundError
from citepack.core.limits import MAX_FILE_BYTES
from citepack.core.settings import SourceSettings
from citepack.core.text import nfc
from citepack.core.types import Omission
from citepack.index.bm25 import Corpus
from citepack.index.checksummed_table import DamagedIndexError
from citepack.index.import_edges import Resolved
from citepack.index.languages.outline import Definition, Import
from citepack.index.postings import Postings
from citepack.index.records import Catalog, Commit, Field, FileChunks, FileEntry, HistorySummary
from citepack.index.terms import term_id, terms
from citepack.repo.git_listing import GitState
from citepack.repo.ignore import IGNORE_FILE
from citepack.repo.read import MISSING, SourceFile, UnreadableError, read_bytes

Answer = TypeVar("Answer")
FieldPostings = dict[int, dict[int, Postings]]
"""By field, and then by term."""
Rows = dict[tuple[str, int | str], Any]
_MAX_ROWS_KEPT = 1_000


class OutdatedFileError(Exception):
    """A file is no longer what the index read."""

    def __init__(self, path: str) -> None:
        super().__init__(path)
        self.path = path


class History:
    def __init__(self, summary: HistorySummary, ages: Iterable[int] | None = None) -> None:
        self.summary = summary
        self.changes = summary.changes
        self.ages = dict(zip(summary.documents, ages or count(), strict=False))
        """By a commit's number: how many commits of its repository are newer."""
        self.corpus = Corpus(dict(zip(summary.documents, summary.lengths, strict=True)))


class IndexContents:
    """One version of the catalog, with the look-ups that a process keeps while it is current."""

    def __init__(self, version: str, catalog: Catalog) -> None:
        self.version = version
        self.catalog = catalog
        self.history: History | None = None
        self.parts: dict[frozenset[str], IndexContents] = {}
        """Of a workspace: the catalogs of the clones that recent tasks were about."""
        self._rows: Rows = {}

    def recent_rows(self) -> Rows:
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
    def body_terms(self) -> int:
        return sum(entry.body_terms for entry in self.catalog.files)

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


class Snapshot(ABC):
    """Some files with their chunks, definitions, imports and postings, and perhaps a history."""

    members: "Sequence[Member]" = ()
    """The snapshots that this one reads as one. A lone repository has none."""
    left_out: Sequence[Omission] = ()
    """The clones that would be members, but are broken."""
    hub_notes: Sequence[str] | None = None
    """What the hub couldn't answer. None unless it was asked."""

    def __init__(
        self, root: Path, contents: IndexContents, git: GitState, files_read: int = 0
    ) -> None:
        self.root = root
        self.contents = contents
        self.git = git
        self.files_read = files_read
        """How many files were read to bring the index up to date."""
        self.files = contents.files

    @property
    def skipped(self) -> list[Omission]:
        """What is listed but not indexed."""
        return self.contents.skipped

    def owner(self, path: str) -> tuple["Snapshot", str]:
        """The repository that has `path`, for its root and its git, and the path inside it."""
        return self, path

    def called(self, name: str) -> Sequence[str]:
        """The indexed paths whose last part is `name`, which is composed and in lower case."""
        return self.contents.by_name.get(name, ())

    def weight_of(self, path: str) -> float:
        """The log odds of the task being about this file's repository, against the likeliest."""
        return 0.0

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

    @abstractmethod
    def read(self, path: str, *, keep: bool = True) -> SourceFile:
        """An indexed file, in the version that was indexed.

        A pass over the whole project sets `keep` to false, so as not to hold all of it in memory.
        """

    def read_bytes(self, path: str, limit: int = MAX_FILE_BYTES) -> bytes:
        """A file as it is on the disk, indexed or not, and unredacted."""
        return read_bytes(self.root, path, limit)

    @abstractmethod
    def chunks(self, path: str) -> FileChunks: ...

    @abstractmethod
    def definitions(self, path: str) -> list[Definition]: ...

    def package(self, path: str) -> str:
        return self.files[path].package

    @abstractmethod
    def written_imports(self, path: str) -> list[Import]: ...

    @abstractmethod
    def imports(self, path: str) -> Resolved: ...

    @abstractmethod
    def importers(self, path: str) -> list[str]:
        """The files that import or link to `path`, sorted."""

    @abstractmethod
    def file_postings(self, term_ids: Collection[int], fields: Collection[int]) -> FieldPostings:
        """The files that have each term. They may include documents that are gone."""

    def unposted(self, term_ids: Collection[int], field: int) -> dict[int, int]:
        """How many more files have each term, where the postings cover only a shortlist."""
        return {}

    def expect(self, paths: Iterable[str]) -> None:  # noqa: B027 - only a remote one gains
        """Say which files will be read, so that they can be fetched together."""

    def may_import(self, ecosystem: str, modules: Iterable[str]) -> bool:
        """False spares a remote snapshot the search for imports of another's modules."""
        return True

    def may_hold(self, path: str, word: str) -> bool:
        """Whether a file that isn't indexed, and can't be read, may have a word."""
        return True

    def file_counts(self, term_ids: Collection[int], field: Field) -> dict[int, int]:
        """How many files have each term."""
        found, live = self.file_postings(term_ids, [field])[field], self.contents.documents.keys()
        more = self.unposted(term_ids, field)
        return {term: len(live & held[::2]) + more.get(term, 0) for term, held in found.items()}

    def mentioning(self, text: str) -> list[str]:
        """Every file that contains the words of `text`, sorted; some may spell them otherwise."""
        found = self.file_postings(set(map(term_id, terms(text))), [Field.BODY])
        paths = set(self.files)
        for postings in found[Field.BODY].values():
            paths.intersection_update(self.paths_in(postings))
        return sorted(paths)

    def defining(self, name: str) -> list[str]:
        """The files that define exactly `name`, or `Class.name`, sorted."""
        term = term_id(name)
        found = self.file_postings([term], [Field.NAMES])
        return sorted(self.paths_in(found[Field.NAMES][term]))

    def paths_in(self, postings: Postings) -> list[str]:
        documents = self.contents.documents
        return [documents[number].path for number in postings[::2] if number in documents]

    def history(self) -> History:
        return History(HistorySummary())

    def commit(self, number: int) -> Commit:
        raise KeyError(number)

    def commits(self, numbers: Collection[int]) -> dict[int, Commit]:
        return {number: self.commit(number) for number in numbers}

    def commit_numbers(self) -> dict[str, int]:
        """Each commit's number, by its hash."""
        return {}

    def commit_postings(self, term_ids: Collection[int]) -> dict[int, Postings]:
        """The commits whose messages have each term. They may include commits that are gone."""
        return {term: [] for term in term_ids}

    def commits_changing(self, paths: Collection[str]) -> dict[str, list[int]]:
        """The numbers of the commits that changed each path, perhaps with some that are gone."""
        return {path: [] for path in paths}


class MemberError(Exception):
    """Carries a failure out to the index that it came from, which alone can mend it."""

    def __init__(self, folder: str, cause: Exception) -> None:
        super().__init__(folder, cause)
        self.folder = folder
        self.cause = cause


@contextmanager
def blaming(folder: str) -> Iterator[None]:
    """Wrap any direct use of a member's own snapshot."""
    try:
        yield
    except (OutdatedFileError, DamagedIndexError, sqlite3.DatabaseError) as error:
        raise MemberError(folder, error) from error


class Member(Struct, frozen=True):
    folder: str
    """Empty for the project itself, and otherwise it ends in `/`."""
    snapshot: Snapshot
    repository: str | None = None
    commit: str | None = None
    """With `repository`, for a copy that is as of one commit."""
    weight: float | None = None
    """The log of the odds that the task is about it, if its own postings can't tell."""
    sources: SourceSettings = SourceSettings()
    is_clone: bool = False
    """Whether it is a work tree on this machine, which has its own roles and knowledge."""

    def ask(self, question: Callable[[Snapshot], Answer]) -> Answer:
        with blaming(self.folder):
            return question(self.snapshot)
