"""Drafts: text from a model or an agent, which is no fact until a person accepts it."""

from collections.abc import Sequence

import msgspec
from msgspec import Struct

from citepack.knowledge.fact import FORMAT, Anchor, Fact, FactStep
from citepack.knowledge.fact_status import JudgedFact, judge_facts, view_fact
from citepack.knowledge.source_files import SourceFiles
from citepack.knowledge.views import DraftView, ReviewState
from citepack.repo.redaction import redact
from citepack.store.database import Database


class Draft(Struct, frozen=True, kw_only=True):
    id: str
    created_at: str
    author: str
    text: str
    key: str | None
    chunk_ids: tuple[str, ...]
    sources: list[Anchor]
    review_state: ReviewState = "pending"
    reviewed_by: str | None = None
    reviewed_at: str | None = None
    reason: str | None = None
    fact: str | None = None
    """The fact that it became."""


def save_draft(records: Database, draft: Draft) -> None:
    with records.write() as connection:
        connection.execute(
            "INSERT INTO drafts VALUES (:id, :at, :state, :body) "
            "ON CONFLICT (id) DO UPDATE SET review_state = :state, body = :body",
            {
                "id": draft.id,
                "at": draft.created_at,
                "state": draft.review_state,
                "body": msgspec.json.encode(draft).decode(),
            },
        )


def read_drafts(records: Database, state: ReviewState | None, most: int = -1) -> list[Draft]:
    """Return the latest `most` drafts, the oldest of them first."""
    if not records.exists():
        return []
    with records.read() as connection:
        rows = connection.execute(
            "SELECT body FROM drafts WHERE :state IS NULL OR review_state = :state "
            "ORDER BY created_at DESC, rowid DESC LIMIT :most",
            {"state": state, "most": most},
        ).fetchall()
    return [_redacted(msgspec.json.decode(body, type=Draft)) for (body,) in reversed(rows)]


def _redacted(draft: Draft) -> Draft:
    """Redact again with today's rules, since an earlier release may have hidden less."""
    return msgspec.structs.replace(
        draft,
        text=redact(draft.text),
        key=draft.key and redact(draft.key),
        reason=draft.reason and redact(draft.reason),
    )


def judge_drafts(tree: SourceFiles, drafts: Sequence[Draft]) -> list[JudgedFact]:
    """Check drafts' sources as those of facts are checked. Drafts never conflict."""

    def as_fact(draft: Draft) -> Fact:
        step = FactStep("added", draft.author, draft.created_at, sources=draft.sources)
        return Fact(version=FORMAT, id=draft.id, text=draft.text, history=[step])

    return judge_facts(tree, [as_fact(draft) for draft in drafts])


def view_drafts(tree: SourceFiles, drafts: Sequence[Draft]) -> list[DraftView]:
    return [
        DraftView(
            draft.id,
            draft.text,
            draft.key,
            draft.author,
            draft.created_at,
            draft.review_state,
            judged.freshness,
            view_fact(tree, judged).sources,
            draft.chunk_ids,
            draft.reviewed_by,
            draft.reason,
            draft.fact,
        )
        for draft, judged in zip(drafts, judge_drafts(tree, drafts), strict=True)
    ]
