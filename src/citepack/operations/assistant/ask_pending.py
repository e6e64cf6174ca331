"""Works out what has become of a conversation's last proposal, for the next request."""

from msgspec import Struct

from citepack.changes.records import PROPOSALS
from citepack.changes.staleness import already_made
from citepack.operations.changes.proposals import ReviewRequest, review
from citepack.operations.project import Project


class Pending(Struct, frozen=True):
    """The part of a proposal that still waits, which a new one would replace."""

    diff: str = ""
    existing_paths: list[str] = []
    was_taken_back: bool = False
    """Whether the person undid or dismissed it, or an owner rejected some of it."""


def pending_part(project: Project, id: str | None) -> Pending:
    if not id:
        return Pending()
    proposal = PROPOSALS.get(project.records, id)
    for later in reversed(PROPOSALS.all(project.records)):  # some of its files, or a new preview
        if later.source == proposal.id:
            proposal = later
    view = review(project, ReviewRequest(proposal.id))
    if view.state != "open":
        return Pending(was_taken_back=view.state != "applied")
    settled = {path for one in view.handoffs if one.status != "pending" for path in one.paths}
    settled.update(already_made(project.root, proposal.files))
    waiting = [(file, diff) for file, diff in view.file_diffs() if file.path not in settled]
    return Pending(
        "".join(diff for _, diff in waiting),
        [file.path for file, _ in waiting if file.before_sha256],
        any(one.status == "rejected" for one in view.handoffs),
    )
