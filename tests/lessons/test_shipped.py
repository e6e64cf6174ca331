import pytest

from citepack.lessons.catalog import SHIPPED
from citepack.lessons.curriculum.parsing import read_lesson
from citepack.lessons.operations import catalog
from citepack.lessons.operations.self_test import TryLessons, try_lessons
from citepack.lessons.tutor_prompt import learning_spec
from tests.lessons.learner import equals, lesson, task

FILES = sorted(SHIPPED.rglob("*.yaml"))
each_lesson = pytest.mark.parametrize("file", FILES, ids=lambda f: f"{f.parent.name}-{f.stem}")


def test_there_are_three_paths_with_no_gaps(repo):
    plan = catalog.compose_plan(repo.project(), catalog.GoalRequest("python, pandas, citepack"))
    assert (len(plan.steps), len(plan.domains), plan.gaps) == (len(FILES), 3, [])
    assert len(FILES) >= 9


@each_lesson
def test_it_teaches_by_the_rules(file):
    cells = read_lesson(file.name, file.read_bytes()).lesson.cells
    exercises = [cell.exercise for cell in cells if cell.exercise]
    assert [one.stage for one in exercises] == ["fill", "modify", "write"]
    for one in exercises:
        assert [hint.level for hint in one.hints] == ["concept", "structure", "answer"]
    assert not any(cell.is_self_check for cell in cells)
    for quiz in (cell for cell in cells if cell.kind == "quiz"):
        assert sum(choice.correct for choice in quiz.choices) == 1
        assert all(choice.correct or choice.why for choice in quiz.choices)


@pytest.mark.slow
@each_lesson
def test_every_solution_passes_and_every_starter_fails(repo, with_pandas, file):
    (report,) = try_lessons(repo.project(), TryLessons((str(file),))).files
    assert report.diagnostics == []


@pytest.mark.slow
def test_a_trial_needs_approval_and_finds_each_kind_of_fault(repo):
    faulty = lesson(
        {"id": "a", "snippet": "1 / 0"},
        task("b", "x = 1", equals("x", 1), solution="x = 2"),
        task("c", "y = ___", equals("y", 1)),
    )
    repo.write({"faulty.yaml": faulty, "spec.yaml": learning_spec().example})
    arguments = ("learn", "validate", "--run", "faulty.yaml", "spec.yaml", "--json")
    assert repo.cli(*arguments).json["error"] == "approval_required"
    outcome = repo.cli(*arguments, "--yes")
    codes = [[one["code"] for one in file["diagnostics"]] for file in outcome.json["files"]]
    assert codes == [["example_fails", "starter_passes", "solution_fails", "no_solution"], []]
    assert outcome.status == 1
