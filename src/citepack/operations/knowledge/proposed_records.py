"""Updates the records of the pages that a proposal writes. It confirms only those it names."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct, structs

from citepack.changes.records import PageConfirmation, Proposal
from citepack.changes.transaction import FileWrite
from citepack.core.errors import Diagnostic, InputError
from citepack.core.text import nfc, pluralize, well_formed
from citepack.knowledge.concept import Concept
from citepack.knowledge.corrections import wording_digest
from citepack.knowledge.coverage import current_hashes, followed, judge_concept, renames_in
from citepack.knowledge.findings import some_of
from citepack.knowledge.knowledge_base import KnowledgeBase
from citepack.knowledge.page_records import PageRecord, new_record, withdrawn
from citepack.knowledge.search import depends_on
from citepack.knowledge.shared_coverage import Hashes
from citepack.knowledge.source_files import Contents, SourceFiles
from citepack.operations.knowledge.page_confirmations import (
    confirmed_record,
    hashes_to_confirm,
    record_writes,
)
from citepack.operations.knowledge.proposal_effects import proposed_pages
from citepack.operations.open_knowledge import open_knowledge_base
from citepack.operations.project import Project

CONFIRMS_PAGE = "confirms_page"
NOT_CONFIRMED = "page_not_confirmed"
MAKES_STALE = "makes_concept_stale"
PAGE_NOTICES = (CONFIRMS_PAGE, NOT_CONFIRMED, MAKES_STALE)
_FILES_NAMED = 5


class _WrittenPage(Struct, frozen=True):
    new: Concept
    old: Concept | None
    """What it was before, under this name or the one that it moves from. None for a new page."""


def confirmations_for(
    project: Project, contents: Contents, names: Sequence[str]
) -> tuple[list[PageConfirmation], list[Diagnostic]]:
    """Binds each named page to its files as the proposal would leave them today.

    The diagnostics say why any page can't be confirmed.
    """
    confirmations: dict[str, PageConfirmation] = {}
    faults: list[Diagnostic] = []
    if not names:
        return [], []
    with open_knowledge_base(project) as knowledge:
        after, written = knowledge.tree.after(contents), _written_concepts(knowledge, contents)
        for typed in names:
            name = nfc(typed).replace("\\", "/").removeprefix("./").removesuffix(".md")
            concept = next((c for c in written if name in (c.reference, nfc(c.path)[:-3])), None)
            if concept is None:
                message = f"{typed} can't be confirmed: this proposal writes no such page."
                faults.append(Diagnostic("not_in_proposal", "error", well_formed(message)))
                continue
            try:
                files = hashes_to_confirm(knowledge, concept, after)
                confirmations[concept.path] = PageConfirmation(concept.path, files)
            except InputError as error:
                faults.append(Diagnostic(NOT_CONFIRMED, "warning", error.message, concept.path))
    return [*confirmations.values()], faults


def changed_under(
    project: Project, contents: Contents, confirmations: Sequence[PageConfirmation]
) -> dict[str, list[str]]:
    """List, by page, the files that changed since the page's confirmation was made."""
    if not confirmations:
        return {}
    changed = {}
    with open_knowledge_base(project) as knowledge:
        after = knowledge.tree.after(contents)
        written = {concept.path: concept for concept in _written_concepts(knowledge, contents)}
        for bound in confirmations:
            today = current_hashes(written[bound.path], after)[0] if bound.path in written else {}
            if paths := sorted({path for path, _ in today.items() ^ bound.files.items()}):
                changed[bound.path] = paths
    return changed


def page_notices(project: Project, proposal: Proposal, contents: Contents) -> list[Diagnostic]:
    """Says which pages applying it confirms, and which of the others won't be fresh."""
    with open_knowledge_base(project) as knowledge:
        after = knowledge.tree.after(contents)
        pages = _written_pages(knowledge, proposal, contents)
        return [found for page in pages for found in _notice(knowledge, after, proposal, page)]


def _notice(
    knowledge: KnowledgeBase, after: SourceFiles, proposal: Proposal, page: _WrittenPage
) -> Iterator[Diagnostic]:
    concept = page.new
    if (files := _confirmed_files(proposal, concept)) is not None:
        old = page.old and knowledge.records.of(page.old)
        seen = old.files if old else {}
        paths = sorted(files, key=lambda path: files[path] == seen.get(path))  # the changed first
        more = pluralize(len(paths) - _FILES_NAMED, "more file")
        named = ", ".join([*paths[:_FILES_NAMED], more] if paths[_FILES_NAMED:] else paths)
        message = (
            f"This confirms the page {concept.reference}: "
            f"whoever applies it states that the page is true of {named or 'the code'}."
        )
        yield Diagnostic(CONFIRMS_PAGE, "warning", message, concept.path)
    elif concept.status != "deprecated" and (record := _carried_record(knowledge, after, page)):
        state = judge_concept(concept, after, record)
        if state.freshness != "fresh":
            message = (
                f"The page {concept.reference} will be {state.freshness}: "
                f"{some_of(state.doubts)}. Editing a page doesn't confirm it; a person does, "
                f"with `citepack knowledge confirm {concept.reference}`."
            )
            code = MAKES_STALE if state.is_outdated else NOT_CONFIRMED
            yield Diagnostic(code, "warning", message, concept.path)


def page_record_writes(
    project: Project, proposal: Proposal, contents: Contents
) -> "list[FileWrite]":
    """Make the record writes that go with the pages that a proposal writes."""
    with open_knowledge_base(project) as knowledge:
        after, records = knowledge.tree.after(contents), []
        for page in _written_pages(knowledge, proposal, contents):
            is_readable = not isinstance(knowledge.records.stored(page.new.reference), Diagnostic)
            if (files := _confirmed_files(proposal, page.new)) is not None:
                hashes_to_confirm(knowledge, page.new, after)  # its record may be a newer format's
                records.append(confirmed_record(knowledge, page.new, files, after, page.old))
            elif is_readable and (record := _carried_record(knowledge, after, page)):
                records.append(record)
        return record_writes(knowledge, records)


def _confirmed_files(proposal: Proposal, concept: Concept) -> Hashes | None:
    return next((one.files for one in proposal.confirms if one.path == concept.path), None)


def _carried_record(
    knowledge: KnowledgeBase, after: SourceFiles, page: _WrittenPage
) -> PageRecord | None:
    """Carry over an unconfirmed page's record. It confirms no code that it didn't before."""
    new, old = page.new, page.old
    record = old and knowledge.records.of(old)
    if not record and (inherited := knowledge.records.of(new)):
        record = withdrawn(inherited)  # another page's, whose name or files this one takes
    if not record:
        if old or not new.is_tied:
            return None
        return new_record(new, current_hashes(new, after)[0], confirmed=False)
    doubts = judge_concept(old, after, record).doubts if old else []
    adopted = renames_in(doubt for doubt in doubts if doubt.renamed_to in new.key_files)
    files = {followed(path, adopted): digest for path, digest in record.files.items()}
    # A file that the page gives up is forgotten only while it is unchanged.
    unchanged = current_hashes(old, after)[0].items() & files.items() if old else set()
    given_up = {path for path, _ in unchanged if not depends_on(new, path)}
    kept = {path: digest for path, digest in files.items() if path not in given_up}
    return structs.replace(record, page=new.reference, files=kept)


def _written_concepts(knowledge: KnowledgeBase, contents: Contents) -> list[Concept]:
    pages = proposed_pages(knowledge, contents).values()
    return [page.concept for page in pages if page and page.concept]


def _written_pages(
    knowledge: KnowledgeBase, proposal: Proposal, contents: Contents
) -> list[_WrittenPage]:
    written = _written_concepts(knowledge, contents)
    before = {concept.path: concept for concept in knowledge.concepts()} if written else {}
    files = {file.path: file for file in proposal.files}

    def earlier(concept: Concept) -> Concept | None:
        file = files[concept.path]
        if file.moved_from or file.before is None:
            return before.get(file.moved_from or "") or _moved_from(concept, before, contents)
        return before.get(file.path, concept)  # one whose front matter was broken is no new page

    return [_WrittenPage(concept, earlier(concept)) for concept in written]


def _moved_from(
    concept: Concept, before: Mapping[str, Concept], contents: Contents
) -> Concept | None:
    """Find a deleted page with the same words, since a diff may write a move that way."""
    deleted = (before[path] for path, data in contents.items() if data is None and path in before)
    return next((old for old in deleted if wording_digest(old) == wording_digest(concept)), None)
