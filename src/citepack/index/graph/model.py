"""The graph's nodes and edges, as every answer gives them."""

from typing import Literal

from msgspec import Struct

from citepack.core.types import Freshness, Omission
from citepack.index.import_edges import Confidence
from citepack.index.symbols.model import Node as Node

EXPORT_FORMAT = 1
"""Of what an export adds to Graphify's own keys."""

Relation = Literal[
    "calls", "imports", "re_exports", "links", "contains", "route", "contract", "uses"
]


class Edge(Struct, frozen=True):
    """`source` depends on `target`, as `line` of the source's file shows."""

    source: Node
    target: Node
    relation: Relation
    line: int
    confidence: Confidence
    why: str = ""
    """The evidence for the edge, where the relation doesn't say it all."""
    hint: Freshness | None = None
    """Set on an edge that another tool found."""
    rivals: int = 0
    """How many other definitions a guessed call could as well mean."""


class HintsInfo(Struct, frozen=True):
    """Edges that another tool found."""

    commit: str | None
    imported_at: str
    freshness: Freshness
    edges: int


class GraphInfo(Struct, frozen=True):
    """What an answer was drawn from."""

    root: str
    revision: str | None
    dirty: list[str]
    """Files that differ from the revision. The graph describes them as they are now."""
    created_at: str
    ignored: list[Omission]
    unresolved_imports: int
    broken_manifests: list[str]
    """They don't parse, so the aliases and packages that they declare are unknown."""
    hints: HintsInfo | None
