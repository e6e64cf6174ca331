"""The workshop's HTTP routes. They share the studio's work browser and watchers.

No route names a file outside the project, and a model's tools that need an approval aren't offered.
"""

from msgspec import structs
from starlette.responses import Response

from citepack.core.extras import require_extra
from citepack.operations.operation import client_fields
from citepack.server.routing import Route, RouteCall, get, post
from citepack.workshop.operations import (
    browser,
    checks,
    compare,
    evaluators,
    impact_and_failures,
    pixels,
    recipes,
    runs,
    watchers,
)
from citepack.workshop.operations.reports import ReportRequest, create_report


def routes() -> list[Route]:
    require_extra("workshop")
    return [
        post("/api/workshop/browser/open", browser.open_browser, state=None),
        post("/api/workshop/browser/close", browser.close_browser),
        post("/api/workshop/browser/reload", browser.reload_browser),
        post("/api/workshop/browser/tab", browser.choose_tab),
        get("/api/workshop/browser/status", browser.browser_status),
        post("/api/workshop/browser/record", browser.start_recording, confirmed="studio"),
        post("/api/workshop/browser/stop-recording", browser.stop_recording),
        post("/api/workshop/browser/delete-recordings", browser.delete_recordings),
        post("/api/workshop/browser/test-export", browser.export_draft),
        get("/api/workshop/browser/errors", browser.list_browser_errors),
        post("/api/workshop/browser/clear-errors", browser.clear_browser_errors),
        post("/api/workshop/check", checks.check_conditions, state=None),
        get("/api/workshop/checks", checks.list_checks),
        post("/api/workshop/baseline", pixels.save_baseline, state=None),
        post("/api/workshop/pixels", pixels.compare_pixels, state=None),
        get("/api/workshop/recipe/list", recipes.list_recipes),
        post("/api/workshop/recipe/save", recipes.save_recipe),
        post("/api/workshop/recipe/remove", recipes.remove_recipe),
        get("/api/workshop/recipe/from-task", recipes.recipe_from_task),
        get("/api/workshop/evaluators/list", evaluators.list_evaluators),
        post("/api/workshop/evaluators/approve", evaluators.approve_evaluators, confirmed="studio"),
        post("/api/workshop/run/start", runs.start_run),
        get("/api/workshop/run/show", runs.show_run),
        get(
            "/api/workshop/run/preview",
            runs.preview_step,
            ticket="",
            state=None,
            confirmed=None,
            control=None,
        ),
        post("/api/workshop/run/step", runs.run_step, state=None, confirmed="studio", control=None),
        post("/api/workshop/run/reject", runs.reject_run),
        post("/api/workshop/compare/start", compare.start_comparison),
        get("/api/workshop/compare/list", compare.list_comparisons),
        post("/api/workshop/compare/clarify", compare.clarify_side),
        post("/api/workshop/compare/run", compare.run_side, control=None),
        post("/api/workshop/compare/check", compare.check_side, state=None),
        post("/api/workshop/compare/pixels", compare.compare_side_pixels, state=None),
        post("/api/workshop/compare/take", compare.take_side, control=None),
        post("/api/workshop/compare/remove", compare.remove_comparison, confirmed="studio"),
        get("/api/workshop/impact", impact_and_failures.task_impact),
        get("/api/workshop/failures", impact_and_failures.find_failures),
        Route(
            "POST",
            "/api/workshop/report",
            "An evidence ZIP for 1 to 10 tasks.",
            client_fields(ReportRequest),
            None,
            _report,
            ("application/zip",),
        ),
        get("/api/workshop/watch/list", watchers.show_watching),
        post("/api/workshop/watch/add", watchers.add_watcher),
        post("/api/workshop/watch/remove", watchers.remove_watcher),
        post("/api/workshop/watch/on", watchers.switch_on, listener=lambda _suggestion: None),
        post("/api/workshop/watch/off", watchers.switch_off),
        post("/api/workshop/watch/dismiss", watchers.dismiss_suggestion),
    ]


async def _report(call: RouteCall) -> Response:
    request = ReportRequest(**structs.asdict(call.arguments))
    made = await call.projects.run(create_report, request, call.role)
    headers = {"Content-Disposition": 'attachment; filename="evidence.zip"'}
    return Response(made.data, media_type="application/zip", headers=headers)
