"""The links of an impact's chains."""

from collections.abc import Iterable

from msgspec import Struct

from citepack.index.graph.graph import IMPORT_RELATIONS
from citepack.index.graph.importers import passes_on
from citepack.index.graph.model import Node, Relation
from citepack.index.graph.sources import GraphSources
from citepack.index.graph.subjects import Subject
from citepack.index.import_edges import Confidence, ImportEdge
from citepack.index.symbols.model import Reference

_RELATIONS: dict[str, Relation] = {"call": "calls", "import": "imports"}


class DependencyStep(Struct, frozen=True):
    """One link of a chain: this line of this file depends on `target`."""

    path: str
    line: int
    target: str
    relation: Relation
    confidence: Confidence
    why: str = ""
    symbol: str = ""
    """The definition in `target` that it depends on, or empty for the file as a whole."""
    within: str = ""
    """The definition that holds the line, or empty at the top level."""


class Dependent(Struct, frozen=True):
    step: DependencyStep | None
    """None when one thing leads to another without a line that uses it."""
    onward: tuple[Subject, ...] = ()


def step_to(
    sources: GraphSources, path: str, line: int, node: Node, *, why: str = "", guess: str = ""
) -> DependencyStep:
    confidence: Confidence = "guessed" if guess else "resolved"
    within = sources.enclosing(path, line).symbol if line > 1 else ""
    return DependencyStep(
        path, line, node.path, "uses", confidence, guess or why, node.symbol, within
    )


def reference_step(one: Reference, node: Node, why: str = "") -> DependencyStep:
    relation = _RELATIONS.get(one.kind, "uses")
    evidence = (one.confidence, one.why or why, node.symbol, one.within)
    return DependencyStep(one.path, one.line, node.path, relation, *evidence)


def importing(importer: str, edge: ImportEdge, onward: Iterable[Subject] = ()) -> Dependent:
    relation = IMPORT_RELATIONS.get(edge.kind, "imports")
    relation = "re_exports" if passes_on(importer, edge) else relation
    why = "the import may mean another file" if edge.confidence == "guessed" else ""
    step = DependencyStep(importer, edge.line, edge.target, relation, edge.confidence, why)
    return Dependent(step, tuple(onward))
