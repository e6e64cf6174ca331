"""Making the record that confirms a page, and writing records."""

from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

from msgspec import structs

from citepack.core.errors import Diagnostic, InputError
from citepack.knowledge.concept import Concept
from citepack.knowledge.corrections import correction_between, is_undone
from citepack.knowledge.coverage import current_hashes, gone_files
from citepack.knowledge.findings import some_of
from citepack.knowledge.knowledge_base import KnowledgeBase
from citepack.knowledge.page_records import PageRecord, encode_record, new_record, record_path
from citepack.knowledge.shared_coverage import COVERAGE_FILE, Hashes
from citepack.knowledge.source_files import SourceFiles
from citepack.operations.knowledge.shown_digest import digest_of
from citepack.repo.git import GitError, run_git
from citepack.repo.sparse import NOT_CHECKED_OUT

if TYPE_CHECKING:
    from citepack.changes.transaction import FileWrite


def page_digest(concept: Concept, tree: SourceFiles) -> str | None:
    """Of the page's bytes and the text of all its files. None when git can't list them."""
    with suppress(GitError):
        return digest_of(concept.reference, concept.sha256, current_hashes(concept, tree)[0])
    return None


def hashes_to_confirm(library: KnowledgeBase, concept: Concept, tree: SourceFiles) -> Hashes:
    """The digests of the page's files in `tree`. Raises `InputError` if it can't be confirmed."""
    if concept.origin == "packaged":
        raise InputError("read_only_bundle", f"{concept.reference} is part of citepack itself.")
    stored, record = library.records.stored(concept.reference), library.records.of(concept)
    if isinstance(stored, Diagnostic) and stored.code == "newer_format":
        raise InputError(stored.code, f"{stored.path}: {stored.message}")
    if not (concept.is_tied or record):
        message = f"{concept.reference} names no files, so there is nothing to confirm it against."
        raise InputError("no_key_files", message, hint="Give it key_files.")
    hashes, unreadable = current_hashes(concept, tree)
    if doubts := [*gone_files(concept, tree, record), *unreadable]:
        message = f"{concept.reference} can't be confirmed: {some_of(doubts)}."
        hint = f"Correct key_files in {concept.path}."
        if any(doubt.renamed_to for doubt in doubts):
            hint = f"`citepack knowledge refresh {concept.reference}` proposes the new names."
        elif any(NOT_CHECKED_OUT in doubt.reason for doubt in doubts):
            hint = "Bring them in with `git sparse-checkout add`."
        raise InputError("bad_key_file", message, hint=hint)
    return hashes


def confirmed_record(
    library: KnowledgeBase, concept: Concept, files: Hashes, replaced: Concept | None = None
) -> PageRecord:
    """`replaced` is the page as it stands, when a proposal is about to write `concept` over it."""
    record, old = new_record(concept, files, confirmed=True), library.records.of(concept)
    if old is None:
        return record
    if old.files == files:
        # It stays byte for byte as it is, so that `confirm --all` on two branches merges cleanly.
        is_settled = old.confirmed and not (old.correction and is_undone(old.correction, concept))
        return old if is_settled and old.page == concept.reference else record
    earlier = _as_last_recorded(library, concept) or replaced
    return structs.replace(record, correction=earlier and correction_between(earlier, concept))


def _as_last_recorded(library: KnowledgeBase, concept: Concept) -> Concept | None:
    """The page in the last commit that changed its record."""
    from citepack.knowledge.page import read_page

    bundle = next((one for one in library.bundles if one.name == concept.bundle), None)
    if not (bundle and bundle.prefix and library.tree.location.git_dir):
        return None
    own = record_path(concept.reference)
    path = own if library.tree.is_file(own) else COVERAGE_FILE
    with suppress(GitError):
        if commit := run_git(library.root, "rev-list", "-1", "HEAD", "--", path).decode().strip():
            data = run_git(library.root, "cat-file", "blob", f"{commit}:./{concept.path}")
            return read_page(bundle, f"{concept.id}.md", data).concept
    return None


def record_writes(library: KnowledgeBase, records: Iterable[PageRecord]) -> "list[FileWrite]":
    """The writes for those of the records that differ from what is stored."""
    from citepack.changes.targets import read_target
    from citepack.changes.transaction import FileWrite

    writes = []
    for record in {record.page: record for record in records}.values():
        if record != library.records.stored(record.page):
            path = record_path(record.page)
            present = read_target(library.root, path)
            writes.append(
                FileWrite(path, encode_record(record), present.sha256 if present else None)
            )
    return writes
