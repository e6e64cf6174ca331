"""Collects the drafts that were made in the sandbox, and anchors them to the code again."""

import re
from pathlib import Path

import msgspec

from citepack.core.errors import CitepackError, Diagnostic, InputError
from citepack.core.types import Span
from citepack.knowledge.drafts import Draft, read_drafts
from citepack.knowledge.fact import Anchor
from citepack.knowledge.findings import quoted
from citepack.knowledge.tracking import anchor_spans, follow
from citepack.knowledge.views import DraftView
from citepack.operations.knowledge.arguments import MAX_SOURCES
from citepack.operations.knowledge.drafts import OUTBOX_FOLDER, AddDraft, keep_draft
from citepack.operations.open_knowledge import open_knowledge_base
from citepack.operations.operation import Effect, operation
from citepack.operations.outbox_files import MAX_OUTBOX_BYTES, bad_outbox_file, read_outbox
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
            data = read_bytes(private, f"{OUTBOX_FOLDER}/{name}", MAX_OUTBOX_BYTES)
            draft = msgspec.json.decode(data, type=Draft)
            said = f" {quoted(redact(draft.text), 400)}"
            views.append(_deliver(project, msgspec.structs.replace(draft, id=name)))
        except (CitepackError, msgspec.DecodeError, RecursionError) as error:
            problems.append(bad_outbox_file(f"{name}{said} was dropped: {error}"))
    return views, problems


@operation(Effect.PROPOSES)
def _deliver(project: Project, draft: Draft) -> DraftView:
    """Save one draft. It is its own operation, so a restart never reruns the command."""
    is_known = draft.id in {known.id for known in read_drafts(project.records, None)}
    if is_known or not 0 < len(draft.sources) <= MAX_SOURCES:
        raise InputError("bad_outbox", f"it is not a new draft with 1 to {MAX_SOURCES} sources")
    with open_knowledge_base(project) as knowledge:
        claimed = [_without_file_hash(anchor) for anchor in draft.sources]
        anchors = [
            anchor_spans(knowledge.tree, [Span(place.path, place.start_line, place.end_line)])[0]
            if place.freshness == "fresh"
            else anchor  # its lines have changed, so the draft arrives stale
            for anchor, place in zip(claimed, follow(knowledge.tree, claimed), strict=True)
        ]
        request = AddDraft(draft.text, (), draft.author, draft.key)
        return keep_draft(project, knowledge, request, draft.id, anchors)


def _without_file_hash(anchor: Anchor) -> Anchor:
    """Drop an anchor's file hash, so that only the cited lines can make it fresh."""
    lines = redact("\n".join(anchor.lines), anchor.path).split("\n")
    return msgspec.structs.replace(anchor, file_sha256="", lines=lines)
