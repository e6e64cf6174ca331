"""The Recipes tab: lists recipes and runs beside the editor or the selected run."""

from nicegui import ui

from citepack.studio.components import address, box, link, listing, moment, panel, text
from citepack.studio.dialogs import filling
from citepack.studio.page import Visit
from citepack.workshop.operations import recipes as kept
from citepack.workshop.operations.common_types import EmptyRequest
from citepack.workshop.operations.runs import list_runs
from citepack.workshop.pages.components import go, recent_tasks, status_badge, task_choice
from citepack.workshop.pages.recipe_editor import RecipeEditor
from citepack.workshop.pages.recipe_run import RunView
from citepack.workshop.recipes import Recipe, kind_of
from citepack.workshop.runs import Run


async def build(visit: Visit) -> None:
    with box("bench bench-listed"):
        lists, chosen = box("stack"), box("stack")

    async def draw_lists() -> None:
        async with filling(lists):
            await _lists(visit)

    await draw_lists()
    query = visit.query
    if "run" in query:
        return await RunView(visit, chosen, query["run"], draw_lists).draw()
    async with filling(chosen):
        saved, recipe = None, Recipe(version=1, blocks=())
        if "name" in query:
            saved = await visit.run(kept.show_recipe, kept.RecipeName(query["name"]))
            recipe = saved.recipe or recipe
        elif "task" in query:
            recipe = await visit.run(kept.recipe_from_task, kept.FromTask(query["task"]))
        await RecipeEditor(visit, recipe, saved).find_evaluators()
    return None


async def _lists(visit: Visit) -> None:
    def entry(**query: str) -> ui.element:
        made = box("item bench-choice", tag="a", href=address("/workshop", part="recipes", **query))
        if query.items() <= visit.query.items():
            made.props["aria-current"] = "true"
        return made

    def run_entry(run: Run) -> None:
        with entry(run=run.id), box("spread"):
            text(run.name, "grows bench-clipped")
            with box("cluster muted small"):
                moment(run.created_at)
                status_badge(run.state)

    recipes = (await visit.run(kept.list_recipes, EmptyRequest())).recipes
    with panel("Recipes", flush=True) as actions:
        for one in recipes:
            with entry(name=one.name):
                text(one.name, "strong")
                blocks = " → ".join(map(kind_of, one.recipe.blocks)) if one.recipe else ""
                text(blocks or "It can't be read.", "muted small")
        if not recipes:
            text("None saved yet.", "item muted")
    with actions:
        link("New", "/workshop", classes="button", part="recipes")
    if finished := [task for task in await recent_tasks(visit) if task.status == "finished"]:
        with panel("Reuse a task", "Its request and a review, for you to edit."):
            chooser = task_choice("Finished task", finished)
            chooser.on_value_change(lambda change: go("recipes", task=change.value))
    if runs := (await visit.run(list_runs, EmptyRequest())).runs:
        with panel("Runs", flush=True):
            listing(runs, run_entry, 6)
