"""Lists, saves and deletes the project's recipe files."""

from msgspec import Struct, structs

from citepack.assistant.task_store import TaskStore
from citepack.changes.targets import read_target
from citepack.changes.transaction import FileWrite
from citepack.core.errors import AlreadyDoneError, InputError, NotFoundError
from citepack.core.identity import sha256_hex
from citepack.core.text import well_formed
from citepack.operations.operation import Effect, operation
from citepack.operations.project import Project
from citepack.operations.transactions import write_files
from citepack.repo.redaction import redact
from citepack.workshop import recipes
from citepack.workshop.operations.committed_files import shareable, stored_bytes, stored_text
from citepack.workshop.operations.common_types import EmptyRequest
from citepack.workshop.operations.evaluators import named_evaluators
from citepack.workshop.parsing import pretty
from citepack.workshop.recipes import RECIPES_FOLDER, Recipe, recipe_path


class RecipeName(Struct, frozen=True):
    name: str


class SavedRecipe(Struct, frozen=True):
    name: str
    path: str
    sha256: str | None
    recipe: Recipe | None
    problem: str | None = None
    """Why it can't be read."""


class RecipeList(Struct, frozen=True):
    recipes: list[SavedRecipe]


class SaveRecipe(Struct, frozen=True):
    name: str
    recipe: Recipe
    replaces: str | None = None
    """The hash of the version that was edited. With none, the name must be unused."""
    force: bool = False
    """Replace whatever has that name."""
    renames: str | None = None
    """The name that it had, whose file goes in the same write."""


class FromTask(Struct, frozen=True):
    task: str


@operation(Effect.READS)
def list_recipes(project: Project, request: EmptyRequest) -> RecipeList:
    """List the project's recipes, including those that can't be read."""
    found = []
    for name in _names(project):
        try:
            found.append(_load(project, name))
        except InputError as error:
            found.append(
                SavedRecipe(name, f"{RECIPES_FOLDER}/{name}.json", None, None, error.message)
            )
    return RecipeList(found)


@operation(Effect.READS)
def show_recipe(project: Project, request: RecipeName) -> SavedRecipe:
    """Show one recipe's definition."""
    return _load(project, request.name)


@operation(Effect.PROPOSES)
def save_recipe(project: Project, request: SaveRecipe) -> SavedRecipe:
    """Write a recipe's definition into the project, without approvals or results."""
    path, recipe = recipe_path(request.name), recipes.checked(request.recipe)
    for block in recipe.blocks:
        if block.evaluators:
            named_evaluators(project, recipe.evaluation_file, block.evaluators.names)
    data = shareable(pretty(recipe), "recipe")
    replaces, removals = request.replaces, []
    if request.renames not in (None, request.name):
        removal = _removal(project, request.renames or "")
        removals = [structs.replace(removal, expected=replaces or removal.expected)]
        replaces = None
    if replaces is None and (old := read_target(project.root, path)):
        if not request.force:
            message = f"There is already a recipe named {request.name}."
            hint = "Choose another name." if removals else "Choose another, or add --force."
            raise AlreadyDoneError("name_taken", message, hint=hint)
        replaces = old.sha256
    write_files(project, [FileWrite(path, data, replaces), *removals])
    return SavedRecipe(request.name, path, sha256_hex(data), recipe)


@operation(Effect.PROPOSES)
def remove_recipe(project: Project, request: RecipeName) -> RecipeName:
    """Delete a recipe's definition, even one that can't be read."""
    write_files(project, [_removal(project, request.name)])
    return request


@operation(Effect.READS)
def recipe_from_task(project: Project, request: FromTask) -> Recipe:
    """Draft a recipe from a finished task: its request, then a review, and nothing else."""
    task = TaskStore(project.records).get(request.task)
    if task.status != "finished":
        status = task.status.replace("_", " ")
        raise InputError("not_finished", f"{task.id} didn't finish; its status is: {status}.")
    first = recipes.GenerateBlock if task.proposal else recipes.AnalyseBlock
    review = recipes.ReviewBlock("Does the result do what was asked?")
    return Recipe(version=1, blocks=(first(redact(task.request)), review))


def recipe_bytes(project: Project, name: str) -> bytes:
    if (data := stored_bytes(project, recipe_path(name))) is None:
        raise _no_such_recipe(name)
    return data


def _no_such_recipe(name: str) -> NotFoundError:
    hint = "See `citepack recipe list`."
    return NotFoundError("no_such_recipe", f"There is no recipe {name}.", hint=hint)


def _names(project: Project) -> list[str]:
    return sorted(well_formed(file.stem) for file in (project.root / RECIPES_FOLDER).glob("*.json"))


def _removal(project: Project, name: str) -> FileWrite:
    # A file that was put there by hand may have a name that no recipe can have.
    path = f"{RECIPES_FOLDER}/{name}.json" if name in _names(project) else recipe_path(name)
    if (old := read_target(project.root, path)) is None:
        raise _no_such_recipe(name)
    return FileWrite(path, None, old.sha256)


def _load(project: Project, name: str) -> SavedRecipe:
    path, data = recipe_path(name), recipe_bytes(project, name)
    return SavedRecipe(name, path, sha256_hex(data), recipes.read_recipe(stored_text(data), path))
