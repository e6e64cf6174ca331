"""A pack. These fields are also its JSON."""

from msgspec import Struct

from citepack.context.commands import ProjectCommand
from citepack.context.evidence import Evidence
from citepack.context.notes.model import ConceptNote, EventNote
from citepack.context.role_context import RoleSummary
from citepack.context.verdict import Retrieval
from citepack.core.types import Access, Omission
from citepack.knowledge.views import DraftView, FactView
from citepack.repo.git_listing import GitState


class Budget(Struct, frozen=True):
    """In characters of Markdown."""

    limit: int
    used: int


class RankedFile(Struct, frozen=True):
    path: str
    score: float
    """From 0 to 1; the scores of all files add up to 1."""
    reasons: list[str]
    access: Access


class Pack(Struct, frozen=True, kw_only=True):
    id: str
    task: str
    created_at: str
    budget: Budget
    git: GitState
    retrieval: Retrieval
    files: list[RankedFile]
    evidence: list[Evidence] = []
    commands: list[ProjectCommand] = []
    concepts: list[ConceptNote] = []
    concept_digest: str | None = None
    facts: list[FactView] = []
    drafts: list[DraftView] = []
    events: list[EventNote] = []
    unindexed_live_files: list[str] = []
    omitted: list[Omission] = []
    role: RoleSummary
