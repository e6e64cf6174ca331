"""Turning a commit's files and notes into documents, and leaving out those that the hub has."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set

import msgspec
from msgspec import structs

from citepack.context.evidence import source_id
from citepack.core.identity import new_id, now, sha256_hex
from citepack.core.types import Omission, Progress
from citepack.hub.commit_notes import notes_of
from citepack.hub.commit_tree import CommitTree
from citepack.hub.errors import HubError
from citepack.hub.layout import (
    TERM_FIELDS,
    FileDocument,
    Graph,
    Head,
    Manifest,
    NoteDocument,
    PublishedFile,
    Sources,
    TermCounts,
    counted_terms,
    packed,
    token,
    unpacked,
)
from citepack.hub.links import Links, links_of, resolves_alike
from citepack.hub.names import remote_name
from citepack.hub.skipped_code import words_document
from citepack.index import kinds, unindexed
from citepack.index.analysis import index_file
from citepack.index.import_edges import Resolved
from citepack.index.languages.outline import Import, ParseLimitError
from citepack.index.languages.parsing import outline
from citepack.index.languages.registry import is_code
from citepack.index.postings import SegmentBuilder
from citepack.index.records import Field
from citepack.index.storage import build_fingerprint
from citepack.index.terms import Vocabulary, as_ids
from citepack.knowledge.search_keys import search_fields
from citepack.repo.credentials import is_credential
from citepack.repo.read import CREDENTIAL, UnreadableError, over_the_limit, size_limit, source_of
from citepack.repo.redaction import REDACTED, redact

_OUR_OWN = ".citepack/"  # facts and page records quote code; they are sent as notes instead
_BLOB_DIGITS = 24
_DIGEST_DIGITS = 20
_NO_EDGES = Resolved([], [])


class _Counter(SegmentBuilder):
    """Takes one file's terms, in the place of an index's segment."""

    def __init__(self) -> None:
        self.counts: TermCounts = {}

    def add(self, document: int, field: int, term_ids: Iterable[int]) -> None:
        self.counts[field] = Counter(term_ids)


class Upload:
    """One attempt to get from the `old` head to a commit. Exhaust `actions`, then ask for `head`.

    `present` has the ids that the hub really holds, so a document that was lost is sent again.
    """

    def __init__(self, tree: CommitTree, old: Head, present: Set[str]) -> None:
        self._tree = tree
        self._old = old
        self._old_manifest, self._old_sources, self._old_graph = _contents_of(old)
        self._reusable = {_digest_in(id): id for id in self._old_manifest.ids & present}
        # No two attempts share an id, so nothing that one deletes can be what another needs.
        self._attempt = new_id("").removeprefix("_")
        self._vocabulary = Vocabulary()
        self._files: dict[str, PublishedFile] = {}
        self._skipped: dict[str, str] = {}
        self._imports: dict[str, list[Import]] = {}
        self._changed: set[str] = set()
        self._same = tree.same_as_in(old.commit) if old.commit else set()
        # Any hash of these files' real bytes, git's too, would confirm a guess at what is hidden.
        self._redacted = (self._same & self._old_manifest.paths) - self._old_sources.blobs.keys()
        self._words: dict[str, str] = {}
        self._is_same_build = self._old_sources.build == build_fingerprint()
        self._old_files = {one.path: one for one in self._old_manifest.files if self._is_same_build}
        self.manifest = Manifest()
        self.sent: set[str] = set()

    def actions(self, progress: Progress | None = None) -> Iterator[bytes]:
        """Yield a bulk action for each document that the hub lacks."""
        unread = list(self._carry_over())
        for done, (path, data) in enumerate(self._tree.read(unread), 1):
            try:
                yield from self._file(path, data)
            except UnreadableError as error:
                if not (error.reason == CREDENTIAL or is_credential(path)):
                    self._skipped[path] = error.reason
            if progress:
                progress(done, len(unread))
        yield from self._skipped_code()
        notes, wiki_folders = notes_of(self._tree)
        note_ids = []
        for note in notes:
            id, action = self._document(self._note_fields(note))
            note_ids.append(id)
            yield from action
        self.manifest = Manifest(
            [self._files[path] for path in sorted(self._files)],
            [Omission(*skipped) for skipped in sorted(self._skipped.items())],
            note_ids,
            self._tree.settings.sources.canonical,
            wiki_folders,
            dict(sorted(self._words.items())),
        )

    def head(self) -> Head:
        """The old head, with the commit's contents."""
        paths = (path for path in (*self._files, *self._skipped) if path not in self._redacted)
        blobs = {path: self._blob(path) for path in paths}
        return structs.replace(
            self._old,
            origin=remote_name(self._tree.root),
            commit=self._tree.commit,
            # A date in the future would keep every later commit out.
            committed_at=min(self._tree.committed_at, int(time.time())),
            published_at=now(),
            files=len(self.manifest.files),
            notes=len(self.manifest.notes),
            manifest=packed(self.manifest),
            **structs.asdict(self._links()),
            sources=packed(
                Sources(build_fingerprint(), blobs, dict(sorted(self._imports.items())))
            ),
        )

    def _blob(self, path: str) -> bytes:
        return bytes.fromhex(self._tree.blobs[path][:_BLOB_DIGITS])

    def _is_unchanged(self, path: str) -> bool:
        """The hub has no hash of a file with a redacted value, so only history can tell then."""
        is_same = path in self._same or self._old_sources.blobs.get(path) == self._blob(path)
        return is_same and self._is_same_build

    def _carry_over(self) -> Iterator[str]:
        """Keep what is known of the unchanged files, and yield the paths that must be read.

        What is hidden is decided anew each time. Other code, as with newer rules for secrets,
        reads every file again.
        """
        skipped = {one.path: one.reason for one in self._old_manifest.skipped}
        for path in self._tree.blobs:
            if path.startswith(_OUR_OWN) or self._tree.is_hidden(path):
                continue
            is_same = self._is_unchanged(path)
            if is_same and self._keep(path):
                continue
            if reason := (is_same and skipped.get(path)) or kinds.skip_reason_by_name(path):
                self._skipped[path] = reason
            else:
                yield path

    def _keep(self, path: str) -> bool:
        """Take over an unchanged file, if the hub still has its document."""
        old = self._old_files.get(path)
        if old is None or _digest_in(old.id) not in self._reusable:
            return False
        self._files[path] = old
        if imports := self._old_sources.imports.get(path):
            self._imports[path] = imports
        return True

    def _file(self, path: str, data: bytes | None) -> list[bytes]:
        if data is None:
            raise over_the_limit(path, size_limit(path))
        source = source_of(path, data)
        if REDACTED in source.text:
            self._redacted.add(path)
            source = structs.replace(source, sha256=sha256_hex(source.text.encode()))
            old = self._old_files.get(path)
            if old and old.sha256.hex() == source.sha256 and self._keep(path):
                return []
        if kinds.is_minified(path, source.text):
            raise UnreadableError(path, "minified")
        try:
            parsed = outline(path, source.text)
        except ParseLimitError as error:
            raise UnreadableError(path, "too hard to parse") from error
        counter = _Counter()
        entry, _ = index_file(source, parsed, 0, self._vocabulary, counter)
        self._vocabulary.trim()
        counts = {int(field): counter.counts[field] for field in TERM_FIELDS}
        id, action = self._document(
            {
                "type": "file",
                "kind": entry.kind,
                "source": source_id(f"{self._old.name}/{path}"),
                **structs.asdict(FileDocument(path, source.text, parsed)),
                **{name: counted_terms(counts[field]) for field, name in TERM_FIELDS.items()},
                "names": [*map(token, counter.counts[Field.NAMES])],
                "counts": packed(counts),
            }
        )
        lengths = (entry.body_terms, entry.path_terms, entry.name_terms)
        about = (entry.package, entry.may_hold_secrets, entry.encoding)
        sha256 = bytes.fromhex(entry.sha256)
        self._files[path] = PublishedFile(path, id, sha256, entry.kind, *lengths, *about)
        self._changed.add(path)
        if parsed.imports:
            self._imports[path] = parsed.imports
        return action

    def _skipped_code(self) -> Iterator[bytes]:
        unread = []
        for path in filter(is_code, self._skipped):
            id = self._old_manifest.words.get(path, "")
            if self._is_unchanged(path) and _digest_in(id) in self._reusable:
                self._words[path] = id
            else:
                unread.append(path)
        for path, data in self._tree.read(unread, unindexed.MAX_BYTES):
            text = None if data is None else redact(data.decode(errors="replace"), path)
            if text and REDACTED in text:
                self._redacted.add(path)
            self._words[path], action = self._document(words_document(path, text))
            yield from action

    def _note_fields(self, note: NoteDocument) -> dict[str, object]:
        texts, about = _note_keys(note)
        words = counted_terms(Counter(as_ids(self._vocabulary.encode(" ".join(texts)))))
        return {"type": "note", "note_words": words, "about": about, **msgspec.to_builtins(note)}

    def _document(self, fields: Mapping[str, object]) -> tuple[str, list[bytes]]:
        """Give a document's id, and its action unless the hub has the very same one."""
        content = msgspec.json.encode({"repository": self._old.repository, **fields})
        digest = sha256_hex(content)[:_DIGEST_DIGITS]
        if id := self._reusable.get(digest):
            return id, []
        id = f"{self._attempt}-{digest}"
        self.sent.add(id)
        return id, [
            b'{"index":{"_id":"%b"}}\n{"id":"%b",%b\n' % (id.encode(), id.encode(), content[1:])
        ]

    def _links(self) -> Links:
        """Resolve the changed files' imports; everyone's when what an import can mean changed."""
        old, before, known = self._old, self._old_sources.imports, Graph()
        if self._is_same_build and resolves_alike(self._old_manifest, self.manifest, self._changed):
            stale = {path for path in self._changed if self._imports.get(path) != before.get(path)}
            if not stale:
                return Links(old.graph, old.offers, old.needs)
            known = {p: self._old_graph.get(p, _NO_EDGES) for p in before.keys() - stale}
        return links_of(self._tree, old.name, self.manifest, self._imports, known)


def _contents_of(head: Head) -> tuple[Manifest, Sources, Graph]:
    """A head that is blank or damaged has nothing to build on, so everything is sent."""
    try:
        manifest = unpacked(head.manifest, Manifest)
        return manifest, unpacked(head.sources, Sources), unpacked(head.graph, Graph)
    except HubError:
        return Manifest(), Sources(), {}


def _digest_in(id: str) -> str:
    return id.rpartition("-")[2]


def _note_keys(note: NoteDocument) -> tuple[list[str], Sequence[str]]:
    """The texts that find a note, and the files that it is about."""
    if fact := note.fact:
        symbols = (source.symbol or "" for source in fact.sources)
        return [fact.text, fact.key or "", *symbols], [source.path for source in fact.sources]
    assert note.page
    fields = search_fields(note.page.concept)
    return [text for _, weight, texts in fields for text in texts * weight], []
