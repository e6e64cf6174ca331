"""Opening a project's knowledge base, and counting what it holds."""

from typing import TYPE_CHECKING

from msgspec import Struct

from citepack.operations.project import Project

if TYPE_CHECKING:
    from citepack.knowledge.knowledge_base import KnowledgeBase
    from citepack.repo.git_listing import GitState


class NoteCounts(Struct, frozen=True):
    concepts: int
    facts: int
    drafts_waiting: int


def open_knowledge_base(project: Project, git: "GitState | None" = None) -> "KnowledgeBase":
    """`git` is the work tree's state if that was just listed, which spares scanning the facts."""
    from citepack.knowledge.knowledge_base import KnowledgeBase

    return KnowledgeBase(project.location, project.settings, lambda: project.state_dir, git)


def count_notes(project: Project) -> NoteCounts:
    from citepack.knowledge.drafts import read_drafts

    with open_knowledge_base(project) as library:
        summary = library.catalog.summary if library.catalog else None
    concepts, facts = (len(summary.concepts), len(summary.facts)) if summary else (0, 0)
    return NoteCounts(concepts, facts, len(read_drafts(project.records, "pending")))
