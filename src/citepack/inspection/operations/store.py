"""Opening a project's saved lots, sets and gate results."""

from citepack.inspection.store import Shelf
from citepack.operations.project import Project


def open_shelf(project: Project) -> Shelf:
    return Shelf(project.shared_dir, project.state_dir)
