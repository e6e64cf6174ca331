"""These use a real kernel. Each test has one, so each makes several points."""

import base64
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from citepack.core.errors import CitepackError, ConflictError, InputError, RefusedError
from citepack.lessons.operations import kernels, learning, notebooks, packages, runs
from citepack.lessons.running.environment import Environment
from citepack.lessons.running.outputs import MAX_CHARS
from tests.lessons.learner import equals, offer_wheel, task
from tests.workshop.kit import eventually

pytestmark = pytest.mark.slow
HERE = notebooks.InNotebook()


def shown(run):
    return "".join(output.text for output in run.outputs)


def test_each_kind_of_check_tells_right_from_wrong(learner):
    cases = [{"call": "half(3)", "expect": 1.5}, {"call": "half('')", "raises": "TypeError"}]
    learner.open(
        {"id": "set", "snippet": "rows = [1, 2]\ntotal = 3"},
        task("runs", "", {"type": "noError"}),
        task("exact", "", {"type": "outputExact", "outputExact": "a\nb"}),
        task("uses", "", {"type": "contains", "requiredPatterns": ["sorted("]}),
        task(
            "same", "", {"type": "output", "expectedCode": "rows.append(3)\nsecret = 6\nsum(rows)"}
        ),
        task("value", "", equals("total", "3")),
        task("list", "", equals("found", [1, "2", True])),
        task("text", "", equals("name", "Ada Lovelace")),
        task("cases", "", {"type": "cases", "cases": cases}),
    )
    attempts = {
        "runs": (["pass"], ["1 / 0", "if"]),
        "exact": (["print('a  \\nb')", "print('a')\n'b'"], ["print('A\\nb')", "x = 1"]),
        "uses": (["sorted (rows)"], ["rows  # sorted(", "sorted(nothing)"]),
        "same": (["print(sum(rows) + 3)"], ["sum(rows)", "print(secret)"]),
        "value": (["total = sum(rows)", "total = 3.0"], ["pass", "total = '3'", "total = 4"]),
        "list": (["found = [1, '2', True]"], ["found = [1, 2, True]", "found = [1, '2', 1]"]),
        "text": (["name = 'Ada Lovelace'"], ["name = 'ada lovelace'"]),
        "cases": (["half = lambda n: n / 2"], ["half = lambda n: 1.5", "half = lambda n: n // 2"]),
    }
    for section, (right, wrong) in attempts.items():
        outcomes = [learner.verdict(section, code).outcome for code in (*right, *wrong)]
        assert outcomes == ["passed"] * len(right) + ["failed"] * len(wrong), section
    verdict = learner.cell("cases.exercise").verdict
    assert (verdict.expected, verdict.observed) == ("1.5", "1")
    assert "Line 2 raised `NameError`" in learner.verdict("runs", "x = 1\nnothing").message


def test_an_attempt_sees_only_what_the_cells_above_it_made(learner):
    setup = "import random\nrows = [1, 2]\ntotal = 3\nrest = iter(rows)\nsize = lambda: len(rows)"
    learner.open(
        {"id": "set", "snippet": setup},
        {"id": "start", "snippet": "best = 0"},
        task("sum", "", equals("total", "3")),
        {"id": "later", "snippet": "from math import *\nbelow = 3"},
    )
    for example in ("start.example", "later.example"):
        learner.run(example)
    assert learner.verdict("sum", "rows").message == "The cell doesn't set `total`."
    for left_by, then in {
        "extra = 3": "total = extra",
        "exec('hidden = 3')": "total = hidden",
        "import operator\n1 / 0": "total = operator.add(1, 2)",
        "pass": "total = below",
        "0": "total = floor(3.5)",
    }.items():
        assert learner.verdict("sum", left_by).outcome == "failed"
        assert "raised `NameError`" in learner.verdict("sum", then).message, then
    for spoiler, right in {
        "rows = []": "total = size() + 1",
        "list.clear(rows)": "total = sum(rows)",
        "list(rest)": "total = sum(rest)",
        "del rows": "total = sum(rows)",
        "best = 9": "for n in [3]:\n    best = max(best, n)\ntotal = best",
    }.items():
        assert learner.verdict("sum", spoiler).outcome == "failed"
        assert learner.verdict("sum", right).outcome == "passed", spoiler
    assert shown(learner.do("floor(below + 0.5)")) == "3"


def test_what_an_attempt_changed_in_place_reaches_no_later_attempt(learner):
    learner.open(
        {"id": "set", "snippet": "rows = [1, 2]"},
        task("first", "", equals("count", "2")),
        task("second", "", equals("total", "3")),
    )
    spoiler = "same = rows\nsame.append(9)\ncount = len(same)"
    assert learner.verdict("first", spoiler).outcome == "failed"
    assert learner.verdict("second", "total = sum(rows)").outcome == "passed"
    for wrong in (spoiler, "count = 0"):
        assert learner.verdict("first", wrong).outcome == "failed"
    assert learner.verdict("first", "count = len(rows) - 1").outcome == "failed"


def test_what_a_failed_or_stopped_cell_set_can_be_read(learner):
    failing, reader = learner.add("x = 5\n1 / 0\ny = 6"), learner.add("x")
    for ran_too in ([failing], []):
        ran = learner.run(reader)
        assert (shown(ran.cell.run), ran.cell.run.unfinished) == ("5", failing)
        assert [cell.id for cell in ran.others] == ran_too
    assert learner.run(learner.add("y")).cell.verdict.unfinished == failing

    start, loop = learner.add("step = 1"), learner.add("n = 0\nwhile True:\n    n += step")
    counter = learner.add("n > 0")
    assert learner.run(loop, timeout=2).cell.run.status == "timeout"
    ran = learner.run(counter)
    assert (shown(ran.cell.run), ran.others) == ("True", [])
    assert [cell.id for cell in learner.run(start, reactive=True).others] == [counter]
    kernels.restart_kernel(learner.project, HERE)
    assert "starts again only when you run it" in learner.run(counter).cell.verdict.message


def test_progress_hints_and_mastery_are_stored(learner):
    quiz = {"question": "?", "choices": ["a", "b"], "answer": "b", "explanation": "Because."}
    learner.open(
        task("fill", "x = ___  # not ___", equals("x", 1), hints=["c", "s"], solution="x = 1"),
        task("own", "y = 2", {"resultCheck": "Is it two?"}),
        {"id": "q", "quiz": quiz, "predict": {"code": "print(1, 2)", "explanation": "Spaces."}},
        outcomes=["team.x"],
    )
    assert "Replace `___` on line 1" in learner.verdict("fill").message
    for _ in range(3):
        learner.verdict("fill", "x = 2  # not ___")
    assert learner.progress().lessons[0].struggling == ["fill.exercise"]
    assert learner.cell("fill.exercise").hints == ()
    assert [hint.level for hint in learner.hint("fill.exercise").hints] == ["concept"]
    assert learner.verdict("fill", "x = 1").outcome == "passed"

    with pytest.raises(InputError, match="prediction first"):
        learner.run("q.predict")
    assert learner.cell("q.predict").explanation == ""
    assert learner.run("q.predict", prediction="1,2").cell.verdict.outcome == "failed"
    assert learner.run("q.predict", prediction="1 2").cell.explanation == "Spaces."
    assert learner.answer("q.quiz", 2).explanation == "Because."

    assert learner.verdict("own").outcome == "self_check"
    assert learner.progress().lessons[0].state == "started"
    learning.mark_self_check(learner.project, learning.MarkSelfCheck("own.exercise"))
    report = learner.progress()
    (progress,) = report.lessons
    assert (progress.state, progress.passed, progress.graded) == ("mastered", 2, 2)
    assert (progress.mastery, progress.self_checked, progress.struggling) == (0.95, 1, [])
    assert [one.kind for one in report.achievements] == ["mastery", "completed", "repeated_failure"]


def test_cells_get_what_they_need_and_dependents_can_follow(learner):
    base, other = learner.add("prices = [1, 2]"), learner.add("print('unrelated')")
    grow, total = learner.add("prices.append(4)"), learner.add("sum(prices)")
    first = learner.run(total)
    assert ([cell.id for cell in first.others], shown(first.cell.run)) == ([base, grow], "7")
    assert learner.run(total).others == []
    learner.run(grow)
    assert shown(learner.run(total).cell.run) == "7"

    learner.edit(base, "prices = [10]")
    assert [cell.id for cell in learner.view.cells if cell.is_outdated] == [base, grow, total]
    ran = learner.run(base, reactive=True)
    assert {cell.id: shown(cell.run) for cell in ran.others} == {grow: "", total: "14"}
    assert learner.cell(other).run is None
    (variable,) = kernels.get_variables(learner.project, HERE).variables
    assert (variable.name, variable.type, variable.value) == ("prices", "list", "[10, 4]")

    learner.edit(base, "prices = 1 / 0")
    refusal = learner.run(total).cell.verdict
    assert ("needs `prices` from a cell above" in refusal.message, refusal.unfinished) == (
        True,
        base,
    )
    learner.edit(base, "prices = [5]")
    kernels.restart_kernel(learner.project, HERE)
    assert kernels.get_variables(learner.project, HERE).variables == []
    assert shown(learner.run(total).cell.run) == "9"


def test_an_endless_loop_a_flood_and_a_dead_kernel_lose_nothing(learner, monkeypatch):
    learner.do("kept = 5")
    looping = learner.do("while True: print('x' * 99)", timeout=1)
    assert (looping.status, looping.is_cut) == ("timeout", True)
    assert "stopped after 1 second" in looping.message
    assert len(shown(looping)) == MAX_CHARS
    assert learner.do("input()").error_name == "StdinNotImplementedError"

    deaf = "import signal, time\nsignal.signal(signal.SIGINT, signal.SIG_IGN)\ntime.sleep(600)"
    monkeypatch.setattr("citepack.lessons.running.kernel._INTERRUPT_SECONDS", 0.2)
    assert "had to be killed" in learner.do(deaf, timeout=1).message
    dying = learner.run(learner.add(""), "import os\nos._exit(3)").cell
    assert (dying.run.status, dying.source) == ("died", "import os\nos._exit(3)")
    assert shown(learner.do("kept + 1")) == "6"


def test_a_running_cell_can_be_interrupted(learner, tmp_path):
    began = tmp_path / "began"
    cell = learner.add(f"import time\nn = 1\nopen({str(began)!r}, 'w').close()\ntime.sleep(600)")
    other = learner.add("2")
    with ThreadPoolExecutor() as pool:
        running = pool.submit(learner.run, cell, timeout=300)
        deadline = time.monotonic() + 200
        while not (began.exists() or running.done()) and time.monotonic() < deadline:
            threading.Event().wait(0.05)
        with pytest.raises(ConflictError, match="is running"):
            learner.run(other)
        assert kernels.interrupt_kernel(learner.project, HERE).was_running
        assert running.result().cell.run.status == "interrupted"
    assert shown(learner.run(other).cell.run) == "2"


def test_the_kernel_does_not_wait_for_the_disk_and_a_refused_run_keeps_the_code(learner, tmp_path):
    cell, mark = learner.add("pass"), tmp_path / "ran"
    code = f"open({str(mark)!r}, 'w').close()"
    with ThreadPoolExecutor(1) as pool:
        with learner.project.records.write():
            running = pool.submit(runs.run_cell, learner.project, runs.RunCell(cell, code))
            eventually(mark.exists, 25)
        ran = running.result().cell
    assert (ran.source, ran.state) == (code, "ran")

    learner.open(task("sum", "", equals("total", "3")))
    with pytest.raises(RefusedError, match="hasn't been approved"):
        runs.run_cell(learner.project, runs.RunCell("sum.exercise", "total = 3"))
    assert learner.cell("sum.exercise").source == "total = 3"


def test_tables_and_plots(with_pandas, learner):
    frame = "import pandas as pd\nd = pd.DataFrame({'<b>': [1]}, pd.Index(['r'], name='k'))\nd"
    assert learner.do(frame, timeout=300).outputs[0].table == (("k", "<b>"), ("r", "1"))
    (plot,) = learner.do("d.plot.bar();", timeout=300).outputs
    assert base64.b64decode(plot.image).startswith(b"\x89PNG")
    assert learner.do("import sys\nsys.prefix").outputs[0].text == repr(str(Environment().folder))


def test_a_repositorys_code_runs_only_as_it_was_shown(learner, tmp_path):
    def section(word):
        code = f"open({str(tmp_path / word)!r}, 'w').close()"
        return task("s", "pass", {"type": "output", "expectedCode": code})

    def run(**consent):
        return runs.run_cell(learner.project, runs.RunCell("s.exercise", **consent))

    learner.open(section("first"), {"id": "later", "snippet": "2"})
    preview = runs.preview_run(learner.project, runs.RunCell("s.exercise"))
    assert "first" in preview.code
    assert "# --- 2 · Example\n2" in preview.code
    for consent in ({}, {"confirmed": "flag"}, {"shown": preview.digest}):
        with pytest.raises(RefusedError, match="hasn't been approved"):
            run(**consent)
    learner.open(section("second"))
    with pytest.raises(ConflictError):
        run(confirmed="studio", shown=preview.digest)
    assert not [*tmp_path.glob("first"), *tmp_path.glob("second")]
    learner.run("s.exercise")
    assert (tmp_path / "second").exists()
    assert run(source="1 + 1").cell.run.status == "ok"
    learner.open(section("third"))
    with pytest.raises(RefusedError):
        run()


def test_only_missing_packages_are_installed_and_only_when_approved(learner, tmp_path, monkeypatch):
    def install(*names, confirmed="terminal"):
        return packages.install_packages(
            learner.project, packages.InstallPackages(names, confirmed)
        )

    offer_wheel(tmp_path / "wheels", monkeypatch)
    learner.repo.write({"uv.toml": "this is not TOML, and must not be read"})
    monkeypatch.chdir(learner.repo.root)
    learner.open({"id": "s", "snippet": "1"}, packages=["tinylib", "msgspec", "json"])
    with pytest.raises(RefusedError, match="needs tinylib"):
        learner.run("s.example", "import tinylib\ntinylib.ANSWER")
    with pytest.raises(RefusedError, match="nobody has approved"):
        install(confirmed=None)
    with pytest.raises(CitepackError, match="couldn't install tinylib>=2") as failure:
        install("tinylib>=2")
    assert failure.value.code == "install_failed"

    assert (install().installed, install().installed) == (["tinylib"], [])
    assert shown(learner.run("s.example").cell.run) == "42"
    for bad in ("--index-url=x", "./here", "a @ file:///a", "a-1-py3-none-any.whl", "a b"):
        with pytest.raises(InputError, match="not a package's name"):
            install(bad)


def test_another_folder_is_not_made_into_an_environment(learner, monkeypatch):
    monkeypatch.setenv("CITEPACK_LESSONS_ENV", str(learner.repo.root))
    with pytest.raises(InputError, match="something other than an environment"):
        learner.do("1")
