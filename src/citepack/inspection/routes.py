"""Model inspection's HTTP routes.

The token stands for the person who started the server, so a call that sends images is their
confirmation. Each such call has a preview that says where they would go.
"""

from citepack.core.extras import require_extra
from citepack.server.routing import Route, get, post


def routes() -> list[Route]:
    require_extra("inspection")
    from citepack.inspection.operations import gate, lots, scoring, sets  # needs the extra

    previewed = {"confirmed": None, "watch": None}
    confirmed = {"confirmed": "studio", "watch": None}
    return [
        post("/api/inspection/evaluate", scoring.evaluate),
        post("/api/inspection/lot/preview", lots.preview_lot, **previewed),
        post("/api/inspection/lot/inspect", lots.inspect_lot, **confirmed),
        get("/api/inspection/lot/list", lots.list_lots),
        get("/api/inspection/lot/show", lots.open_lot),
        get("/api/inspection/set/list", sets.list_sets),
        get("/api/inspection/set/show", sets.show_set),
        get("/api/inspection/set/export", sets.open_set),
        post("/api/inspection/set/import", sets.import_set),
        post("/api/inspection/set/add", sets.add_cases),
        post("/api/inspection/set/truth", sets.edit_truth),
        post("/api/inspection/set/remove", sets.remove_cases),
        post("/api/inspection/gate/preview", gate.preview_gate, **previewed),
        post("/api/inspection/gate/run", gate.run_gate, **confirmed),
        get("/api/inspection/result/list", gate.list_results),
        get("/api/inspection/result/show", gate.show_result),
        post("/api/inspection/compare/imported", scoring.compare_imported),
        post("/api/inspection/compare/preview", scoring.preview_comparison, **previewed),
        post("/api/inspection/compare/run", scoring.compare_endpoints, **confirmed),
    ]
