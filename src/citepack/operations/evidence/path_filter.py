"""Turns the globs of `--in` into the files that they mean."""

import posixpath
from collections.abc import Sequence

from citepack.core import globs
from citepack.core.errors import InputError, NotFoundError
from citepack.core.text import well_formed
from citepack.index.snapshot import Snapshot
from citepack.operations.project import Project

_MAX_CHARS = 1000


def paths_in(project: Project, snapshot: Snapshot, patterns: Sequence[str]) -> set[str]:
    """List the files, indexed or not, that match any pattern and none that starts with `!`."""
    everything = snapshot.contents.paths
    wanted = [_matching(project, everything, one) for one in patterns if not one.startswith("!")]
    unwanted = [_matching(project, everything, one[1:]) for one in patterns if one.startswith("!")]
    return (set().union(*wanted) if wanted else everything).difference(*unwanted)


def _matching(project: Project, paths: set[str], typed: str) -> set[str]:
    """Read a glob from the root, else from the current folder, and a bare name at any depth."""
    typed = well_formed(typed.strip()).replace("\\", "/")
    if not typed or "\0" in typed or len(typed) > _MAX_CHARS:
        raise InputError("bad_glob", "That is not a path or a glob.", hint="Write src or '*.py'.")
    from_root = project.location.relative(typed)
    if from_root == ".":
        return paths
    if error := globs.validation_error(from_root):
        raise InputError("bad_glob", f"{typed} is not a glob: {error}.")
    here = project.location.cwd.relative_to(project.root).as_posix()
    readings = [from_root, posixpath.normpath(f"{here}/{typed}")]
    if "/" not in typed.rstrip("/"):
        anywhere = f"**/{typed}"
        readings = [anywhere] if globs.has_wildcard(typed) else [*readings, anywhere]
    for reading in readings:
        if found := {path for path in paths if globs.matches(path, [reading])}:
            return found
    raise NotFoundError(
        "no_such_file",
        f"None of the project's files is in {typed}.",
        hint="`*` stays within a folder and `**` crosses folders, as in 'src/**/*.py'.",
    )
