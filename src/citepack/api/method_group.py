"""The base class and path helpers of `Workspace`'s method groups, such as `.facts`."""

import os
from collections.abc import Iterable

from citepack.operations.project import Project

AnyPath = str | os.PathLike[str]
"""A path that is absolute, or relative to the project's root."""


class MethodGroup:
    def __init__(self, project: Project) -> None:
        self._project = project


def as_paths(paths: Iterable[AnyPath]) -> tuple[str, ...]:
    return tuple(os.fspath(path) for path in paths)


def as_path(path: AnyPath | None) -> str | None:
    return None if path is None else os.fspath(path)
