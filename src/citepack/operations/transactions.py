"""Sets up a project's `Transactions`, through which operations write files atomically."""

from collections.abc import Sequence

from citepack.changes.journal import JournalManifest
from citepack.changes.transaction import FileWrite, Transactions
from citepack.operations.apply_record import record_apply
from citepack.operations.project import Project


def transactions(project: Project) -> Transactions:
    project.refuse_in_sandbox("write to the project")

    def record(manifest: JournalManifest) -> None:
        if manifest.note:  # nothing is kept about citepack's own files
            record_apply(project, manifest)

    return Transactions(project.root, project.state_dir, on_commit=record, notify=project.notify)


def write_files(project: Project, writes: Sequence[FileWrite]) -> None:
    """Write files that need no approval, such as facts. Edits to code go through a proposal.

    Raises `ConflictError`, with nothing written, when a file hasn't the expected hash.
    """
    if writes:
        transactions(project).write(writes)
