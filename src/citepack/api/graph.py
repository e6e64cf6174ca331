"""The Python methods for the code graph: `Workspace.graph`."""

from citepack.api.method_group import AnyPath, MethodGroup, as_paths
from citepack.operations.evidence import graph
from citepack.operations.evidence.graph import ChainResult, NeighboursResult
from citepack.operations.evidence.impact import Impact, ImpactRequest, impact


class Graph(MethodGroup):
    """What depends on what. A name is `NAME`, `Class.name`, `PATH`, `PATH:NAME` or `PATH:LINE`."""

    def impact(self, *paths: AnyPath, diff: str | None = None, exhaustive: bool = False) -> Impact:
        """List what may be affected by a change to `paths`, or by those since `diff`."""
        return impact(self._project, ImpactRequest(as_paths(paths), diff, exhaustive))

    def callers(self, name: str, *, limit: int = 100) -> NeighboursResult:
        """List what calls a definition, or imports a file. A `limit` of 0 lists all."""
        return graph.callers(self._project, graph.NeighboursRequest(name, limit))

    def callees(self, name: str, *, limit: int = 100) -> NeighboursResult:
        """List what a definition calls, or a file imports. A `limit` of 0 lists all."""
        return graph.callees(self._project, graph.NeighboursRequest(name, limit))

    def path(self, source: str, target: str) -> ChainResult:
        """Find a chain of calls or imports from one definition or file to another."""
        return graph.chain(self._project, graph.ChainRequest(source, target))
