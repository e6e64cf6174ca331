"""Each tool once: its name, its description, its arguments and what it does."""

from typing import Any

from citepack.lessons import tutor_prompt
from citepack.lessons.operations import catalog, learning, packages
from citepack.lessons.operations.tools import calls, cards
from citepack.lessons.operations.tools.arguments import (
    AchievementArguments,
    Arguments,
    CellArguments,
    CreateCard,
    CreateExercises,
    CreateGuide,
    CreateQuiz,
    CurriculumArguments,
    GoalArguments,
    InsertArguments,
    PackageArguments,
    ReadArguments,
    SearchArguments,
    UpdateArguments,
    WriteArguments,
)
from citepack.operations.operation import Effect
from citepack.operations.tool import Tool, Toolset

_READS, _RECORDS, _ASKS = Effect.READS, Effect.PROPOSES, Effect.NEEDS_APPROVAL
TOOLS: list[Tool[Any, Any]] = [
    Tool(
        "resolve-learning-goal",
        "Map a goal to the domains that have lessons, and read its length and level.",
        GoalArguments,
        _READS,
        calls.forward_to(catalog.resolve_goal, catalog.GoalRequest),
    ),
    Tool(
        "search-curricula",
        "Find existing lessons and their outcomes.",
        SearchArguments,
        _READS,
        calls.forward_to(catalog.search_lessons, catalog.SearchLessons),
    ),
    Tool(
        "compose-master-plan",
        "Order existing lessons into a path to a goal, and name the gaps.",
        GoalArguments,
        _READS,
        calls.forward_to(catalog.compose_plan, catalog.GoalRequest),
    ),
    Tool(
        "write-curriculum-yaml",
        "Expand a new lesson's YAML into the current cells, and propose its file. Refused unless "
        "the goal has a gap.",
        CurriculumArguments,
        _RECORDS,
        calls.write_curriculum,
    ),
    Tool(
        "read-cells",
        "Cells in full, with outputs and verdicts. Name a lesson to open it.",
        ReadArguments,
        _READS,
        calls.read_cells,
    ),
    Tool(
        "get-blocks",
        "An outline of a notebook: each cell's id, kind and state. Name a lesson to open it.",
        Arguments,
        _READS,
        calls.get_blocks,
    ),
    Tool("get-variables", "The kernel's variables.", Arguments, _READS, calls.get_variables),
    Tool(
        "write-cell",
        "Insert, update or delete one cell. A change to an exercise or to the learner's code "
        "waits for them to accept it.",
        WriteArguments,
        _RECORDS,
        calls.write_cell,
    ),
    Tool(
        "cell-call",
        "Run one cell, after those that it needs, and check it if it is an exercise.",
        CellArguments,
        _ASKS,
        calls.running(),
    ),
    Tool(
        "execute-reactive",
        "Run a cell, then the cells that depend on it.",
        CellArguments,
        _ASKS,
        calls.running(reactive=True),
    ),
    Tool(
        "check-exercise",
        "Run an exercise and check it.",
        CellArguments,
        _ASKS,
        calls.running(only_exercises=True),
    ),
    Tool(
        "packages-check",
        "Which packages the lessons' environment lacks.",
        PackageArguments,
        _READS,
        calls.forward_to(packages.check_packages, packages.CheckPackages),
    ),
    Tool(
        "packages-install",
        "Install the missing packages with uv, once the learner agrees.",
        PackageArguments,
        _ASKS,
        calls.installing(),
    ),
    Tool(
        "track-achievement",
        "Record completion, mastery, repeated failure or a note. The checks must bear it out.",
        AchievementArguments,
        _RECORDS,
        calls.forward_to(learning.track_achievement, learning.TrackAchievement),
    ),
    Tool(
        "create-guide",
        "Add one exercise, with hints and a check.",
        CreateGuide,
        _RECORDS,
        cards.create_guide,
    ),
    Tool(
        "create-learning-card",
        "Add a card that explains one idea, with an example or a prediction.",
        CreateCard,
        _RECORDS,
        cards.create_card,
    ),
    Tool("create-quiz", "Add a quiz.", CreateQuiz, _RECORDS, cards.create_quiz),
    Tool(
        "create-notebook-exercise",
        "Add a section of exercises that share some code.",
        CreateExercises,
        _RECORDS,
        cards.create_exercises,
    ),
    Tool(
        "insert-block",
        "Older: write-cell's insert.",
        InsertArguments,
        _RECORDS,
        lambda project, given: calls.write_cell(project, given, action="insert"),
    ),
    Tool(
        "update-block",
        "Older: write-cell's update.",
        UpdateArguments,
        _RECORDS,
        lambda project, given: calls.write_cell(project, given, action="update"),
    ),
    Tool(
        "delete-block",
        "Older: write-cell's delete.",
        CellArguments,
        _RECORDS,
        lambda project, given: calls.write_cell(project, given, action="delete"),
    ),
]
TOOLSET = Toolset(tutor_prompt.instructions(), TOOLS)
