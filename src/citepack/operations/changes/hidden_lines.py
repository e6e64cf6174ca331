"""Finding the files whose secrets a model may have seen as `<redacted>`."""

from collections.abc import Iterator
from contextlib import suppress

from citepack.changes.blobs import Blobs
from citepack.changes.git_changes import version_at
from citepack.changes.records import APPLIES
from citepack.changes.text_file import text_of
from citepack.core import limits
from citepack.core.errors import CitepackError
from citepack.operations.project import Project
from citepack.repo.read import read_bytes, withheld

_MOST_EARLIER_VERSIONS = 200


def files_with_secrets(project: Project) -> Iterator[tuple[str, str]]:
    """Each one's path and real text: as it is, and as it was before recent changes."""
    never_read = project.settings.sources.never_read
    for path, data in _versions(project):
        readable = len(data) <= limits.MAX_NOTEBOOK_BYTES and not withheld(path, never_read)
        if readable and (text := text_of(data)):
            yield path, text


def _versions(project: Project) -> Iterator[tuple[str, bytes]]:
    with project.snapshot() as snapshot:
        current = [path for path, entry in snapshot.files.items() if entry.may_hold_secrets]
        git = snapshot.git
    for path in current:
        with suppress(CitepackError):
            yield path, read_bytes(project.root, path, limits.MAX_NOTEBOOK_BYTES)
    replaced = [(f.path, f.before) for a in APPLIES.all(project.records) for f in a.files]
    for path, sha256 in replaced[:_MOST_EARLIER_VERSIONS]:
        with suppress(CitepackError):  # `gc` may have removed it
            yield path, Blobs(project.state_dir).get(sha256) if sha256 else b""
    for path in git.dirty[:_MOST_EARLIER_VERSIONS]:
        if git.head and (committed := version_at(project.root, git.head, path)):
            yield path, committed.data
