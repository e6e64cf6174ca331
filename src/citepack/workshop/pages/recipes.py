"""The Recipes tab: lists recipes and runs beside the editor or the selected run."""

from functools import partial

from nicegui import ui

from citepack.studio.components import (
    address,
    badge,
    box,
    button,
    link,
    listing,
    moment,
    notice,
    panel,
    text,
)
from citepack.studio.dialogs import filling
from citepack.studio.page import Visit
from citepack.workshop.operations import recipes as kept
from citepack.workshop.operations.common_types import EmptyRequest
from citepack.workshop.operations.runs import list_runs
from citepack.workshop.pages.components import go, recent_tasks, status_badge, task_choice
from citepack.workshop.pages.recipe_editor import RecipeEditor, delete_recipe, unsaved_recipe
from citepack.workshop.pages.recipe_run import RunView
from citepack.workshop.recipes import Recipe, kind_of
from citepack.workshop.runs import Run


async def build(visit: Visit) -> None:
    query = _chosen(visit)
    with box("bench bench-listed"):
        lists, chosen = box("stack"), box("stack")

    async def draw_lists() -> None:
        async with filling(lists):
            await _lists(visit, query)

    await draw_lists()
    if "run" in query:
        return await RunView(visit, chosen, query["run"], draw_lists).draw()
    async with filling(chosen):
        await _editor(visit, query)
    return None


def _chosen(visit: Visit) -> dict[str, str]:
    """Return what the address names. If it names nothing, return to a recipe that is unsaved."""
    query = {key: visit.query[key] for key in ("run", "name", "task", "new") if key in visit.query}
    place = visit.unsaved("workshop/recipes")
    if not query:
        last = place.get("edited", dict[str, str]) or {}
        return last if unsaved_recipe(visit, last) else {}
    if "run" not in query:
        place.put("edited", query)
    return query


async def _editor(visit: Visit, query: dict[str, str]) -> None:
    saved, recipe = None, Recipe(version=1, blocks=())
    if "name" in query:
        listed = (await visit.run(kept.list_recipes, EmptyRequest())).recipes
        saved = next((one for one in listed if one.name == query["name"]), None)
        if saved and saved.problem:
            with panel(saved.name, saved.path) as actions:
                notice(saved.problem, "bad", "Mend the file in your editor, or delete it.")
            with actions:
                button("Delete", partial(delete_recipe, visit, saved))
            return
        if not saved:
            notice(
                f"There is no recipe {query['name']}. It may have been renamed or deleted.", "warn"
            )
    elif "task" in query:
        recipe = await visit.run(kept.recipe_from_task, kept.FromTask(query["task"]))
    await RecipeEditor(visit, query, recipe, saved).find_evaluators()


async def _lists(visit: Visit, chosen: dict[str, str]) -> None:
    def entry(**query: str) -> ui.element:
        made = box("item bench-choice", tag="a", href=address("/workshop", part="recipes", **query))
        if query == chosen:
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
                with box("spread"):
                    text(one.name, "strong")
                    if {"name": one.name} != chosen and unsaved_recipe(visit, {"name": one.name}):
                        badge("unsaved changes", "warn")
                blocks = " → ".join(map(kind_of, one.recipe.blocks)) if one.recipe else ""
                text(blocks or "It can't be read.", "muted small")
        if not recipes:
            text("None saved yet.", "item muted")
    with actions:
        link("New", "/workshop", classes="button", part="recipes", new="1")
    if finished := [task for task in await recent_tasks(visit) if task.status == "finished"]:
        with panel("Reuse a task", "Its request and a review, for you to edit."):
            chooser = task_choice("Finished task", finished)
            chooser.on_value_change(lambda change: go("recipes", task=change.value))
    if runs := (await visit.run(list_runs, EmptyRequest())).runs:
        with panel("Runs", flush=True):
            listing(runs, run_entry, 6)
