"""The routes for packs, search, the index and the graph."""

from citepack.operations.evidence import graph
from citepack.operations.evidence.impact import impact
from citepack.operations.evidence.map import project_map
from citepack.operations.evidence.outline import outline
from citepack.operations.evidence.pack import pack
from citepack.operations.evidence.refs import refs
from citepack.operations.evidence.search import search
from citepack.operations.evidence.show import show, show_several
from citepack.operations.evidence.status import index, status
from citepack.operations.knowledge.check import check_saved_pack
from citepack.server.routing import Route, get, post


def routes() -> list[Route]:
    return [
        post("/api/pack", pack),
        get("/api/pack/check", check_saved_pack),
        get("/api/search", search),
        get("/api/refs", refs),
        get("/api/outline", outline),
        get("/api/show", show),
        post("/api/show", show_several),
        get("/api/status", status),
        post("/api/index", index),
        get("/api/impact", impact),
        get("/api/map", project_map),
        get("/api/graph/callers", graph.callers),
        get("/api/graph/callees", graph.callees),
        get("/api/graph/path", graph.chain),
        get("/api/graph/export", graph.export_graph),
        post("/api/graph/import", graph.import_graph),
    ]
