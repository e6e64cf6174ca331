"""Groups the project, or a change's impact, into a graph that is small enough to draw."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache

from msgspec import Struct

from citepack.changes.records import PROPOSALS
from citepack.core import globs
from citepack.core.errors import InputError, NotFoundError
from citepack.core.text import nfc
from citepack.core.types import Access
from citepack.index.graph.dependents import DependencyStep
from citepack.index.graph.file_groups import Areas, group, group_outside, layers
from citepack.index.graph.graph import CodeGraph
from citepack.index.graph.impact import MAX_SERVICE_FILES
from citepack.index.languages.registry import family_of
from citepack.operations.evidence.graph import open_graph
from citepack.operations.evidence.impact import Impact, ImpactRequest, impact
from citepack.operations.operation import Effect, operation
from citepack.operations.project import Project
from citepack.operations.roles import current_boundary
from citepack.policy.boundary import Boundary
from citepack.policy.roles import Policy

_MAX_AREAS = 22
_CHANGED_WEIGHT = 1_000_000  # a changed file is the last to be folded away


class MapRequest(Struct, frozen=True):
    folder: str = "."
    with_tests: bool = False
    """A change's impact always has its tests."""
    paths: tuple[str, ...] = ()
    diff: str | None = None
    proposal: str | None = None
    """With one of these three, the map holds that change and what it may affect."""


class FileGroup(Struct, frozen=True):
    name: str
    """A file's path; a folder's, with a final `/`; or `FOLDER/*` for what is left of a folder."""
    files: int
    owners: list[str | None]
    """The roles that own its files, most files first. None stands for unowned files."""
    access: list[Access]
    """The current role's kinds of access to its files, the commonest first."""
    layer: int
    """0 when it depends on no other area."""
    changed: int
    outside: bool
    """Beyond the folder that was asked for, and here only because it is linked to it."""


class GroupLink(Struct, frozen=True):
    source: str
    target: str
    count: int
    example: DependencyStep
    """One of the dependencies, a resolved one if possible."""


class ProjectMap(Struct, frozen=True):
    folder: str
    role: str | None
    areas: list[FileGroup]
    links: list[GroupLink]
    impact: Impact | None
    notes: list[str]


@operation(Effect.READS)
def project_map(project: Project, request: MapRequest) -> ProjectMap:
    """Group files into areas, with their owners and what depends on what."""
    boundary, change = current_boundary(project), _impact(project, request)
    if change is None:
        with open_graph(project) as graph:
            files, steps, notes = _whole(graph, request.with_tests)
    else:
        steps = [*dict.fromkeys(step for one in change.affected for step in one.via)]
        files = change.changed
        notes = ["Only the shortest chain from each file to the change is drawn.", *change.notes]
    files = sorted({*files, *(end for step in steps for end in (step.path, step.target))})

    folder = _folder(project, request.folder, files)
    changed, owner = set(change.changed if change else ()), _owner_of(boundary.policy)
    steps = [s for s in steps if s.path.startswith(folder) or s.target.startswith(folder)]
    weights = Counter(end for step in steps for end in (step.path, step.target))
    weights.update(dict.fromkeys(changed, _CHANGED_WEIGHT))
    inside = group((f for f in files if f.startswith(folder)), folder, _MAX_AREAS, owner, weights)
    outside = group_outside(sorted(f for f in weights if not f.startswith(folder)), folder, weights)
    links = _links(inside | outside, steps)
    depths = layers(inside | outside, {(one.source, one.target): one.count for one in links})
    areas = [
        FileGroup(
            name,
            len(members),
            [role for role, _ in Counter(map(owner, members)).most_common()],
            [right for right, _ in Counter(map(boundary.access, members)).most_common()],
            depths[name],
            len(changed.intersection(members)),
            name in outside,
        )
        for name, members in sorted((inside | outside).items())
    ]
    return ProjectMap(folder, boundary.name, areas, links, change, notes)


def _impact(project: Project, request: MapRequest) -> Impact | None:
    if sum(map(bool, (request.paths, request.diff, request.proposal))) > 1:
        raise InputError("bad_usage", "Give one of paths, a revision and a proposal.")
    if request.proposal:
        files = PROPOSALS.get(project.records, request.proposal).files
        # Nothing can depend on a file that is yet to be made.
        paths = [file.path for file in files if file.before or (project.root / file.path).exists()]
        if not paths:
            message = f"{request.proposal} changes no file that exists, so nothing depends on it."
            raise InputError("no_impact", message)
        return impact(project, ImpactRequest(paths))
    if request.paths or request.diff:
        return impact(project, ImpactRequest(request.paths, request.diff or None))
    return None


def _whole(graph: CodeGraph, with_tests: bool) -> tuple[list[str], list[DependencyStep], list[str]]:
    hidden = {"vendored"} if with_tests else {"vendored", "test"}
    kinds = {path: entry.kind for path, entry in graph.sources.files.items()}
    files = [
        path
        for path, entry in graph.sources.files.items()
        if entry.kind not in hidden and entry.body_terms and family_of(path)
    ]
    is_small = len(files) <= MAX_SERVICE_FILES
    steps = [
        DependencyStep(path, edge.line, edge.target.path, edge.relation, edge.confidence, edge.why)
        for path in sorted(files)
        for edge in (
            graph.all_edges_from(path, calls=False) if is_small else graph.imports_of(path)
        )
        if kinds.get(edge.target.path) not in hidden
    ]
    notes = ["Dynamic imports, reflection and configuration are not followed."]
    if not is_small:
        notes.append("In a project this large, routes and contracts are drawn only for a change.")
    return files, steps, notes


def _folder(project: Project, typed: str, files: Sequence[str]) -> str:
    """Return a typed folder as the files spell it, with a final `/`; empty for the root."""
    wanted = nfc(project.location.relative(typed or "."))
    if wanted == ".":
        return ""
    for path in files:
        if nfc(path).startswith(f"{wanted}/"):
            return "/".join(path.split("/")[: wanted.count("/") + 1]) + "/"
    raise NotFoundError("no_such_folder", f"Nothing on this map is in a folder {typed}.")


def _owner_of(policy: Policy) -> Callable[[str], str | None]:
    """Find owners by each role's own patterns: what every role may write belongs to none."""

    @cache
    def owner(path: str) -> str | None:
        own = (r for r in policy.roles if globs.matches(path, (*r.write, *r.approval)))
        return Boundary(policy._replace(roles=tuple(own))).receiver(path)

    return owner


def _links(areas: Areas, steps: Sequence[DependencyStep]) -> list[GroupLink]:
    area_of = {path: name for name, members in areas.items() for path in members}
    between: dict[tuple[str, str], list[DependencyStep]] = {}
    for step in steps:
        if (source := area_of[step.path]) != (target := area_of[step.target]):
            between.setdefault((source, target), []).append(step)
    return [
        GroupLink(*ends, len(found), min(found, key=lambda step: step.confidence != "resolved"))
        for ends, found in sorted(between.items())
    ]
