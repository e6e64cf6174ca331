"""`citepack graph`: query, export and import the code graph."""

from typing import Literal

import click

from citepack.cli.groups import Group
from citepack.cli.options import current_project, read_input
from citepack.cli.output import emit, print_json
from citepack.core.text import one_line, pluralize
from citepack.index.graph.imported_edges import MAX_GRAPH_BYTES
from citepack.index.graph.model import Edge, GraphInfo, HintsInfo, Node
from citepack.operations.evidence import graph

_VERBS = {"re_exports": "re-exports", "links": "links to", "route": "requests", "contract": "uses"}
_limit = click.option(
    "--limit",
    type=click.IntRange(min=0),
    default=100,
    show_default=True,
    help="Edges to list for each match; 0 for all.",
)


@click.group("graph", cls=Group)
def command() -> None:
    """Follow calls, imports and links.

    A NAME is `total`, `Cart.total`, a PATH, PATH:NAME or PATH:LINE.
    """


@command.command()
@click.argument("name")
@_limit
def callers(name: str, limit: int) -> None:
    """List what calls a definition, or imports a file."""
    result = graph.callers(current_project(), graph.NeighboursRequest(name, limit))
    emit(result, lambda result: _neighbours(result, incoming=True))


@command.command()
@click.argument("name")
@_limit
def callees(name: str, limit: int) -> None:
    """List what a definition calls, or a file imports."""
    result = graph.callees(current_project(), graph.NeighboursRequest(name, limit))
    emit(result, lambda result: _neighbours(result, incoming=False))


@command.command()
@click.argument("source")
@click.argument("target")
def path(source: str, target: str) -> None:
    """Show how one definition or file leads to another."""
    emit(graph.chain(current_project(), graph.ChainRequest(source, target)), _chain)


@command.command()
@click.argument("paths", nargs=-1)
@click.option(
    "--format",
    "form",
    type=click.Choice(["graphify", "mermaid"]),
    default="graphify",
    show_default=True,
    help="Graphify's JSON, or a diagram.",
)
def export(paths: tuple[str, ...], form: Literal["graphify", "mermaid"]) -> None:
    """Print the graph, or the edges that leave PATHS."""
    result = graph.export_graph(current_project(), graph.ExportRequest(form, paths))
    if isinstance(result, graph.Diagram):
        emit(result, lambda diagram: diagram.mermaid)
    else:
        print_json(result)


@command.command("import")
@click.argument("file", required=False)
@click.option("--clear", is_flag=True, help="Forget the imported hints.")
def import_(file: str | None, clear: bool) -> None:
    """Use Graphify's graph.json as further hints.

    FILE is graphify-out/graph.json unless you name another, or - for standard input.
    """
    if clear and file:
        raise click.UsageError("Give either a file or --clear.")
    project = current_project()
    name = file or str(project.root / "graphify-out" / "graph.json")
    text = None if clear else read_input(name, MAX_GRAPH_BYTES)
    emit(graph.import_graph(project, graph.ImportRequest(text)), _imported)


def describe_graph(info: GraphInfo) -> str:
    revision = info.revision[:12] if info.revision else "no commit"
    dirty = f" with {pluralize(len(info.dirty), 'dirty file')}" if info.dirty else ""
    unresolved = pluralize(info.unresolved_imports, "import")
    gaps = f"{pluralize(len(info.ignored), 'file')} ignored, {unresolved} unresolved"
    lines = [f"Graph of {info.root} at {revision}{dirty}, {info.created_at}; {gaps}."]
    if broken := ", ".join(info.broken_manifests[:5]):
        lines.append(f"Imports may be missing, as these don't parse: {broken}.")
    if info.hints:
        lines.append(f"Hints: {_hints(info.hints)}")
    return "\n".join(map(one_line, lines))


def _hints(hints: HintsInfo) -> str:
    commit = f"built at {hints.commit[:12]}" if hints.commit else "it names no commit"
    return f"{pluralize(hints.edges, 'edge')} from Graphify, {hints.freshness} ({commit})."


def _imported(result: graph.ImportResult) -> str:
    if result.hints is None:
        return "No hints are kept now."
    left_out = f" Left out {result.left_out:,} that don't join this project's code."
    return f"Imported {_hints(result.hints)}{left_out if result.left_out else ''}"


def _label(edge: Edge) -> str:
    if edge.confidence == "resolved":
        return ""
    rivals = f"one of {edge.rivals + 1}" if edge.rivals else ""
    reasons = ", ".join(filter(None, (edge.why, rivals, edge.hint)))
    return f"  [guessed: {reasons}]" if reasons else "  [guessed]"


def _incoming(edge: Edge, node: Node) -> str:
    words = edge.source.symbol or "(top level)"
    if edge.relation != "calls" or edge.target != node:
        target = edge.target.symbol if edge.target != node else "it"
        words = f"{edge.source.symbol} {_VERBS.get(edge.relation, edge.relation)} {target}".lstrip()
    return f"{edge.source.path}:{edge.line}  {words}{_label(edge)}"


def _outgoing(edge: Edge) -> str:
    return f"{_VERBS.get(edge.relation, edge.relation)} {edge.target}{_label(edge)}"


def _found(match: graph.Neighbours, *, incoming: bool) -> str:
    if match.node.symbol:
        return pluralize(match.total, "caller" if incoming else "call")
    if incoming:
        return pluralize(match.total, "use")
    return pluralize(match.total, "dependency", "dependencies")


def _neighbours(result: graph.NeighboursResult, *, incoming: bool) -> str:
    lines = []
    listed: dict[tuple[object, ...], Node] = {}
    for match in result.matches:
        lines.append(f"{match.node}: {_found(match, incoming=incoming)} found")
        # A call can't be tied to one overload, so each of them has the same callers.
        sites = (match.node.path, match.node.symbol, *((e.source, e.line) for e in match.edges))
        if incoming and match.edges and listed.setdefault(sites, match.node) != match.node:
            lines += [f"  the same as {listed[sites]}", ""]
            continue
        lines += [
            f"  {_incoming(edge, match.node)}"
            if incoming
            else f"  line {edge.line}  {_outgoing(edge)}"
            for edge in match.edges
        ]
        if left := match.total - len(match.edges):
            lines.append(f"  ... and {left:,} more; --limit 0 lists them")
        lines.append("")
    return "\n".join([*map(one_line, [*lines, *result.notes]), describe_graph(result.graph)])


def _chain(result: graph.ChainResult) -> str:
    if result.edges:
        lines = [str(result.edges[0].source)]
        lines += [f"  {edge.source.path}:{edge.line}  {_outgoing(edge)}" for edge in result.edges]
    else:
        lines = ["They are the same." if result.found else "No chain was found in this direction."]
    return "\n".join([*map(one_line, [*lines, "", *result.notes]), describe_graph(result.graph)])
