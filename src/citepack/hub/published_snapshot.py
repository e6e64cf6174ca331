"""A published commit as a `Snapshot`, so that the ranker, the packer and `refs` all run on it.

Its list of files and its imports are whole. A file is fetched when it is first needed, and only the
files that OpenSearch shortlisted have postings.
"""

import os
import re
from base64 import b64decode
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from itertools import islice
from pathlib import Path

import msgspec
from msgspec import structs

from citepack.core import globs
from citepack.core.limits import MAX_FILE_BYTES
from citepack.core.redact_result import redact_result
from citepack.core.text import split_lines, unify_newlines
from citepack.hub import queries
from citepack.hub.client import Client
from citepack.hub.errors import DamagedRepositoryError, HubError
from citepack.hub.heads import StoredHead
from citepack.hub.layout import (
    UNREAD,
    FileDocument,
    Graph,
    Manifest,
    PublishedFile,
    TermCounts,
    token,
    unpacked,
)
from citepack.hub.modules import module_key
from citepack.index.analysis import index_file
from citepack.index.import_edges import Resolved
from citepack.index.languages.outline import Definition, Import
from citepack.index.languages.registry import is_code
from citepack.index.postings import Postings, SegmentBuilder
from citepack.index.records import Catalog, Field, FileChunks, FileEntry, SkippedEntry
from citepack.index.snapshot import FieldPostings, IndexContents, Snapshot
from citepack.index.terms import Vocabulary
from citepack.index.unindexed import MAY_BE_CODE, NOT_CODE
from citepack.repo.git_listing import GitState
from citepack.repo.read import SourceFile, UnreadableError
from citepack.repo.redaction import redact

_FETCHED_AT_ONCE = 100
_REASON = re.compile("|".join([*MAY_BE_CODE, *NOT_CODE, r"over the limit of [\d,]{1,12} KiB"]))
_KIND = re.compile(r"[a-z_ -]{0,20}")
_LEAVES_ITS_FOLDER = re.compile(r"[/\0]\.{0,2}[/\0]")


class PublishedSnapshot(Snapshot):
    def __init__(self, client: Client, stored: StoredHead) -> None:
        self.client = client
        self.stored = stored
        self.head = stored.head
        with self.own_fault():
            self.manifest = manifest = unpacked(self.head.manifest, Manifest)
        paths = manifest.paths
        if paths and _LEAVES_ITS_FOLDER.search("\0".join(["", *paths, ""])):
            raise self._damaged("it has a path that no repository has")
        self._numbers = {file.id: number for number, file in enumerate(manifest.files)}
        catalog = Catalog(
            [_entry(file, number) for number, file in enumerate(manifest.files)],
            [SkippedEntry(one.path, None, _known(one.reason)) for one in manifest.skipped],
            next_document=len(manifest.files),
        )
        contents = IndexContents(f"{stored.place} {stored.revision}", catalog)
        super().__init__(Path(os.devnull), contents, GitState(self.head.commit, None, []))
        self.needs = frozenset(self.head.needs)
        self._unindexed_with: dict[str, set[str]] = {}
        self._counts: dict[int, TermCounts] = {}
        self._holders: dict[int, Mapping[int, int]] = {}
        self._expected: dict[str, None] = {}
        self._documents: dict[str, FileDocument] = {}
        self._sources: dict[str, SourceFile] = {}
        self._chunks: dict[str, FileChunks] = {}
        self._vocabulary = Vocabulary()

    @property
    def canonical(self) -> tuple[str, ...]:
        return tuple(one for one in self.manifest.canonical if not globs.validation_error(one))

    def add_to_shortlist(self, id: str, counts: str) -> None:
        if id in self._numbers:  # or else it is another commit's, or an unfinished publish's
            with self.own_fault():
                self._counts[self._numbers[id]] = unpacked(b64decode(f"{counts}=="), TermCounts)

    def set_holders(self, field: Field, holders: Mapping[int, int]) -> None:
        """Learn how many of all the files have each term."""
        self._holders[field] = holders

    def file_postings(self, term_ids: Collection[int], fields: Collection[int]) -> FieldPostings:
        return {
            field: self._definers(term_ids) if field == Field.NAMES else self._held(term_ids, field)
            for field in fields
        }

    def unposted(self, term_ids: Collection[int], field: int) -> dict[int, int]:
        if field == Field.NAMES:
            return {}
        holders, held = self._holders.get(field, {}), self._held(term_ids, field)
        counts = {term: min(holders.get(term, 0), len(self.files)) for term in term_ids}
        return {term: max(0, counts[term] - len(held[term]) // 2) for term in term_ids}

    def _held(self, term_ids: Collection[int], field: int) -> dict[int, Postings]:
        postings: dict[int, Postings] = {term: [] for term in term_ids}
        for number, counts in self._counts.items():
            own = counts.get(field, {})
            for term in postings.keys() & own.keys():
                postings[term] += (number, own[term])
        return postings

    def _definers(self, term_ids: Collection[int]) -> dict[int, Postings]:
        postings: dict[int, Postings] = {term: [] for term in term_ids}
        if wanted := {token(term): found for term, found in postings.items()}:
            for number, hit in self._matching({"terms": {"names": [*wanted]}}, ["names"]):
                for name in wanted.keys() & hit.fields.names:
                    wanted[name] += (number, 1)
        return postings

    def mentioning(self, text: str) -> list[str]:
        found = sorted(
            self.manifest.files[n].path for n, _ in self._matching(queries.has_words(text))
        )
        self.expect(found)
        return found

    def defining(self, name: str) -> list[str]:
        found = super().defining(name)
        self.expect(found)
        return found

    def _matching(
        self, condition: queries.Json, fields: Collection[str] = ()
    ) -> Iterator[tuple[int, queries.Hit]]:
        for hit in self._hits(condition, fields):
            if hit.sort[0] in self._numbers:
                yield self._numbers[hit.sort[0]], hit

    def _hits(self, condition: queries.Json, fields: Collection[str] = ()) -> Iterator[queries.Hit]:
        place = self.stored.place
        query = queries.all_of(queries.term("repository", place.key), condition)
        body = {"query": query, "docvalue_fields": fields}
        return queries.every_hit(self.client, place.index, body)

    def may_import(self, ecosystem: str, modules: Iterable[str]) -> bool:
        return any(module_key(ecosystem, module) in self.needs for module in modules)

    def may_hold(self, path: str, word: str) -> bool:
        if word not in self._unindexed_with:
            holding = queries.any_of(queries.has_words(word), queries.term("kind", UNREAD))
            hits = self._hits(queries.all_of(queries.term("type", "words"), holding))
            self._unindexed_with[word] = {hit.sort[0] for hit in hits}
        id = self.manifest.words.get(path)
        return id is None or id in self._unindexed_with[word]

    def expect(self, paths: Iterable[str]) -> None:
        for path in reversed([*paths]):  # the last in are the first fetched
            if path in self.files and path not in self._documents:
                self._expected.pop(path, None)
                self._expected[path] = None

    def _document(self, path: str) -> FileDocument:
        if path not in self._documents:
            others = reversed(self._expected) if path in self._expected else ()
            self._fetch([*dict.fromkeys([path, *islice(others, _FETCHED_AT_ONCE)])])
        return self._documents[path]

    def _fetch(self, paths: list[str]) -> None:
        ids = (self.manifest.files[self.files[path].document].id for path in paths)
        found = queries.fetch_whole(self.client, [(self.stored.place.index, id) for id in ids])
        for path, fetched in zip(paths, found, strict=True):
            if not fetched.found:
                raise self._damaged("a file of it is missing")
            with self.own_fault():
                document = msgspec.json.decode(fetched.source, type=FileDocument)
            if document.path != path or not _is_sound(document):
                raise self._damaged("a file of it is damaged")
            self._documents[path] = _with_names_redacted(document)
            self._expected.pop(path, None)

    def read(self, path: str, *, keep: bool = True) -> SourceFile:
        """Redacted again, since whoever published it may have had older rules."""
        if path not in self._sources:
            entry, text = self.files[path], redact(unify_newlines(self._document(path).text), path)
            self._sources[path] = SourceFile(path, entry.sha256, text, entry.encoding)
        return self._sources[path]

    def read_bytes(self, path: str, limit: int = MAX_FILE_BYTES) -> bytes:
        """A file that wasn't indexed has no text here. Only code is then missed by `refs`."""
        if path in self.files:
            return self.read(path).text.encode()
        if is_code(path) or path not in self.contents.paths:
            raise UnreadableError(path, "not published")
        return b""

    def chunks(self, path: str) -> FileChunks:
        if path not in self._chunks:
            document = self._document(path)
            source = SourceFile(path, "", document.text)
            _, chunks = index_file(source, document.outline, 0, self._vocabulary, _NoPostings())
            self._chunks[path] = chunks
        return self._chunks[path]

    def definitions(self, path: str) -> list[Definition]:
        return self._document(path).outline.definitions

    def written_imports(self, path: str) -> list[Import]:
        return self._document(path).outline.imports

    def imports(self, path: str) -> Resolved:
        found = self._graph.get(path) or Resolved([], [])
        edges = [edge for edge in found.edges if edge.target in self.contents.paths]
        return Resolved(edges, found.unresolved)

    def importers(self, path: str) -> list[str]:
        found = self._importers.get(path, [])
        self.expect(found)
        return found

    @cached_property
    def _graph(self) -> Graph:
        with self.own_fault():
            return unpacked(self.head.graph, Graph)

    @cached_property
    def _importers(self) -> dict[str, list[str]]:
        importers: dict[str, list[str]] = {}
        for path in sorted(self._graph.keys() & self.files.keys()):
            for target in {edge.target for edge in self._graph[path].edges}:
                importers.setdefault(target, []).append(path)
        return importers

    @contextmanager
    def own_fault(self) -> Iterator[None]:
        """Blame this repository, and not the whole hub, for what can't be decoded."""
        try:
            yield
        except (HubError, ValueError, RecursionError, msgspec.MsgspecError) as error:
            raise self._damaged("a record of it is damaged") from error

    def _damaged(self, reason: str) -> DamagedRepositoryError:
        return DamagedRepositoryError(self.stored.place.key, reason)


class _NoPostings(SegmentBuilder):
    def add(self, document: int, field: int, term_ids: Iterable[int]) -> None:
        pass


def _known(reason: str) -> str:
    """A reason is shown as our own words."""
    return reason if _REASON.fullmatch(reason) else "not published"


def _with_names_redacted(document: FileDocument) -> FileDocument:
    outline = document.outline
    names = "\n".join([*(d.name for d in outline.definitions), *(c.symbol for c in outline.chunks)])
    if redact(names) == names:
        return document
    return structs.replace(document, outline=redact_result(outline, redact))


def _entry(file: PublishedFile, number: int) -> FileEntry:
    lengths = (file.body_terms, file.path_terms, file.name_terms)
    about = (file.package, file.may_hold_secrets, file.encoding)
    return FileEntry(file.path, 0, number, file.sha256.hex(), file.kind, *lengths, *about)


def _is_sound(document: FileDocument) -> bool:
    last, outline = len(split_lines(document.text)), document.outline
    spans = [(one.start_line, one.end_line) for one in outline.chunks]
    for one in outline.definitions:
        spans += ((one.start_line, one.end_line), (one.signature_start, one.signature_end))
    kinds = {one.kind for one in outline.definitions} | {one.kind for one in outline.chunks}
    fits = all(1 <= start <= last and 1 <= end <= last for start, end in spans)
    return fits and all(map(_KIND.fullmatch, kinds))
