"""Builds the code preview that a learner must approve, and records the approval."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from citepack.changes.approvals import identity
from citepack.changes.records import Channel
from citepack.core.identity import new_id, now, stable_id
from citepack.lessons.model import Cell
from citepack.lessons.records import LessonApproval, LessonRecords
from citepack.operations.project import Project


class Unapproved(Struct, frozen=True):
    """Code that the learner neither wrote nor approved. All fields are empty if there is none."""

    code: str = ""
    digest: str = ""
    origin: str = ""


def code_to_approve(cells: Sequence[Cell], origin: str, titles: Mapping[str, str]) -> Unapproved:
    """Collect the cells' code, including that of their checks, which is otherwise hidden."""
    parts = []
    for cell in cells:
        title = titles.get(cell.id, cell.id)
        parts.append(f"# --- {title}\n{cell.source}")
        check = cell.exercise.check if cell.exercise else None
        if check and (
            hidden := [*filter(None, [check.expected_code]), *(c.call for c in check.cases)]
        ):
            parts.append("\n".join([f"# --- the check of {title}", *hidden]))
    code = "\n\n".join(parts)
    return Unapproved(code, stable_id("code", code, length=32), origin) if cells else Unapproved()


def record_approval(project: Project, channel: Channel, subject: str) -> None:
    name, email = identity(project.root)
    approval = LessonApproval(new_id("approval"), now(), name, email, channel, subject)
    LessonRecords(project.records).approve(approval)
