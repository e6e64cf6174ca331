"""Applies an update plan to the index, inside the caller's transaction."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from operator import attrgetter
from pathlib import Path

from msgspec import structs

from citepack.core.identity import now, sha256_hex
from citepack.core.types import Progress
from citepack.index.analysis import AnalysisJob
from citepack.index.checksummed_table import SINGLE_ROW, DamagedIndexError, encode_checked
from citepack.index.graph.resolve import ImportResolver, affects_resolution
from citepack.index.history import update_history
from citepack.index.import_edges import Resolved
from citepack.index.planning import UpdatePlan
from citepack.index.records import Catalog, FileEntry, SkippedEntry
from citepack.index.tables import Tables
from citepack.index.workers import AnalysedBatch, analysing
from citepack.repo.git import GitError
from citepack.repo.read import MISSING, UnreadableError, read_bytes, read_source, size_limit
from citepack.repo.stat_cache import stamp_to_record


def update(
    tables: Tables,
    root: Path,
    catalog: Catalog,
    plan: UpdatePlan,
    head: str | None,
    progress: Progress | None,
) -> Catalog:
    before = {entry.path: entry for entry in catalog.files}
    files = {path: entry for path, entry in before.items() if path not in plan.forget}
    skipped = [entry for entry in catalog.skipped if entry.path not in plan.forget] + plan.skip
    files.update(_same_content(root, [before[path] for path in plan.read if path in before]))
    new = (path for path in plan.read if path not in files)
    jobs = [AnalysisJob(path, number) for number, path in enumerate(new, catalog.next_document)]
    history = catalog.history
    report = progress or (lambda _done, _total: None)
    with analysing(root, jobs) as outputs:
        report(0, len(jobs))
        if plan.history != history:
            history = _update_history(tables, root, head, plan.history)
        done = 0
        while done < len(jobs):
            output = next(outputs)
            _store(tables, output, files, skipped)
            done += len(output.files)
            report(done, len(jobs))
        by_path = attrgetter("path")
        updated = Catalog(
            sorted(files.values(), key=by_path),
            sorted(skipped, key=by_path),
            plan.rules,
            catalog.next_document + len(jobs),
            history,
            now(),
        )
        _update_graph(tables, root, catalog, updated)  # while the workers close their segments
        for output in outputs:
            _store(tables, output, files, skipped)

    live = {entry.document for entry in files.values()}
    dead = [entry.document for entry in catalog.files if entry.document not in live]
    for table in tables.by_document:
        table.delete(dead)
    tables.file_terms.compact(live)
    tables.catalog[SINGLE_ROW] = updated
    return updated


def _same_content(root: Path, entries: list[FileEntry]) -> Iterator[tuple[str, FileEntry]]:
    """Give new stamps to the files whose bytes are as indexed, as after a checkout."""
    for entry in entries:
        stamp = stamp_to_record(root, entry.path)
        with suppress(UnreadableError):
            if sha256_hex(read_bytes(root, entry.path, size_limit(entry.path))) == entry.sha256:
                yield entry.path, structs.replace(entry, stamp=stamp)


def _update_history(tables: Tables, root: Path, head: str | None, key: str) -> str:
    """Store the history and return its key. If git fails, store none, so packs still work."""
    with suppress(GitError):
        update_history(tables, root, head)
        return key
    update_history(tables, root, None)
    return ""


def _store(
    tables: Tables, output: AnalysedBatch, files: dict[str, FileEntry], skipped: list[SkippedEntry]
) -> None:
    for result in output.files:
        if result.skipped:
            skipped.append(result.skipped)
        elif result.entry:
            files[result.entry.path] = result.entry
            for table, row in zip(tables.by_document, result.rows or (), strict=False):
                table.put_encoded([(result.entry.document, row)])
    if output.segment:
        tables.file_terms.add(output.segment)


def _update_graph(tables: Tables, root: Path, old: Catalog, new: Catalog) -> None:
    """Resolve the changed files' imports; everyone's when what an import can mean has changed."""
    files = {entry.path: entry for entry in new.files}
    changed = [entry for entry in new.files if entry.document >= old.next_document]
    known = {entry.path for entry in old.files}
    paths, packages = _resolution_basis(new)
    everything = (
        (paths, packages) != _resolution_basis(old)
        or files.keys() != known
        or any(affects_resolution(entry.path) for entry in changed)
    )

    def read(path: str) -> str | None:
        with suppress(UnreadableError):
            return read_source(root, path).text if path in files else None
        return None

    resolver = ImportResolver(paths, packages, read)
    stale: dict[str, Resolved]
    if everything:
        stale, imports = dict(tables.resolved.items()), dict(tables.imports.items())
        if stale.keys() != known or any(entry.document not in imports for entry in new.files):
            raise DamagedIndexError
    else:
        stale = {entry.path: tables.resolved[entry.path] for entry in changed}
        imports = {entry.document: tables.imports[entry.document] for entry in changed}
    fresh = {
        entry.path: resolver.resolve(entry.path, imports[entry.document])
        for entry in (new.files if everything else changed)
    }
    _replace_edges(tables, stale, fresh, known)


def _resolution_basis(catalog: Catalog) -> tuple[set[str], dict[str, str]]:
    paths = {entry.path for entry in catalog.files}
    paths.update(entry.path for entry in catalog.skipped if entry.reason != MISSING)
    return paths, {entry.path: entry.package for entry in catalog.files if entry.package}


def _replace_edges(
    tables: Tables, stale: Mapping[str, Resolved], fresh: Mapping[str, Resolved], known: set[str]
) -> None:
    """Each indexed file gets a row in both tables. Those in `known` have theirs already."""
    touched = [path for path in stale.keys() | fresh.keys() if stale.get(path) != fresh.get(path)]
    tables.resolved.delete(path for path in touched if path not in fresh)
    tables.resolved.put_encoded(
        (path, encode_checked(fresh[path])) for path in touched if path in fresh
    )
    lost, gained = _by_target(stale, touched), _by_target(fresh, touched)
    added = fresh.keys() - known
    for target in lost.keys() | gained.keys() | added:
        if lost[target] != gained[target] or target in added:
            before = tables.importers[target] if target in known else tables.importers.get(target)
            tables.importers[target] = sorted(set(before or ()) - lost[target] | gained[target])


def _by_target(
    resolved: Mapping[str, Resolved], paths: Iterable[str]
) -> defaultdict[str, set[str]]:
    importers = defaultdict(set)
    for path in paths:
        for edge in resolved[path].edges if path in resolved else ():
            importers[edge.target].add(path)
    return importers
