"""The lessons' HTTP routes. No client can name a folder, and written cells are the learner's."""

from citepack.lessons.operations import (
    authoring,
    catalog,
    editing,
    kernels,
    learning,
    notebooks,
    packages,
    plans,
    runs,
)
from citepack.server.routing import Route, get, post


def routes() -> list[Route]:
    """List the routes. Those that need the extra report that when they are called."""
    return [
        get("/api/curriculum/learning-spec", catalog.show_spec),
        get("/api/curriculum/list", catalog.list_lessons, folders=()),
        get("/api/curriculum/search", catalog.search_lessons, folders=()),
        get("/api/curriculum/goal", catalog.resolve_goal, folders=()),
        get("/api/curriculum/plan", catalog.compose_plan, folders=()),
        post("/api/curriculum/plan/save", plans.save_plan, folders=()),
        get("/api/curriculum/plan/list", plans.list_plans),
        post("/api/curriculum/plan/remove", plans.remove_plan),
        get("/api/curriculum/export", notebooks.export_lesson, folders=None),
        get("/api/curriculum/progress", learning.show_progress),
        post("/api/curriculum/write", authoring.write_curriculum),
        post("/api/curriculum/start", notebooks.start_lesson, folders=None),
        get("/api/curriculum/cells", notebooks.read_cells),
        post("/api/curriculum/cell/write", editing.write_cell, by="learner"),
        post("/api/curriculum/cell/hint", learning.show_hint),
        post("/api/curriculum/cell/answer", learning.answer_quiz),
        post("/api/curriculum/cell/preview", runs.preview_run, by="learner", confirmed=None),
        post("/api/curriculum/cell/run", runs.run_cell, by="learner", confirmed="studio"),
        get("/api/curriculum/kernel/running", kernels.show_running),
        post("/api/curriculum/kernel/interrupt", kernels.interrupt_kernel),
        post("/api/curriculum/kernel/restart", kernels.restart_kernel),
        get("/api/curriculum/variables", kernels.get_variables),
        get("/api/curriculum/packages/check", packages.check_packages),
        post("/api/curriculum/packages/install", packages.install_packages, confirmed="studio"),
    ]
