"""The `impact` operation: lists what a change to some paths, or a diff, may affect."""

import re
from collections.abc import Collection, Sequence
from typing import Annotated

from msgspec import Meta, Struct

from citepack.core.errors import InputError, NotFoundError
from citepack.core.text import pluralize
from citepack.index.graph.graph import CodeGraph
from citepack.index.graph.impact import Affected, affected_by
from citepack.index.graph.imports.tree import name_of
from citepack.index.graph.model import GraphInfo
from citepack.index.graph.resolve import has_resolver
from citepack.index.languages.registry import family_of
from citepack.index.snapshot import Snapshot
from citepack.operations.evidence.graph import files_under, open_graph
from citepack.operations.operation import Effect, operation
from citepack.operations.project import Project
from citepack.repo.git import GitError, run_git, split_paths

_NEVER_COMPLETE = (
    "This list may be incomplete: dynamic imports, reflection and configuration are not followed."
)


class ImpactRequest(Struct, frozen=True):
    paths: Sequence[str] = ()
    """Files or folders; they may have been deleted."""
    diff: Annotated[str | None, Meta(description="A revision; HEAD for uncommitted work.")] = None


class UnresolvedImport(Struct, frozen=True):
    path: str
    line: int
    module: str


class Impact(Struct, frozen=True):
    changed: list[str]
    deleted: list[str]
    affected: list[Affected]
    unresolved: list[UnresolvedImport]
    """Imports that lead nowhere we can see, and so might lead to a changed file."""
    partial: bool
    """Always true: no reading of the source finds every dependency."""
    notes: list[str]
    graph: GraphInfo


@operation(Effect.READS)
def impact(project: Project, request: ImpactRequest) -> Impact:
    """List the modules, pages and tests that a change may affect, each with its chain."""
    if bool(request.paths) == (request.diff is not None):
        raise InputError(
            "bad_usage",
            "Give either paths or a diff's revision.",
            hint="As in `citepack impact src/app.py`.",
        )
    with open_graph(project) as graph:
        if request.diff is None:
            changed = sorted(
                {path for typed in request.paths for path in _named(project, graph, typed)}
            )
        else:
            changed = changed_since(graph.sources.snapshot, request.diff)
        listed = set(graph.sources.listed)
        affected = affected_by(graph, changed)
        return Impact(
            changed=changed,
            deleted=[path for path in changed if path not in listed],
            affected=affected,
            unresolved=_unresolved(graph, changed, affected),
            partial=True,
            notes=_notes(graph, changed),
            graph=graph.info(),
        )


def _named(project: Project, graph: CodeGraph, typed: str) -> list[str]:
    """Expand a typed path. A missing one is deleted if git has seen it, and else an error."""
    if found := files_under(project, typed, graph.sources.listed):
        return found + files_under(project, typed, graph.sources.snapshot.git.dirty)
    relative = project.location.relative(typed)
    try:
        names_only = ("--format=", "--name-only", "--no-renames", "-z")
        last = run_git(project.root, "log", "-1", *names_only, "--", relative)
    except GitError:
        last = b""
    former = [*split_paths(last), *graph.sources.snapshot.git.dirty]
    if found := files_under(project, typed, former):
        return found
    alike = [path for path in graph.sources.listed if name_of(path) == name_of(relative)]
    hint = f"Did you mean {', '.join(alike[:3])}?" if alike else None
    raise NotFoundError("no_such_file", f"{typed} is not among the project's files.", hint=hint)


def _unresolved(
    graph: CodeGraph, changed: Collection[str], affected: list[Affected]
) -> list[UnresolvedImport]:
    """List unresolved imports in the changed files' languages, likely matches first."""
    families = {family_of(path) for path in changed}
    stems = {name_of(path).partition(".")[0] for path in changed} - {""}
    explained = {
        (one.path, one.via[0].line)
        for one in affected
        if one.via[0].target not in graph.sources.files
    }
    ranked = set()
    for path, one in graph.sources.unresolved:
        module = one.module
        if family_of(path) == "java":
            module += "".join(f".{name}" for name, _ in one.names)
        alike = not stems.isdisjoint(re.split(r"[./:]", module))
        relevant = alike or path in changed or (one.kind != "link" and family_of(path) in families)
        if relevant and (path, one.line) not in explained:
            ranked.add((not alike, path, one.line, module))
    return [UnresolvedImport(*row[1:]) for row in sorted(ranked)]


def _notes(graph: CodeGraph, changed: Collection[str]) -> list[str]:
    documents = {path for path, entry in graph.sources.files.items() if entry.kind == "docs"}
    families = {family_of(path) for path in changed if has_resolver(path)}
    skipped = [one.path for one in graph.sources.snapshot.skipped]
    notes = []
    if blind := [path for path in changed if not has_resolver(path) and path not in documents]:
        notes.append(f"What reads or includes {_some(blind)} is not traced.")
    if unread := [path for path in skipped if family_of(path) in families]:
        notes.append(f"The imports of {_some(unread)} were not read.")
    return [*notes, _NEVER_COMPLETE]


def _some(paths: list[str]) -> str:
    others = f" and {pluralize(len(paths) - 2, 'other file')}" if paths[2:] else ""
    return (", " if others else " and ").join(paths[:2]) + others


def changed_since(snapshot: Snapshot, revision: str) -> list[str]:
    """List edited, new and deleted files, and both names of a renamed one.

    The working tree is compared with where it left `revision`, so that others' later commits
    don't count as ours. A range, such as `A..B`, is left to git.
    """
    root, git = snapshot.root, snapshot.git
    if git.state != "known":
        cause = git.error or "The project is not a git repository."
        raise InputError("no_diff", cause, hint="Name the paths instead of --diff.")
    if git.head is None and revision == "HEAD":
        return sorted(split_paths(run_git(root, "ls-files", "-z", "-co", "--exclude-standard")))
    unknown = InputError("no_such_revision", f"git knows no revision {revision}.")
    if not revision or revision.startswith("-") or "\0" in revision:
        raise unknown
    is_range = ".." in revision
    try:
        base = revision if is_range else _fork_point(snapshot, revision)
        changed = run_git(
            root, "diff", "--name-only", "-z", "--no-renames", "--no-ext-diff", base, "--"
        )
    except GitError as error:
        if error.hint:  # the revision may be there, and its trees not fetched
            raise
        raise unknown from error
    new = b"" if is_range else run_git(root, "ls-files", "-z", "--others", "--exclude-standard")
    return sorted(set(split_paths(changed + new)))


def _fork_point(snapshot: Snapshot, revision: str) -> str:
    try:
        return run_git(snapshot.root, "merge-base", revision, "HEAD").decode().strip()
    except GitError:  # a shallow clone may hold no common commit
        return revision
