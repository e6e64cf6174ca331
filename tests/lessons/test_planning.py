import subprocess
import sys

import pytest

from citepack.core.errors import InputError
from citepack.lessons.goals import read_goal
from citepack.lessons.operations import catalog
from tests.lessons.learner import lesson

QUIZ = {"id": "s", "quiz": {"question": "?", "choices": ["a", "b"], "answer": "a"}}


def plan(repo, goal, **options):
    return catalog.compose_plan(repo.project(), catalog.GoalRequest(goal, **options))


def ids(found):
    return [step.lesson for step in found.steps]


@pytest.mark.parametrize(
    ("goal", "words", "days", "minutes"),
    [
        ("pandas in three days", "pandas", 3, None),
        ("pandas 3일 과정", "pandas", 3, None),
        ("pandas3일과정 만들어줘", "pandas", 3, None),
        ("판다스를 사흘 만에 배우고 싶어요", "판다스", 3, None),
        ("파일 자동화 일주일", "파일 자동화", 7, None),
        ("정규식 하루 2시간 5일", "정규식", 5, 600),
        ("A 3-day course on machine learning", "machine learning", 3, None),
        ("Teach me C++ over a weekend", "c++", 2, None),
        ("regex, 30 minutes a day for 2 weeks", "regex", 14, 420),
        ("ten tips in half an hour", "ten tips", None, 30),
    ],
)
def test_a_goal_is_read_in_english_or_korean(goal, words, days, minutes):
    read = read_goal(goal)
    topics = " ".join(topic.word for clause in read.clauses for topic in clause)
    assert (topics, read.days, read.minutes) == (words, days, minutes)


@pytest.mark.parametrize("goal", ["pandas in three days", "pandas 3일 과정", "판다스 3일"])
def test_a_plan_puts_prerequisites_first_and_fills_each_day(repo, goal):
    found = plan(repo, goal)
    order = ids(found)
    assert [id for id in order if id.startswith("pandas/")] == [
        f"pandas/{name}" for name in ("selecting", "grouping", "joining", "time")
    ]
    assert order[:2] == ["python-basics/values", "python-basics/collections"]
    assert order.index("python-basics/functions") < order.index("pandas/joining")
    assert [step.day for step in found.steps] == [1, 1, 2, 2, 2, 3, 3]
    assert (found.domains, found.gaps) == (["pandas"], [])


def test_a_topic_takes_only_what_it_needs(repo):
    assert ids(plan(repo, "pandas groupby"))[-2:] == ["pandas/selecting", "pandas/grouping"]
    assert ids(plan(repo, "함수"))[-1] == "python-basics/functions"
    assert "allows 10" in plan(repo, "groupby in 10 minutes").notes[0]


@pytest.mark.parametrize(
    ("goal", "gap", "has_steps"),
    [
        ("kubernetes", "kubernetes", False),
        ("rust functions", "rust functions", False),
        ("pandas and polars", "polars", True),
        ("python asyncio", "asyncio", True),
    ],
)
def test_gaps_are_named(repo, goal, gap, has_steps):
    found = plan(repo, goal)
    assert ([one.subject for one in found.gaps], bool(found.steps)) == ([gap], has_steps)


def test_a_goal_with_no_subject_lists_the_domains(repo):
    assert "pandas" in plan(repo, "teach me in 3 days").notes[0]
    with pytest.raises(InputError, match="what you want"):
        plan(repo, "  ")


def test_cycles_and_untaught_prerequisites_are_gaps(repo):
    repo.write(
        {
            ".citepack/lessons/a.yaml": lesson(QUIZ, id="a", prerequisites=["b", "calculus"]),
            ".citepack/lessons/b.yaml": lesson(QUIZ, id="b", prerequisites=["team/a"]),
        }
    )
    found = plan(repo, "team")
    assert ids(found) == ["team/b", "team/a"]
    assert {gap.kind: gap.subject for gap in found.gaps} == {
        "cycle": "team/a",
        "prerequisite": "calculus",
    }


def test_a_long_chain_of_prerequisites_is_ordered(repo):
    chain = {
        f"more/{n}.yaml": f"meta: {{id: l{n}, category: deep, prerequisites: [l{n + 1}]}}\n"
        "sections: [a]"
        for n in range(1_200)
    }
    found = plan(repo.write(chain), "deep", folders=("more",))
    assert ids(found) == [f"deep/l{n}" for n in reversed(range(1_200))]


def test_a_finished_lesson_is_not_scheduled(learner):
    learner.open(QUIZ, outcomes=["x"])
    learner.repo.write({".citepack/lessons/two.yaml": lesson(QUIZ, id="two", prerequisites=["x"])})
    learner.answer("s.quiz", 1)
    found = plan(learner.repo, "team in 2 days")
    assert [(s.lesson, s.done, s.day) for s in found.steps] == [
        ("team/one", True, None),
        ("team/two", False, 1),
    ]


def test_lessons_come_from_the_package_the_project_and_folders(repo, tmp_path, monkeypatch):
    own = lesson(QUIZ, id="values", category="python-basics", title="Ours")
    repo.write({".citepack/lessons/v.yaml": own, ".citepack/lessons/bad.yaml": "meta: ["})
    (tmp_path / "far").mkdir()
    (tmp_path / "far/x.yml").write_text(lesson(QUIZ, category="far", outcomes=["zebra.stripes"]))
    monkeypatch.setenv("CITEPACK_LESSON_PATH", str(tmp_path / "far"))
    found = catalog.list_lessons(repo.project(), catalog.ListLessons())
    origins = {row.id: row.origin for row in found.lessons}
    assert (origins["python-basics/values"], origins["far/one"]) == ("project", "folder")
    assert origins["pandas/time"] == "package"
    assert [one.path for one in found.diagnostics] == [".citepack/lessons/bad.yaml"]
    hits = catalog.search_lessons(repo.project(), catalog.SearchLessons("stripes")).lessons
    assert [row.id for row in hits] == ["far/one"]


def test_the_cache_follows_edits_and_survives_damage(repo):
    repo.write({".citepack/lessons/a.yaml": lesson(QUIZ, tags=["otters"])})
    assert ids(plan(repo, "otters")) == ["team/one"]
    repo.write({".citepack/lessons/a.yaml": lesson(QUIZ, tags=["beaver"])})
    assert ids(plan(repo, "otters")) == []
    (repo.project().state_dir / "lessons.cache").write_bytes(b"\xc1")
    assert ids(plan(repo, "beaver")) == ["team/one"]


def test_the_core_loads_no_lesson_code_and_the_check_needs_no_extra(repo):
    def loaded(*arguments):
        command = [sys.executable, "-X", "importtime", "-m", "citepack", *arguments]
        return subprocess.run(command, cwd=repo.root, capture_output=True, text=True).stderr

    repo.commit({"a.py": "x = 1\n"})
    assert "citepack.lessons" not in loaded("check") + loaded("pack", "a.py")
    repo.commit({".citepack/lessons/a.yaml": lesson({"cites": ["a.py:1"]})})
    modules = loaded("check") + loaded("learn", "plan", "pandas")
    assert "citepack.lessons.citations" in modules
    assert not any(name in modules for name in ("jupyter", "nbformat", "zmq"))


def test_a_saved_plan_is_listed_until_it_is_removed(repo):
    repo.cli("learn", "plan", "pandas")
    repo.cli("learn", "plan", "Python  basics", "--save")
    (saved,) = repo.cli("learn", "plans", "--json").json["plans"]
    assert (saved["goal"], len(saved["steps"])) == ("Python basics", 4)
    assert "No plan is saved" in repo.cli("learn", "plans", "--remove", "python basics").out
