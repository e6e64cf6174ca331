"""`Workspace.graph`."""

from citepack.api.method_group import AnyPath, MethodGroup, as_paths
from citepack.operations.evidence import graph
from citepack.operations.evidence.graph import ChainResult, NeighboursResult
from citepack.operations.evidence.impact import Impact, ImpactRequest, impact


class Graph(MethodGroup):
    """What depends on what. A name is `NAME`, `Class.name`, `PATH`, `PATH:NAME` or `PATH:LINE`."""

    def impact(self, *paths: AnyPath, diff: str | None = None) -> Impact:
        """What a change to `paths` may affect; or the changes since the revision `diff`."""
        return impact(self._project, ImpactRequest(as_paths(paths), diff))

    def callers(self, name: str, *, limit: int = 100) -> NeighboursResult:
        """What calls a definition, or imports a file. A `limit` of 0 gives all."""
        return graph.callers(self._project, graph.NeighboursRequest(name, limit))

    def callees(self, name: str, *, limit: int = 100) -> NeighboursResult:
        """What a definition calls, or a file imports. A `limit` of 0 gives all."""
        return graph.callees(self._project, graph.NeighboursRequest(name, limit))

    def path(self, source: str, target: str) -> ChainResult:
        """How one definition or file leads to another."""
        return graph.chain(self._project, graph.ChainRequest(source, target))
