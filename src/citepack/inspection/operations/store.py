"""Opening a project's saved lots, sets and gate results."""

from citepack.inspection.store import InspectionStore
from citepack.operations.project import Project


def open_store(project: Project) -> InspectionStore:
    return InspectionStore(project.shared_dir, project.state_dir)
