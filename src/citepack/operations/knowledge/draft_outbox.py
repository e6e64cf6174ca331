"""How drafts leave the sandbox: as claims, which are tied to the code again outside."""

import re
from pathlib import Path

import msgspec

from citepack.core.errors import CitepackError, Diagnostic, InputError
from citepack.knowledge.drafts import Draft, read_drafts
from citepack.knowledge.findings import quoted
from citepack.knowledge.views import DraftView
from citepack.operations.knowledge.drafts import (
    OUTBOX_FOLDER,
    AddDraft,
    keep_draft,
    unchanged_spans,
)
from citepack.operations.open_knowledge import open_knowledge_base
from citepack.operations.operation import Effect, operation
from citepack.operations.outbox_files import bad_outbox_file, read_outbox
from citepack.operations.project import Project
from citepack.repo.read import read_bytes
from citepack.repo.redaction import redact


def collect_drafts(project: Project, private: Path) -> tuple[list[DraftView], list[Diagnostic]]:
    """Add again what was drafted inside. Nothing is trusted, so each arrives pending."""
    names, problems = read_outbox(private / OUTBOX_FOLDER, "drafts")
    views = []
    for name in (name for name in names if re.fullmatch("draft_[0-9a-f]{12}", name)):
        said = ""
        try:
            draft = msgspec.json.decode(read_bytes(private, f"{OUTBOX_FOLDER}/{name}"), type=Draft)
            said = f" {quoted(redact(draft.text), 400)}"
            views.append(_deliver(project, msgspec.structs.replace(draft, id=name)))
        except (CitepackError, msgspec.DecodeError, RecursionError) as error:
            problems.append(bad_outbox_file(f"{name}{said} was dropped: {error}"))
    return views, problems


@operation(Effect.PROPOSES)
def _deliver(project: Project, draft: Draft) -> DraftView:
    """An operation of its own, so that starting it again never runs the command again."""
    if not draft.sources or draft.id in {known.id for known in read_drafts(project.records, None)}:
        raise InputError("bad_outbox", "it is not a new draft with a source")
    with open_knowledge_base(project) as library:
        spans = unchanged_spans(library, draft)  # they may have moved since it was written
    request = AddDraft(draft.text, tuple(map(str, spans)), draft.author, draft.key)
    return keep_draft(project, request, draft.id)
