"""Marks a pack's passages that name what is gone. Only a document's passage loads that code."""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from citepack.core.types import Span
from citepack.index.snapshot import Snapshot
from citepack.operations.project import Project

if TYPE_CHECKING:
    from citepack.knowledge.documents.stale_mentions import MentionChecker

_COMMITS = 100  # a pack can't wait for more; it also knows those that `check` has read
_MAX_MARKS = 5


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
