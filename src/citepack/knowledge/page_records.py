"""The committed records of which code each page was checked against: one file for each page.

A record is never deleted or moved, so a merge that brings a page back always finds it.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property

import msgspec
from msgspec import Struct, structs

from citepack.core.errors import Diagnostic
from citepack.core.identity import sha256_hex, stable_id
from citepack.knowledge.concept import Concept
from citepack.knowledge.corrections import Correction, wording_digest
from citepack.knowledge.json_files import JsonFormat, json_bytes
from citepack.knowledge.search import depends_on
from citepack.knowledge.shared_coverage import Hashes, SharedCoverage, read_json_file
from citepack.knowledge.source_files import SourceFiles

RECORDS_FOLDER = ".citepack/pages"
FORMAT = 1


class PageRecord(Struct, frozen=True, kw_only=True, omit_defaults=True):
    version: int
    page: str
    """The page's reference."""
    checksum: str = ""
    """Of the rest. Two confirmations of one page differ in this line, so git can't blend them."""
    confirmed: bool
    """False when nobody confirmed the page. It can then go stale, but never be fresh."""
    wording: str = ""
    """The digest of the page's words, by which it is known under another name."""
    correction: Correction | None = None
    files: Hashes
    tokens: dict[str, str] = {}
    """For a digest in `files`, the hash of that version without its layout and comments."""


_FILE = JsonFormat(PageRecord, FORMAT, "bad_coverage", "Take either side, or confirm the page.")


def record_path(reference: str) -> str:
    """Name a record by hash, since git may ignore a page's own name or it may mark a credential."""
    return f"{RECORDS_FOLDER}/{stable_id('page', reference, length=16)}.json"


def new_record(concept: Concept, files: Hashes, *, confirmed: bool) -> PageRecord:
    return PageRecord(
        version=FORMAT,
        page=concept.reference,
        confirmed=confirmed,
        wording=wording_digest(concept),
        files=files,
    )


def encode_record(record: PageRecord) -> bytes:
    files = dict(sorted(record.files.items()))
    return json_bytes(structs.replace(record, checksum=_checksum(record), files=files))


def _checksum(record: PageRecord) -> str:
    rest = structs.replace(record, checksum="")
    return sha256_hex(msgspec.json.encode(rest, order="sorted"))[:20]


def withdrawn(record: PageRecord) -> PageRecord:
    return structs.replace(record, confirmed=False)


class PageRecords:
    """Reads each record when it is first asked for. `references` are those of today's pages."""

    def __init__(self, tree: SourceFiles, references: Iterable[str]) -> None:
        self._tree = tree
        self._references = set(references)
        self._shared = SharedCoverage(tree)
        self._read_so_far: dict[str, PageRecord | Diagnostic | None] = {}

    def of(self, concept: Concept) -> PageRecord | None:
        """The page's own record, or else one that it had before a rename or a merge."""
        stored = self.stored(concept.reference)
        if stored is not None or not concept.is_tied:
            return stored if isinstance(stored, PageRecord) else None
        if former := self._under_former_name(concept):
            return former
        files = self._shared.lost_in_a_merge(concept.reference)
        return None if files is None else new_record(concept, files, confirmed=False)

    def stored(self, reference: str) -> PageRecord | Diagnostic | None:
        """Return the record stored under exactly this name, or why it can't be read."""
        found = self._read(record_path(reference))
        if found is None and reference in self._shared.pages:
            files = self._shared.pages[reference]
            return PageRecord(version=FORMAT, page=reference, confirmed=True, files=files)
        return found

    def problems(self, references: Iterable[str] | None = None) -> list[Diagnostic]:
        """List why records can't be read: those of these pages, or of all."""
        wanted = sorted(self._references) if references is None else references
        found = [self._shared.problem, *map(self.stored, wanted)]
        return [problem for problem in found if isinstance(problem, Diagnostic)]

    def _read(self, path: str) -> PageRecord | Diagnostic | None:
        if path not in self._read_so_far:
            found = read_json_file(self._tree, path, _FILE)
            if isinstance(found, PageRecord):
                is_intact = found.checksum == _checksum(found) and path == record_path(found.page)
                found = structs.replace(found, checksum="", confirmed=found.confirmed and is_intact)
            self._read_so_far[path] = found
        return self._read_so_far[path]

    def _under_former_name(self, concept: Concept) -> PageRecord | None:
        """Find a renamed page's record. It stays confirmed only if the wording is the same."""
        wording, closest = wording_digest(concept), dict[str, str]()
        for record in self._orphans:
            shared = {path: sha for path, sha in record.files.items() if depends_on(concept, path)}
            if shared and record.wording == wording:
                return record
            closest = max(closest, shared, key=len)
        return new_record(concept, closest, confirmed=False) if closest else None

    @cached_property
    def _orphans(self) -> list[PageRecord]:
        """The records of pages that are gone."""
        paths = set()
        with suppress(OSError):
            names = os.listdir(self._tree.location.root / RECORDS_FOLDER)
            paths = {f"{RECORDS_FOLDER}/{name}" for name in names if name.endswith(".json")}
        found = [*map(self._read, sorted(paths - set(map(record_path, self._references))))]
        found += map(self.stored, sorted(self._shared.pages.keys() - self._references))
        return [record for record in found if isinstance(record, PageRecord)]
