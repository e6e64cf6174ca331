"""Adds notes, and marks on stale documents, to a pack. Their code is imported only on use."""

import os
import re
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache
from typing import TYPE_CHECKING

from citepack.context.query import Query
from citepack.core.types import Span
from citepack.index.snapshot import Snapshot
from citepack.knowledge.bundles import FACTS_FOLDER, project_bundles
from citepack.operations.project import Project

if TYPE_CHECKING:
    from citepack.context.notes.pack_notes import PackNotes
    from citepack.knowledge.documents.stale_mentions import MentionChecker

# The packaged bundles are about citepack, so they are searched only for a task that is.
_ABOUT_CITEPACK = r"(?a)citepack|\bokf\b|open knowledge format"
_COMMITS = 100  # a pack can't wait for more; it also knows those that `check` has read
_MAX_MARKS = 5


def gather_notes(project: Project, task: str, query: Query, stack: ExitStack) -> "PackNotes | None":
    """Find the notes that match the task. They can be used until `stack` closes."""
    packaged = bool(re.search(_ABOUT_CITEPACK, task.lower()))
    if not (packaged or _has_notes(project)):
        return None
    from citepack.context.notes.pack_notes import PackNotes
    from citepack.context.notes.retrieval import Notes
    from citepack.operations.open_knowledge import open_knowledge_base

    knowledge = stack.enter_context(open_knowledge_base(project, query.snapshot.git))
    return PackNotes(Notes(knowledge, project.records, task, packaged=packaged), query)


def stale_mention_marker(project: Project, snapshot: Snapshot) -> Callable[[Span, str], list[str]]:
    """Make a function that gives a sentence for each stale mention in a span with this text."""

    @cache
    def checker() -> "MentionChecker":
        from citepack.knowledge.documents.stale_mentions import MentionChecker

        return MentionChecker(snapshot, project.state_dir, _COMMITS)

    def marks(span: Span, text: str) -> list[str]:
        is_prose = snapshot.files[span.path].kind == "docs" or span.path.endswith(("rules", ".mdc"))
        if not (is_prose and any(sign in text for sign in ("`", "/", "](", "]:"))):
            return []
        found = [f"Line {one.line}: {one.message}" for one in checker().check_lines(span)]
        rest = len(found) - _MAX_MARKS
        return found if rest <= 0 else [*found[:_MAX_MARKS], f"And {rest:,} more."]

    return marks


def wiki_folders(project: Project) -> tuple[str, ...]:
    """List the wiki's folders. Their pages enter a pack as concepts, which show staleness."""
    bundles, _ = project_bundles(project.root, project.settings.knowledge.bundles)
    return tuple(bundle.prefix for bundle in bundles if bundle.prefix)


def _has_notes(project: Project) -> bool:
    bundles, _ = project_bundles(project.root, project.settings.knowledge.bundles)
    if bundles or os.path.isdir(project.root / FACTS_FOLDER):
        return True
    if not project.records.exists():
        return False
    with project.records.read() as connection:
        query = "SELECT EXISTS (SELECT 1 FROM events) OR EXISTS (SELECT 1 FROM drafts)"
        return bool(connection.execute(query).fetchone()[0])
