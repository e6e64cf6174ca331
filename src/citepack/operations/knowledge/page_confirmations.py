"""Builds and writes the records that say which code a wiki page was confirmed against."""

from collections.abc import Iterable
from contextlib import suppress

from msgspec import structs

from citepack.changes.targets import read_target
from citepack.changes.transaction import FileWrite
from citepack.core.errors import Diagnostic, InputError
from citepack.knowledge.concept import Concept
from citepack.knowledge.corrections import correction_between, is_undone
from citepack.knowledge.coverage import current_hashes, gone_files
from citepack.knowledge.file_tokens import token_hashes
from citepack.knowledge.findings import some_of
from citepack.knowledge.knowledge_base import KnowledgeBase
from citepack.knowledge.page_records import PageRecord, encode_record, new_record, record_path
from citepack.knowledge.shared_coverage import COVERAGE_FILE, Hashes
from citepack.knowledge.source_files import SourceFiles
from citepack.operations.knowledge.shown_digest import digest_of
from citepack.repo.git import GitError, run_git
from citepack.repo.sparse import NOT_CHECKED_OUT


def page_digest(concept: Concept, tree: SourceFiles) -> str | None:
    """Hash the page's bytes and its files' text. Return None when git can't list them."""
    with suppress(GitError):
        return digest_of(concept.reference, concept.sha256, current_hashes(concept, tree)[0])
    return None


def hashes_to_confirm(knowledge: KnowledgeBase, concept: Concept, tree: SourceFiles) -> Hashes:
    """Hash the page's files in `tree`. Raise `InputError` if the page can't be confirmed."""
    if concept.origin == "packaged":
        raise InputError("read_only_bundle", f"{concept.reference} is part of citepack itself.")
    stored, record = knowledge.records.stored(concept.reference), knowledge.records.of(concept)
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
    knowledge: KnowledgeBase,
    concept: Concept,
    files: Hashes,
    tree: SourceFiles,
    replaced: Concept | None = None,
) -> PageRecord:
    """Make the record that confirms a page against `files`, which were hashed in `tree`.

    `replaced` is the page that a proposal replaces.
    """
    record, old = new_record(concept, files, confirmed=True), knowledge.records.of(concept)
    record = structs.replace(record, tokens=token_hashes(tree, files))
    if old is None:
        return record
    if old.files == files:
        # It stays byte for byte as it is, so that `confirm --all` on two branches merges cleanly.
        is_current = old.confirmed and not (old.correction and is_undone(old.correction, concept))
        return old if is_current and old.page == concept.reference else record
    earlier = _as_last_recorded(knowledge, concept) or replaced
    return structs.replace(record, correction=earlier and correction_between(earlier, concept))


def _as_last_recorded(knowledge: KnowledgeBase, concept: Concept) -> Concept | None:
    """Read the page from the last commit that changed its record."""
    from citepack.knowledge.page import read_page  # loads YAML, which few callers need

    bundle = next((one for one in knowledge.bundles if one.name == concept.bundle), None)
    if not (bundle and bundle.prefix and knowledge.tree.location.git_dir):
        return None
    own = record_path(concept.reference)
    path = own if knowledge.tree.is_file(own) else COVERAGE_FILE
    with suppress(GitError):
        if commit := run_git(knowledge.root, "rev-list", "-1", "HEAD", "--", path).decode().strip():
            data = run_git(knowledge.root, "cat-file", "blob", f"{commit}:./{concept.path}")
            return read_page(bundle, f"{concept.id}.md", data).concept
    return None


def record_writes(knowledge: KnowledgeBase, records: Iterable[PageRecord]) -> "list[FileWrite]":
    """Make the writes for the records that differ from what is stored."""
    writes = []
    for record in {record.page: record for record in records}.values():
        if record != knowledge.records.stored(record.page):
            path = record_path(record.page)
            present = read_target(knowledge.root, path)
            writes.append(
                FileWrite(path, encode_record(record), present.sha256 if present else None)
            )
    return writes
