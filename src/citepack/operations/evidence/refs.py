"""The `refs` operation: every use of a definition."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Annotated

from msgspec import UNSET, Meta, Struct, UnsetType, structs

from citepack.context.hub_summary import HubSummary, labelled, summarise_hub
from citepack.context.signals.paths import module_name
from citepack.core.errors import InputError, NotFoundError
from citepack.core.text import nfc, well_formed
from citepack.core.types import Omission
from citepack.index import unindexed
from citepack.index.graph.graph import CodeGraph
from citepack.index.graph.imported_edges import load_hints
from citepack.index.graph.model import Edge
from citepack.index.graph.name_lookup import find_nodes
from citepack.index.kinds import READING_ORDER
from citepack.index.snapshot import Snapshot
from citepack.index.symbols.model import Node, Reference, ReferenceKind, References
from citepack.index.symbols.search import MAX_LINE_CHARS
from citepack.operations.evidence.path_filter import paths_in
from citepack.operations.evidence.with_hub import UseHub, with_hub
from citepack.operations.operation import Effect, operation
from citepack.operations.project import Project

if TYPE_CHECKING:
    from citepack.hub.shortlist import Shortlist

MAX_TOLD_APART = 6
"""Telling which definition a use means takes one more search for each."""
_FOLDED_KINDS = ("generated", "vendored")


class RefsRequest(Struct, frozen=True):
    name: Annotated[str, Meta(description="NAME, Class.name, PATH:NAME, PATH:LINE or PATH.")]
    paths: Annotated[Sequence[str], Meta(description="Only in these globs.")] = ()
    limit: int = 100
    """0 for all."""
    hub: UseHub = None


class Defined(Node, frozen=True, order=False):
    repository: str | UnsetType = UNSET
    commit: str | UnsetType = UNSET
    """Both are there only for a file from the hub, which is as of that commit."""


class Use(Reference, frozen=True):
    means: tuple[int, ...] = ()
    """Which of a few definitions it may mean, by their places in `definitions`, from 0."""
    repository: str | UnsetType = UNSET
    commit: str | UnsetType = UNSET


class RefsResult(Struct, frozen=True):
    name: str
    definitions: list[Defined]
    defined: int
    """How many definitions there are. One page of a long reply may list only some."""
    references: list[Use]
    """Uses before mentions, source before tests, and generated and vendored files last."""
    total: int
    """How many references there are, listed or not."""
    guessed: int
    """How many of the total are guessed uses."""
    mentions: int
    """How many of the total are mentions."""
    unlisted: int
    """How many of the total the limit cut, apart from those in `folded`."""
    ruled_out: int
    complete: bool
    unexamined: list[Omission]
    folded: dict[str, int]
    """The generated and vendored files, and how many of the total each has."""
    hub: HubSummary | UnsetType = UNSET


@operation(Effect.READS)
def refs(project: Project, request: RefsRequest) -> RefsResult:
    """List the uses and mentions of a definition."""
    if request.limit < 0:
        raise InputError("bad_limit", "The limit can't be negative.")
    request = structs.replace(request, name=well_formed(request.name.strip()))
    choose = partial(choose_users, project, request)
    return with_hub(project, request.hub, choose, partial(_answer, project, request))


def choose_users(project: Project, request: RefsRequest, shortlist: "Shortlist") -> None:
    """Find what the name means, here or else on the hub, and then who else has that name."""
    from citepack.hub.spellings import WHOLE_MODULE
    from citepack.hub.users import add_users

    last = re.split(r"::|[.#:]", nfc(request.name).removesuffix("()"))[-1]
    shortlist.add_holding_paths([request.name])
    if not (nodes := _nodes(project, shortlist.snapshot(), request.name)):
        shortlist.add_defining([last])
        nodes = _nodes(project, shortlist.snapshot(), request.name)
    names = {node.name or module_name(node.path) for node in nodes} or {last}
    names |= {WHOLE_MODULE for node in nodes if not node.symbol}
    homes = {node.path for node in nodes}
    shortlist.keep_within(request.paths)
    add_users(shortlist, CodeGraph, names, homes)


def _nodes(project: Project, snapshot: Snapshot, name: str) -> list[Node]:
    try:
        return find_nodes(CodeGraph(snapshot), name, project.location.relative)
    except NotFoundError:
        return []


def _answer(project: Project, request: RefsRequest, snapshot: Snapshot) -> RefsResult:
    name, graph = request.name, CodeGraph(snapshot, load_hints(project.state_dir))
    wanted = paths_in(project, snapshot, request.paths).__contains__
    definitions, found = _find(project, graph, name, wanted)
    files = graph.sources.files
    unexamined = [*snapshot.left_out, *found.unexamined]
    words = {node.name for node in definitions if node.symbol} if definitions else {name}
    for word in sorted(words):
        others = unindexed.holding(snapshot, word, unindexed.NOT_CODE)
        unexamined += (one for one in others if wanted(one.path))
    folded = Counter(r.path for r in found.references if files[r.path].kind in _FOLDED_KINDS)
    if request.paths and folded.total() == len(found.references):
        folded.clear()  # they are what was asked for
    listed = _in_reading_order(graph, found.references)[: request.limit or None]
    uses = _told_apart(graph, definitions, listed)
    mentions = sum(one.kind == "mention" for one in found.references)
    guessed = sum(one.kind != "mention" and one.confidence == "guessed" for one in found.references)
    return RefsResult(
        name=name,
        definitions=[labelled(Defined(*structs.astuple(node)), snapshot) for node in definitions],
        defined=len(definitions),
        references=[labelled(use, snapshot) for use in uses],
        total=len(found.references),
        guessed=guessed,
        mentions=mentions,
        unlisted=max(0, len(found.references) - folded.total() - len(uses)),
        ruled_out=found.ruled_out,
        complete=not (unexamined or snapshot.hub_notes),
        unexamined=unexamined,
        folded=dict(folded),
        hub=summarise_hub(snapshot, [*(n.path for n in definitions), *(u.path for u in uses)]),
    )


def _find(
    project: Project, graph: CodeGraph, name: str, wanted: Callable[[str], bool]
) -> tuple[list[Node], References]:
    try:
        nodes = find_nodes(graph, name, project.location.relative)
    except NotFoundError as error:
        # A library's name, or a key of some configuration, is used here but not defined.
        word = nfc(name).removesuffix("()")
        if re.fullmatch(r"[\w$]+", word):
            found = graph.symbols.references_to_name(word, wanted)
            if found.references or found.unexamined:
                return [], found
        hint = f"{error.hint} `citepack search --exact` finds any text."
        raise NotFoundError(error.code, error.message, hint=hint) from error
    if all(node.symbol for node in nodes):
        found = graph.symbols.references(nodes, wanted)
        requests = _requesting(graph, nodes, wanted)
        return nodes, structs.replace(found, references=[*found.references, *requests])
    if re.search(r":L?\d+(?:-\d+)?$", name):
        raise NotFoundError(
            "no_such_name",
            f"{name} is not inside a definition.",
            hint=f"`citepack outline {nodes[0].path}` lists them.",
        )
    return nodes, _importing(graph, nodes, wanted)


def _requesting(
    graph: CodeGraph, handlers: list[Node], wanted: Callable[[str], bool]
) -> list[Reference]:
    """The lines that request a route of some definitions."""
    servers = filter(graph.services.served_by, sorted({node.path for node in handlers}))
    found = {
        (edge.source.path, edge.line): _reference(graph, edge, "call", f"by the route {edge.why}")
        for path in servers
        for edge in graph.services.edges_to(path)
        if edge.relation == "route" and edge.target in handlers and wanted(edge.source.path)
    }
    return list(found.values())


def _importing(graph: CodeGraph, files: list[Node], wanted: Callable[[str], bool]) -> References:
    """The lines that import some files, and as mentions those that link to them."""
    sources, found = graph.sources, {}
    importers = {path for file in files for path in sources.importers(file.path)}
    for path in sorted(filter(wanted, importers)):
        for edge in graph.imports_of(path):
            if edge.target in files:
                kind: ReferenceKind = "mention" if edge.relation == "links" else "import"
                found[path, edge.line] = _reference(graph, edge, kind)
    return References(list(found.values()), 0, [])


def _reference(graph: CodeGraph, edge: Edge, kind: ReferenceKind, why: str = "") -> Reference:
    path, line = edge.source.path, edge.line
    text = graph.sources.lines(path, line, line).strip()[:MAX_LINE_CHARS]
    within = graph.sources.enclosing(path, line).symbol
    return Reference(path, line, 1, text, within, kind, edge.confidence, why)


def _in_reading_order(graph: CodeGraph, references: list[Reference]) -> list[Reference]:
    sure = {one.path for one in references if one.confidence == "resolved"}

    def place(one: Reference) -> tuple[bool, bool, int, bool, str, int, int]:
        kind = graph.sources.files[one.path].kind
        group = (kind in _FOLDED_KINDS, one.kind == "mention", READING_ORDER.index(kind))
        return (*group, one.path not in sure, one.path, one.line, one.column)

    return sorted(references, key=place)


def _told_apart(graph: CodeGraph, definitions: list[Node], listed: list[Reference]) -> list[Use]:
    means: dict[tuple[str, int, int], list[int]] = {}
    paths = {one.path for one in listed if one.kind != "mention"}
    if paths and 1 < len(definitions) <= MAX_TOLD_APART:
        for number, node in enumerate(definitions):
            for one in graph.symbols.references([node], paths.__contains__).references:
                if one.kind != "mention":
                    means.setdefault((one.path, one.line, one.column), []).append(number)
    return [
        Use(**structs.asdict(one), means=tuple(means.get((one.path, one.line, one.column), ())))
        for one in listed
    ]
