"""Reads the snapshots of several repositories as one, with paths that begin with their folders."""

import copy
import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TypeVar

from msgspec import structs

from citepack.core import globs
from citepack.core.limits import MAX_FILE_BYTES
from citepack.core.settings import SourceSettings
from citepack.core.types import Omission
from citepack.index.import_edges import Resolved
from citepack.index.kinds import kind_of
from citepack.index.languages.outline import Definition, Import
from citepack.index.postings import Postings
from citepack.index.records import Catalog, Commit, FileChunks, HistorySummary, SkippedEntry
from citepack.index.snapshot import (
    FieldPostings,
    History,
    IndexContents,
    Member,
    Snapshot,
)
from citepack.repo.read import NEVER_READ, SourceFile, UnreadableError

Answer = TypeVar("Answer")
_NO_SOURCES = SourceSettings()
_PARTS_KEPT = 4


class CombinedSnapshot(Snapshot):
    """The first member is the project. A path belongs to the member with the longest folder.

    The numbers of documents and commits are interleaved: `n` of member `m` becomes
    `n * len(members) + m`. `left_out` has the clones that couldn't be members, and `known` is the
    `contents` of an earlier combination, which is used again if nothing has changed.
    """

    def __init__(
        self,
        members: Sequence[Member],
        left_out: Sequence[Omission] = (),
        known: IndexContents | None = None,
    ) -> None:
        self._weights: Mapping[str, float] = {}
        self._read = members
        self.members = members
        self.left_out = left_out
        self._places = {member.folder: place for place, member in enumerate(members)}
        self._owners: dict[str, Member] = {}
        parts = [(m.folder, m.snapshot.contents.version, m.snapshot.git.head) for m in members]
        version = repr((parts, left_out))
        if not (known and known.version == version):
            known = IndexContents(version, self._catalog())
        own = members[0].snapshot
        dirty = (member.folder + path for member in members for path in member.snapshot.git.dirty)
        git = structs.replace(own.git, dirty=sorted(p for p in dirty if not self._is_folder(p)))
        super().__init__(own.root, known, git, sum(m.snapshot.files_read for m in members))

    def weighted(self, weights: Mapping[str, float]) -> "CombinedSnapshot":
        """A view of these members alone, by folder."""
        part = copy.copy(self)
        part._weights = weights
        part._read = [member for member in self.members if member.folder in weights]
        if any(member.snapshot.files for member in self.members if member.folder not in weights):
            folders, parts = frozenset(weights), self.contents.parts
            part.contents = parts.get(folders) or self._contents_of(folders)
            part.files = part.contents.files
            self.contents.parts = dict([*parts.items()][1 - _PARTS_KEPT :]) | {
                folders: part.contents
            }
        else:
            part._read = self._read
        return part

    def _contents_of(self, folders: frozenset[str]) -> IndexContents:
        catalog, count = self.contents.catalog, len(self.members)
        places = {self._places[folder] for folder in folders}
        files = [entry for entry in catalog.files if entry.document % count in places]
        skipped = [one for one in catalog.skipped if self.member_of(one.path).folder in folders]
        part = structs.replace(catalog, files=files, skipped=skipped)
        return IndexContents(f"{self.contents.version} {sorted(folders)}", part)

    def replacing(self, versions: Mapping[str, Snapshot]) -> "CombinedSnapshot":
        """The workspace with other versions of some members, by folder."""
        members = [
            structs.replace(m, snapshot=versions.get(m.folder, m.snapshot)) for m in self.members
        ]
        return CombinedSnapshot(members, self.left_out)

    def called(self, name: str) -> Sequence[str]:
        found = (m.folder + path for m in self._read for path in m.snapshot.called(name))
        return [*filter(self.files.__contains__, found)]

    def weight_of(self, path: str) -> float:
        return self._weights.get(self.member_of(path).folder, -math.inf) if self._weights else 0.0

    @cached_property
    def sources(self) -> SourceSettings:
        """Every member's patterns, from the project's root."""
        unread = (pattern for one in self.left_out for pattern in _under(one.path, ["**"]))
        never_read = (p for m in self.members for p in _under(m.folder, m.sources.never_read))
        canonical = (p for m in self.members for p in _under(m.folder, m.sources.canonical))
        return SourceSettings(tuple(canonical), (*never_read, *unread))

    def _is_folder(self, path: str) -> bool:
        return f"{path.removesuffix('/')}/" in self._places

    def _catalog(self) -> Catalog:
        files, skipped, count = [], {}, len(self.members)
        for member in self.members:
            folder, catalog = member.folder, member.snapshot.contents.catalog
            place = self._places[folder]
            # A repository may also hide the files of the clones inside it.
            above = (m for m in self.members if m is not member and folder.startswith(m.folder))
            hidden = [p for m in above for p in _under(m.folder, m.sources.never_read)]
            is_vendored = member.is_clone and kind_of(f"{folder}a.c", "") == "vendored"
            for entry in catalog.files:
                path = folder + entry.path
                if hidden and globs.matches(path, hidden):
                    skipped[path] = NEVER_READ
                else:
                    document = entry.document * count + place
                    kind = "vendored" if is_vendored else entry.kind
                    files.append(structs.replace(entry, path=path, document=document, kind=kind))
            for other in catalog.skipped:
                if not self._is_folder(path := folder + other.path):
                    skipped[path] = NEVER_READ if globs.matches(path, hidden) else other.reason
        for one in self.left_out:
            skipped.pop(one.path.removesuffix("/"), None)  # git lists a submodule as a file
            skipped[one.path] = one.reason
        for entry in files if skipped else ():
            skipped.pop(entry.path, None)
        catalogs = [member.snapshot.contents.catalog for member in self.members]
        return Catalog(
            files,
            [SkippedEntry(path, None, reason) for path, reason in sorted(skipped.items())],
            next_document=max(catalog.next_document for catalog in catalogs) * count,
            updated_at=max(catalog.updated_at for catalog in catalogs),
        )

    def member_of(self, path: str) -> Member:
        folder = path[: path.rfind("/") + 1]
        if folder not in self._owners:
            above = folder
            while above and above not in self._places:
                above = above[: above.rfind("/", 0, -1) + 1]
            self._owners[folder] = self.members[self._places.get(above, 0)]
        return self._owners[folder]

    def owner(self, path: str) -> tuple[Snapshot, str]:
        member = self.member_of(path)
        return member.snapshot, path.removeprefix(member.folder)

    def _ask_owner(self, path: str, question: Callable[[Snapshot, str], Answer]) -> Answer:
        member = self.member_of(path)
        return member.ask(lambda own: question(own, path.removeprefix(member.folder)))

    def read(self, path: str, *, keep: bool = True) -> SourceFile:
        if path not in self.files:
            raise KeyError(path)
        source = self._ask_owner(path, lambda own, inner: own.read(inner, keep=keep))
        return structs.replace(source, path=path)

    def read_bytes(self, path: str, limit: int = MAX_FILE_BYTES) -> bytes:
        try:
            return self._ask_owner(path, lambda own, inner: own.read_bytes(inner, limit))
        except UnreadableError as error:
            raise UnreadableError(path, error.reason) from error

    def may_hold(self, path: str, word: str) -> bool:
        return self._ask_owner(path, lambda own, inner: own.may_hold(inner, word))

    def chunks(self, path: str) -> FileChunks:
        return self._ask_owner(path, lambda own, inner: own.chunks(inner))

    def definitions(self, path: str) -> list[Definition]:
        return self._ask_owner(path, lambda own, inner: own.definitions(inner))

    def written_imports(self, path: str) -> list[Import]:
        return self._ask_owner(path, lambda own, inner: own.written_imports(inner))

    def imports(self, path: str) -> Resolved:
        if path not in self.files:
            return Resolved([], [])
        folder = self.member_of(path).folder
        found = self._ask_owner(path, lambda own, inner: own.imports(inner))
        edges = [structs.replace(edge, target=folder + edge.target) for edge in found.edges]
        return Resolved(edges, found.unresolved)

    def importers(self, path: str) -> list[str]:
        folder = self.member_of(path).folder
        found = self._ask_owner(path, lambda own, inner: own.importers(inner))
        return [folder + inner for inner in found if folder + inner in self.files]

    def mentioning(self, text: str) -> list[str]:
        return self._files_of_each(lambda own: own.mentioning(text))

    def defining(self, name: str) -> list[str]:
        return self._files_of_each(lambda own: own.defining(name))

    def _files_of_each(self, question: Callable[[Snapshot], list[str]]) -> list[str]:
        found = (member.folder + path for member in self._read for path in member.ask(question))
        return sorted(filter(self.files.__contains__, found))

    def _renumbered(self, numbers: Iterable[int], member: Member) -> list[int]:
        count, place = len(self.members), self._places[member.folder]
        return [number * count + place for number in numbers]

    def _merge(self, into: dict[int, Postings], found: dict[int, Postings], member: Member) -> None:
        for term, postings in found.items():
            if postings:
                merged = into[term]
                start = len(merged)
                merged += postings
                merged[start::2] = self._renumbered(postings[::2], member)

    def file_postings(self, term_ids: Collection[int], fields: Collection[int]) -> FieldPostings:
        merged: FieldPostings = {field: {term: [] for term in term_ids} for field in fields}
        for member in self._read:
            found = member.ask(lambda own: own.file_postings(term_ids, fields))
            for field in fields:
                self._merge(merged[field], found[field], member)
        return merged

    def unposted(self, term_ids: Collection[int], field: int) -> dict[int, int]:
        total: Counter[int] = Counter()
        for member in self._read:
            total.update(member.snapshot.unposted(term_ids, field))
        return total

    def expect(self, paths: Iterable[str]) -> None:
        for path in paths:
            owner, inner = self.owner(path)
            owner.expect([inner])

    def history(self) -> History:
        if self.contents.history is None:
            summary, ages = HistorySummary([], [], {}), list[int]()
            for member in self._read:
                own = member.ask(lambda own: own.history()).summary
                summary.documents.extend(self._renumbered(own.documents, member))
                summary.lengths.extend(own.lengths)
                summary.changes.update({member.folder + p: n for p, n in own.changes.items()})
                ages += range(len(own.documents))
            self.contents.history = History(summary, ages)
        return self.contents.history

    def commit(self, number: int) -> Commit:
        own_number, place = divmod(number, len(self.members))
        member = self.members[place]
        commit = member.ask(lambda own: own.commit(own_number))
        return structs.replace(commit, paths=[member.folder + path for path in commit.paths])

    def commit_numbers(self) -> dict[str, int]:
        numbers: dict[str, int] = {}
        for member in reversed(self._read):  # of clones that share a commit, the first has it
            own = member.ask(lambda own: own.commit_numbers())
            numbers.update(zip(own, self._renumbered(own.values(), member), strict=True))
        return numbers

    def commit_postings(self, term_ids: Collection[int]) -> dict[int, Postings]:
        merged: dict[int, Postings] = {term: [] for term in term_ids}
        for member in self._read:
            self._merge(merged, member.ask(lambda own: own.commit_postings(term_ids)), member)
        return merged

    def commits_changing(self, paths: Collection[str]) -> dict[str, list[int]]:
        def of(path: str) -> list[int]:
            found = self._ask_owner(path, lambda own, inner: own.commits_changing([inner])[inner])
            return self._renumbered(found, self.member_of(path))

        return {path: of(path) for path in paths}


def combine(
    snapshot: Snapshot, others: Iterable[Member], sources: SourceSettings = _NO_SOURCES
) -> CombinedSnapshot:
    """Add members to a snapshot. A lone one becomes the project, and has these `sources`."""
    if isinstance(snapshot, CombinedSnapshot):
        return CombinedSnapshot([*snapshot.members, *others], snapshot.left_out)
    return CombinedSnapshot([Member("", snapshot, sources=sources, is_clone=True), *others])


def _under(folder: str, patterns: Iterable[str]) -> list[str]:
    """Rewrite a member's globs to count from the project's root."""
    plain = folder.replace("{", "?").replace("*", "?")  # a glob has no escape
    return [plain + one for pattern in patterns for one in globs.alternatives(pattern)]
