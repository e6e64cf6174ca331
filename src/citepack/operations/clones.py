"""Finds the clone that holds a path or a record, without opening any index."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from citepack.core.errors import CitepackError, Diagnostic
from citepack.core.paths import folders_above
from citepack.core.text import well_formed
from citepack.operations.project import Project
from citepack.repo.clones import listed_clone_with, listed_clones, locate_clone, repository_of
from citepack.repo.location import sandbox_state
from citepack.store.tables import Table


class Clone(NamedTuple):
    folder: str
    """What its paths begin with. Empty for the project itself."""
    project: Project


def clones_around(project: Project, path: str) -> list[Clone]:
    """The repositories that hold a plain relative path, outermost first."""
    found = [Clone("", project)]
    if (listed := listed_clone_with(project.root, path)) and not sandbox_state(project.location):
        folder = path.removesuffix(listed[1])
        found = [Clone(folder, project.clone_at(locate_clone(listed[0])))]
    for above in folders_above(path):
        last, folder = found[-1], f"{above}/"
        place = last.project.root / folder.removeprefix(last.folder)
        if len(folder) > len(last.folder) and os.path.lexists(place / ".git"):
            found += (one for one in _inside(project, last) if one.folder == folder)
    return found


def every_clone(project: Project, *, with_listed: bool = True) -> Iterator[Clone]:
    """The project, and then its clones. A broken one has nothing to find."""
    waiting = [Clone("", project)]
    yield waiting[0]
    if sandbox_state(project.location):
        return  # all that is proposed there is in the project's records
    with suppress(CitepackError):
        for folder, root in listed_clones(project.root).items() if with_listed else ():
            with suppress(CitepackError):
                waiting.append(Clone(folder, project.clone_at(locate_clone(root))))
    seen = {repository_of(project.location)}
    for clone in waiting:
        if clone.project is not project:
            if (repository := repository_of(clone.project.location)) in seen:
                continue
            seen.add(repository)
            yield clone
        with suppress(CitepackError, OSError):
            waiting += _inside(project, clone)


def unread_clones(project: Project) -> list[Diagnostic]:
    """A warning, for an answer about one repository's notes, that names the clones inside it."""
    folders = [folder for folder, _ in every_clone(project, with_listed=False) if folder]
    message = (
        f"This leaves out the notes and documents of {', '.join(map(well_formed, folders))}. "
        "Run the command in each clone, or with `-C FOLDER`."
    )
    return [Diagnostic("clones_not_read", "warning", message)] if folders else []


def _inside(project: Project, clone: Clone) -> list[Clone]:
    # Asking each repository's git for its untracked folders would be slow among many.
    is_searched = clone.project is project or not clone.project.location.git_dir
    inside = clone.project.clones_inside(None if is_searched else ())
    own = repository_of(project.location)
    return [
        Clone(clone.folder + folder, project.clone_at(one.location))
        for folder, one in inside.items()
        if repository_of(one.location) != own
    ]


def keeper_of(project: Project, table: Table[Any], id: str) -> Project:
    """The clone whose records have an id. If none has, the project itself."""
    for _, clone in every_clone(project):
        if clone is project and table.find(project.records, id):
            break
        with suppress(CitepackError, OSError):
            if table.find(clone.records, id):
                return clone
    return project


def records_in_each(
    project: Project, table: Table[Any], *, with_listed: bool = True
) -> list[tuple[Project, Any]]:
    """Every clone's records, newest first. A clone whose records can't be read is named."""
    found = []
    for folder, clone in every_clone(project, with_listed=with_listed):
        try:
            found += [(clone, record) for record in table.all(clone.records)]
        except (CitepackError, OSError):
            if clone is project:
                raise
            project.notify(f"The records of {folder} can't be read.")
    if all(clone is project for clone, _ in found):
        return found
    return sorted(found, key=lambda one: one[1].created_at, reverse=True)


def workspace_path(clone: Project, path: str) -> str | None:
    """A path from a clone's root, perhaps through `..`, as its workspace spells it."""
    top = clone.workspace or clone
    if top is clone and not path.startswith("../"):
        return path
    place = Path(os.path.normpath(clone.root / path))
    roots = {"": top.root} if place.is_relative_to(top.root) else listed_clones(top.root)
    holding = [folder for folder, root in roots.items() if place.is_relative_to(root)]
    if not holding:
        return None
    folder = max(holding, key=lambda folder: len(roots[folder].parts))
    return folder + place.relative_to(roots[folder]).as_posix()


def folder_of(clone: Project) -> str:
    """What a clone's paths begin with in the workspace that it was reached from."""
    return (workspace_path(clone, "_") or "_").removesuffix("_")


def path_from(clone: Project, path: str) -> str:
    """A workspace's path as it is reached on the disk from one clone's root."""
    top = clone.workspace or clone
    root, inner = listed_clone_with(top.root, path) or (top.root, path)
    return path if root == clone.root == top.root else relative_to(clone, root / inner)


def relative_to(clone: Project, place: Path) -> str:
    with suppress(ValueError):  # Windows has no way from one drive to another
        place = Path(os.path.relpath(place, clone.root))
    return place.as_posix()
