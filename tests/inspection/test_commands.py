import json
import signal
import subprocess
import sys
import threading

import pytest

from tests.inspection.samples import BASELINE, PERFECT, saved_set
from tests.inspection.servers import answering
from tests.support import CITEPACK

pytestmark = pytest.mark.slow


def test_from_a_wafer_to_a_gate(repo):
    lot = repo.cli("inspect", "simulate", "--across", 7, "-o", "lot", "--json").json
    files = ("--truth", "lot/truth.json", "--predictions", "lot/predictions.json")
    evaluated = repo.cli("inspect", "evaluate", *files, "--json").json
    assert {**evaluated, "diagnostics": []} == lot["evaluation"]
    assert [one["code"] for one in evaluated["diagnostics"]] == ["demo"]
    own = repo.cli("inspect", "simulate", "--images", "lot", *files[:2])
    assert "not a real model" in own.out
    assert f"False positives  {lot['evaluation']['fp']}\n" in own.out

    assert repo.cli("inspect", "cases", "add", "kept", "--all-failures").status == 0
    assert repo.cli("inspect", "cases", "export", "kept", "gate.json").status == 0
    passed = repo.cli("inspect", "regress", "gate.json", "--endpoint", "demo-2")
    assert (passed.status, "Passed with a demo detector" in passed.out) == (0, True)
    assert "chosen failures only" in passed.out
    assert "Passed" in repo.cli("inspect", "results").out


def test_evaluate_reads_a_korean_spreadsheet_and_exits_1_on_a_missing_id(repo):
    truth = "id;label\r\n다이-1;불량\r\n다이-2;정상\r\n다이-3;불량\r\n".encode("cp949")
    said = "id\tlabel\tscore\r\n다이-1\t불량\t0,9\r\n다이-2\t불량\t0,6\r\n".encode("utf-16")
    repo.write({"truth.csv": truth})
    arguments = ("--truth", "truth.csv", "--predictions", "-", "--positive", "불량", "--json")
    done = repo.cli("inspect", "evaluate", *arguments, stdin=said)
    assert (done.status, done.json["tp"], done.json["fp"], done.json["fn"]) == (1, 1, 1, 1)
    assert done.json["missing_predictions"] == ["다이-3"]


def test_the_gate_asks_first_and_sets_the_exit_status(repo, project, serve):
    saved_set(project)
    old, new = serve(answering(BASELINE)), serve(answering(PERFECT))
    unasked = repo.cli("inspect", "regress", "kept", "--endpoint", new.url)
    assert (unasked.status, new.url in unasked.err, new.received) == (1, True, [])
    failed = repo.cli("inspect", "regress", "kept", "--endpoint", old.url, "--yes", "-o", "r.json")
    assert (failed.status, "2 cases" in failed.err, old.url in failed.err) == (1, True, True)
    assert json.loads((repo.root / "r.json").read_bytes())["passed"] is False
    assert repo.cli("inspect", "regress", "kept", "--endpoint", new.url, "--yes").status == 0


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_an_interrupted_gate_fails_and_reports_what_ran(repo, project, serve):
    saved_set(project)
    called = threading.Event()
    server = serve(lambda exchange: (called.set(), exchange.stall()))
    command = [*CITEPACK, "inspect", "regress", "kept", "--endpoint", server.url, "-y", "--json"]
    with subprocess.Popen(command, cwd=repo.root, stdout=subprocess.PIPE) as process:
        assert called.wait(120)
        process.send_signal(signal.SIGINT)
        result = json.loads(process.stdout.read())
    assert process.returncode == 1
    assert [case["outcome"] for case in result["cases"]] == ["cancelled", "not_run"]


def test_imported_predictions_show_no_time_and_no_accuracy(repo):
    repo.write({"a.csv": "id,label\n1,ok\n2,ok\n", "b.csv": "id,label\n1,ok\n2,\x1b[2Jdefect\n"})
    out = repo.cli("inspect", "compare", "a.csv", "b.csv").out
    assert "agree on 1 of 2 ids" in out
    assert not any(word in out for word in ("Time", "Accuracy", "\x1b"))


def test_the_core_needs_none_of_it(repo):
    script = """
import sys
sys.modules["numpy"] = sys.modules["PIL"] = None
import citepack.api.workspace
from citepack.cli.app import _run
assert _run(["status"]) == 0
assert not [name for name in sys.modules if name.startswith("citepack.inspection")]
sys.exit(_run(["inspect", "simulate"]))
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=repo.root, capture_output=True)
    assert (done.returncode, b"[inspection]" in done.stderr) == (2, True), done.stderr


def test_a_misspelt_set_is_answered_with_the_saved_one(repo):
    saved_set(repo.project())
    done = repo.cli("inspect", "regress", "keptt", "--endpoint", "demo")
    assert (done.status, "Did you mean `kept`?" in done.err) == (2, True)
