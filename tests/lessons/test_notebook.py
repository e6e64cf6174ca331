import pytest

from citepack.core.errors import InputError, NotFoundError
from citepack.lessons.operations import editing, learning
from citepack.lessons.running.dependencies import names_of
from tests.lessons.learner import equals, task


def quiz(answer):
    return {"id": "q", "quiz": {"question": "?", "choices": ["a", "b"], "answer": answer}}


@pytest.mark.parametrize(
    ("source", "reads", "writes"),
    [
        ("x = x + y", "x y", "x"),
        ("x = 1\ny = x", "", "x y"),
        ("n += 1", "n", "n"),
        ("d['k'] = 1\nrows.append(d)\nother.copy()", "d other rows", "d rows"),
        ("def f(a):\n    seen.add(a)\n    return f(g)", "g seen", "f"),
        ("[v for v in items]", "items", ""),
        ("d = {k: {v for v in row} for k, row in rows}", "rows", "d"),
        ("for v in items:\n    t = v", "items", "t v"),
        ("%time 1\nimport os.path as p", "", "p"),
        ("x = (", "", ""),
    ],
)
def test_the_names_that_a_cell_reads_and_writes(source, reads, writes):
    names = names_of(source)
    assert (sorted(names.reads), sorted(names.writes)) == (reads.split(), writes.split())


def test_a_new_version_of_a_lesson_keeps_the_learners_work(learner):
    stays, goes = task("stays", "x = ___", equals("x", 1)), task("goes", "y = ___", equals("y", 1))
    learner.open(stays, goes, quiz("a"))
    learner.edit("stays.exercise", "x = 7")
    learner.edit("goes.exercise", "y = 8")
    own = learner.add("mine = 1", after="stays.exercise")
    learner.answer("q.quiz", 1)

    view = learner.open({**stays, "title": "Renamed"}, quiz("a"))
    assert [cell.source for cell in view.cells if cell.source] == ["x = 7", "mine = 1", "y = 8"]
    assert (view.cells[0].card.title, view.cells[2].id) == ("Renamed", own)
    assert (view.progress.passed, view.progress.graded) == (1, 2)
    assert learner.open(stays, quiz("b")).progress.passed == 0

    learner.repo.write({".citepack/lessons/one.yaml": "meta:\n  a: b: c\n"})
    with pytest.raises(InputError) as failure:
        learner.start("team/one")
    assert failure.value.diagnostics[0].line == 2
    (learner.repo.root / ".citepack/lessons/one.yaml").unlink()
    assert learner.start("team/one").cells[1].source == "x = 7"


def test_a_guessed_quiz_completes_a_lesson_but_does_not_master_it(learner):
    learner.open(quiz("b"))
    assert learner.answer("q.quiz", 1).state == "failed"
    assert learner.answer("q.quiz", 2).state == "passed"
    assert (learner.view.progress.state, learner.view.progress.mastery) == ("completed", 0.3)
    with pytest.raises(InputError, match="choices 1 to 2"):
        learner.answer("q.quiz", 3)


def test_self_checks_never_complete_a_lesson(learner):
    learner.open(task("s", "pass", "Is it nice?"), quiz("neither"))
    assert learner.answer("q.quiz", 1).verdict.outcome == "self_check"
    for cell in ("s.exercise", "q.quiz"):
        learning.mark_self_check(learner.project, learning.MarkSelfCheck(cell))
    report = learner.progress()
    assert (report.lessons[0].state, report.lessons[0].passed) == ("reviewed", 0)
    assert report.achievements == []


def test_a_graded_task_cannot_be_ticked_or_deleted(learner):
    learner.open(quiz("a"))
    with pytest.raises(InputError, match="not a self-check"):
        learning.mark_self_check(learner.project, learning.MarkSelfCheck("q.quiz"))
    with pytest.raises(InputError, match="one of the lesson's tasks"):
        editing.write_cell(learner.project, editing.WriteCell("delete", "q.quiz"))
    with pytest.raises(NotFoundError, match="no cell"):
        learner.hint("nothing")


def test_a_model_does_not_replace_the_learners_note(learner):
    note = editing.WriteCell("insert", content="Ask about floats", kind="text", by="learner")
    id = editing.write_cell(learner.project, note).cells[0].id
    with pytest.raises(InputError, match="own note"):
        learner.edit(id, "Nothing to ask", by="model")
    assert learner.cell(id).text == "Ask about floats"


def test_a_models_change_to_the_learners_code_waits(learner):
    def settle(id, accept):
        editing.resolve_suggestion(learner.project, editing.ResolveSuggestion(id, accept))

    mine, theirs = learner.add("a = 1"), learner.add("b = 1", by="model")
    assert not learner.edit(theirs, "b = 2", by="model").is_pending
    assert learner.edit(mine, "a = 2", by="model").is_pending
    assert learner.cell(mine).source == "a = 1"
    settle(mine, True)
    assert (learner.cell(mine).source, learner.cell(mine).needs_approval) == ("a = 2", True)

    delete = editing.WriteCell("delete", mine, by="model")
    assert editing.write_cell(learner.project, delete).is_pending
    settle(mine, False)
    assert learner.cell(mine).suggestion is None
    learner.edit(theirs, "b = 2  # a comment approves nothing")
    assert learner.cell(theirs).needs_approval
