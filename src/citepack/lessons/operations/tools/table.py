"""Declares the lesson tools. No argument gives consent, sets an author or names a folder."""

from typing import Any

from citepack.lessons import tutor_prompt
from citepack.lessons.operations import catalog, editing, kernels, learning, packages, runs
from citepack.lessons.operations.tools import calls, cards
from citepack.operations.tool import Tool, Toolset

_NO_FOLDERS = {"folders": ()}
TOOLS: list[Tool[Any, Any]] = [
    Tool(
        "resolve-learning-goal",
        catalog.resolve_goal,
        "Map a goal to the domains that have lessons, and read its length and level.",
        fixed=_NO_FOLDERS,
    ),
    Tool(
        "search-curricula",
        catalog.search_lessons,
        "Find existing lessons and their outcomes.",
        fixed=_NO_FOLDERS,
    ),
    Tool(
        "compose-master-plan",
        catalog.compose_plan,
        "Order existing lessons into a path to a goal, and name the gaps.",
        fixed=_NO_FOLDERS,
    ),
    Tool(
        "write-curriculum-yaml",
        calls.write_curriculum,
        "Expand a new lesson's YAML into the current cells, and propose its file. Refused unless "
        "the goal has a gap.",
    ),
    Tool(
        "read-cells",
        calls.read_cells,
        "Cells in full, with outputs and verdicts. Name a lesson to open it.",
    ),
    Tool(
        "get-blocks",
        calls.get_blocks,
        "An outline of a notebook: each cell's id, kind and state. Name a lesson to open it.",
    ),
    Tool(
        "get-variables", kernels.get_variables, "The kernel's variables.", trim=calls.trim_variables
    ),
    Tool(
        "write-cell",
        editing.write_cell,
        "Insert, update or delete one cell. A change to an exercise or to the learner's code "
        "waits for them to accept it.",
        fixed={"by": "model"},
        trim=calls.trim_written,
    ),
    Tool(
        "cell-call",
        runs.run_cell,
        "Run one cell, after those that it needs, and check it if it is an exercise.",
        fixed={"by": "model", "source": None, "prediction": None, "timeout": None},
        ask=calls.ask_to_run,
        trim=calls.trim_ran,
    ),
    Tool(
        "packages-check", packages.check_packages, "Which packages the lessons' environment lacks."
    ),
    Tool(
        "packages-install",
        packages.install_packages,
        "Install the missing packages with uv, once the learner agrees.",
        ask=calls.ask_to_install,
    ),
    Tool(
        "track-achievement",
        learning.track_achievement,
        "Record completion, mastery, repeated failure or a note. The checks must confirm it.",
    ),
    Tool("create-guide", cards.create_guide, "Add one exercise, with hints and a check."),
    Tool(
        "create-learning-card",
        cards.create_card,
        "Add a card that explains one idea, with an example or a prediction.",
    ),
    Tool("create-quiz", cards.create_quiz, "Add a quiz."),
    Tool(
        "create-notebook-exercise",
        cards.create_exercises,
        "Add a section of exercises that share some code.",
    ),
]
TOOLSET = Toolset(tutor_prompt.instructions(), TOOLS)
