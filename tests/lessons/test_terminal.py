import os
import sys

import pytest

from tests.assistant.stand_in import Calls, StandIn
from tests.lessons.learner import equals, lesson, task
from tests.support import CITEPACK

pytestmark = pytest.mark.slow
QUIZ = {"id": "q", "quiz": {"question": "Which?", "choices": ["this", "that"], "answer": "that"}}
SMALL = lesson(task("s", "x = ___", equals("x", 2), hints=["Count to two."]), QUIZ)


def test_a_lesson_is_completed_one_command_at_a_time(repo):
    def learn(*arguments, **options):
        return repo.cli("learn", *arguments, **options)

    repo.write({"small.yaml": SMALL})
    assert learn("start").status == 2
    assert "[s.exercise, fill]" in learn("start", "small.yaml").out
    assert (
        learn("run", "s.exercise", "-", "--json", stdin="x = 2").json["error"]
        == "approval_required"
    )
    assert "Count to two." in learn("hint", "s.exercise").out
    assert "Passed." in learn("run", "s.exercise", "--yes").out
    assert (learn("answer", "q.quiz", "1").status, learn("answer", "q.quiz", "2").status) == (1, 0)
    assert "team/one: completed, 2 of 2 passed, mastery 60%" in learn("progress").out


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_walks_through_a_lesson(repo):
    import pexpect

    repo.write({"small.yaml": SMALL})
    arguments = [*CITEPACK[1:], "learn", "start", "small.yaml"]
    with pexpect.spawn(CITEPACK[0], arguments, 200, cwd=repo.root, env=os.environ) as terminal:
        for prompt, typed in [
            ("[f]ill in", "h"),
            ("Count to two.", "f"),
            ("Blank 1", "3"),
            ("Run it?", "y"),
            ("Not yet.", "f"),
            ("Blank 1", "2"),
            ("Your answer", "2"),
        ]:
            terminal.expect_exact(prompt)
            terminal.sendline(typed)
        terminal.expect_exact("team/one: mastered")


def test_the_tutor_says_what_was_done_first_and_its_change_waits(learner):
    def learn(*arguments):
        return learner.repo.cli("learn", *arguments, env=model.environment()).out

    learner.open(task("s", "x = ___", equals("x", 2)))
    calls = Calls(
        ("write-cell", {"action": "update", "cell": "s.exercise", "content": "x = 1 + 1"}),
        ("write-cell", {"action": "insert", "content": "open('ran', 'w')"}),
        ("cell-call", {"cell": "cell_1"}),
    )
    with StandIn([calls, "All of it passed.", "Because."]) as model:
        said = learn("ask", "Help me").split("\n")
        assert said[:2] == ["Made: cell_1", "Waiting for you: s.exercise"]
        assert learn("ask", "-c", "Why?") == "Because.\n"
        assert "All of it passed." in model.requests[-1].text
        assert "x = 1 + 1" in learn("start")
        learn("accept", "s.exercise")
    assert (learner.cell("s.exercise").source, learner.cell("cell_1").run) == ("x = 1 + 1", None)


def test_a_printed_lesson_counts_its_steps(repo):
    assert "\n2. **Format**" in repo.cli("learn", "start", "values").out
