"""Bringing the catalog up to date with the files that changed."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from citepack.core.errors import Diagnostic
from citepack.core.identity import sha256_hex
from citepack.core.text import well_formed
from citepack.index.checksummed_table import SINGLE_ROW
from citepack.index.postings import SegmentBuilder
from citepack.index.terms import Vocabulary, as_ids, term_id
from citepack.knowledge import search_keys
from citepack.knowledge.bundles import FACTS_FOLDER, Bundle
from citepack.knowledge.catalog_tables import (
    CatalogEntry,
    CatalogSummary,
    CatalogTables,
    NoteField,
    NoteFolder,
    Scan,
)
from citepack.knowledge.fact import read_fact
from citepack.repo.read import UnreadableError, read_bytes, withheld
from citepack.repo.stat_cache import UNSURE, is_too_new


class Update:
    def __init__(
        self,
        tables: CatalogTables,
        root: Path,
        never_read: Sequence[str],
        old: CatalogSummary,
        reuse: bool,
    ) -> None:
        self._tables = tables
        self._root = root
        self._never_read = never_read
        self._old = tables.entries.get(SINGLE_ROW) or {}
        self._reuse = reuse
        self._concepts = dict(old.concepts)
        self._facts = dict(old.facts)
        self._newly_cited: defaultdict[str, list[int]] = defaultdict(list)
        self._next = old.next_document
        self._segment = SegmentBuilder()
        self._vocabulary = Vocabulary()

    def run(
        self, folders: Sequence[NoteFolder], scan: Scan, build: str, setup: str
    ) -> CatalogSummary:
        entries: dict[str, CatalogEntry] = {}
        for number, (folder, (names, stamps)) in enumerate(zip(folders, scan.files, strict=True)):
            for name, stamp in zip(names, stamps, strict=True):
                key = f"{number}/{well_formed(name)}"
                old = self._old.get(key) if self._reuse else None
                if old and old.stamp == stamp:
                    entries[key] = old
                else:
                    is_new = is_too_new(Path(folder.path), name, scan.started)
                    entries[key] = self._read(folder, name, UNSURE if is_new else stamp, old)

        live = {entry.document for entry in entries.values()}
        dead = {entry.document for entry in self._old.values()} - live
        self._tables.pages.delete(dead)
        self._tables.facts.delete(dead)
        self._tables.terms.add(self._segment.finish())
        self._tables.terms.compact(live)
        self._tables.entries[SINGLE_ROW] = entries
        self._update_cited(live)
        all_stamps_sure = all(entry.stamp != UNSURE for entry in entries.values())
        return CatalogSummary(
            build,
            setup,
            scan.signatures if all_stamps_sure else [],
            {document: name for document, name in self._concepts.items() if document in live},
            {document: name for document, name in self._facts.items() if document in live},
            [entry.problem for entry in entries.values() if entry.problem],
            self._next,
        )

    def _update_cited(self, live: set[int]) -> None:
        old = dict(self._tables.cited.items())
        for path in old.keys() | self._newly_cited.keys():
            documents = [d for d in old.get(path, ()) if d in live] + self._newly_cited[path]
            if not documents:
                self._tables.cited.delete([path])
            elif documents != old.get(path):
                self._tables.cited[path] = documents

    def _read(
        self, folder: NoteFolder, name: str, stamp: int, old: CatalogEntry | None
    ) -> CatalogEntry:
        bundle = folder.bundle
        path = bundle.shown_path(name) if bundle else f"{FACTS_FOLDER}/{name}"
        try:
            data = self._bytes(folder, name, path)
        except UnreadableError as error:
            code, message = "unreadable_page" if bundle else "bad_fact", error.reason
            problem = Diagnostic(code, "error", f"It isn't read: {message}.", well_formed(path))
            return CatalogEntry(stamp, "", 0, problem)
        sha256 = sha256_hex(data)
        if old and old.sha256 == sha256:
            return CatalogEntry(stamp, sha256, old.document, old.problem)
        document, self._next = self._next, self._next + 1
        if bundle:
            error_found = self._add_page(document, bundle, name, data)
        else:
            error_found = self._add_fact(document, path, data)
        return CatalogEntry(stamp, sha256, document, error_found)

    def _bytes(self, folder: NoteFolder, name: str, path: str) -> bytes:
        if well_formed(name) != name:
            raise UnreadableError(path, "its name isn't UTF-8")
        if folder.bundle and folder.bundle.prefix is None:
            return read_bytes(Path(folder.path), name)
        if reason := withheld(path, self._never_read):
            raise UnreadableError(path, reason)
        return read_bytes(self._root, path)

    def _add_page(self, document: int, bundle: Bundle, name: str, data: bytes) -> Diagnostic | None:
        from citepack.knowledge.page import read_page  # loads YAML and Markdown parsers

        page = read_page(bundle, name, data)
        if not page.is_readable:
            return page.findings[0]
        self._tables.pages[document] = page
        if concept := page.concept:
            self._concepts[document] = concept.reference
            weights: dict[int, int] = {}
            for _, weight, entries in reversed(search_keys.search_fields(concept)):
                weights |= dict.fromkeys(self._ids(entries), weight)
            weighted = (term for term, weight in weights.items() for _ in range(weight))
            self._segment.add(document, NoteField.CONCEPT, weighted)
            self._segment.add(
                document, NoteField.KEY, map(term_id, search_keys.of_concept(concept))
            )
        return None

    def _add_fact(self, document: int, path: str, data: bytes) -> Diagnostic | None:
        fact = read_fact(path, data)
        if isinstance(fact, Diagnostic):
            return fact
        self._tables.facts[document] = fact
        if not fact.retired:
            self._facts[document] = fact.id
            for anchor in fact.citations[0]:
                self._newly_cited[anchor.path].append(document)
            self._segment.add(
                document, NoteField.FACT, set(self._ids(search_keys.fact_texts(fact)))
            )
            self._segment.add(document, NoteField.KEY, map(term_id, search_keys.of_fact(fact)))
        return None

    def _ids(self, texts: Iterable[str]) -> Iterable[int]:
        return as_ids(self._vocabulary.encode(" ".join(texts)))
