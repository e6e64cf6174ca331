"""The graph as Graphify's JSON and as a Mermaid diagram."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache

from msgspec import Struct

from citepack.core.identity import stable_id
from citepack.index.graph.graph import CodeGraph
from citepack.index.graph.imports.tree import folder_of, name_of, upwards
from citepack.index.graph.model import EXPORT_FORMAT, Edge, GraphInfo, Node
from citepack.index.languages.registry import family_of

MAX_MERMAID_EDGES = 400  # Mermaid refuses to draw more than 500
_FOLDERS_TRIED = 30


class GraphifyNode(Struct, frozen=True):
    id: str
    label: str
    file_type: str
    source_file: str
    source_location: str


class GraphifyLink(Struct, frozen=True, omit_defaults=True):
    source: str
    target: str
    relation: str
    confidence: str
    source_file: str
    source_location: str
    context: str = ""


class GraphifyGraph(Struct, frozen=True):
    """NetworkX's node-link form, with Graphify's keys."""

    directed: bool
    multigraph: bool
    graph: GraphInfo
    built_at_commit: str | None
    nodes: list[GraphifyNode]
    links: list[GraphifyLink]
    citepack_version: int = EXPORT_FORMAT


def as_graphify(graph: CodeGraph, paths: Sequence[str]) -> GraphifyGraph:
    sources = graph.sources
    edges = []
    for path in paths:
        for node in sources.nodes(path):
            owner = next(iter(sources.defined(path, node.owner)), Node(path))
            edges.append(Edge(owner, node, "contains", node.line, "resolved"))
        edges += graph.all_edges_from(path, calls=True)
    nodes = {Node(path) for path in paths if family_of(path)}
    nodes.update(end for edge in edges for end in (edge.source, edge.target))
    ids = _ids(sorted(nodes))
    info = graph.info()
    return GraphifyGraph(
        directed=True,
        multigraph=True,
        graph=info,
        built_at_commit=info.revision,
        nodes=[
            GraphifyNode(
                name,
                _label(node),
                "code" if family_of(node.path) else "document",
                node.path,
                f"L{node.line}",
            )
            for node, name in ids.items()
        ],
        links=[
            GraphifyLink(
                ids[edge.source],
                ids[edge.target],
                _relation(edge),
                _confidence(edge),
                edge.source.path,
                f"L{edge.line}",
                f"{edge.why} ({edge.hint})" if edge.hint else edge.why,
            )
            for edge in edges
        ],
    )


def _ids(nodes: list[Node]) -> dict[Node, str]:
    """Assign ids that survive edits elsewhere. Overloads are told apart by their order."""
    seen: Counter[tuple[str, str]] = Counter()
    ids = {}
    for node in nodes:
        seen[node.path, node.symbol] += 1
        ids[node] = stable_id(
            "n", node.path, node.symbol, str(seen[node.path, node.symbol]), length=16
        )
    return ids


def _label(node: Node) -> str:
    if node.kind in ("function", "method") and node.name.isidentifier():
        return f".{node.name}()" if node.kind == "method" else f"{node.name}()"
    return node.symbol or name_of(node.path)


def _relation(edge: Edge) -> str:
    if edge.relation == "contains" and edge.source.symbol and edge.target.kind == "method":
        return "method"
    return {"imports": "imports_from", "links": "references"}.get(edge.relation, edge.relation)


def _confidence(edge: Edge) -> str:
    if edge.confidence == "resolved":
        return "EXTRACTED"
    return "AMBIGUOUS" if edge.rivals or edge.hint == "stale" else "INFERRED"


def as_mermaid(graph: CodeGraph, paths: Sequence[str], info: GraphInfo) -> str:
    """Draw files, or their folders when there are too many edges. Guesses are dotted."""
    edges = [edge for path in paths for edge in graph.all_edges_from(path, calls=False)]
    arrows = _arrows(edges, None)
    if folded := len(arrows) > MAX_MERMAID_EDGES:
        arrows = _arrows(edges, _worth_opening(graph, edges))
    drawn = sorted(arrows)[:MAX_MERMAID_EDGES]
    names = sorted({name for pair in drawn for name in pair} or paths[:MAX_MERMAID_EDGES])
    ids = {name: f"n{number}" for number, name in enumerate(names)}
    remarks = [
        f"root {info.root}",
        f"revision {info.revision or 'none'}, {len(info.dirty)} dirty, at {info.created_at}",
        f"ignored files: {len(info.ignored)}, unresolved imports: {info.unresolved_imports}",
        "a dotted line is a guess",
    ]
    if folded:
        remarks.append("some folders are drawn as one box; name some paths to see files")
    if len(drawn) < len(arrows):
        remarks.append(f"{len(arrows) - len(drawn)} edges are left out")
    lines = [
        "flowchart LR",
        *(f"  %% {_escaped(remark, keep=',;:')}" for remark in remarks),
        *(f'  {ids[name]}["{_escaped(name)}"]' for name in names),
        *(f"  {ids[a]} {'-->' if arrows[a, b] else '-.->'} {ids[b]}" for a, b in drawn),
    ]
    return "\n".join(lines) + "\n"


def _worth_opening(graph: CodeGraph, edges: list[Edge]) -> set[str]:
    """Open the folders with the most code, for as long as the diagram stays legible."""
    paths = {edge.source.path for edge in edges}
    code = sorted(path for path in paths if family_of(path) and not graph.sources.is_test(path))
    sizes = Counter(folder for path in code for folder in upwards(folder_of(path)) if folder)
    opened: set[str] = set()
    for folder in sorted(sizes, key=lambda folder: (-sizes[folder], folder))[:_FOLDERS_TRIED]:
        if len(_arrows(edges, opened | {folder})) <= MAX_MERMAID_EDGES:
            opened.add(folder)
    return opened


def _arrows(edges: list[Edge], opened: set[str] | None) -> dict[tuple[str, str], bool]:
    """For each pair of boxes, whether a resolved edge joins them. None shows every file."""

    @cache
    def box(path: str) -> str:
        closed = (
            []
            if opened is None
            else [one for one in upwards(folder_of(path)) if one not in ("", *opened)]
        )
        return f"{closed[-1]}/" if closed else path

    arrows: dict[tuple[str, str], bool] = {}
    for edge in edges:
        pair = (box(edge.source.path), box(edge.target.path))
        if pair[0] != pair[1]:
            arrows[pair] = arrows.get(pair, False) or edge.confidence == "resolved"
    return arrows


def _escaped(text: str, keep: str = "") -> str:
    """Mermaid reads HTML and Markdown in labels, which would turn `__init__` bold."""
    return re.sub(
        rf"[^\w ./{keep}-]|(?<![^\W_])_|_(?![^\W_])", lambda match: f"#{ord(match[0])};", text
    )
