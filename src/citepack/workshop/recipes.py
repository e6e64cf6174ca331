"""Defines and validates a recipe: the ordered blocks in `.citepack/recipes/NAME.json`."""

from typing import Literal

from msgspec import Struct, structs

from citepack.core.errors import InputError
from citepack.core.limits import MAX_TASK_CHARS
from citepack.workshop import conditions
from citepack.workshop.conditions import Condition
from citepack.workshop.parsing import checked_name, read_versioned, require_count

RECIPES_FOLDER = ".citepack/recipes"
EVALUATION_FILE = "app/evaluation.py"
MAX_BLOCKS = 20
MAX_FILES = 8
MAX_FILE_BYTES = 24 * 1024
MAX_TOTAL_BYTES = 48 * 1024
MAX_EVALUATORS = 12
_LONGEST_TIMEOUT = 3_600


class _Form(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class EvaluatorSettings(_Form, frozen=True):
    names: tuple[str, ...]
    timeout: float = 30
    """In seconds, for each."""
    order: Literal["listed", "name", "finished"] = "listed"
    errors: Literal["in_place", "first", "last"] = "in_place"
    """`order` and `errors` affect only the display, since all run at once."""


class GateSettings(_Form, frozen=True):
    """An inspection regression set. The endpoint is a name from the user's own settings."""

    set: str
    endpoint: str
    max_fp: int = 0
    max_fn: int = 0


class _Block(_Form, frozen=True, kw_only=True, tag_field="kind"):
    evaluators: EvaluatorSettings | None = None


class ReadBlock(_Block, frozen=True, tag="read"):
    paths: tuple[str, ...]


class AnalyseBlock(_Block, frozen=True, tag="analyse"):
    request: str


class GenerateBlock(_Block, frozen=True, tag="generate"):
    request: str


class VerifyBlock(_Block, frozen=True, tag="verify"):
    conditions: tuple[Condition, ...] = ()
    url: str | None = None
    gate: GateSettings | None = None


class ReviewBlock(_Block, frozen=True, tag="review"):
    note: str = ""


Block = ReadBlock | AnalyseBlock | GenerateBlock | VerifyBlock | ReviewBlock
TITLES = {
    "read": "Read files",
    "analyse": "Analyse",
    "generate": "Generate",
    "verify": "Verify",
    "review": "Human review",
}


class Recipe(_Form, frozen=True, kw_only=True):
    version: Literal[1]
    description: str = ""
    evaluation_file: str = EVALUATION_FILE
    blocks: tuple[Block, ...]


def kind_of(block: Block) -> str:
    return str(block.__struct_config__.tag)


def recipe_path(name: str) -> str:
    return f"{RECIPES_FOLDER}/{checked_name(name, 'recipe')}.json"


def read_recipe(text: str, source: str) -> Recipe:
    hint = f'Write {{"version": 1, "blocks": [...]}}. The kinds are {", ".join(TITLES)}.'
    return checked(read_versioned(text, Recipe, source, hint))


def checked(recipe: Recipe) -> Recipe:
    require_count(len(recipe.blocks), MAX_BLOCKS, "blocks")
    for number, block in enumerate(recipe.blocks, 1):
        try:
            _check_block(block)
            if block.evaluators:
                _check_evaluation(block.evaluators)
        except InputError as error:
            message = f"Block {number} ({kind_of(block)}): {error.message}"
            raise type(error)(error.code, message, hint=error.hint) from error
    return structs.replace(recipe, evaluation_file=recipe.evaluation_file.replace("\\", "/"))


def _check_block(block: Block) -> None:
    match block:
        case ReadBlock():
            require_count(len(block.paths), MAX_FILES, "files")
        case AnalyseBlock() | GenerateBlock():
            require_count(len(block.request.strip()), MAX_TASK_CHARS, "characters of request")
        case VerifyBlock():
            if block.conditions or not block.gate:
                conditions.checked(block.conditions)
            if block.url is not None:
                conditions.web_address(block.url)


def _check_evaluation(evaluation: EvaluatorSettings) -> None:
    require_count(len(evaluation.names), MAX_EVALUATORS, "evaluators")
    if not 0 < evaluation.timeout <= _LONGEST_TIMEOUT:
        limit = f"The time-out must be over 0 and at most {_LONGEST_TIMEOUT:,} seconds."
        raise InputError("bad_timeout", limit)
    for name in evaluation.names:
        if not name.isidentifier():
            raise InputError(
                "inline_evaluator",
                f"{name!r} is not a plain name.",
                hint="Give it a name in the evaluation file, as `brief = MaxLength(200)`.",
            )
        if evaluation.names.count(name) > 1:
            raise InputError("repeated_evaluator", f"{name} is named twice.")
